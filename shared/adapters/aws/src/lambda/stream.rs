//! From a table's stream to the outbox.

use aws_lambda_events::dynamodb::{Event, EventRecord};
use farebox_platform::delivery::Outcome;
use farebox_platform::outbox::{self, Bus, EventsOf, Pointer, RELAY};
use farebox_platform::quarantine::give_up;
use farebox_platform::store::Record;
use farebox_platform::{Fault, Platform};

use super::Failures;
use super::containment::{Expiry, contain_panics, judge};
use crate::StackName;
use crate::store::item;

/// A quarter of the time that a stream keeps a record. Nothing behind a failing one is safe until it is gone.
const PATIENCE_SECONDS: i64 = 6 * 60 * 60;

/// Publishes the facts that were newly stored. Lambda resumes the stream at the first failure.
pub async fn relay(
    stack: &StackName,
    platform: &Platform,
    bus: &dyn Bus,
    events_of: EventsOf,
    batch: Event,
) -> Result<Failures, Fault> {
    let mut changes = Vec::new();
    let mut facts = Vec::new();
    for mut change in batch.records {
        if change.event_name == "INSERT" && change.change.new_image.contains_key("fact") {
            facts.push(stored(stack, &mut change)?);
            changes.push(change.change);
        }
    }
    let relayed = contain_panics(&facts, async |facts| outbox::relay(platform, bus, events_of, facts).await).await;

    let oldest = platform.clock.now().as_second() - PATIENCE_SECONDS;
    let mut failures = Failures::default();
    for ((change, fact), outcome) in changes.into_iter().zip(&facts).zip(relayed) {
        let is_old = change.approximate_creation_date_time.timestamp() < oldest;
        let outcome = match judge(outcome, if is_old { Expiry::Near } else { Expiry::Distant }) {
            Ok(outcome) => outcome,
            Err(reason) => give_up(platform, RELAY, Pointer::to(&fact.key), &reason).await,
        };
        if let Outcome::Retry(fault) = outcome {
            tracing::warn!(consumer = RELAY, sequenceNumber = change.sequence_number, %fault, "to be retried");
            failures.add_failure(change.sequence_number.ok_or(fault)?);
        }
    }
    Ok(failures)
}

fn stored(stack: &StackName, change: &mut EventRecord) -> Result<Record, Fault> {
    // arn:aws:dynamodb:REGION:ACCOUNT:table/NAME/stream/LABEL
    let arn = change.event_source_arn.as_deref().unwrap_or_default();
    let table = arn.split('/').nth(1).and_then(|name| stack.table_named(name));
    let unknown = || Fault::new(format!("{arn:?} is not the stream of a table that this relay knows in \"{stack}\""));
    item::record(table.ok_or_else(unknown)?, std::mem::take(&mut change.change.new_image).into())
}
