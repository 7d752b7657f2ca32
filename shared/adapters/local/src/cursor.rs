//! Delivers the unread facts of one table to one consumer, and moves its cursor past those that are done with.
//!
//! Large commits are what makes the local store fast, so a batch is as large as the log allows, and another thread
//! reads the next one meanwhile. Both fit in memory because they keep only each event's place in the log.

use std::borrow::Cow;
use std::sync::Arc;
use std::{panic, thread};

use async_trait::async_trait;
use farebox_contract::Descriptor;
use farebox_platform::delivery::{Batch, Consumer, Handle, Message, Outcome};
use farebox_platform::outbox::{EventsOf, FactLog, Logged, Pointer, RELAY};
use farebox_platform::quarantine::give_up;
use farebox_platform::store::Key;
use farebox_platform::{Error, Fault};

use crate::mailbox::deliver_with_retries;

pub(crate) struct Cursor {
    pub log: Arc<dyn FactLog>,
    pub events_of: EventsOf,
    pub reader: &'static Descriptor,
    pub table: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    /// No fact was waiting.
    Idle,
    Delivered,
}

/// Facts that have been made into events and read for their consumer.
struct ReadFacts<C: Consumer> {
    batch: Batch<C, LoggedEvent>,
    /// Facts whose events break the contract, each with the reason.
    broken: Vec<(Key, Error)>,
}

impl Cursor {
    pub(crate) async fn deliver_unread<C: Consumer + 'static>(
        self: Arc<Self>,
        consumer: &C,
    ) -> Result<Progress, Fault> {
        let facts = self.unread(0).await?;
        let Some(&(mut last_position, _)) = facts.last() else { return Ok(Progress::Idle) };
        let mut is_full = facts.len() == self.log.batch_limit();
        let mut current = self.read::<C>(facts)?;
        while is_full {
            let facts = self.unread(last_position).await?;
            let Some(&(next_last_position, _)) = facts.last() else { break };
            is_full = facts.len() == self.log.batch_limit();
            let cursor = self.clone();
            let reading = thread::Builder::new().spawn(move || cursor.read::<C>(facts)).map_err(Fault::new)?;
            self.deliver(consumer, current, last_position).await?;
            // This blocks the thread, as every call to the local store does.
            current = reading.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
            last_position = next_last_position;
        }
        self.deliver(consumer, current, last_position).await?;
        Ok(Progress::Delivered)
    }

    async fn unread(&self, after: u64) -> Result<Vec<Logged>, Fault> {
        self.log.unread(&self.reader.name, self.table, after, self.log.batch_limit()).await
    }

    fn read<C: Consumer>(self: &Arc<Self>, facts: Vec<Logged>) -> Result<ReadFacts<C>, Fault> {
        let mut batch = Batch::with_capacity(facts.len());
        let mut broken = Vec::new();
        for (position, fact) in facts {
            match (self.events_of)(&fact) {
                Ok(events) => {
                    for (index, event) in events.iter().enumerate() {
                        if self.reader.consumes(event.kind()) {
                            batch.push_handle(event.json(), LoggedEvent { cursor: self.clone(), position, index });
                        }
                    }
                }
                Err(Error::Fault(fault)) => return Err(fault),
                Err(reason) => broken.push((fact.key, reason)),
            }
        }
        Ok(ReadFacts { batch, broken })
    }

    /// Fails if an event still needs a retry. The cursor then rests before that event's fact.
    async fn deliver<C: Consumer>(&self, consumer: &C, facts: ReadFacts<C>, last_position: u64) -> Result<(), Fault> {
        for (key, reason) in &facts.broken {
            let pointer = Pointer::to(key);
            if let Outcome::Retry(fault) = give_up(consumer.platform(), RELAY, pointer, &reason.to_string()).await {
                return Err(fault);
            }
        }
        let delivered = deliver_with_retries(consumer, facts.batch).await;
        let first_failure = delivered.iter().find_map(|answer| match &answer.outcome {
            Outcome::Retry(fault) => Some((answer.message.position, fault.clone())),
            _ => None,
        });
        let Some((stuck_at, fault)) = first_failure else { return self.acknowledge(last_position).await };
        let last_done = delivered.iter().map(|answer| answer.message.position).rfind(|position| *position < stuck_at);
        if let Some(position) = last_done {
            self.acknowledge(position).await?;
        }
        Err(fault)
    }

    async fn acknowledge(&self, position: u64) -> Result<(), Fault> {
        self.log.acknowledge(&self.reader.name, self.table, Some(position)).await
    }
}

/// One event of a fact in the log. A fact always gives the same events, so this is enough to find its text again.
#[derive(Clone)]
struct LoggedEvent {
    cursor: Arc<Cursor>,
    position: u64,
    /// Among the events of its fact.
    index: usize,
}

#[async_trait]
impl Handle for LoggedEvent {
    async fn message(&self) -> Result<Cow<'_, Message>, Fault> {
        let Cursor { log, events_of, table, .. } = &*self.cursor;
        let fact = log.fact_at(table, self.position).await?;
        let event = events_of(&fact).map_err(Fault::new)?.into_iter().nth(self.index);
        let event = event.ok_or_else(|| Fault::new(format!("a fact in the table {table} has lost an event")))?;
        Ok(Cow::Owned(event.into_json().into()))
    }
}
