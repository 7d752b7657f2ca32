//! What both formats say in the same words.

use farebox_invoicing::{Item, RideDetails, Subject};

pub(crate) const DISCOUNT: &str = "Loyalty discount";
pub(crate) const DISCOUNT_RETURNED: &str = "Loyalty discount taken back";
/// Credit notes round cumulatively, so one may differ by a cent from the sum of its lines.
pub(crate) const ROUNDING: &str = "Rounding";

pub(crate) fn name(item: &Item) -> String {
    match &item.subject {
        Subject::Ride(ride) => format!("Ride {}", ride.rental_id),
        Subject::Correction(ride) => format!("Correction of ride {}", ride.rental_id),
        Subject::Text(text) if text.trim().is_empty() => "Item".into(),
        Subject::Text(text) => text.clone(),
    }
}

/// Like `1:05:09`. Seconds are shown because one of them can start a new period of a tariff.
pub(crate) fn duration(ride: &RideDetails) -> String {
    let seconds = ride.ended_at.duration_since(ride.started_at).as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
