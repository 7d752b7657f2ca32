//! Reconciles what the services have stored, and has them mend what they can.

mod messages;
mod prices;
mod recheck;
pub(crate) mod run;
mod scope;
mod subjects;
mod unbookable;
pub(crate) mod usage;

use farebox_platform::Error;
use farebox_platform::job::take_steps;
use jiff::Timestamp;
use serde::Serialize;

pub use scope::Scope;
pub(crate) use subjects::{Customers, Recent};

use crate::Farebox;
use run::{Audit, Position};

#[derive(Clone, Copy, Debug, Default)]
pub struct AuditOptions {
    pub repair: bool,
    /// Only what has been written since then.
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    pub scope: Scope,
    /// Of a rental, a customer or an invoice, a version, a month, a sequence number, or the key of a fact.
    pub id: String,
    pub problem: String,
    pub repaired: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AuditReport {
    pub checked: usize,
    /// Those that remain.
    pub differences: usize,
    pub repaired: usize,
}

pub(crate) type Found<'a> = &'a mut (dyn FnMut(Difference) -> Result<(), Error> + Send);

/// Tells `found` of each difference, repaired or not.
pub async fn audit(farebox: &Farebox, options: AuditOptions, found: Found<'_>) -> Result<AuditReport, Error> {
    let recent = options.since.map(|since| Recent { since, until: Timestamp::MAX, customers: Customers::All });
    let mut audit = Audit::new(farebox, recent, Timestamp::MAX, found);
    if options.repair {
        audit = audit.with_repair();
    }
    let mut position = Position::start();
    take_steps(&*farebox.platform.clock, &mut audit, &mut position, Timestamp::MAX).await?;
    Ok(position.report)
}
