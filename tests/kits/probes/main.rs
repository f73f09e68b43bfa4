//! Lets tests/kits/probe.py see the kit's model and hooks.

use std::process::ExitCode;

use brisca_kit::{Action, Card, Kit, MatchEnded, MatchStarted, Player, Rng, Round, RoundEnded, Turn, note};

fn codes(cards: &[Card]) -> Vec<u32> {
    cards.iter().map(|&card| card as u32).collect()
}

fn describe(round: &Round) {
    let mut state = vec![round.to_move as u32, round.points[0], round.points[1]];
    state.extend(
        round
            .result
            .iter()
            .flat_map(|end| [end.winning_side, end.ending as u32]),
    );
    let legal = round
        .legal_actions()
        .into_iter()
        .map(|action| (1000 * action.kind + action.card) as u32);
    let mut lists = vec![state, legal.collect(), codes(&round.table), codes(&round.stock)];
    lists.extend(round.hands.iter().map(|hand| codes(hand)));
    println!("{lists:?}");
}

fn follow(mut round: Round, actions: &[Action]) {
    for &action in actions {
        describe(&round);
        if round.apply(action).is_err() {
            println!("[]");
        }
    }
    describe(&round);
}

fn play_out(mut round: Round, rng: &mut Rng) -> u32 {
    while round.result.is_none() {
        let actions = round.legal_actions();
        round.apply(actions[rng.usize(..actions.len())]).unwrap();
    }
    round.points[0]
}

#[derive(Default)]
struct Probe {
    heard: String,
}

impl Player for Probe {
    fn match_started(&mut self, seat: u32, started: &MatchStarted) {
        self.heard += &started.seats[seat as usize];
    }

    fn round_ended(&mut self, ended: &RoundEnded) {
        assert!(ended.round > 0, "oops");
        self.heard += &ended.round.to_string();
    }

    fn match_ended(&mut self, ended: &MatchEnded) {
        println!("{}{}", self.heard, ended.deal_key);
    }

    fn choose(&mut self, turn: &Turn) -> Action {
        let (view, mut rng) = (turn.observation(), Rng::with_seed(turn.id.into()));
        match turn.match_id.as_str() {
            "deal" => {
                let deck: Vec<Card> = view.hand().collect();
                follow(
                    Round::deal(view.rules.unwrap(), &deck, view.dealer as usize),
                    &turn.legal_actions,
                );
            }
            "sample" => {
                let lists = view.known().into_iter().chain([view.unseen()]);
                println!("{:?}", lists.map(|cards| codes(&cards)).collect::<Vec<_>>());
                (0..turn.seed).for_each(|_| describe(&Round::sample(view, &mut rng)));
            }
            "play out" => {
                let points = (0..turn.seed).map(|_| play_out(Round::sample(view, &mut rng), &mut rng));
                println!("[[{}]]", points.sum::<u32>());
            }
            _ if self.heard.is_empty() => {}
            _ => note(&self.heard),
        }
        turn.legal_actions[0]
    }
}

fn main() -> ExitCode {
    Kit::with_version("probe ñ").run_players(Probe::default)
}
