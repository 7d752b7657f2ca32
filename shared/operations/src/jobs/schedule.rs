//! The work that time brings: closing months, noticing overdue invoices, the figures, and the daily audit.

use farebox_invoicing::CloseReport;
use farebox_platform::Error;
use farebox_platform::job::{Bookmark, Repeat};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::auto_close::close_due_months;
use super::bookmark::TABLE;
use super::daily_audit::audit_daily;
use super::figures::refresh_figures_if_due;
use super::overdue::notice_overdue;
use crate::{AuditReport, Farebox};

/// The last tick that did not run out of time. It needs no place, since each of its jobs has one.
pub(super) const BOOKMARK: Bookmark<()> = Bookmark::new(TABLE, "tick");
const REPEAT: Repeat = Repeat::After(SignedDuration::from_hours(1));

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TickReport {
    pub closes: Vec<CloseReport>,
    /// Invoices that were announced as overdue.
    pub overdue: usize,
    /// Set by the tick that finishes the day's audit.
    pub audit: Option<AuditReport>,
}

/// For a schedule that calls every minute: it ticks once an hour, and at every call while work is left over.
/// Any other call costs one read. A tick fills `report` even if a part of it fails.
pub async fn tick_if_due(farebox: &Farebox, deadline: Timestamp, report: &mut Option<TickReport>) -> Result<(), Error> {
    let Some(mut run) = BOOKMARK.due_run(&farebox.platform, &REPEAT, |_| ()).await? else { return Ok(()) };
    let ticked = tick_into(farebox, report.insert(TickReport::default()), deadline).await;
    // A fault may be over in a minute. A refusal waits for an operator.
    run.finished = !matches!(ticked, Err(Error::Fault(_))) && farebox.platform.clock.now() < deadline;
    if run.finished {
        BOOKMARK.save(&farebox.platform, &run).await?;
    }
    ticked
}

/// Does what is due, and stops soon after `deadline`. The next tick goes on from there.
pub async fn tick(farebox: &Farebox, deadline: Timestamp) -> Result<TickReport, Error> {
    let mut report = TickReport::default();
    tick_into(farebox, &mut report, deadline).await.map(|()| report)
}

async fn tick_into(farebox: &Farebox, report: &mut TickReport, deadline: Timestamp) -> Result<(), Error> {
    let is_idle = match farebox.platform.settings().await {
        // Payments from before a restore may not be in yet, so nothing is called overdue either.
        Ok(settings) => settings.on_hold,
        // A stack with no settings has charged nothing.
        Err(_) if farebox.applied_settings(None).await?.is_none() => true,
        Err(fault) => return Err(fault.into()),
    };
    if is_idle {
        return Ok(());
    }
    farebox.catch_up_invoicing().await?;
    // This comes first, so that a close that is refused does not hold it up.
    report.overdue = notice_overdue(farebox, deadline).await?;
    let closed = close_due_months(farebox, deadline, &mut report.closes).await;
    let caught_up = farebox.catch_up().await;
    let refreshed = refresh_figures_if_due(farebox, deadline).await;
    report.audit = audit_daily(farebox, deadline).await?;
    caught_up.and(refreshed).and(closed)
}
