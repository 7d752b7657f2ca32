//! A charge and its history.

use farebox_contract::{Cause, ChargeCreated, Money, Price, Ride};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What a rental was charged, and every correction since. Nothing in it is ever overwritten.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    pub original: Bill,
    pub cause: Cause,
    pub created_at: Timestamp,
    pub adjustments: Vec<Adjustment>,
}

/// A ride with its price.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bill {
    pub ride: Ride,
    pub price: Price,
    /// The version of the settings that priced it.
    pub tariff_version: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adjustment {
    pub bill: Bill,
    pub amount: Money,
    pub grounds: Grounds,
    pub reason: String,
    pub author: String,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Grounds {
    /// An operator set the amount.
    Manual,
    /// A corrected ride took the place of the first.
    Correction,
    /// The tariff was mended.
    Repricing,
}

impl Charge {
    /// The ride and its price as they stand now.
    pub fn bill(&self) -> &Bill {
        self.adjustments.last().map_or(&self.original, |adjustment| &adjustment.bill)
    }

    pub fn ride(&self) -> &Ride {
        &self.bill().ride
    }

    /// What the customer owes for the ride now.
    pub fn amount(&self) -> Money {
        self.adjustments.last().map_or(self.original.price.total, |adjustment| adjustment.amount)
    }

    /// 0 until the first adjustment.
    pub fn revision(&self) -> u64 {
        self.adjustments.len() as u64
    }

    pub fn changed_at(&self) -> Timestamp {
        self.adjustments.last().map_or(self.created_at, |adjustment| adjustment.at)
    }

    pub fn is_set_by_hand(&self) -> bool {
        self.adjustments.last().is_some_and(|adjustment| adjustment.grounds == Grounds::Manual)
    }

    /// Whether this ride has been charged. One that a correction replaced has, so that it cannot come back as a conflict.
    pub fn covers(&self, ride: &Ride) -> bool {
        self.original.ride == *ride || self.adjustments.iter().any(|adjustment| adjustment.bill.ride == *ride)
    }

    pub(crate) fn created(self) -> (ChargeCreated, Cause) {
        let Bill { ride, price, tariff_version } = self.original;
        let created = ChargeCreated {
            rental_id: ride.rental_id,
            customer_id: ride.customer_id,
            started_at: ride.started_at,
            ended_at: ride.ended_at,
            amount: price.total.amount,
            currency: price.total.currency,
            pricing_plan_id: price.plan,
            taxable: price.taxable,
            tariff_version,
            breakdown: price.breakdown,
        };
        (created, self.cause)
    }
}
