use brisca_kit::{Action, Card, Observation, Rules, Suit, Trick, Turn};

use super::choose;

#[test]
fn trumps_an_ace() {
    let hand = [Card::Copas5, Card::Espadas2, Card::Bastos12];
    let view = Observation {
        rules: Some(Rules {
            players: 2,
            ..Rules::default()
        }),
        hand: hand.map(i32::from).to_vec(),
        trump: Suit::Espadas.into(),
        face_up: Card::Espadas4.into(),
        stock_size: 34,
        points: vec![0, 0],
        table: Some(Trick {
            leader: 1,
            cards: vec![Card::Oros1.into()],
            winning_seat: None,
        }),
        ..Observation::default()
    };
    let turn = Turn {
        observation: Some(view),
        legal_actions: hand.map(Action::play).to_vec(),
        ..Turn::default()
    };
    assert_eq!(choose(&turn), Action::play(Card::Espadas2));
}
