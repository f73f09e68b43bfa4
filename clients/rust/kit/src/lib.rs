//! Connects a Brisca bot to the referee, and knows the cards.

mod cards;
mod outbox;
mod run;
mod settings;

mod proto {
    tonic::include_proto!("brisca.v1");
}

pub use proto::*;
pub use run::run;
