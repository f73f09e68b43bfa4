//! Tries each card in imagined rounds, plays them out greedily, and takes the one that scored best.

use std::process::ExitCode;

use brisca_kit::{Action, ActionKind, Kit, Rng, Round, Turn, note};

const SAMPLES: u32 = 200;

fn play_out(mut round: Round, mut action: Action, side: u32) -> u32 {
    loop {
        round.apply(action).expect("the action is a legal one");
        let cheapest = round.hands[round.to_move].iter().min_by_key(|card| {
            let takes = round
                .table
                .first()
                .is_some_and(|&led| card.beats(led, round.trump));
            (!takes, card.suit() == round.trump, card.strength())
        });
        match cheapest {
            Some(&card) => action = Action::play(card),
            None => return round.points[side as usize],
        }
    }
}

fn choose(turn: &Turn) -> Action {
    let (view, actions) = (turn.observation(), &turn.legal_actions);
    if let Some(&last) = actions.last().filter(|last| last.kind() != ActionKind::Play) {
        return last;
    }
    let mut rng = Rng::with_seed(100 * u64::from(turn.seed) + view.tricks.len() as u64);
    let mut totals = vec![0; actions.len()];
    for _ in 0..SAMPLES {
        let round = Round::sample(view, &mut rng);
        for (total, &action) in totals.iter_mut().zip(actions) {
            *total += play_out(round.clone(), action, view.seat % 2);
        }
    }
    let best = (0..actions.len()).max_by_key(|&i| totals[i]).unwrap_or_default();
    note(format!("expects {}", totals[best] / SAMPLES));
    actions[best]
}

fn main() -> ExitCode {
    Kit::with_version("search 1").run(choose)
}
