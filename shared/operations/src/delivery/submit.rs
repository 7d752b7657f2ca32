//! Takes rides and events straight to their consumers, with no bus in between.

use farebox_contract::{Descriptor, Invalid, Submission};
use farebox_intake::Intake;
use farebox_platform::delivery::{Consumer, Delivered, Message, Outcome};
use farebox_platform::quarantine;

use crate::delivery::routing::Mailbox;
use crate::{Effect, Farebox};

/// A plain ride or an event, and what is already known to be wrong with it.
#[derive(Clone, Debug)]
pub struct Submitted {
    pub message: Message,
    pub problem: Option<Invalid>,
}

impl From<Message> for Submitted {
    fn from(message: Message) -> Self {
        Self { message, problem: None }
    }
}

/// Messages sorted by consumer and validated, with nothing stored yet.
pub(crate) struct Sorted {
    mailboxes: Vec<(&'static Descriptor, Box<dyn Mailbox>)>,
    undeliverable: Vec<Delivered<Effect>>,
    pub messages: usize,
    pub bytes: usize,
}

impl Sorted {
    pub(crate) fn new(farebox: &Farebox) -> Self {
        Self { mailboxes: farebox.mailboxes().collect(), undeliverable: Vec::new(), messages: 0, bytes: 0 }
    }

    pub(crate) fn push(&mut self, Submitted { message, problem }: Submitted) {
        self.messages += 1;
        self.bytes += message.body.len() + message.origin.as_ref().map_or(0, |origin| origin.text.len());
        let kind = match problem.map_or_else(|| Submission::kind(&message.body), Err) {
            Ok(kind) => Descriptor::of(Intake::NAME).publishes.iter().find(|admitted| **admitted == kind),
            Err(reason) => return self.undeliverable.push(Delivered { message, outcome: Outcome::Rejected(reason) }),
        };
        // Only what intake would publish is passed on, so that a file cannot forge farebox's own events.
        let mut consumers =
            self.mailboxes.iter_mut().filter(|(consumer, _)| kind.is_some_and(|kind| consumer.consumes(kind)));
        let Some((_, first)) = consumers.next() else {
            return self.undeliverable.push(Delivered { message, outcome: Outcome::Ignored });
        };
        consumers.for_each(|(_, other)| other.push(message.clone()));
        first.push(message);
    }

    /// The answers are in no particular order.
    pub(crate) async fn deliver(mut self, farebox: &Farebox) -> Vec<Delivered<Effect>> {
        quarantine::set_aside(&farebox.platform, Intake::NAME, &mut self.undeliverable).await;
        for (_, mailbox) in self.mailboxes {
            self.undeliverable.extend(mailbox.deliver().await);
        }
        self.undeliverable
    }
}
