//! Stored twins of the contract's types that several services store.

use farebox_contract::{Cause, Currency, Money};
use serde::{Deserialize, Serialize};

use super::Stored;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct CauseRecord {
    event_id: String,
    correlation_id: Option<String>,
}

impl From<&Cause> for CauseRecord {
    fn from(cause: &Cause) -> Self {
        Self { event_id: cause.event_id.clone(), correlation_id: cause.correlation_id.clone() }
    }
}

impl From<CauseRecord> for Cause {
    fn from(record: CauseRecord) -> Self {
        Self { event_id: record.event_id, correlation_id: record.correlation_id }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct MoneyRecord {
    amount: i64,
    currency: Currency,
}

impl From<Money> for MoneyRecord {
    fn from(money: Money) -> Self {
        Self { amount: money.amount, currency: money.currency }
    }
}

impl From<MoneyRecord> for Money {
    fn from(record: MoneyRecord) -> Self {
        Self::new(record.amount, record.currency)
    }
}
