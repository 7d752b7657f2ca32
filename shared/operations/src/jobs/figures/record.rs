//! How the figures are stored: all sums in one record, and for each customer a mark of what the sums include.

use std::collections::BTreeMap;

use farebox_contract::Currency;
use farebox_invoicing::Account;
use farebox_invoicing::views::Ageing;
use farebox_platform::Fault;
use farebox_platform::store::{Kind, Store, Stored, Versioned};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::jobs::bookmark::TABLE;

pub(crate) const SUMS: Kind<Sums> = Kind::new(TABLE, "figures");
/// By customer.
pub(crate) const MARKS: Kind<Mark> = Kind::new(TABLE, "figures-mark");

#[derive(Default, Serialize, Deserialize, Stored)]
pub(crate) struct Sums {
    /// Counts how often the sums were begun from nothing.
    pub edition: u64,
    /// The time zone and the method with which they were worked out. Under any other they are begun anew.
    pub basis: String,
    pub days: BTreeMap<(Date, Currency), DaySum>,
    pub receivables: Vec<AgeingRecord>,
    pub as_of: Option<Timestamp>,
    pub refresh: Option<UnfinishedRefresh>,
}

#[derive(Default, Serialize, Deserialize, Stored)]
pub(crate) struct DaySum {
    pub rides: i64,
    /// 128 bits, so that absurd adjustments cannot stop a refresh before it has reached their reversal.
    pub amount: i128,
}

#[derive(Serialize, Deserialize, Stored)]
pub(crate) struct AgeingRecord {
    pub age: String,
    pub invoices: usize,
    pub due: i64,
    pub currency: Currency,
}

#[derive(Clone, Serialize, Deserialize, Stored)]
pub(crate) struct UnfinishedRefresh {
    pub began: Timestamp,
    /// The last customer whose lines have been added.
    pub after: Option<String>,
}

/// How many of a customer's lines one edition of the sums includes.
#[derive(Serialize, Deserialize, Stored)]
pub(crate) struct Mark {
    pub edition: u64,
    pub counted: Account,
}

impl Sums {
    pub(crate) async fn read(store: &dyn Store) -> Result<Versioned<Self>, Fault> {
        Ok(SUMS.get(store, SUMS.key("", "")).await?.unwrap_or_default())
    }

    pub(super) fn add(&mut self, day: (Date, Currency), rides: i64, amount: i64) {
        let sum = self.days.entry(day).or_default();
        sum.rides += rides;
        sum.amount += i128::from(amount);
    }

    /// The new edition makes every mark void.
    pub(super) fn begin_anew(&mut self) {
        *self = Self { edition: self.edition + 1, basis: self.basis.clone(), ..Self::default() };
    }
}

impl From<Ageing> for AgeingRecord {
    fn from(Ageing { age, invoices, due, currency }: Ageing) -> Self {
        Self { age, invoices, due, currency }
    }
}

impl From<AgeingRecord> for Ageing {
    fn from(AgeingRecord { age, invoices, due, currency }: AgeingRecord) -> Self {
        Self { age, invoices, due, currency }
    }
}
