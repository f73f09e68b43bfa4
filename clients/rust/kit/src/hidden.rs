use crate::cards::HAND_SIZE;
use crate::{Card, Observation};

impl Observation {
    /// The cards that the seat has never seen, ascending. Each is in the stock or another hand.
    pub fn unseen(&self) -> Vec<Card> {
        let mut seen = self.played();
        seen.extend(self.hand().chain([self.face_up()]));
        seen.extend(self.exchanges.iter().map(|made| made.taken()));
        Card::deck().filter(|card| !seen.contains(card)).collect()
    }

    /// By seat, the cards that are sure to be in its hand. That is all of the seat's own hand.
    /// Another seat shows a card by taking it in an exchange, or by drawing the face-up card.
    pub fn known(&self) -> Vec<Vec<Card>> {
        let players = self.rules.unwrap_or_default().players as usize;
        let mut hands = vec![Vec::new(); players];
        for made in &self.exchanges {
            hands[made.seat as usize].push(made.taken());
        }
        if self.stock_size == 0 {
            let drew_first = self.tricks[40 / players - HAND_SIZE - 1].winning_seat() as usize;
            hands[(drew_first + players - 1) % players].push(self.face_up());
        }
        let played = self.played();
        for hand in &mut hands {
            hand.retain(|card| !played.contains(card));
            hand.sort_unstable();
        }
        hands[self.seat as usize] = self.hand().collect();
        hands
    }

    fn played(&self) -> Vec<Card> {
        let tricks = self.tricks.iter().chain(&self.table);
        tricks.flat_map(|trick| trick.cards()).collect()
    }
}
