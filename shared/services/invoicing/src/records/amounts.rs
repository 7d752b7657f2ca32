//! A document's rounded amounts, as its invoice and the journal store them.

use farebox_platform::store::Stored;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::{Amounts, Rate};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct AmountsRecord {
    discount: i64,
    net: i64,
    tax: i64,
    pub total: i64,
    rates: Vec<RateRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
struct RateRecord {
    percent: Decimal,
    net: i64,
    tax: i64,
}

impl From<&Amounts> for AmountsRecord {
    fn from(amounts: &Amounts) -> Self {
        let Amounts { discount, net, tax, total, ref rates } = *amounts;
        let rates = rates.iter().map(|&Rate { percent, net, tax }| RateRecord { percent, net, tax }).collect();
        Self { discount, net, tax, total, rates }
    }
}

impl From<AmountsRecord> for Amounts {
    fn from(record: AmountsRecord) -> Self {
        let AmountsRecord { discount, net, tax, total, rates } = record;
        let rates = rates.into_iter().map(|RateRecord { percent, net, tax }| Rate { percent, net, tax }).collect();
        Self { discount, net, tax, total, rates }
    }
}
