use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// The part of RentalEnded that decides a charge. Two rides are the same when these values are,
/// however they were spelt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ride {
    pub rental_id: String,
    pub customer_id: String,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub pricing_plan_id: Option<String>,
    pub distance_meters: Option<Decimal>,
    pub reserved_seconds: Option<Decimal>,
}

impl Ride {
    pub fn duration(&self) -> SignedDuration {
        self.ended_at.duration_since(self.started_at)
    }
}
