//! Under traffic, records differ for a while. So a difference is checked again before it is reported.

use std::collections::HashSet;
use std::time::Duration;

use farebox_platform::Error;
use farebox_platform::settings::Policy;
use jiff::Timestamp;

use super::{Difference, Scope};
use crate::{Farebox, Outbox};

/// After the first look, so many more must find the store at rest.
const CALM_LOOKS: u32 = 3;
/// A store may never come to rest.
const MAX_LOOKS: u32 = 100;
const LOCAL_PAUSE: Duration = Duration::from_millis(100);
const STACK_PAUSE: Duration = Duration::from_secs(5);

impl Farebox {
    /// The suspects that still differ, each marked if `repair` has mended it.
    pub(super) async fn confirm(
        &self,
        scope: Scope,
        suspects: Vec<Difference>,
        repair: bool,
        deadline: Timestamp,
    ) -> Result<Vec<Difference>, Error> {
        let mut differences = self.still_different(scope, suspects, deadline).await?;
        // A stack's scheduled audit has no time to read every charge.
        let may_scan = self.platform.settings.policy() == Policy::Local || deadline == Timestamp::MAX;
        if scope == Scope::Count && may_scan {
            differences = self.unexplained_counts(differences).await?;
        }
        let mendable: Vec<_> = differences.iter().filter(|it| it.scope != Scope::Price).cloned().collect();
        if repair && self.repair(scope, &ids(&mendable)).await? {
            let left = self.still_different(scope, differences.clone(), deadline).await?;
            let left: HashSet<_> = left.iter().map(|difference| (difference.scope, &difference.id)).collect();
            for difference in &mut differences {
                difference.repaired = !left.contains(&(difference.scope, &difference.id));
            }
        }
        Ok(differences)
    }

    async fn still_different(
        &self,
        scope: Scope,
        mut suspects: Vec<Difference>,
        deadline: Timestamp,
    ) -> Result<Vec<Difference>, Error> {
        let pause = if self.platform.settings.policy() == Policy::Local { LOCAL_PAUSE } else { STACK_PAUSE };
        let mut calm_looks = 0;
        for _ in 0..MAX_LOOKS {
            if suspects.is_empty() || calm_looks == CALM_LOOKS {
                break;
            }
            self.platform.clock.sleep(pause).await;
            // A large run books its rides only at its end. What a killed one has left is not touched, and so is reported.
            if self.has_running_writer() {
                self.catch_up_with(|_| true).await?;
            }
            let left = self.check(scope, &ids(&suspects)).await?;
            let is_settling = left.len() < suspects.len() || self.has_charges_under_way().await?;
            if !is_settling || self.platform.clock.now() >= deadline {
                calm_looks += 1;
            }
            suspects = left;
        }
        Ok(suspects)
    }

    fn has_running_writer(&self) -> bool {
        matches!(&self.outbox, Outbox::Log(log) if log.has_running_writer())
    }

    async fn has_charges_under_way(&self) -> Result<bool, Error> {
        let Outbox::Log(log) = &self.outbox else { return Ok(false) };
        let unbooked = log.unread(farebox_invoicing::SERVICE, farebox_billing::SERVICE, 0, 1).await?;
        Ok(!unbooked.is_empty() && log.has_running_writer())
    }
}

fn ids(differences: &[Difference]) -> Vec<String> {
    let mut ids: Vec<_> = differences.iter().map(|difference| difference.id.clone()).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
