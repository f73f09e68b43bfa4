//! A Brisca bot. Change `choose`, then try it from this folder: `brisca run . house:greedy`
//!
//! `proto/brisca/v1/` describes everything in a turn.

use std::process::ExitCode;

use brisca_kit::{Action, ActionKind, Card, Turn};

/// Takes each trick that it can, as cheaply as it can.
fn choose(turn: &Turn) -> Action {
    // An exchange or a Black Hand comes after the plays.
    let last = turn.legal_actions[turn.legal_actions.len() - 1];
    if last.kind() != ActionKind::Play {
        return last;
    }
    let view = turn.observation();
    let trump = view.trump();
    let mut cheapest_first: Vec<Card> = view.hand().collect();
    cheapest_first.sort_by_key(|&card| (card.suit() == trump, card.points(), card.strength(), card));
    if let Some((seat, best)) = view.winning()
        && seat % 2 != view.seat % 2
        && let Some(&card) = cheapest_first.iter().find(|card| card.beats(best, trump))
    {
        return Action::play(card);
    }
    Action::play(cheapest_first[0])
}

fn main() -> ExitCode {
    brisca_kit::run(choose)
}

#[cfg(test)]
mod tests;
