use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use crate::notice::Event;
use crate::{Action, MatchEnded, MatchStarted, Notice, Reply, RoundEnded, Turn};

/// Short enough that an error in every match at once fits the referee's 1 MiB.
const LONGEST_ERROR: usize = 1000;
const LONGEST_NOTE: usize = 200;

static NOTE: Mutex<String> = Mutex::new(String::new());

/// A bot with memory. `Kit::run_players` makes one for each seat of each match.
pub trait Player {
    /// One of the turn's legal actions.
    fn choose(&mut self, turn: &Turn) -> Action;

    /// Called once, before the first turn.
    fn match_started(&mut self, _seat: u32, _started: &MatchStarted) {}

    /// Called after each round that is played out, with the last trick, which no turn shows.
    fn round_ended(&mut self, _ended: &RoundEnded) {}

    /// The last call.
    fn match_ended(&mut self, _ended: &MatchEnded) {}
}

/// Keeps up to 200 bytes in the replay, with the move that is being chosen.
pub fn note(text: impl AsRef<str>) {
    replace_note(text.as_ref().chars().take(LONGEST_NOTE).collect());
}

fn replace_note(text: String) -> String {
    std::mem::replace(&mut NOTE.lock().expect("nothing panics with it locked"), text)
}

struct Seat<P> {
    player: Option<P>,
    commitment: Option<String>,
    /// The bot's last panic. It answers the seat's next turn.
    error: String,
    /// Whether the present stream has named the seat.
    announced: bool,
}

impl<P> Seat<P> {
    fn new(commitment: Option<String>) -> Self {
        Self {
            player: None,
            commitment,
            error: String::new(),
            announced: true,
        }
    }

    fn attempt(&mut self, new_player: impl FnOnce() -> P, code: impl FnOnce(&mut P)) {
        let run = AssertUnwindSafe(|| code(self.player.get_or_insert_with(new_player)));
        if let Err(panic) = catch_unwind(run) {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let text = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
            let text = format!("panic: {}", text.unwrap_or("no message"));
            self.error = text.chars().take(LONGEST_ERROR).collect();
        }
    }
}

/// A player for each seat of each running match.
pub struct Seats<P, F> {
    new_player: F,
    running: HashMap<(String, u32), Seat<P>>,
    has_played: bool,
}

impl<P: Player, F: FnMut() -> P> Seats<P, F> {
    pub fn new(new_player: F) -> Self {
        Self {
            new_player,
            running: HashMap::new(),
            has_played: false,
        }
    }

    pub fn begin_stream(&mut self) {
        // What a working stream never named had ended while the bot was away, and its notice was lost.
        let has_played = std::mem::take(&mut self.has_played);
        self.running
            .retain(|_, seat| std::mem::take(&mut seat.announced) || !has_played);
    }

    pub fn hear(&mut self, notice: &Notice) {
        let (key, new_player) = ((notice.match_id.clone(), notice.seat), &mut self.new_player);
        match (&notice.event, self.running.get_mut(&key)) {
            // A resumed referee deals an interrupted match anew under its old id, and that is another match.
            (Some(Event::MatchStarted(started)), Some(seat))
                if seat.commitment.as_ref() == Some(&started.deal_commitment) =>
            {
                seat.announced = true;
            }
            (Some(Event::MatchStarted(started)), _) => {
                let mut seat = Seat::new(Some(started.deal_commitment.clone()));
                seat.attempt(new_player, |player| player.match_started(notice.seat, started));
                self.running.insert(key, seat);
            }
            (Some(Event::RoundEnded(ended)), Some(seat)) => {
                seat.attempt(new_player, |player| player.round_ended(ended));
            }
            (Some(Event::MatchEnded(ended)), Some(seat)) => {
                seat.attempt(new_player, |player| player.match_ended(ended));
                self.running.remove(&key);
            }
            _ => {}
        }
    }

    pub fn answer(&mut self, turn: &Turn) -> Reply {
        let key = (turn.match_id.clone(), turn.observation().seat);
        let seat = self.running.entry(key).or_insert_with(|| Seat::new(None));
        let mut action = None;
        self.has_played = true;
        replace_note(String::new());
        if seat.error.is_empty() {
            seat.attempt(&mut self.new_player, |player| action = Some(player.choose(turn)));
        }
        Reply {
            turn_id: turn.id,
            action,
            note: action.map(|_| replace_note(String::new())).unwrap_or_default(),
            error: std::mem::take(&mut seat.error),
        }
    }
}
