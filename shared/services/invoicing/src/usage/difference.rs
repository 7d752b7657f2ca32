use farebox_contract::Month;
use jiff::tz::TimeZone;

use super::{Booking, Line, Usage};
use crate::RideDetails;

impl Booking {
    pub(super) fn new(usage: &Usage, before: Option<&Self>, zone: &TimeZone) -> Self {
        // A new time zone does not move a ride to another month. Only a new end does.
        let kept = before.filter(|before| before.line.ride.ended_at == usage.ended_at).map(|before| before.month);
        let ride = RideDetails {
            rental_id: usage.rental_id.clone(),
            started_at: usage.started_at,
            ended_at: usage.ended_at,
            pricing_plan_id: usage.pricing_plan_id.clone(),
        };
        Self {
            customer: usage.customer_id.clone(),
            month: kept.unwrap_or_else(|| Month::at(usage.ended_at, zone)),
            currency: usage.currency,
            line: Line { ride, revision: usage.revision, taxable: usage.taxable, amount: usage.amount, rides: 1 },
        }
    }

    /// What must be booked to get from `before` to this: the difference, or a reversal there and the whole here.
    pub(super) fn since(mut self, before: Option<Self>) -> impl Iterator<Item = Self> {
        let reversal = before.and_then(|mut before| {
            if before.place() == self.place() {
                (self.line.amount, self.line.rides) = (self.line.amount - before.line.amount, 0);
                return None;
            }
            (before.line.amount, before.line.rides, before.line.revision) =
                (-before.line.amount, -1, self.line.revision);
            Some(before)
        });
        reversal.into_iter().chain([self])
    }

    pub(crate) fn differs_from(&self, usage: &Usage) -> bool {
        *self != Self::new(usage, Some(self), &TimeZone::UTC)
    }

    fn place(&self) -> impl PartialEq + '_ {
        (&self.customer, self.month, self.currency, self.line.taxable)
    }
}
