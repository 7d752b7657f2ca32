//! Which month a charge is booked in, and which lines a new revision of it leads to.

use farebox_contract::{Currency, Month};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::records::items::RideRecord;
use crate::records::lines::{Booking, Line, LineCount};

/// A charge as ChargeCreated or ChargeAdjusted states it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub rental_id: String,
    pub customer_id: String,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub amount: i64,
    pub currency: Currency,
    pub pricing_plan_id: String,
    pub taxable: bool,
    /// Only ChargeAdjusted has one.
    #[serde(skip)]
    pub revision: u64,
}

impl Booking {
    pub fn new(usage: &Usage, before: Option<&Self>, zone: &TimeZone) -> Self {
        let month = match before {
            // A new time zone does not move a ride to another month. Only a new end does.
            Some(before) if before.line.ride.ended_at == usage.ended_at => before.month,
            _ => Month::at(usage.ended_at, zone),
        };
        let ride = RideRecord {
            rental_id: usage.rental_id.clone(),
            started_at: usage.started_at,
            ended_at: usage.ended_at,
            pricing_plan_id: usage.pricing_plan_id.clone(),
        };
        Self {
            customer: usage.customer_id.clone(),
            month,
            currency: usage.currency,
            line: Line { ride, revision: usage.revision, taxable: usage.taxable, amount: usage.amount, rides: 1 },
        }
    }

    /// Adds to `entries` what must be booked to get from `before` to this: the difference, or else a reversal there
    /// and the whole amount here.
    pub fn enter_difference(mut self, before: Option<Self>, entries: &mut Vec<Self>) {
        match before {
            None => {}
            Some(before) if before.is_in_same_place(&self) => {
                self.line.amount -= before.line.amount;
                self.line.rides = 0;
            }
            Some(mut reversal) => {
                reversal.line.amount = -reversal.line.amount;
                reversal.line.rides = -1;
                reversal.line.revision = self.line.revision;
                entries.push(reversal);
            }
        }
        entries.push(self);
    }

    pub fn differs_from(&self, usage: &Usage) -> bool {
        *self != Self::new(usage, Some(self), &TimeZone::UTC)
    }

    fn is_in_same_place(&self, other: &Self) -> bool {
        self.customer == other.customer
            && self.month == other.month
            && self.currency == other.currency
            && self.line.taxable == other.line.taxable
    }
}

impl LineCount {
    /// Gives the line's number.
    pub fn append(&mut self, line: &Line) -> u64 {
        self.last += 1;
        self.rides += i64::from(line.rides);
        if line.taxable {
            self.last_taxable = self.last;
        }
        self.last
    }
}
