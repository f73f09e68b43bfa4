use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::{Hello, PlayRequest, Reply};

/// Half of the 10 ms that the protocol allows, since timers run late.
const HOLD: Duration = Duration::from_millis(5);

/// Sends replies together, but on time even while the bot thinks about the next turn.
pub struct Outbox {
    requests: UnboundedSender<PlayRequest>,
    replies: Mutex<Vec<Reply>>,
}

impl Outbox {
    /// An outbox, and the requests that come out of it after the hello.
    pub fn open(hello: Hello) -> (Arc<Self>, UnboundedReceiverStream<PlayRequest>) {
        let (requests, receiver) = unbounded_channel();
        let outbox = Self {
            requests,
            replies: Mutex::default(),
        };
        outbox.send(Some(hello), Vec::new());
        (Arc::new(outbox), receiver.into())
    }

    pub fn is_broken(&self) -> bool {
        self.requests.is_closed()
    }

    pub fn add(self: &Arc<Self>, reply: Reply) {
        let mut replies = self.replies.lock().unwrap();
        if replies.is_empty() {
            let outbox = Arc::clone(self);
            tokio::spawn(async move {
                tokio::time::sleep(HOLD).await;
                outbox.flush();
            });
        }
        replies.push(reply);
    }

    pub fn flush(&self) {
        let mut replies = self.replies.lock().unwrap();
        if !replies.is_empty() {
            self.send(None, std::mem::take(&mut replies));
        }
    }

    fn send(&self, hello: Option<Hello>, replies: Vec<Reply>) {
        // If this fails, the stream's reader learns why.
        let _ = self.requests.send(PlayRequest { hello, replies });
    }
}
