//! The schedule's closes: each month in turn, once its grace period is over.

use async_trait::async_trait;
use farebox_contract::Month;
use farebox_invoicing::{CloseMode, CloseReport, InvoicingSection};
use farebox_platform::job::{Bookmark, Job, Progress, is_ahead};
use farebox_platform::store::{Condition, Kind, Stored};
use farebox_platform::{Error, settings};
use futures::TryStreamExt;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::booking::book_missing_charges;
use super::bookmark::{TABLE, daily_where_reads_cost};
use crate::Farebox;
use crate::commands::close::refuse_unless_prices_are_final;

/// The next month to close. Those before it are closed or empty. An empty month stays open, and finding it empty
/// reads every account, so a run does not look at one twice.
pub(super) const BOOKMARK: Bookmark<Month> = Bookmark::new(TABLE, "auto-close");
pub(super) const MISDATED: Kind<MisdatedSettings> = Kind::new(TABLE, "auto-close-since");

/// A version of the settings that was applied under a clock that was ahead.
#[derive(Serialize, Deserialize, Stored)]
pub(super) struct MisdatedSettings {
    pub version: u64,
    pub first_seen: Timestamp,
}

/// Adds each close that issued invoices to `closes`, also if a later one fails.
pub(super) async fn close_due_months(
    farebox: &Farebox,
    deadline: Timestamp,
    closes: &mut Vec<CloseReport>,
) -> Result<(), Error> {
    let Some(since) = auto_close_since(farebox).await? else { return Ok(()) };
    let settings = farebox.newest_settings::<InvoicingSection>().await?;
    let (closed, closing) = farebox.invoicing.closed_and_closing().await?;
    let mut first_open = Month::at(since, &settings.zone());
    if let Some(closed) = closed {
        first_open = first_open.max(closed.next());
    }
    let repeat = daily_where_reads_cost(farebox).await?;
    let mut run = match BOOKMARK.due_run(&farebox.platform, &repeat, |_| first_open).await? {
        Some(run) => run,
        // Today's run has finished, but the month at which it stopped may have fallen due since.
        None => match BOOKMARK.last_run(&farebox.platform).await? {
            Some(run) => run,
            None => return Ok(()),
        },
    };
    // No other month can be closed until a close that has begun has finished.
    run.place = closing.unwrap_or(run.place).max(first_open);

    let grace_days = i32::from(settings.invoicing.grace_days);
    let mut job = AutoClose { farebox, zone: settings.zone(), grace_days, closing, deadline, closes };
    if run.finished && !job.is_due(run.place) {
        return Ok(());
    }
    let outcome = BOOKMARK.resume(&farebox.platform, &mut job, &mut run, deadline).await;
    if let Err(Error::Refused(_)) = outcome {
        // The refusal may be about a month that was empty when this run passed it.
        BOOKMARK.forget(&farebox.platform).await?;
    }
    outcome.map(drop)
}

struct AutoClose<'a> {
    farebox: &'a Farebox,
    zone: TimeZone,
    grace_days: i32,
    /// The month whose close has begun, and whose charges are therefore booked.
    closing: Option<Month>,
    deadline: Timestamp,
    closes: &'a mut Vec<CloseReport>,
}

impl AutoClose<'_> {
    fn end_of_grace(&self, month: Month) -> Timestamp {
        let day = month.next().first_day().saturating_add(self.grace_days.days());
        day.to_zoned_datetime(self.zone.clone()).map_or(Timestamp::MAX, |start| start.timestamp())
    }

    fn is_due(&self, month: Month) -> bool {
        self.farebox.platform.clock.now() >= self.end_of_grace(month)
    }

    async fn close(&mut self, month: Month) -> Result<Progress, Error> {
        refuse_unless_prices_are_final(self.farebox).await?;
        if self.closing != Some(month) {
            let booking = book_missing_charges(self.farebox, Some(self.end_of_grace(month)), self.deadline).await?;
            if booking == Progress::Unfinished {
                return Ok(Progress::Unfinished);
            }
        }
        let report = self.farebox.invoicing.close(month, CloseMode::Until(self.deadline)).await?;
        let progress = if report.finished { Progress::Finished } else { Progress::Unfinished };
        if report.issued > 0 {
            self.closes.push(report);
        }
        Ok(progress)
    }
}

#[async_trait]
impl Job for AutoClose<'_> {
    type Place = Month;
    type Error = Error;

    async fn step(&mut self, month: &mut Month) -> Result<Progress, Error> {
        if self.is_due(*month) && self.close(*month).await? == Progress::Finished {
            *month = month.next();
        }
        Ok(if self.is_due(*month) { Progress::Unfinished } else { Progress::Finished })
    }
}

/// When `auto_close` was last turned on, if it is on.
async fn auto_close_since(farebox: &Farebox) -> Result<Option<Timestamp>, Error> {
    let store = farebox.store();
    let mut turned_on = None;
    let mut versions = settings::history(store);
    while let Some(applied) = versions.try_next().await? {
        if !applied.settings::<InvoicingSection>()?.invoicing.auto_close {
            break;
        }
        turned_on = Some(applied);
    }
    let Some(applied) = turned_on else { return Ok(None) };
    let now = farebox.platform.clock.now();
    let key = MISDATED.key("", "");
    if let Some(misdated) = MISDATED.get(store, key.clone()).await?
        && misdated.value.version == applied.version
        && !is_ahead(misdated.value.first_seen, now)
    {
        return Ok(Some(misdated.value.first_seen));
    }
    if is_ahead(applied.at, now) {
        let misdated = MisdatedSettings { version: applied.version, first_seen: now };
        store.commit(&[MISDATED.put(key, &misdated, 1, Condition::Always)]).await?;
        return Ok(Some(now));
    }
    Ok(Some(applied.at))
}
