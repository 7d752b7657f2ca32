use farebox_platform::Error;
use jiff::Timestamp;
use jiff::civil::Date;

use crate::jobs::bookmark::{Bookmark, Place};
use crate::{Farebox, Outbox};

/// The day of the last round through the receivables, and how far it has come. With no place, it has finished.
const ROUND: Bookmark<(Date, Option<Place>)> = Bookmark::new("overdue");

/// Announces the invoices that have become overdue, and says how many that were. A round reads every receivable
/// that is past its date, so a stack goes one a day.
pub(crate) async fn notice_overdue(farebox: &Farebox, deadline: Timestamp) -> Result<usize, Error> {
    let (today, last) = (farebox.today().await?, ROUND.read(farebox.store()).await?);
    let (day, mut after) = match last.clone() {
        // A round from a later day was begun under a clock that was ahead.
        Some((day, Some(place))) if day <= today => (day, Some(place.within(farebox_invoicing::SERVICE))),
        Some((day, None)) if day == today && !matches!(farebox.outbox, Outbox::Log(_)) => return Ok(0),
        _ => (today, None),
    };
    let mut count = 0;
    loop {
        let (noticed, next) = farebox.invoicing.notice_overdue(today, after.as_ref()).await?;
        (count, after) = (count + noticed, next);
        if after.is_none() || farebox.platform.clock.now() >= deadline {
            break;
        }
    }
    let round = (day, after.map(Place::of));
    if Some(&round) != last.as_ref() {
        ROUND.write(farebox.store(), &round).await?;
    }
    Ok(count)
}
