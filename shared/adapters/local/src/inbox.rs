//! The stand-in for the ingest queue: it takes rides and events straight to their consumers, with no bus in between.

use farebox_contract::{Descriptor, Invalid, Submission};
use farebox_platform::delivery::{Delivered, Message, Outcome};
use farebox_platform::{Platform, quarantine};

use crate::{Mailbox, Router};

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

/// Messages that are validated and sorted by consumer, with nothing stored yet.
pub struct Inbox<Effect> {
    platform: Platform,
    producer: &'static Descriptor,
    mailboxes: Vec<(&'static Descriptor, Box<dyn Mailbox<Effect>>)>,
    undeliverable: Vec<Delivered<Effect>>,
    messages: usize,
    bytes: usize,
}

impl<Effect> Inbox<Effect> {
    /// Only events that `producer` may publish are passed on, so that a file cannot forge those of other services.
    pub fn new(router: &Router<Effect>, producer: &'static Descriptor) -> Self {
        let mailboxes = router.subscribers.iter().map(|it| (it.descriptor, it.consumer.mailbox())).collect();
        Self {
            platform: router.platform.clone(),
            producer,
            mailboxes,
            undeliverable: Vec::new(),
            messages: 0,
            bytes: 0,
        }
    }

    pub fn messages(&self) -> usize {
        self.messages
    }

    /// The size of the messages' texts.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, Submitted { message, problem }: Submitted) {
        self.messages += 1;
        self.bytes += message.body.len() + message.origin.as_ref().map_or(0, |origin| origin.text.len());
        let kind = match problem {
            Some(problem) => Err(problem),
            None => Submission::kind(&message.body),
        };
        let admitted = match kind {
            Ok(kind) => self.producer.publishes.iter().find(|published| **published == kind),
            Err(reason) => return self.undeliverable.push(Delivered { message, outcome: Outcome::Rejected(reason) }),
        };
        let is_wanted_by = |consumer: &Descriptor| admitted.is_some_and(|kind| consumer.consumes(kind));
        let mut mailboxes = self.mailboxes.iter_mut().filter(|(consumer, _)| is_wanted_by(consumer));
        let Some((_, first)) = mailboxes.next() else {
            return self.undeliverable.push(Delivered { message, outcome: Outcome::Ignored });
        };
        for (_, other) in mailboxes {
            other.push(message.clone());
        }
        first.push(message);
    }

    /// The answers are in no particular order.
    pub async fn deliver(self) -> Vec<Delivered<Effect>> {
        let mut answers = self.undeliverable;
        quarantine::set_aside(&self.platform, &self.producer.name, &mut answers).await;
        for (_, mailbox) in self.mailboxes {
            answers.extend(mailbox.deliver().await);
        }
        answers
    }
}
