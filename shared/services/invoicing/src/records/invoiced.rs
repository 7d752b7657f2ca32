//! What has been invoiced to one customer. Closes and credits both write it, so they cannot overlook each other.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Month};
use farebox_platform::Fault;
use farebox_platform::store::{Action, Kind, Store, Stored, Versioned};
use serde::{Deserialize, Serialize};

use super::lines::LineRange;
use crate::SERVICE;

/// By customer.
pub const INVOICED: Kind<Invoiced> = Kind::new(SERVICE, "settled");

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Invoiced {
    /// The rides that count for loyalty.
    pub rides: i64,
    pub entries: Vec<InvoicedEntry>,
    pub withheld: Withheld,
    /// By rental: credited rides that have left one month, and wait for the close of a later one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub moving: BTreeMap<String, UncreditedShare>,
}

/// How much of a ride's price credit notes had left standing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct UncreditedShare {
    pub standing: i64,
    pub price: i64,
}

/// By rental: what adjustments would have given back, had a credit not done so first. A later rise uses this up
/// before it bills anything.
pub type Withheld = BTreeMap<(String, Currency), i64>;

/// What one close or one credit has invoiced in one currency.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct InvoicedEntry {
    pub currency: Currency,
    /// The lines that it took. A credit takes none.
    pub line_ranges: Vec<LineRange>,
    /// Lines that are history have no items.
    pub items_id: Option<String>,
    /// Items that come to zero have no invoice.
    pub invoice_id: Option<String>,
}

impl Invoiced {
    pub async fn read(store: &dyn Store, customer: &str) -> Result<Versioned<Self>, Fault> {
        Ok(INVOICED.get(store, INVOICED.key(customer, "")).await?.unwrap_or_default())
    }

    /// Fails the commit if a close or a credit has written it since `version` was read.
    pub fn write(&self, customer: &str, version: u64) -> Action {
        INVOICED.replace(INVOICED.key(customer, ""), self, version)
    }

    /// The lines that closes have taken, in the order in which they did.
    pub fn line_ranges(&self) -> impl DoubleEndedIterator<Item = &LineRange> {
        self.entries.iter().flat_map(|entry| &entry.line_ranges)
    }

    /// A month's lines up to `last` that no close has taken, if there are any.
    pub fn open_lines(&self, month: Month, currency: Currency, last: u64) -> Option<LineRange> {
        let taken = self.line_ranges().rfind(|range| range.month == month && range.currency == currency);
        let first = taken.map_or(1, |range| range.last + 1);
        if first <= last { Some(LineRange { month, currency, first, last }) } else { None }
    }

    pub fn has_credits(&self) -> bool {
        self.entries.iter().any(InvoicedEntry::is_credit)
    }
}

impl InvoicedEntry {
    pub fn is_credit(&self) -> bool {
        self.line_ranges.is_empty()
    }
}
