//! Billing turns each finished ride into one charge, and counts it for its customer.

mod handlers;
mod queries;
mod records;
mod rules;
mod settings;

pub use handlers::consumer::{Billed, Billing, EndedRide};
pub use handlers::repricing;
pub use queries::{RideCount, events_of, facts_of, find_charges, ride_count, ride_counts, rides_of};
pub use records::{CHARGES, RIDES};
pub use rules::bill;
pub use rules::change::{Change, Reason, Revision};
pub use rules::charge::{Adjustment, Bill, Charge, Grounds};
pub use settings::{BillingSection, Settings};

/// The name of the service, its descriptor and its table.
pub const SERVICE: &str = "billing";
