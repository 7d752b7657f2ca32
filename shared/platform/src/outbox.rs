//! A fact is stored in the commit that makes it true, and published from there.

use std::sync::Arc;

use async_trait::async_trait;
use farebox_contract::{Descriptor, Event, Invalid};
use serde::{Deserialize, Serialize};

use crate::delivery::{Delivered, Outcome};
use crate::settings::Settings;
use crate::store::{Key, Record};
use crate::{Error, Fault, Platform, quarantine};

pub const RELAY: &str = "relay";

#[async_trait]
pub trait Bus: Send + Sync {
    /// Takes any number of events, and says for each, in order, whether the bus has it. Only a fault is worth a retry.
    async fn publish(&self, events: &[Event]) -> Vec<Result<(), Error>>;
}

/// Takes stored facts to their consumers. It is all that an operation knows of streams, bus and queues.
/// The defaults are those of a stack, where other processes deliver and cannot be asked.
#[async_trait]
pub trait Dispatcher: Send + Sync {
    /// Delivers the facts that wait, if that is this process's work, and says what still waits for the recipients.
    async fn deliver_pending(&self, _to: Recipients) -> Result<Pending, Error> {
        Ok(Pending::Unknown)
    }

    /// Whether `table` has facts that `reader` has not had. A reader is a consumer, or a job that follows the facts.
    async fn pending(&self, _reader: &str, _table: &'static str) -> Result<Pending, Fault> {
        Ok(Pending::Unknown)
    }

    /// From now on, only later facts of `table` are pending for `reader`.
    async fn skip_pending(&self, _reader: &str, _table: &'static str) -> Result<(), Fault> {
        Ok(())
    }

    /// Sends stored facts to their consumers once more. They tolerate repeats.
    async fn publish_again(&self, facts: &[Record]) -> Result<(), Error>;

    /// Whether a command that has stored facts is still running, and so may yet deliver them.
    fn has_running_writer(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipients {
    All,
    /// The consumer of this name.
    Only(&'static str),
}

impl Recipients {
    pub fn include(self, consumer: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(name) => name == consumer,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pending {
    Nothing,
    Facts,
    /// Streams and queues carry the facts, and cannot be asked.
    Unknown,
}

/// A stack's dispatcher. The relay publishes each fact, so this only publishes one again.
pub struct BusDispatcher {
    pub platform: Platform,
    pub bus: Arc<dyn Bus>,
    pub events_of: EventsOf,
}

#[async_trait]
impl Dispatcher for BusDispatcher {
    async fn publish_again(&self, facts: &[Record]) -> Result<(), Error> {
        let events = events_of_all(self.events_of, facts)?;
        let events = with_twins(events, &*self.platform.settings().await?)?;
        self.bus.publish(&events).await.into_iter().collect()
    }
}

/// A fact and its position.
pub type Logged = (u64, Record);

/// What stands in for streams, bus and queues in the local program: each table's facts in the order they were stored.
#[async_trait]
pub trait FactLog: Send + Sync {
    /// The first facts past the position `after` that `reader` has not acknowledged. Positions start at 1.
    async fn unread(&self, reader: &str, table: &'static str, after: u64, limit: usize) -> Result<Vec<Logged>, Fault>;

    /// The most facts to deliver in one batch.
    fn batch_limit(&self) -> usize;

    /// The fact at a position that [`FactLog::unread`] has given.
    async fn fact_at(&self, table: &'static str, position: u64) -> Result<Record, Fault>;

    /// Moves the reader's cursor forward to `position`, or with `None` past every fact.
    async fn acknowledge(&self, reader: &str, table: &'static str, position: Option<u64>) -> Result<(), Fault>;

    /// Whether a process that has stored facts is still running, and so may yet deliver them.
    fn has_running_writer(&self) -> bool;
}

/// Turns a stored fact into its events.
pub type EventsOf = fn(&Record) -> Result<Vec<Event>, Error>;

pub fn events_of_all(events_of: EventsOf, facts: &[Record]) -> Result<Vec<Event>, Error> {
    let mut events = Vec::new();
    for fact in facts {
        events.extend(events_of(fact)?);
    }
    Ok(events)
}

/// What goes on the bus for these events: they, and their thin twins if the settings ask for them.
pub fn with_twins(mut events: Vec<Event>, settings: &Settings) -> Result<Vec<Event>, Invalid> {
    if settings.publish_twins {
        events.extend(events.iter().map(Event::twin).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(events)
}

/// Publishes facts, and answers for each in order. One whose events break the contract goes to quarantine.
pub async fn relay(platform: &Platform, bus: &dyn Bus, events_of: EventsOf, facts: &[Record]) -> Vec<Outcome<()>> {
    let settings = match platform.settings().await {
        Ok(settings) => settings,
        Err(fault) => return vec![Outcome::Retry(fault); facts.len()],
    };
    let mut events = Vec::new();
    let counts: Vec<_> = (facts.iter())
        .map(|fact| {
            let before = events.len();
            events.extend(with_twins(events_of(fact)?, &settings)?);
            Ok::<_, Error>(events.len() - before)
        })
        .collect();
    let mut answers = bus.publish(&events).await.into_iter();
    let mut relayed = Vec::new();
    for (fact, count) in facts.iter().zip(counts) {
        let published = count.and_then(|count| {
            let answers: Vec<_> = answers.by_ref().take(count).collect();
            answers.into_iter().collect::<Result<(), Error>>()
        });
        relayed.push(Delivered { message: Pointer::to(&fact.key).into(), outcome: published.into() });
    }
    quarantine::set_aside(platform, RELAY, &mut relayed).await;
    relayed.into_iter().map(|delivered| delivered.outcome).collect()
}

/// How quarantine refers to a fact. The fact itself stays in its table.
#[derive(Serialize, Deserialize)]
pub struct Pointer {
    table: String,
    partition: String,
    sort: String,
}

impl Pointer {
    pub fn to(key: &Key) -> String {
        serde_json::json!(Self { table: key.table.into(), partition: key.partition.clone(), sort: key.sort.clone() })
            .to_string()
    }

    pub fn follow(json: &str) -> Result<Key, Invalid> {
        let Self { table, partition, sort } = serde_json::from_str(json).map_err(|e| Invalid::whole(e.to_string()))?;
        let table = Descriptor::all_tables().find(|known| *known == table);
        Ok(Key { table: table.ok_or(Invalid::field("table", "is not one of farebox's"))?, partition, sort })
    }
}
