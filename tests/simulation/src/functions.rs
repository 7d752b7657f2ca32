//! Lambda: it takes a batch from a queue, runs the handler, and deletes what was not handed back.

use farebox_billing::Billing;
use farebox_contract::Invalid;
use farebox_intake::Intake;
use farebox_invoicing::{Commands, Invoicing};
use farebox_notifications::Notifications;
use farebox_platform::delivery::{Batch, Consumer, deliver};
use farebox_platform::outbox::relay;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use jiff::SignedDuration;

use crate::cloud::Cloud;
use crate::fate::turn;
use crate::queues::Queue;

pub struct Invocation<'a> {
    pub work: LocalBoxFuture<'a, ()>,
    pub timeout: SignedDuration,
}

/// Invokes one function, if the trigger that comes up has anything for it.
pub fn invoke(cloud: &Cloud) -> Option<Invocation<'_>> {
    let (platform, queues) = (cloud.warm_platform(), &cloud.bus.queues);
    let (work, seconds) = match cloud.fate.index(6) {
        0 => (consume(cloud, &cloud.ingest, Intake { platform, bus: cloud.bus.clone() })?, 30),
        1 => (consume(cloud, &queues[Billing::NAME], Billing::new(platform))?, 30),
        2 => (consume(cloud, &queues[Invoicing::NAME], Invoicing::new(platform))?, 120),
        3 => (consume(cloud, &cloud.commands, Commands(Invoicing::new(platform)))?, 120),
        4 => (consume(cloud, &queues[Notifications::NAME], cloud.notifications(platform))?, 90),
        _ => (relay_stream(cloud)?, 30),
    };
    Some(Invocation { work, timeout: SignedDuration::from_secs(seconds) })
}

fn consume<'a, C: Consumer + 'a>(
    cloud: &'a Cloud,
    queue: &'a Queue<String>,
    consumer: C,
) -> Option<LocalBoxFuture<'a, ()>> {
    let (ids, bodies): (Vec<_>, Vec<_>) = Some(queue.receive()).filter(|batch| !batch.is_empty())?.into_iter().unzip();
    let work = async move {
        let mut batch = Batch::default();
        for body in bodies {
            match is_given_up::<C>(cloud) {
                true => batch.push_rejected(body.into(), Invalid::whole("it became a dead letter")),
                false => batch.push(body.into()),
            }
        }
        let delivered = deliver(&consumer, batch).await;
        turn().await;
        ids.into_iter()
            .zip(delivered)
            .filter(|(_, done)| !done.outcome.needs_retry())
            .for_each(|(id, _)| queue.delete(id));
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

fn relay_stream(cloud: &Cloud) -> Option<LocalBoxFuture<'_, ()>> {
    let stream = &cloud.store.stream;
    let (ids, facts): (Vec<_>, Vec<_>) = Some(stream.receive()).filter(|batch| !batch.is_empty())?.into_iter().unzip();
    let work = async move {
        let outcomes = relay(&cloud.warm_platform(), &*cloud.bus, farebox_operations::events_of, &facts).await;
        turn().await;
        // A stream resumes at the first failure.
        ids.into_iter()
            .zip(outcomes)
            .take_while(|(_, outcome)| !outcome.needs_retry())
            .for_each(|(id, _)| stream.delete(id));
    };
    Some(work.boxed_local())
}
