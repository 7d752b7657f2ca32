//! Under traffic, records differ for a while. So a difference is checked again before it is reported.

use std::collections::HashSet;

use farebox_platform::outbox::{Pending, Recipients};
use farebox_platform::{Error, ScanCost};
use jiff::Timestamp;

use super::scope::{Repair, check, repair};
use super::unbookable::unexplained_counts;
use super::{Difference, Scope};
use crate::Farebox;

/// After the first check, so many more must find the store at rest.
const RECHECKS_AT_REST: u32 = 3;
/// A store may never come to rest.
const MAX_RECHECKS: u32 = 100;

/// The suspects that are real differences.
pub(super) async fn confirm(
    farebox: &Farebox,
    scope: Scope,
    suspects: Vec<Difference>,
    deadline: Timestamp,
) -> Result<Vec<Difference>, Error> {
    let differences = still_different(farebox, scope, suspects, deadline).await?;
    // A stack's scheduled audit has no time to read every charge.
    let may_scan = farebox.platform.runtime.scan_cost == ScanCost::Free || deadline == Timestamp::MAX;
    if scope == Scope::Count && may_scan {
        return unexplained_counts(farebox, differences).await;
    }
    Ok(differences)
}

/// Marks each difference that is gone after the repair.
pub(super) async fn repair_and_mark(
    farebox: &Farebox,
    scope: Scope,
    differences: &mut [Difference],
    deadline: Timestamp,
) -> Result<(), Error> {
    let repairable = distinct_ids(differences.iter().filter(|difference| difference.scope != Scope::Price));
    if repairable.is_empty() || repair(farebox, scope, &repairable).await? == Repair::NotPossible {
        return Ok(());
    }
    let left = still_different(farebox, scope, differences.to_vec(), deadline).await?;
    let left: HashSet<_> = left.iter().map(|difference| (difference.scope, &difference.id)).collect();
    for difference in differences {
        difference.repaired = !left.contains(&(difference.scope, &difference.id));
    }
    Ok(())
}

async fn still_different(
    farebox: &Farebox,
    scope: Scope,
    mut suspects: Vec<Difference>,
    deadline: Timestamp,
) -> Result<Vec<Difference>, Error> {
    let mut rechecks_at_rest = 0;
    for _ in 0..MAX_RECHECKS {
        if suspects.is_empty() || rechecks_at_rest == RECHECKS_AT_REST {
            break;
        }
        farebox.platform.clock.sleep(farebox.platform.runtime.fact_delay).await;
        // A large run books its rides only at its end. What a killed one has left is not touched, and so is reported.
        if farebox.dispatcher().has_running_writer() {
            farebox.dispatcher().deliver_pending(Recipients::All).await?;
        }
        let left = check(farebox, scope, &distinct_ids(&suspects)).await?;
        let is_changing = left.len() < suspects.len() || has_charges_under_way(farebox).await?;
        if !is_changing || farebox.platform.clock.now() >= deadline {
            rechecks_at_rest += 1;
        }
        suspects = left;
    }
    Ok(suspects)
}

async fn has_charges_under_way(farebox: &Farebox) -> Result<bool, Error> {
    let dispatcher = farebox.dispatcher();
    let unbooked = dispatcher.pending(farebox_invoicing::SERVICE, farebox_billing::SERVICE).await?;
    Ok(unbooked == Pending::Facts && dispatcher.has_running_writer())
}

fn distinct_ids<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Vec<String> {
    let mut ids: Vec<_> = differences.into_iter().map(|difference| difference.id.clone()).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
