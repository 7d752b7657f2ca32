//! The lines that a document shows.

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::Tax;

/// One line of an invoice or a credit note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub subject: Subject,
    /// In minor units, as priced: before the discount, and with or without tax as `tax` says.
    pub amount: i64,
    pub discount_percent: Decimal,
    pub tax: Tax,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Ride(RideDetails),
    /// The difference for a ride that an earlier invoice has billed.
    Correction(RideDetails),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RideDetails {
    pub rental_id: String,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub pricing_plan_id: String,
}

impl Item {
    pub fn ride(&self) -> Option<&RideDetails> {
        match &self.subject {
            Subject::Ride(ride) | Subject::Correction(ride) => Some(ride),
            Subject::Text(_) => None,
        }
    }
}
