//! A commit as a DynamoDB transaction, and what its cancellation means.

use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::types::ReturnValuesOnConditionCheckFailure::AllOld;
use aws_sdk_dynamodb::types::{CancellationReason, ConditionCheck, Delete, Put, TransactWriteItem, Update};
use farebox_platform::Fault;
use farebox_platform::store::{Action, CommitError, Condition, Unmet};

use super::item::{self, Item, number};

pub(super) fn write(table: String, action: &Action) -> Result<TransactWriteItem, BuildError> {
    let (expression, values) = expression(action.condition());
    // The SDK's builders have these methods in common, but no trait for them.
    macro_rules! conditional {
        ($builder:expr, $expression:expr) => {
            $builder
                .table_name(table)
                .set_condition_expression($expression.map(str::to_owned))
                .set_expression_attribute_values(values)
                .set_return_values_on_condition_check_failure(expression.map(|_| AllOld))
                .build()?
        };
    }
    let write = TransactWriteItem::builder();
    let key = || Some(item::of_key(action.key()));
    let write = match action {
        Action::Put(record, _) => {
            write.put(conditional!(Put::builder().set_item(Some(item::of_record(record))), expression))
        }
        Action::Delete(..) => write.delete(conditional!(Delete::builder().set_key(key()), expression)),
        Action::Check(..) => {
            let always = Some("attribute_exists(pk) OR attribute_not_exists(pk)");
            write.condition_check(conditional!(ConditionCheck::builder().set_key(key()), expression.or(always)))
        }
        Action::Add(_, amount) => write.update(
            Update::builder()
                .table_name(table)
                .set_key(key())
                .update_expression("SET version = if_not_exists(version, :zero) ADD #count :amount")
                .expression_attribute_names("#count", "count")
                .expression_attribute_values(":zero", number(0))
                .expression_attribute_values(":amount", number(amount))
                .build()?,
        ),
    };
    Ok(write.build())
}

fn expression(condition: Condition) -> (Option<&'static str>, Option<Item>) {
    let values = |version| Some(Item::from([(":version".into(), number(version))]));
    match condition {
        Condition::Always => (None, None),
        Condition::Absent => (Some("attribute_not_exists(pk)"), None),
        Condition::Version(version) => (Some("version = :version"), values(version)),
        Condition::AtMost(version) => (Some("attribute_not_exists(pk) OR version <= :version"), values(version)),
    }
}

/// What the caller should hear of a cancelled transaction, whose reasons line up with its actions.
/// `None` is for one that was only throttled.
pub(super) fn refusal(actions: &[Action], reasons: &[CancellationReason]) -> Result<Option<CommitError>, Fault> {
    let mut unmet = Vec::new();
    let mut contended = false;
    let mut throttled = false;
    for (index, (action, reason)) in actions.iter().zip(reasons).enumerate() {
        match reason.code() {
            None | Some("None") => {}
            Some("ConditionalCheckFailed") => {
                let stored = match reason.item() {
                    Some(stored) if !stored.is_empty() => Some(item::record(action.key().table, stored.clone())?),
                    _ => None,
                };
                unmet.push(Unmet { action: index, stored });
            }
            Some("TransactionConflict") => contended = true,
            Some("ThrottlingError" | "ProvisionedThroughputExceeded") => throttled = true,
            Some(code) => {
                let message = reason.message().unwrap_or_default();
                return Err(Fault::new(format!("could not write to DynamoDB: {code}: {message}")));
            }
        }
    }
    if !unmet.is_empty() {
        Ok(Some(CommitError::Unmet(unmet)))
    } else if contended {
        Ok(Some(CommitError::Contended))
    } else if throttled {
        Ok(None)
    } else {
        Err(Fault::new("DynamoDB cancelled a write and gave no reason"))
    }
}
