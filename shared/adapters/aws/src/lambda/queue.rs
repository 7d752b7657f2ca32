//! From a batch of SQS messages to a consumer.

use std::collections::{HashMap, HashSet};

use farebox_contract::Invalid;
use farebox_platform::delivery::{Consumer, Message, Outcome, deliver};
use farebox_platform::quarantine::keep;
use farebox_platform::quarantine::waitlist::Turn;
use farebox_platform::{Fault, Platform};

use super::Failures;
use super::containment::{Expiry, contain_panics, judge};
use super::messages::{SqsBatch, SqsMessage};
use super::telemetry::log_chains;

/// Half the time that SQS keeps a message. In a long backlog, one may expire before it has used up its deliveries.
const PATIENCE_MILLISECONDS: i64 = 7 * 24 * 60 * 60 * 1000;
/// A FIFO queue hands out a group's next message as soon as one is a dead letter, maybe before that one has reached
/// quarantine. So the function gives up first: Terraform lets such a queue deliver for longer than this.
const ORDERED_PATIENCE_MILLISECONDS: i64 = 3 * 24 * 60 * 60 * 1000;
const DEAD_LETTERS: &str = "_dead";
const FIFO: &str = ".fifo";

/// Delivers a batch, or quarantines it if it is from the consumer's dead-letter queue.
pub async fn consume<C: Consumer>(consumer: &C, batch: SqsBatch) -> Result<Failures, Fault> {
    if batch.queue_arn().trim_end_matches(FIFO).ends_with(DEAD_LETTERS) {
        let reason = "it became a dead letter: every delivery failed, and the function's log says why";
        return quarantine_in_turn(consumer.platform(), C::NAME, batch, reason, C::turn).await;
    }
    let ordered = batch.queue_arn().ends_with(FIFO);
    let patience = if ordered { ORDERED_PATIENCE_MILLISECONDS } else { PATIENCE_MILLISECONDS };
    let mut failures = Failures::default();
    let mut stalled_groups = HashSet::new();
    let parts = if ordered { one_of_each_group(&batch.messages) } else { vec![batch.messages.iter().collect()] };
    for part in parts {
        let (held, due): (Vec<_>, Vec<_>) =
            part.into_iter().partition(|message| stalled_groups.contains(&message.group()));
        for (message, outcome) in due.iter().zip(deliver_together(consumer, &due, patience).await) {
            if let Outcome::Retry(fault) = outcome {
                tracing::warn!(consumer = C::NAME, messageId = message.id, %fault, "to be retried");
                stalled_groups.insert(message.group());
                failures.add_failure(message.required_id()?);
            }
        }
        for message in held {
            failures.add_failure(message.required_id()?);
        }
    }
    Ok(failures)
}

/// Sets a whole batch aside, unread: whatever made it a dead letter must not happen again here.
pub async fn quarantine(platform: &Platform, consumer: &str, batch: SqsBatch, reason: &str) -> Result<Failures, Fault> {
    quarantine_in_turn(platform, consumer, batch, reason, |_| None).await
}

async fn quarantine_in_turn(
    platform: &Platform,
    consumer: &str,
    batch: SqsBatch,
    reason: &str,
    turn: fn(&Message) -> Option<Turn>,
) -> Result<Failures, Fault> {
    let ordered = batch.queue_arn().ends_with(FIFO);
    let mut failures = Failures::default();
    let mut stalled_groups = HashSet::new();
    for message in &batch.messages {
        if ordered && stalled_groups.contains(&message.group()) {
            failures.add_failure(message.required_id()?);
        } else if let Outcome::Retry(fault) = give_up(platform, consumer, message, reason, turn).await {
            tracing::error!(consumer, messageId = message.id, %fault, "a dead letter could not be kept");
            stalled_groups.insert(message.group());
            failures.add_failure(message.required_id()?);
        }
    }
    Ok(failures)
}

async fn give_up(
    platform: &Platform,
    consumer: &str,
    message: &SqsMessage,
    reason: &str,
    turn: fn(&Message) -> Option<Turn>,
) -> Outcome<()> {
    let message = message.for_delivery();
    let reason = Invalid::whole(reason);
    match keep(platform, consumer, &message, &reason, turn(&message)).await {
        Ok(()) => Outcome::Rejected(reason),
        Err(fault) => Outcome::Retry(fault),
    }
}

/// The descriptor's name for the queue that a batch, or its dead letters, came from.
pub fn name(batch: &SqsBatch) -> &str {
    let queue = batch.queue_arn().trim_end_matches(FIFO).trim_end_matches(DEAD_LETTERS);
    queue.rsplit('_').next().unwrap_or_default()
}

/// Splits a batch so that each part has at most one message of each group, and none overtakes one that fails.
fn one_of_each_group(messages: &[SqsMessage]) -> Vec<Vec<&SqsMessage>> {
    let mut parts: Vec<Vec<&SqsMessage>> = Vec::new();
    let mut seen_of_group = HashMap::new();
    for message in messages {
        let earlier = seen_of_group.entry(message.group()).or_insert(0);
        if *earlier == parts.len() {
            parts.push(Vec::new());
        }
        parts[*earlier].push(message);
        *earlier += 1;
    }
    parts
}

async fn deliver_together<C: Consumer>(consumer: &C, messages: &[&SqsMessage], patience: i64) -> Vec<Outcome<()>> {
    let handled = contain_panics(messages, async |messages| {
        let delivered = deliver(consumer, messages.iter().map(|message| message.for_delivery()).collect()).await;
        log_chains("received", delivered.iter().map(|delivered| delivered.message.body.as_str()));
        delivered.into_iter().map(|delivered| delivered.outcome.map(drop)).collect()
    });
    let platform = consumer.platform();
    let oldest = platform.clock.now().as_millisecond() - patience;
    let mut outcomes = Vec::new();
    for (message, outcome) in messages.iter().zip(handled.await) {
        let expiry = match message.sent_millisecond() {
            Some(sent) if sent < oldest => Expiry::Near,
            _ => Expiry::Distant,
        };
        outcomes.push(match judge(outcome, expiry) {
            Ok(outcome) => outcome,
            Err(reason) => give_up(platform, C::NAME, message, &reason, C::turn).await,
        });
    }
    outcomes
}
