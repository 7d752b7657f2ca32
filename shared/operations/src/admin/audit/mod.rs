//! Reconciles what the services have stored, and has them mend what they can.

pub(crate) mod daily;
mod looks;
mod messages;
mod prices;
mod scope;
mod subjects;
mod unbookable;

use std::collections::HashSet;

use farebox_platform::Error;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use scope::Scope;

use crate::Farebox;
use crate::admin::audit::looks::confirm;
use crate::admin::audit::scope::check;
use crate::admin::audit::subjects::subjects;
use crate::jobs::bookmark::Place;
use subjects::Recent;

/// Suspects are looked at again together, so that the waits are few and memory is flat.
const SUSPECTS_AT_ONCE: usize = 10_000;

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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditReport {
    pub checked: usize,
    /// Those that remain.
    pub differences: usize,
    pub repaired: usize,
}

/// How far an audit has come. It has finished when no scope is left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Progress {
    scope: Option<Scope>,
    after: Option<Place>,
    report: AuditReport,
}

impl Progress {
    fn start() -> Self {
        Self { scope: Some(Scope::ALL[0]), after: None, report: AuditReport::default() }
    }
}

pub(crate) type Found<'a> = &'a mut (dyn FnMut(Difference) -> Result<(), Error> + Send);

/// Tells `found` of each difference, repaired or not.
pub async fn audit(farebox: &Farebox, options: AuditOptions, found: Found<'_>) -> Result<AuditReport, Error> {
    let mut progress = Progress::start();
    let recent = options.since.map(|since| Recent { since, until: Timestamp::MAX, samples_customers: false });
    audit_until(farebox, Timestamp::MAX, &mut progress, recent, options.repair, found).await?;
    Ok(progress.report)
}

async fn audit_until(
    farebox: &Farebox,
    deadline: Timestamp,
    progress: &mut Progress,
    recent: Option<Recent>,
    repair: bool,
    found: Found<'_>,
) -> Result<(), Error> {
    let mut suspects = Vec::new();
    let mut checked_customers = HashSet::new();
    while let Some(scope) = progress.scope {
        let (mut ids, next) = subjects(farebox, scope, recent, progress.after.take()).await?;
        // Each page of recent charges may name a customer again, and their check reads their whole history.
        if recent.is_some() && matches!(scope, Scope::Count | Scope::Lines) {
            ids.retain(|customer| checked_customers.insert((scope, customer.clone())));
        }
        progress.report.checked += ids.len();
        suspects.extend(check(farebox, scope, &ids).await?);
        let out_of_time = farebox.platform.clock.now() >= deadline;
        if next.is_none() || out_of_time || suspects.len() >= SUSPECTS_AT_ONCE {
            for difference in confirm(farebox, scope, std::mem::take(&mut suspects), repair, deadline).await? {
                progress.report.repaired += usize::from(difference.repaired);
                progress.report.differences += usize::from(!difference.repaired);
                found(difference)?;
            }
        }
        progress.scope = if next.is_some() { Some(scope) } else { scope.next() };
        progress.after = next;
        // The progress is stored, and release 0.1.0 could not read one that stops before the closes.
        if out_of_time && progress.scope != Some(Scope::Close) {
            break;
        }
    }
    Ok(())
}
