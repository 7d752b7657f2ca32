//! The number sequence and the progress of a close. They are one record, so they move together or not at all.

use std::ops::RangeInclusive;

use farebox_contract::Month;
use farebox_platform::Fault;
use farebox_platform::store::{Action, Kind, Store, Stored, Versioned};
use serde::{Deserialize, Serialize};

use super::terms::InvoicingTerms;
use crate::{Number, SERVICE};

pub(super) const COUNTER: Kind<Counter> = Kind::new(SERVICE, "books");

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Counter {
    /// The sequence numbers that have been drawn.
    pub used: Option<RangeInclusive<u64>>,
    /// Those whose documents an operator has declared lost in a restore.
    pub lost: Vec<RangeInclusive<u64>>,
    /// The newest month that is closed.
    pub closed: Option<Month>,
    pub closing: Option<CloseCursor>,
}

/// How far an unfinished close has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct CloseCursor {
    pub month: Month,
    /// The last customer who has been dealt with.
    pub after: Option<String>,
}

impl Counter {
    pub async fn read(store: &dyn Store) -> Result<Versioned<Self>, Fault> {
        Ok(COUNTER.get(store, COUNTER.key("", "")).await?.unwrap_or_default())
    }

    /// Fails the commit if another has drawn a number or moved a close since `version` was read.
    pub fn write(&self, version: u64) -> Action {
        COUNTER.replace(COUNTER.key("", ""), self, version)
    }

    pub fn has_used(&self, sequence: u64) -> bool {
        self.used.as_ref().is_some_and(|used| used.contains(&sequence))
    }

    /// The setting `first_number` counts only until a number has been drawn.
    pub fn next_sequence(&self, first_number: u64) -> u64 {
        self.used.as_ref().map_or(first_number, |used| used.end() + 1)
    }

    pub fn use_up_to(&mut self, last: u64, first_number: u64) {
        let first = self.used.as_ref().map_or(first_number, |used| *used.start());
        self.used = Some(first..=last);
    }

    pub fn draw_number(&mut self, terms: &InvoicingTerms) -> Number {
        let sequence = self.next_sequence(terms.first_number);
        self.use_up_to(sequence, terms.first_number);
        Number::new(&terms.number_prefix, sequence)
    }
}
