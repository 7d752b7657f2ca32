//! What runs without an operator. On a stack that is Lambda: it takes a batch from a queue, runs the handler, and
//! deletes what was not handed back. Locally it is the server's requests and its schedule.

use std::sync::Arc;

use farebox_billing::Billing;
use farebox_contract::Invalid;
use farebox_intake::Intake;
use farebox_invoicing::{Commands, Invoicing};
use farebox_notifications::Notifications;
use farebox_operations::commands;
use farebox_platform::Error;
use farebox_platform::delivery::{Batch, Consumer, deliver};
use farebox_platform::outbox::relay;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use jiff::{SignedDuration, Timestamp};

use crate::cloud::{Backend, Cloud, EventBus};
use crate::fate::turn;
use crate::local_store::LocalStore;
use crate::queues::Queue;
use crate::store::MemoryStore;

type Work<'a> = LocalBoxFuture<'a, Result<(), Error>>;

pub struct Invocation<'a> {
    pub work: Work<'a>,
    pub timeout: SignedDuration,
}

impl<'a> Invocation<'a> {
    fn new(work: Work<'a>, timeout_seconds: i64) -> Self {
        Self { work, timeout: SignedDuration::from_secs(timeout_seconds) }
    }
}

/// Invokes one function, if the trigger that comes up has anything for it.
pub fn invoke(cloud: &Cloud) -> Option<Invocation<'_>> {
    match &cloud.backend {
        Backend::Stack { store, bus } => invoke_on_stack(cloud, store, bus),
        Backend::Local(store) => invoke_locally(cloud, store),
    }
}

fn invoke_on_stack<'a>(cloud: &'a Cloud, store: &'a MemoryStore, bus: &'a Arc<EventBus>) -> Option<Invocation<'a>> {
    let platform = cloud.warm_platform();
    let queues = &bus.queues;
    Some(match cloud.fate.index(6) {
        0 => Invocation::new(consume(cloud, &cloud.ingest, Intake { platform, bus: bus.clone() })?, 30),
        1 => Invocation::new(consume(cloud, &queues[Billing::NAME], Billing::new(platform))?, 30),
        2 => Invocation::new(consume(cloud, &queues[Invoicing::NAME], Invoicing::new(platform))?, 120),
        3 => Invocation::new(consume(cloud, &cloud.commands, Commands(Invoicing::new(platform)))?, 120),
        4 => Invocation::new(consume(cloud, &queues[Notifications::NAME], cloud.notifications(platform))?, 90),
        _ => Invocation::new(relay_stream(cloud, store, bus)?, 30),
    })
}

/// The queues stand for clients here, which repeat a request until it is answered.
fn invoke_locally<'a>(cloud: &'a Cloud, store: &LocalStore) -> Option<Invocation<'a>> {
    let work = match cloud.fate.index(6) {
        0 => take_in(cloud)?,
        1 => consume(cloud, &cloud.commands, Commands(Invoicing::new(cloud.warm_platform())))?,
        2 if store.has_unread_facts() => catch_up(cloud).boxed_local(),
        _ => return None,
    };
    Some(Invocation::new(work, 120))
}

fn take_in(cloud: &Cloud) -> Option<Work<'_>> {
    let (ids, bodies) = cloud.ingest.receive()?;
    let work = async move {
        let outcomes = commands::take_in(&cloud.farebox(), bodies).await;
        turn().await;
        for (id, outcome) in ids.into_iter().zip(outcomes) {
            if !outcome.needs_retry() {
                cloud.ingest.delete(id);
            }
        }
        Ok(())
    };
    Some(work.boxed_local())
}

async fn catch_up(cloud: &Cloud) -> Result<(), Error> {
    cloud.farebox().catch_up().await?;
    cloud.notifications(cloud.warm_platform()).send_waiting(Timestamp::MAX).await?;
    Ok(())
}

fn consume<'a, C: Consumer + 'a>(cloud: &'a Cloud, queue: &'a Queue<String>, consumer: C) -> Option<Work<'a>> {
    let (ids, bodies) = queue.receive()?;
    let work = async move {
        let mut batch = Batch::default();
        for body in bodies {
            if is_given_up::<C>(cloud) {
                batch.push_rejected(body.into(), Invalid::whole("it became a dead letter"));
            } else {
                batch.push(body.into());
            }
        }
        let delivered = deliver(&consumer, batch).await;
        turn().await;
        for (id, answer) in ids.into_iter().zip(delivered) {
            if !answer.outcome.needs_retry() {
                queue.delete(id);
            }
        }
        Ok(())
    };
    Some(work.boxed_local())
}

/// There are few commands, so they get a fault of their own that strikes often.
fn is_given_up<C: Consumer>(cloud: &Cloud) -> bool {
    match C::NAME {
        Commands::NAME => cloud.fate.strikes("a command goes to quarantine", 100),
        _ => cloud.fate.strikes("a message becomes a dead letter", 3),
    }
}

fn relay_stream<'a>(cloud: &'a Cloud, store: &'a MemoryStore, bus: &'a EventBus) -> Option<Work<'a>> {
    let (ids, facts) = store.stream.receive()?;
    let work = async move {
        let outcomes = relay(&cloud.warm_platform(), bus, farebox_operations::events_of, &facts).await;
        turn().await;
        for (id, outcome) in ids.into_iter().zip(outcomes) {
            // A stream resumes at the first failure.
            if outcome.needs_retry() {
                break;
            }
            store.stream.delete(id);
        }
        Ok(())
    };
    Some(work.boxed_local())
}
