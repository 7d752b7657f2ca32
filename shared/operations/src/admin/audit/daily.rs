use farebox_platform::Error;
use farebox_platform::fact_index::MAX_INDEX_LAG;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{AuditReport, Difference, Progress, Recent};
use crate::Farebox;
use crate::admin::audit::audit_until;
use crate::jobs::bookmark::{Bookmark, is_ahead};

const DAILY: Bookmark<Daily> = Bookmark::new("daily-audit");
const A_DAY: SignedDuration = SignedDuration::from_hours(24);
/// While a difference remains, an audit goes over the same days again, and so reports it again, for this long.
const LONGEST_LOOK_BACK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Serialize, Deserialize)]
struct Daily {
    /// It ends when the audit began.
    recent: Recent,
    progress: Progress,
}

impl Daily {
    fn start_of_next(&self) -> Timestamp {
        let Recent { since, until, .. } = self.recent;
        if self.progress.report.differences == 0 { until - MAX_INDEX_LAG } else { since.max(until - LONGEST_LOOK_BACK) }
    }
}

/// Begins or continues the day's audit of recent writes, with repair. Gives its report when it has finished.
pub(crate) async fn audit_daily(farebox: &Farebox, deadline: Timestamp) -> Result<Option<AuditReport>, Error> {
    let now = farebox.platform.clock.now();
    let last = DAILY.read(farebox.store()).await?.filter(|last| !is_ahead(last.recent.until, now));
    let mut daily = match last {
        Some(unfinished) if unfinished.progress.scope.is_some() => unfinished,
        Some(last) if now.duration_since(last.recent.until) < A_DAY => return Ok(None),
        last => {
            let since = last.map_or(now - LONGEST_LOOK_BACK, |last| last.start_of_next());
            Daily { recent: Recent { since, until: now, samples_customers: true }, progress: Progress::start() }
        }
    };
    let mut log = |Difference { scope, id, problem, repaired }| {
        tracing::warn!(%scope, id, problem, repaired, "audit difference");
        Ok(())
    };
    audit_until(farebox, deadline, &mut daily.progress, Some(daily.recent), true, &mut log).await?;
    DAILY.write(farebox.store(), &daily).await?;
    Ok(daily.progress.scope.is_none().then_some(daily.progress.report))
}
