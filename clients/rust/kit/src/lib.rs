//! Connects a Brisca bot to the referee, and knows the game.

mod cards;
mod hidden;
mod outbox;
mod players;
mod round;
mod run;
mod settings;

mod proto {
    tonic::include_proto!("brisca.v1");
}

pub use fastrand::Rng;
pub use players::{Player, note};
pub use proto::*;
pub use round::{IllegalAction, Round};
pub use run::{Kit, run};
