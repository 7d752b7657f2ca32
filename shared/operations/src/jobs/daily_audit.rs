//! Once a day, an audit of what was written since the last one, with repair.

use farebox_platform::Error;
use farebox_platform::fact_index::MAX_INDEX_LAG;
use farebox_platform::job::{Bookmark, Cursor, Progress, Repeat, Run, take_steps};
use farebox_platform::store::Stored;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::bookmark::TABLE;
use crate::admin::audit::run::{Audit, Position};
use crate::admin::audit::{Customers, Recent};
use crate::{AuditReport, Difference, Farebox};

pub(super) const BOOKMARK: Bookmark<AuditPlace> = Bookmark::new(TABLE, "daily-audit");
const REPEAT: Repeat = Repeat::After(SignedDuration::from_hours(24));
/// While a difference remains, an audit goes over the same days again, and so reports it again, for this long.
const LONGEST_LOOK_BACK: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A run checks what was written from `since` until it began.
#[derive(Serialize, Deserialize, Stored)]
pub(super) struct AuditPlace {
    pub since: Timestamp,
    /// By name.
    pub scope: String,
    pub after: Option<Cursor>,
    pub checked: usize,
    pub differences: usize,
    pub repaired: usize,
}

impl AuditPlace {
    fn new(since: Timestamp, position: Position) -> Self {
        let AuditReport { checked, differences, repaired } = position.report;
        Self { since, scope: position.scope.to_string(), after: position.after, checked, differences, repaired }
    }

    fn position(&self) -> Position {
        // A newer release may have stopped in a scope that this one does not have.
        let Ok(scope) = self.scope.parse() else { return Position::start() };
        let report = AuditReport { checked: self.checked, differences: self.differences, repaired: self.repaired };
        Position { scope, after: self.after.clone(), report }
    }
}

/// Begins or continues the day's audit. Gives its report when it has finished.
pub(super) async fn audit_daily(farebox: &Farebox, deadline: Timestamp) -> Result<Option<AuditReport>, Error> {
    let platform = &farebox.platform;
    let start = |last| AuditPlace::new(start_after(last, platform.clock.now()), Position::start());
    let Some(mut run) = BOOKMARK.due_run(platform, &REPEAT, start).await? else { return Ok(None) };

    let recent = Recent { since: run.place.since, until: run.began, customers: Customers::Sample };
    let mut log = |Difference { scope, id, problem, repaired }| {
        tracing::warn!(%scope, id, problem, repaired, "audit difference");
        Ok(())
    };
    let mut audit = Audit::new(farebox, Some(recent), deadline, &mut log).with_repair();
    let mut position = run.place.position();
    let progress = take_steps(&*platform.clock, &mut audit, &mut position, deadline).await?;

    let report = position.report.clone();
    run.finished = progress == Progress::Finished;
    run.place = AuditPlace::new(recent.since, position);
    BOOKMARK.save(platform, &run).await?;
    Ok(if run.finished { Some(report) } else { None })
}

/// From when a new run checks.
fn start_after(last: Option<Run<AuditPlace>>, now: Timestamp) -> Timestamp {
    match last {
        None => now - LONGEST_LOOK_BACK,
        Some(last) if last.place.differences == 0 => last.began - MAX_INDEX_LAG,
        Some(last) => last.place.since.max(last.began - LONGEST_LOOK_BACK),
    }
}
