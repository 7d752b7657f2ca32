//! The stored form of a charge.

use farebox_contract::Ride;
use farebox_platform::store::{CauseRecord, MoneyRecord, Stored, compact_time};
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::price::PriceRecord;
use crate::{Adjustment, Bill, Charge, Grounds};

#[derive(Serialize, Deserialize, Stored)]
pub(super) struct ChargeRecord {
    original: BillRecord,
    cause: CauseRecord,
    #[serde(with = "compact_time")]
    created_at: Timestamp,
    adjustments: Vec<AdjustmentRecord>,
}

impl From<&Charge> for ChargeRecord {
    fn from(charge: &Charge) -> Self {
        Self {
            original: BillRecord::from(&charge.original),
            cause: CauseRecord::from(&charge.cause),
            created_at: charge.created_at,
            adjustments: charge.adjustments.iter().map(Into::into).collect(),
        }
    }
}

impl From<ChargeRecord> for Charge {
    fn from(record: ChargeRecord) -> Self {
        Self {
            original: record.original.into(),
            cause: record.cause.into(),
            created_at: record.created_at,
            adjustments: record.adjustments.into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct BillRecord {
    ride: RideRecord,
    price: PriceRecord,
    tariff_version: u64,
}

impl From<&Bill> for BillRecord {
    fn from(bill: &Bill) -> Self {
        Self {
            ride: RideRecord::from(&bill.ride),
            price: PriceRecord::from(&bill.price),
            tariff_version: bill.tariff_version,
        }
    }
}

impl From<BillRecord> for Bill {
    fn from(record: BillRecord) -> Self {
        Self { ride: record.ride.into(), price: record.price.into(), tariff_version: record.tariff_version }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct RideRecord {
    rental_id: String,
    customer_id: String,
    #[serde(with = "compact_time")]
    started_at: Timestamp,
    #[serde(with = "compact_time")]
    ended_at: Timestamp,
    pricing_plan_id: Option<String>,
    distance_meters: Option<Decimal>,
    reserved_seconds: Option<Decimal>,
}

impl From<&Ride> for RideRecord {
    fn from(ride: &Ride) -> Self {
        Self {
            rental_id: ride.rental_id.clone(),
            customer_id: ride.customer_id.clone(),
            started_at: ride.started_at,
            ended_at: ride.ended_at,
            pricing_plan_id: ride.pricing_plan_id.clone(),
            distance_meters: ride.distance_meters,
            reserved_seconds: ride.reserved_seconds,
        }
    }
}

impl From<RideRecord> for Ride {
    fn from(record: RideRecord) -> Self {
        Self {
            rental_id: record.rental_id,
            customer_id: record.customer_id,
            started_at: record.started_at,
            ended_at: record.ended_at,
            pricing_plan_id: record.pricing_plan_id,
            distance_meters: record.distance_meters,
            reserved_seconds: record.reserved_seconds,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct AdjustmentRecord {
    bill: BillRecord,
    amount: MoneyRecord,
    grounds: GroundsRecord,
    reason: String,
    author: String,
    at: Timestamp,
}

impl From<&Adjustment> for AdjustmentRecord {
    fn from(adjustment: &Adjustment) -> Self {
        Self {
            bill: BillRecord::from(&adjustment.bill),
            amount: adjustment.amount.into(),
            grounds: adjustment.grounds.into(),
            reason: adjustment.reason.clone(),
            author: adjustment.author.clone(),
            at: adjustment.at,
        }
    }
}

impl From<AdjustmentRecord> for Adjustment {
    fn from(record: AdjustmentRecord) -> Self {
        Self {
            bill: record.bill.into(),
            amount: record.amount.into(),
            grounds: record.grounds.into(),
            reason: record.reason,
            author: record.author,
            at: record.at,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
#[serde(rename_all = "lowercase")]
enum GroundsRecord {
    Manual,
    Correction,
    Repricing,
}

impl From<Grounds> for GroundsRecord {
    fn from(grounds: Grounds) -> Self {
        match grounds {
            Grounds::Manual => Self::Manual,
            Grounds::Correction => Self::Correction,
            Grounds::Repricing => Self::Repricing,
        }
    }
}

impl From<GroundsRecord> for Grounds {
    fn from(record: GroundsRecord) -> Self {
        match record {
            GroundsRecord::Manual => Self::Manual,
            GroundsRecord::Correction => Self::Correction,
            GroundsRecord::Repricing => Self::Repricing,
        }
    }
}
