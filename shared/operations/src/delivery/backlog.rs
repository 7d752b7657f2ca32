//! A quick way through a long backlog in the local log: large batches, the next of which another thread reads.
//!
//! They fit in memory because the events' texts are not kept. So nothing can be quarantined or retried here. At the
//! first trouble it stops, and ordinary delivery takes the same facts again.

use async_trait::async_trait;
use farebox_contract::{Descriptor, Event};
use farebox_platform::delivery::{Consumer, Outcome};
use farebox_platform::outbox::{FactLog, Logged};
use tokio::task::spawn_blocking;

use crate::{Farebox, events_of};

/// Large commits are what makes SQLite fast; this is what memory allows.
const FACTS_IN_A_BATCH: usize = 80_000;

impl Farebox {
    /// Gives `None` where it stops.
    pub(crate) async fn work_off(
        &self,
        log: &dyn FactLog,
        consumer: &'static Descriptor,
        table: &'static str,
    ) -> Option<()> {
        let begin_reading = async |after| {
            let facts = log.unread(&consumer.name, table, after, FACTS_IN_A_BATCH).await.ok()?;
            let (last, hopper) = (facts.last()?.0, self.mailbox(&consumer.name)?.into_hopper());
            Some((last, spawn_blocking(move || fill(hopper, facts, consumer))))
        };
        let mut next = begin_reading(0).await;
        loop {
            let (last, reading) = next?;
            let hopper = reading.await.ok()??;
            next = begin_reading(last).await;
            hopper.handle().await?;
            log.acknowledge(&consumer.name, table, Some(last)).await.ok()?;
        }
    }
}

fn fill(mut hopper: Box<dyn Hopper>, facts: Vec<Logged>, consumer: &Descriptor) -> Option<Box<dyn Hopper>> {
    for (_, fact) in facts {
        for event in events_of(&fact).ok()?.iter().filter(|event| consumer.consumes(event.kind())) {
            hopper.push(event)?;
        }
    }
    Some(hopper)
}

/// What one consumer, whose type is hidden, has read of some events. `None` means trouble with any of them.
#[async_trait]
pub(crate) trait Hopper: Send {
    fn push(&mut self, event: &Event) -> Option<()>;

    async fn handle(self: Box<Self>) -> Option<()>;
}

pub(crate) fn hopper<C: Consumer + 'static>(consumer: C) -> Box<dyn Hopper> {
    Box::new(Inputs { consumer, inputs: Vec::with_capacity(FACTS_IN_A_BATCH) })
}

struct Inputs<C: Consumer> {
    consumer: C,
    inputs: Vec<C::Input>,
}

#[async_trait]
impl<C: Consumer> Hopper for Inputs<C> {
    fn push(&mut self, event: &Event) -> Option<()> {
        C::read_valid(event).ok().map(|input| self.inputs.extend(input))
    }

    async fn handle(self: Box<Self>) -> Option<()> {
        let (inputs, outcomes) = (self.inputs.len(), self.consumer.handle(self.inputs).await);
        let settled = outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Done(_) | Outcome::Ignored));
        (settled.count() == inputs).then_some(())
    }
}
