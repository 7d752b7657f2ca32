//! The stored form of a price.

use farebox_contract::{Price, PriceItem, PriceLine};
use farebox_platform::store::{MoneyRecord, Stored};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Stored)]
pub(super) struct PriceRecord {
    total: MoneyRecord,
    plan: String,
    taxable: bool,
    breakdown: Vec<PriceLineRecord>,
}

impl From<&Price> for PriceRecord {
    fn from(price: &Price) -> Self {
        Self {
            total: price.total.into(),
            plan: price.plan.clone(),
            taxable: price.taxable,
            breakdown: price.breakdown.iter().map(Into::into).collect(),
        }
    }
}

impl From<PriceRecord> for Price {
    fn from(record: PriceRecord) -> Self {
        Self {
            total: record.total.into(),
            plan: record.plan,
            taxable: record.taxable,
            breakdown: record.breakdown.into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct PriceLineRecord {
    item: PriceItemRecord,
    start: u64,
    interval: u64,
    quantity: u64,
    rate: Decimal,
}

impl From<&PriceLine> for PriceLineRecord {
    fn from(line: &PriceLine) -> Self {
        Self {
            item: line.item.into(),
            start: line.start,
            interval: line.interval,
            quantity: line.quantity,
            rate: line.rate,
        }
    }
}

impl From<PriceLineRecord> for PriceLine {
    fn from(record: PriceLineRecord) -> Self {
        Self {
            item: record.item.into(),
            start: record.start,
            interval: record.interval,
            quantity: record.quantity,
            rate: record.rate,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
#[serde(rename_all = "lowercase")]
enum PriceItemRecord {
    Base,
    Time,
    Distance,
    Reservation,
    Cap,
    Floor,
}

impl From<PriceItem> for PriceItemRecord {
    fn from(item: PriceItem) -> Self {
        match item {
            PriceItem::Base => Self::Base,
            PriceItem::Time => Self::Time,
            PriceItem::Distance => Self::Distance,
            PriceItem::Reservation => Self::Reservation,
            PriceItem::Cap => Self::Cap,
            PriceItem::Floor => Self::Floor,
        }
    }
}

impl From<PriceItemRecord> for PriceItem {
    fn from(record: PriceItemRecord) -> Self {
        match record {
            PriceItemRecord::Base => Self::Base,
            PriceItemRecord::Time => Self::Time,
            PriceItemRecord::Distance => Self::Distance,
            PriceItemRecord::Reservation => Self::Reservation,
            PriceItemRecord::Cap => Self::Cap,
            PriceItemRecord::Floor => Self::Floor,
        }
    }
}
