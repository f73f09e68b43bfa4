use std::cell::RefCell;
use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use tonic::{Code, Request, Status};

use crate::notice::Event;
use crate::outbox::Outbox;
use crate::players::Seats;
use crate::referee_service_client::RefereeServiceClient;
use crate::settings::Settings;
use crate::{Action, Hello, Notice, Player, Turn};

const MATCHES_AT_ONCE: u32 = 256;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(300);

/// Answers each turn with `choose` until there is nothing more to play, and returns the status to exit with.
pub fn run(choose: impl FnMut(&Turn) -> Action) -> ExitCode {
    Kit::default().run(choose)
}

/// How a bot presents itself.
#[derive(Clone, Debug, Default)]
pub struct Kit {
    version: String,
}

impl Kit {
    /// Has this text, such as a commit hash, recorded with the results.
    pub fn with_version(version: impl Into<String>) -> Self {
        let version = version.into();
        Self { version }
    }

    /// As [`run`].
    pub fn run(self, choose: impl FnMut(&Turn) -> Action) -> ExitCode {
        let choose = RefCell::new(choose);
        self.run_players(|| Forgetful(&choose))
    }

    /// [`run`], for a bot with memory. It calls `new_player` for each seat of each match.
    pub fn run_players<P: Player>(self, new_player: impl FnMut() -> P) -> ExitCode {
        let outcome = match Settings::from_env() {
            Ok(settings) => Bot::new(settings, Seats::new(new_player), self.version)
                .play_to_the_end()
                .map_err(|message| (message, 1)),
            Err(message) => Err((message, 2)),
        };
        let Err((message, status)) = outcome else {
            return ExitCode::SUCCESS;
        };
        eprintln!("brisca: {message}");
        ExitCode::from(status)
    }
}

/// One function, shared by every seat.
struct Forgetful<'a, F>(&'a RefCell<F>);

impl<F: FnMut(&Turn) -> Action> Player for Forgetful<'_, F> {
    fn choose(&mut self, turn: &Turn) -> Action {
        self.0.borrow_mut()(turn)
    }
}

struct Bot<P, F> {
    settings: Settings,
    seats: Seats<P, F>,
    version: String,
    instance_id: String,
    welcomed: bool,
}

impl<P: Player, F: FnMut() -> P> Bot<P, F> {
    fn new(settings: Settings, seats: Seats<P, F>, version: String) -> Self {
        Self {
            settings,
            seats,
            version,
            instance_id: format!("{:016x}", fastrand::u64(..)),
            welcomed: false,
        }
    }

    fn play_to_the_end(mut self) -> Result<(), String> {
        // `choose` blocks this thread, so pings and replies need a worker.
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(|error| format!("cannot start a thread: {error}"))?;
        let (mut pause, mut last_heard, mut met, mut reported) = (FIRST_PAUSE, Instant::now(), false, false);
        while let Err(status) = runtime.block_on(self.play_stream()) {
            let (address, cause) = (&self.settings.address, root_cause(&status));
            if !is_lost_connection(&status) {
                return Err(format!("the referee refused this bot: {cause}"));
            }
            if std::mem::take(&mut self.welcomed) {
                (pause, last_heard, met, reported) = (FIRST_PAUSE, Instant::now(), true, false);
            }
            // gRPC has no code for this.
            if !met && cause.contains("certificate") {
                return Err(format!(
                    "cannot trust {address}, check BRISCA_CA and the host's name: {cause}"
                ));
            }
            // A referee that launched the bot ends it too, so it cannot be gone, however long it is stopped.
            if std::env::var_os("BRISCA_LAUNCHED").is_none() && last_heard.elapsed() > PATIENCE {
                return Err(format!("gave up on the referee at {address}: {cause}"));
            }
            if !reported {
                eprintln!("brisca: no referee at {address}, trying again: {cause}");
                if !met {
                    eprintln!("brisca: if it is running, check BRISCA_ADDRESS and BRISCA_TLS");
                }
                reported = true;
            }
            std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0));
            pause = LONGEST_PAUSE.min(2 * pause);
        }
        Ok(())
    }

    async fn play_stream(&mut self) -> Result<(), Status> {
        let (outbox, requests) = Outbox::open(Hello {
            matches_at_once: MATCHES_AT_ONCE,
            instance_id: self.instance_id.clone(),
            version: self.version.clone(),
            practice: self.settings.practice.clone(),
            ..Hello::default()
        });
        let mut request = Request::new(requests);
        let authorization = self.settings.authorization.clone();
        request.metadata_mut().insert("authorization", authorization);
        let mut client = RefereeServiceClient::new(self.settings.endpoint.connect_lazy())
            .max_decoding_message_size(16 << 20);
        let mut responses = client.play(request).await?.into_inner();
        while let Some(response) = responses.message().await? {
            if response.welcome.is_some() {
                self.welcomed = true;
                self.settings.practice.clear();
                self.seats.begin_stream();
            }
            for notice in &response.notices {
                print(notice);
                self.seats.hear(notice);
            }
            for turn in response.turns.iter().take_while(|_| !outbox.is_broken()) {
                outbox.add(self.seats.answer(turn));
            }
            outbox.flush();
        }
        Ok(())
    }
}

fn print(notice: &Notice) {
    match &notice.event {
        Some(Event::Fault(fault)) => {
            eprintln!("brisca: fault in match {}: {}", notice.match_id, fault.detail)
        }
        Some(Event::Message(message)) => eprintln!("brisca: {message}"),
        _ => {}
    }
}

/// tonic has no one code for a connection that broke.
fn is_lost_connection(status: &Status) -> bool {
    use Code::{Cancelled, DeadlineExceeded, Internal, Unavailable, Unknown};
    matches!(
        status.code(),
        Unavailable | Unknown | Internal | Cancelled | DeadlineExceeded
    )
}

fn root_cause(status: &Status) -> String {
    std::iter::successors(status.source(), |&error| error.source())
        .last()
        .map_or_else(|| status.message().to_owned(), ToString::to_string)
}
