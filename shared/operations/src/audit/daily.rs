use farebox_platform::Error;
use farebox_platform::chronicle::SETTLING_TIME;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{AuditReport, Difference, Progress, Recent};
use crate::Farebox;
use crate::bookmark::{Bookmark, is_ahead};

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
        if self.progress.report.differences == 0 { until - SETTLING_TIME } else { since.max(until - LONGEST_LOOK_BACK) }
    }
}

impl Farebox {
    /// Begins or continues the day's audit of recent writes, with repair. Gives its report when it has finished.
    pub(crate) async fn audit_daily(&self, deadline: Timestamp) -> Result<Option<AuditReport>, Error> {
        let now = self.platform.clock.now();
        let last = DAILY.read(self.store()).await?.filter(|last| !is_ahead(last.recent.until, now));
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
        self.audit_until(deadline, &mut daily.progress, Some(daily.recent), true, &mut log).await?;
        DAILY.write(self.store(), &daily).await?;
        Ok(daily.progress.scope.is_none().then_some(daily.progress.report))
    }
}
