//! What an invoice keeps of its items, which are stored apart from it.

use farebox_platform::store::Stored;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Content {
    pub items_id: String,
    pub tally: Tally,
    pub revenue: Vec<Revenue>,
}

/// The exact sum of some items under each tax.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Tally(pub(crate) Vec<Subtotal>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub(crate) struct Subtotal {
    pub tax: Tax,
    pub amount: i64,
    /// In minor units, unrounded.
    pub discount: Decimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Stored)]
pub struct Tax {
    pub percent: Decimal,
    /// The tax comes on top of the amount. Otherwise the amount contains it.
    pub added: bool,
}

/// What a document adds to the revenue of one day and plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Revenue {
    pub day: Date,
    pub plan: String,
    pub rides: i64,
    pub amount: i64,
}
