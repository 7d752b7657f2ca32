//! Which service is behind a descriptor. What each one receives, the descriptors decide.

use async_trait::async_trait;
use farebox_billing::Billed;
use farebox_contract::{Descriptor, Event, Money};
use farebox_invoicing::Handled;
use farebox_notifications::{Enqueued, Enqueuer};
use farebox_platform::clock::MAX_ATTEMPTS;
use farebox_platform::delivery::{Batch, Consumer, Delivered, Message, deliver};
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault};

use crate::Farebox;
use crate::delivery::backlog::{Hopper, hopper};
use crate::delivery::plain_rides::PlainRides;

/// The events of any service's fact.
pub fn events_of(fact: &Record) -> Result<Vec<Event>, Error> {
    match fact.key.table {
        farebox_billing::SERVICE => farebox_billing::events_of(fact),
        farebox_invoicing::SERVICE => farebox_invoicing::events_of(fact),
        table => Err(Fault::new(format!("this farebox knows no facts in the table {table}")).into()),
    }
}

impl Farebox {
    pub(crate) fn mailbox(&self, consumer: &str) -> Option<Box<dyn Mailbox>> {
        match consumer {
            farebox_billing::SERVICE => Some(mailbox(PlainRides(self.billing()))),
            farebox_invoicing::SERVICE => Some(mailbox(self.invoicing.clone())),
            Enqueuer::NAME => Some(mailbox(Enqueuer(self.platform.clone()))),
            _ => None,
        }
    }

    /// An empty mailbox for each service that this program can run.
    pub(crate) fn mailboxes(&self) -> impl Iterator<Item = (&'static Descriptor, Box<dyn Mailbox>)> {
        Descriptor::all().iter().filter_map(|descriptor| Some((descriptor, self.mailbox(&descriptor.name)?)))
    }
}

/// What a message did, whichever service took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Charged(Money),
    /// It had its effect before.
    Duplicate,
    /// It had an effect other than a charge.
    Applied,
}

impl From<Billed> for Effect {
    fn from(billed: Billed) -> Self {
        match billed {
            Billed::Charged(amount) => Self::Charged(amount),
            Billed::Duplicate => Self::Duplicate,
        }
    }
}

impl From<Handled> for Effect {
    fn from(handled: Handled) -> Self {
        match handled {
            Handled::Applied => Self::Applied,
            Handled::Duplicate => Self::Duplicate,
        }
    }
}

impl From<Enqueued> for Effect {
    fn from(noted: Enqueued) -> Self {
        match noted {
            Enqueued::New => Self::Applied,
            Enqueued::Duplicate => Self::Duplicate,
        }
    }
}

/// Messages that wait for one consumer, whose type is hidden.
#[async_trait]
pub(crate) trait Mailbox: Send {
    fn push(&mut self, message: Message);

    /// Delivers, and redelivers for a while as a queue would. The answers are in the order of the messages.
    async fn deliver(self: Box<Self>) -> Vec<Delivered<Effect>>;

    fn into_hopper(self: Box<Self>) -> Box<dyn Hopper>;
}

fn mailbox<C: Consumer<Effect: Into<Effect>> + 'static>(consumer: C) -> Box<dyn Mailbox> {
    Box::new(Waiting { consumer, batch: Batch::default() })
}

struct Waiting<C: Consumer> {
    consumer: C,
    batch: Batch<C>,
}

#[async_trait]
impl<C: Consumer<Effect: Into<Effect>> + 'static> Mailbox for Waiting<C> {
    fn push(&mut self, message: Message) {
        self.batch.push(message);
    }

    async fn deliver(self: Box<Self>) -> Vec<Delivered<Effect>> {
        let mut delivered = deliver(&self.consumer, self.batch).await;
        for attempt in 0..MAX_ATTEMPTS {
            let failed: Vec<_> = delivered.iter_mut().filter(|first| first.outcome.needs_retry()).collect();
            if failed.is_empty() {
                break;
            }
            self.consumer.platform().clock.back_off(attempt).await;
            let again = failed.iter().map(|first| first.message.clone()).collect();
            failed.into_iter().zip(deliver(&self.consumer, again).await).for_each(|(first, next)| *first = next);
        }
        let convert =
            |done: Delivered<C::Effect>| Delivered { message: done.message, outcome: done.outcome.map(Into::into) };
        delivered.into_iter().map(convert).collect()
    }

    fn into_hopper(self: Box<Self>) -> Box<dyn Hopper> {
        hopper(self.consumer)
    }
}
