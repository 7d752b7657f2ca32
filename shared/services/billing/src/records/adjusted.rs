//! The stored form of the fact that ChargeAdjusted publishes.

use farebox_contract::{Cause, ChargeAdjusted, Currency};
use farebox_platform::store::{CauseRecord, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) struct Adjusted {
    pub data: ChargeAdjusted,
    pub cause: Cause,
}

#[derive(Serialize, Deserialize, Stored)]
pub(super) struct AdjustedRecord {
    data: ChargeAdjustedRecord,
    cause: CauseRecord,
}

impl From<&Adjusted> for AdjustedRecord {
    fn from(adjusted: &Adjusted) -> Self {
        Self { data: ChargeAdjustedRecord::from(&adjusted.data), cause: CauseRecord::from(&adjusted.cause) }
    }
}

impl From<AdjustedRecord> for Adjusted {
    fn from(record: AdjustedRecord) -> Self {
        Self { data: record.data.into(), cause: record.cause.into() }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct ChargeAdjustedRecord {
    rental_id: String,
    customer_id: String,
    started_at: Timestamp,
    ended_at: Timestamp,
    amount: i64,
    currency: Currency,
    pricing_plan_id: String,
    taxable: bool,
    revision: u64,
    previous_amount: i64,
    previous_currency: Currency,
    reason: String,
    author: String,
    adjusted_at: Timestamp,
}

impl From<&ChargeAdjusted> for ChargeAdjustedRecord {
    fn from(data: &ChargeAdjusted) -> Self {
        Self {
            rental_id: data.rental_id.clone(),
            customer_id: data.customer_id.clone(),
            started_at: data.started_at,
            ended_at: data.ended_at,
            amount: data.amount,
            currency: data.currency,
            pricing_plan_id: data.pricing_plan_id.clone(),
            taxable: data.taxable,
            revision: data.revision,
            previous_amount: data.previous_amount,
            previous_currency: data.previous_currency,
            reason: data.reason.clone(),
            author: data.author.clone(),
            adjusted_at: data.adjusted_at,
        }
    }
}

impl From<ChargeAdjustedRecord> for ChargeAdjusted {
    fn from(record: ChargeAdjustedRecord) -> Self {
        Self {
            rental_id: record.rental_id,
            customer_id: record.customer_id,
            started_at: record.started_at,
            ended_at: record.ended_at,
            amount: record.amount,
            currency: record.currency,
            pricing_plan_id: record.pricing_plan_id,
            taxable: record.taxable,
            revision: record.revision,
            previous_amount: record.previous_amount,
            previous_currency: record.previous_currency,
            reason: record.reason,
            author: record.author,
            adjusted_at: record.adjusted_at,
        }
    }
}
