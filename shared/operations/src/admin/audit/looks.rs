//! Under traffic, records differ for a while. So a difference is checked again before it is reported.

use std::collections::HashSet;
use std::time::Duration;

use farebox_platform::Error;
use farebox_platform::settings::Policy;
use jiff::Timestamp;

use super::{Difference, Scope};
use crate::admin::audit::scope::check;
use crate::admin::audit::scope::repair;
use crate::admin::audit::unbookable::unexplained_counts;
use crate::{Farebox, Outbox};

/// After the first look, so many more must find the store at rest.
const CALM_LOOKS: u32 = 3;
/// A store may never come to rest.
const MAX_LOOKS: u32 = 100;
const LOCAL_PAUSE: Duration = Duration::from_millis(100);
const STACK_PAUSE: Duration = Duration::from_secs(5);

/// The suspects that still differ, each marked if a repair has mended it.
pub(super) async fn confirm(
    farebox: &Farebox,
    scope: Scope,
    suspects: Vec<Difference>,
    repairs: bool,
    deadline: Timestamp,
) -> Result<Vec<Difference>, Error> {
    let mut differences = still_different(farebox, scope, suspects, deadline).await?;
    // A stack's scheduled audit has no time to read every charge.
    let may_scan = farebox.platform.settings.policy() == Policy::Local || deadline == Timestamp::MAX;
    if scope == Scope::Count && may_scan {
        differences = unexplained_counts(farebox, differences).await?;
    }
    let mendable: Vec<_> = differences.iter().filter(|it| it.scope != Scope::Price).cloned().collect();
    if repairs && repair(farebox, scope, &ids(&mendable)).await? {
        let left = still_different(farebox, scope, differences.clone(), deadline).await?;
        let left: HashSet<_> = left.iter().map(|difference| (difference.scope, &difference.id)).collect();
        for difference in &mut differences {
            difference.repaired = !left.contains(&(difference.scope, &difference.id));
        }
    }
    Ok(differences)
}

async fn still_different(
    farebox: &Farebox,
    scope: Scope,
    mut suspects: Vec<Difference>,
    deadline: Timestamp,
) -> Result<Vec<Difference>, Error> {
    let pause = if farebox.platform.settings.policy() == Policy::Local { LOCAL_PAUSE } else { STACK_PAUSE };
    let mut calm_looks = 0;
    for _ in 0..MAX_LOOKS {
        if suspects.is_empty() || calm_looks == CALM_LOOKS {
            break;
        }
        farebox.platform.clock.sleep(pause).await;
        // A large run books its rides only at its end. What a killed one has left is not touched, and so is reported.
        if has_running_writer(farebox) {
            farebox.catch_up_with(|_| true).await?;
        }
        let left = check(farebox, scope, &ids(&suspects)).await?;
        let is_settling = left.len() < suspects.len() || has_charges_under_way(farebox).await?;
        if !is_settling || farebox.platform.clock.now() >= deadline {
            calm_looks += 1;
        }
        suspects = left;
    }
    Ok(suspects)
}

fn has_running_writer(farebox: &Farebox) -> bool {
    matches!(&farebox.outbox, Outbox::Log(log) if log.has_running_writer())
}

async fn has_charges_under_way(farebox: &Farebox) -> Result<bool, Error> {
    let Outbox::Log(log) = &farebox.outbox else { return Ok(false) };
    let unbooked = log.unread(farebox_invoicing::SERVICE, farebox_billing::SERVICE, 0, 1).await?;
    Ok(!unbooked.is_empty() && log.has_running_writer())
}

fn ids(differences: &[Difference]) -> Vec<String> {
    let mut ids: Vec<_> = differences.iter().map(|difference| difference.id.clone()).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
