//! The schedule's closes: each month in turn, once its grace period is over.

use farebox_contract::Month;
use farebox_invoicing::{CloseMode, CloseReport};
use farebox_platform::{Error, settings};
use futures::TryStreamExt;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::admin;
use crate::jobs::booking::book_missing_charges;
use crate::jobs::bookmark::{Bookmark, is_ahead};
use crate::{Farebox, Outbox};

const ROUND: Bookmark<Option<Round>> = Bookmark::new("auto-close");
/// A version of the settings that was applied under a clock that was ahead, and when that was first seen.
const MISDATED: Bookmark<(u64, Timestamp)> = Bookmark::new("auto-close-since");

/// A walk through the months that are due. An empty month stays open, and finding it empty reads every account. So a
/// round keeps its place, and a stack begins one a day.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Round {
    day: Date,
    /// The months before it are closed or empty.
    month: Month,
    finished: bool,
}

pub(crate) async fn close_due_months(
    farebox: &Farebox,
    deadline: Timestamp,
    closes: &mut Vec<CloseReport>,
) -> Result<(), Error> {
    let Some(since) = auto_close_since(farebox).await? else { return Ok(()) };
    let (closed, closing) = farebox.invoicing.closed_and_closing().await?;
    let first = Month::at(since, &farebox.zone().await?);
    let month = closed.map_or(first, |closed| first.max(closed.next()));
    let (today, last) = (farebox.today().await?, ROUND.read(farebox.store()).await?.flatten());
    let goes_on = |last: &Round| !last.finished || (last.day == today && !matches!(farebox.outbox, Outbox::Log(_)));
    // A round from a later day was begun under a clock that was ahead, and has passed months that are not over.
    let mut round = match last.filter(|last| last.day <= today).filter(goes_on) {
        Some(last) => Round { month: closing.unwrap_or(last.month).max(month), finished: false, ..last },
        None => Round { day: today, month, finished: false },
    };
    let outcome = close_from(farebox, &mut round, closing, deadline, closes).await;
    // A refusal may be about a month that was empty when the round passed it.
    let kept = Some(round).filter(|_| !matches!(outcome, Err(Error::Refused(_))));
    if kept != last {
        ROUND.write(farebox.store(), &kept).await?;
    }
    outcome
}

async fn close_from(
    farebox: &Farebox,
    round: &mut Round,
    closing: Option<Month>,
    deadline: Timestamp,
    closes: &mut Vec<CloseReport>,
) -> Result<(), Error> {
    let settings = farebox.newest_settings::<farebox_invoicing::InvoicingSection>().await?;
    loop {
        let month = round.month;
        let grace_ends = month.next().first_day().saturating_add(i32::from(settings.invoicing.grace_days).days());
        let due = grace_ends.to_zoned_datetime(settings.zone()).map_or(Timestamp::MAX, |start| start.timestamp());
        if farebox.platform.clock.now() < due {
            round.finished = true;
            return Ok(());
        }
        admin::refuse_during_repricing(farebox).await?;
        if closing != Some(month) && !book_missing_charges(farebox, Some(due), deadline).await? {
            return Ok(());
        }
        let report = farebox.invoicing.close(month, CloseMode::Until(deadline)).await?;
        let finished = report.finished;
        closes.extend(Some(report).filter(|report| report.issued > 0));
        if !finished {
            return Ok(());
        }
        round.month = month.next();
    }
}

/// When `auto_close` was last turned on, if it is on.
async fn auto_close_since(farebox: &Farebox) -> Result<Option<Timestamp>, Error> {
    let mut first = None;
    let mut versions = settings::history(farebox.store());
    while let Some(applied) = versions.try_next().await? {
        if !applied.settings::<farebox_invoicing::InvoicingSection>()?.invoicing.auto_close {
            break;
        }
        first = Some((applied.version, applied.at));
    }
    let Some((version, applied_at)) = first else { return Ok(None) };
    let now = farebox.platform.clock.now();
    match MISDATED.read(farebox.store()).await? {
        Some((misdated, seen_at)) if misdated == version && !is_ahead(seen_at, now) => Ok(Some(seen_at)),
        _ if is_ahead(applied_at, now) => {
            MISDATED.write(farebox.store(), &(version, now)).await?;
            Ok(Some(now))
        }
        _ => Ok(Some(applied_at)),
    }
}
