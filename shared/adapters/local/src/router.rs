//! The stand-in for the bus's rules: which consumer is behind each descriptor.

use std::sync::Arc;

use async_trait::async_trait;
use farebox_contract::Descriptor;
use farebox_platform::delivery::{Batch, Consumer, Outcome};
use farebox_platform::outbox::{Dispatcher, EventsOf, events_of_all};
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault, Platform};
use futures::future::BoxFuture;

use crate::cursor::{Cursor, Progress};
use crate::mailbox::{Mailbox, MailboxOf};

/// Whether the settings have switched a consumer on. No fact is read for one that is off.
pub type Switch = fn(&Platform) -> BoxFuture<'_, Result<bool, Fault>>;

/// The consumers that this program runs. `Effect` is what a message did, whichever of them took it.
pub struct Router<Effect> {
    pub(crate) platform: Platform,
    pub(crate) events_of: EventsOf,
    pub(crate) subscribers: Vec<Subscriber<Effect>>,
}

pub(crate) struct Subscriber<Effect> {
    pub descriptor: &'static Descriptor,
    pub consumer: Box<dyn AnyConsumer<Effect>>,
    pub switch: Option<Switch>,
}

impl<Effect: 'static> Router<Effect> {
    pub fn new(platform: Platform, events_of: EventsOf) -> Self {
        Self { platform, events_of, subscribers: Vec::new() }
    }

    /// The consumer gets the events that the descriptor of its name asks for.
    pub fn subscribe<C: Consumer<Effect: Into<Effect>> + 'static>(&mut self, consumer: C, switch: Option<Switch>) {
        let consumer = Box::new(Arc::new(consumer));
        self.subscribers.push(Subscriber { descriptor: Descriptor::of(C::NAME), consumer, switch });
    }

    /// An empty mailbox, if this program runs a consumer of that name.
    pub fn mailbox(&self, consumer: &str) -> Option<Box<dyn Mailbox<Effect>>> {
        let subscriber = self.subscribers.iter().find(|subscriber| subscriber.descriptor.name == consumer)?;
        Some(subscriber.consumer.mailbox())
    }
}

/// With no log to read, a router delivers only the facts that it is handed.
#[async_trait]
impl<Effect: Send + 'static> Dispatcher for Router<Effect> {
    async fn publish_again(&self, facts: &[Record]) -> Result<(), Error> {
        let events = events_of_all(self.events_of, facts)?;
        for subscriber in &self.subscribers {
            let mut mailbox = subscriber.consumer.mailbox();
            for event in events.iter().filter(|event| subscriber.descriptor.consumes(event.kind())) {
                mailbox.push(event.json().to_owned().into());
            }
            for delivered in mailbox.deliver().await {
                if let Outcome::Retry(fault) = delivered.outcome {
                    return Err(fault.into());
                }
            }
        }
        Ok(())
    }
}

/// Hides a consumer's type, so that one list can hold them all.
#[async_trait]
pub(crate) trait AnyConsumer<Effect>: Send + Sync {
    fn mailbox(&self) -> Box<dyn Mailbox<Effect>>;

    async fn follow(&self, cursor: Cursor) -> Result<Progress, Fault>;
}

#[async_trait]
impl<C: Consumer<Effect: Into<Effect>> + 'static, Effect> AnyConsumer<Effect> for Arc<C> {
    fn mailbox(&self) -> Box<dyn Mailbox<Effect>> {
        Box::new(MailboxOf { consumer: self.clone(), batch: Batch::default() })
    }

    async fn follow(&self, cursor: Cursor) -> Result<Progress, Fault> {
        Arc::new(cursor).deliver_unread(&**self).await
    }
}
