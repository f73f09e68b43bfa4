use std::fmt;

use crate::cards::HAND_SIZE;
use crate::{Action, ActionKind, Card, Observation, Rng, RoundEnding, RoundResult, Rules, Suit};

/// A position with every card known. Read its fields freely, and change it only through `apply`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    pub rules: Rules,
    pub trump: Suit,
    /// By seat, each ascending by code.
    pub hands: Vec<Vec<Card>>,
    /// Drawn from the end, so the face-up card is the first.
    pub stock: Vec<Card>,
    /// The trick being played, the leader's card first.
    pub table: Vec<Card>,
    pub to_move: usize,
    /// By side.
    pub points: [u32; 2],
    /// `None` until the round is over.
    pub result: Option<RoundResult>,
    has_won_a_trick: [bool; 4],
    just_exchanged: bool,
}

/// A move that the seat to move may not make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IllegalAction(pub Action);

impl fmt::Display for IllegalAction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} is not legal here", self.0)
    }
}

impl std::error::Error for IllegalAction {}

impl Round {
    /// A round that begins with these 40 cards, top card first.
    pub fn deal(rules: Rules, deck: &[Card], dealer: usize) -> Self {
        let players = rules.players as usize;
        let (dealt, stock) = deck.split_at(HAND_SIZE * players);
        let mut round = Self {
            rules,
            trump: stock[0].suit(),
            hands: vec![Vec::new(); players],
            stock: stock.to_vec(),
            to_move: (dealer + 1) % players,
            ..Self::default()
        };
        round.stock[1..].reverse();
        for (i, &card) in dealt.iter().enumerate() {
            round.pick_up((round.to_move + i) % players, card);
        }
        round
    }

    /// A round that agrees with all that the seat knows. Every such round is equally likely.
    pub fn sample(view: &Observation, rng: &mut Rng) -> Self {
        let mut hidden = view.unseen();
        rng.shuffle(&mut hidden);
        let mut round = Self {
            rules: view.rules.unwrap_or_default(),
            trump: view.trump(),
            hands: view.known(),
            table: view.table.iter().flat_map(|table| table.cards()).collect(),
            to_move: view.seat as usize,
            points: [view.points[0], view.points[1]],
            just_exchanged: view.exchanges.last().is_some_and(|made| {
                made.seat == view.seat && made.tricks_played as usize == view.tricks.len()
            }),
            ..Self::default()
        };
        let (players, on_table) = (round.hands.len(), round.table.len());
        for later in 1..players {
            let seat = (round.to_move + later) % players;
            let size = view.hand.len() - usize::from(later + on_table >= players);
            for card in hidden.drain(..size - round.hands[seat].len()) {
                round.pick_up(seat, card);
            }
        }
        if view.stock_size > 0 {
            hidden.insert(0, view.face_up());
            round.stock = hidden;
        }
        for trick in &view.tricks {
            round.has_won_a_trick[trick.winning_seat() as usize] = true;
        }
        round
    }

    /// The plays in hand order, then an exchange, then a Black Hand.
    pub fn legal_actions(&self) -> Vec<Action> {
        let mut actions = Vec::with_capacity(HAND_SIZE + 1);
        if self.result.is_some() {
            return actions;
        }
        let hand = &self.hands[self.to_move];
        let mut offer = |kind: ActionKind, card: i32| {
            let kind = kind.into();
            actions.push(Action { kind, card });
        };
        for &card in hand {
            offer(ActionKind::Play, card.into());
        }
        let trump_card = |number| 100 * self.trump as i32 + number;
        let holds = |number| hand.iter().any(|&card| card as i32 == trump_card(number));
        if let Some(face_up) = self.stock.first() {
            let number = if face_up.points() > 0 { 7 } else { 2 };
            let may_exchange = self.has_won_a_trick[self.to_move] && !self.just_exchanged;
            if self.rules.exchange && may_exchange && holds(number) {
                offer(ActionKind::Exchange, trump_card(number));
            }
        }
        if self.rules.black_hand && [1, 3, 12].into_iter().all(holds) {
            offer(ActionKind::BlackHand, 0);
        }
        actions
    }

    /// Makes a move for the seat to move. If it is illegal, nothing changes.
    pub fn apply(&mut self, action: Action) -> Result<(), IllegalAction> {
        let (seat, kind) = (self.to_move, action.kind());
        let place = self.hands[seat]
            .iter()
            .position(|&card| card as i32 == action.card);
        match place {
            Some(place) if kind == ActionKind::Play && self.result.is_none() => {
                let card = self.hands[seat].remove(place);
                self.play(card);
            }
            _ if !self.legal_actions().contains(&action) => return Err(IllegalAction(action)),
            Some(place) => {
                std::mem::swap(&mut self.hands[seat][place], &mut self.stock[0]);
                self.hands[seat].sort_unstable();
                self.just_exchanged = true;
            }
            None => self.end(seat % 2, RoundEnding::BlackHand),
        }
        Ok(())
    }

    fn pick_up(&mut self, seat: usize, card: Card) {
        self.hands[seat].push(card);
        self.hands[seat].sort_unstable();
    }

    fn play(&mut self, card: Card) {
        let players = self.hands.len();
        self.table.push(card);
        (self.to_move, self.just_exchanged) = ((self.to_move + 1) % players, false);
        if self.table.len() < players {
            return;
        }
        let takes = |i: usize, best: usize| self.table[i].beats(self.table[best], self.trump);
        let best = (1..players).fold(0, |best, i| if takes(i, best) { i } else { best });
        let winner = (self.to_move + best) % players;
        self.points[winner % 2] += self.table.drain(..).map(Card::points).sum::<u32>();
        (self.to_move, self.has_won_a_trick[winner]) = (winner, true);
        for seat in winner..winner + players {
            if let Some(card) = self.stock.pop() {
                self.pick_up(seat % players, card);
            }
        }
        match self.points {
            _ if !self.hands[winner].is_empty() => {}
            [first, second] if first == second => self.end(winner % 2, RoundEnding::LastTrick),
            [first, second] => self.end(usize::from(second > first), RoundEnding::Points),
        }
    }

    fn end(&mut self, side: usize, ending: RoundEnding) {
        self.result = Some(RoundResult {
            winning_side: side as u32,
            points: self.points.to_vec(),
            ending: ending.into(),
        });
    }
}
