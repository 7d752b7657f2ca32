//! Billing turns each finished ride into one charge, and counts it for its customer.

mod adjust;
mod charge;
mod consumer;
mod identity;
mod ledger;
mod record;
mod rules;
mod settings;

pub use adjust::{Change, Reason, Revision};
pub use charge::{Adjustment, Bill, Charge, Grounds};
pub use consumer::{Billed, Billing, EndedRide};
pub use ledger::{CHARGES, RIDES, RideCount, events_of, facts_of, find_charges, ride_count, ride_counts, rides_of};
pub use rules::bill;
pub use settings::{BillingSection, Settings};

/// The name of the service, its descriptor and its table.
pub const SERVICE: &str = "billing";
