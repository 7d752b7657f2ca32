//! Delivers entries again, in the order in which they first came.

use std::sync::Arc;

use farebox_contract::{Code, CommandStatus, InvoiceCommandCompleted};
use farebox_intake::Intake;
use farebox_invoicing::{Commands, Invoicing};
use farebox_platform::Error;
use farebox_platform::delivery::{Consumer, Delivered, Message, Outcome, deliver};
use farebox_platform::outbox::{Pointer, RELAY};
use farebox_platform::quarantine::{self, Entry};
use futures::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;

use crate::queries;
use crate::{Farebox, QuarantineFilter};

const ENTRIES_IN_A_BATCH: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct RetryReport {
    /// Entries that had their effect and have left quarantine.
    pub resolved: usize,
    /// Entries that stay, each with its reason. A command that its invoice has refused is one of them.
    pub rejected: usize,
}

enum Retried {
    Resolved,
    /// Intake let it through, and a consumer that rejects it has made an entry of its own.
    Moved,
}

/// Sorts as the entries came. It leaves out their text, so that all of them fit in memory.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    at: Timestamp,
    row: Option<(Arc<str>, u64)>,
    entry_id: String,
}

/// Delivers entries again. One leaves quarantine only after it has had its effect.
pub async fn retry_quarantined(farebox: &Farebox, filter: QuarantineFilter) -> Result<RetryReport, Error> {
    let mut commands = Vec::new();
    let mut arrivals = Vec::new();
    let mut entries = queries::quarantined(farebox, filter).await?;
    while let Some(entry) = entries.try_next().await? {
        if entry.consumer == Commands::NAME {
            commands.push(entry);
        } else {
            let row = entry.origin.map(|origin| (origin.file, origin.line));
            arrivals.push(Arrival { at: entry.at, row, entry_id: entry.id });
        }
    }
    let mut report = RetryReport::default();
    // Commands go first, since a payment may be for an invoice that one of them issues.
    retry_commands(farebox, commands, &mut report).await?;
    // Of two reports of one ride, the one that came first is charged.
    arrivals.sort();
    for arrivals in arrivals.chunks(ENTRIES_IN_A_BATCH) {
        let ids: Vec<_> = arrivals.iter().map(|arrival| arrival.entry_id.as_str()).collect();
        let entries = quarantine::find_remaining(farebox.store(), &ids).await?;
        for entries in entries.chunk_by(|a, b| a.consumer == b.consumer) {
            retry_batch(farebox, entries, &mut report).await?;
        }
    }
    farebox.catch_up().await?;
    Ok(report)
}

async fn retry_commands(farebox: &Farebox, entries: Vec<Entry>, report: &mut RetryReport) -> Result<(), Error> {
    let commands = Commands(Invoicing::new(farebox.platform.clone()));
    for entry in commands.in_order_of_sending(entries).await? {
        let Some(message) = entry.message() else {
            report.rejected += 1;
            continue;
        };
        for Delivered { outcome, .. } in deliver(&commands, [message].into_iter().collect()).await {
            match outcome {
                Outcome::Done(InvoiceCommandCompleted { status: CommandStatus::Refused, reason, .. }) => {
                    let reason = format!(
                        "it was refused, and will be so on every retry: {}. Dismiss it, and send what is still \
                         needed under a new commandId",
                        reason.unwrap_or_default()
                    );
                    quarantine::rewrite(farebox.store(), &entry.id, &entry.with_reason(&reason)).await?;
                    report.rejected += 1;
                }
                Outcome::Done(_) | Outcome::Ignored => {
                    quarantine::remove(farebox.store(), std::slice::from_ref(&entry.id)).await?;
                    report.resolved += 1;
                }
                Outcome::Rejected(_) => report.rejected += 1,
                Outcome::Retry(fault) => return Err(fault.into()),
            }
        }
    }
    Ok(())
}

/// Takes entries of one consumer.
async fn retry_batch(farebox: &Farebox, entries: &[Entry], report: &mut RetryReport) -> Result<(), Error> {
    let (ids, messages): (Vec<_>, Vec<_>) =
        entries.iter().filter_map(|entry| Some((entry.id.clone(), entry.message()?))).unzip();
    let mut done_with = Vec::new();
    let mut resolved = 0;
    for (id, outcome) in ids.into_iter().zip(redeliver(farebox, &entries[0].consumer, messages).await) {
        match outcome {
            Outcome::Done(Retried::Resolved) | Outcome::Ignored => resolved += 1,
            Outcome::Done(Retried::Moved) => {}
            Outcome::Rejected(_) => continue,
            Outcome::Retry(fault) => return Err(fault.into()),
        }
        done_with.push(id);
    }
    quarantine::remove(farebox.store(), &done_with).await?;
    report.resolved += resolved;
    report.rejected += entries.len() - resolved;
    Ok(())
}

/// Answers in order, or not at all for a consumer that this program cannot run.
async fn redeliver(farebox: &Farebox, consumer: &str, messages: Vec<Message>) -> Vec<Outcome<Retried>> {
    if let Some(mut mailbox) = farebox.router.mailbox(consumer) {
        messages.into_iter().for_each(|message| mailbox.push(message));
        return resolved(mailbox.deliver().await);
    }
    // Other teams' services wait for what intake publishes, too.
    if consumer == Intake::NAME
        && let Some(intake) = farebox.intake()
    {
        return resolved(deliver(&intake, messages.into_iter().collect()).await);
    }
    let mut outcomes = Vec::new();
    for message in messages {
        match consumer {
            Intake::NAME => outcomes.push(admit(farebox, message).await),
            RELAY => outcomes.push(relay_again(farebox, message).await),
            _ => break,
        }
    }
    outcomes
}

async fn admit(farebox: &Farebox, message: Message) -> Outcome<Retried> {
    if let Err(reason) = Intake::read(&message.body) {
        return Outcome::Rejected(reason);
    }
    let mut inbox = farebox.inbox();
    inbox.push(message.into());
    let mut retried = Retried::Resolved;
    for Delivered { outcome, .. } in inbox.deliver().await {
        match outcome {
            Outcome::Retry(fault) => return Outcome::Retry(fault),
            Outcome::Rejected(_) => retried = Retried::Moved,
            Outcome::Done(_) | Outcome::Ignored => {}
        }
    }
    Outcome::Done(retried)
}

async fn relay_again(farebox: &Farebox, pointer: Message) -> Outcome<Retried> {
    let published = async {
        let fact = farebox.store().get(&[Pointer::follow(&pointer.body)?]).await?.pop().flatten();
        let fact = fact.ok_or(Error::not_found(Code::UnknownFact, "the fact is not in the store"))?;
        farebox.dispatcher.publish_again(&[fact]).await
    };
    published.await.map(|()| Retried::Resolved).into()
}

fn resolved<Effect>(delivered: Vec<Delivered<Effect>>) -> Vec<Outcome<Retried>> {
    delivered.into_iter().map(|done| done.outcome.map(|_| Retried::Resolved)).collect()
}
