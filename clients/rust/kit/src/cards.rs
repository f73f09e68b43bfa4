use crate::{Action, ActionKind, Card, Observation, Suit, Turn};

pub const HAND_SIZE: usize = 3;

impl Card {
    /// The 40 cards, ascending by code.
    pub fn deck() -> impl Iterator<Item = Self> {
        let codes = [100, 200, 300, 400]
            .into_iter()
            .flat_map(|base| base + 1..=base + 12);
        codes.filter_map(|code| Self::try_from(code).ok())
    }

    /// The card's suit.
    pub fn suit(self) -> Suit {
        Suit::try_from(self as i32 / 100).unwrap_or_default()
    }

    /// The number on the card: 1 to 7, or 10 to 12.
    pub fn number(self) -> u32 {
        self as u32 % 100
    }

    /// What the card scores. The deck holds 120.
    pub fn points(self) -> u32 {
        match self.number() {
            1 => 11,
            3 => 10,
            12 => 4,
            11 => 3,
            10 => 2,
            _ => 0,
        }
    }

    /// Compares cards of one suit, from 0 for the 2 to 9 for the 1.
    pub fn strength(self) -> u32 {
        let weakest_first = [2, 4, 5, 6, 7, 10, 11, 12, 3, 1];
        let place = weakest_first.iter().position(|&n| n == self.number());
        place.unwrap_or_default() as u32
    }

    /// Whether this card takes the trick from `best`, the card that is winning it so far.
    pub fn beats(self, best: Card, trump: Suit) -> bool {
        if self.suit() == best.suit() {
            self.strength() > best.strength()
        } else {
            self.suit() == trump
        }
    }
}

impl Action {
    /// The action that puts the card on the table.
    pub fn play(card: Card) -> Self {
        Self {
            kind: ActionKind::Play.into(),
            card: card.into(),
        }
    }
}

impl Observation {
    /// The seat and card that are winning the trick on the table, if it has any cards.
    pub fn winning(&self) -> Option<(u32, Card)> {
        let (table, players) = (self.table.as_ref()?, self.rules?.players);
        let seats = (table.leader..).map(|seat| seat % players);
        seats.zip(table.cards()).reduce(|best, next| {
            if next.1.beats(best.1, self.trump()) {
                next
            } else {
                best
            }
        })
    }
}

impl Turn {
    /// All that the seat may know.
    pub fn observation(&self) -> &Observation {
        self.observation.as_ref().expect("every turn has an observation")
    }
}
