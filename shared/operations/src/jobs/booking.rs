//! Before a close, invoicing must have every charge. On a stack some may still be on their way, or lost, so these are
//! booked from billing's table.

use async_trait::async_trait;
use farebox_platform::Error;
use farebox_platform::fact_index::{self, MAX_INDEX_LAG};
use farebox_platform::job::{Bookmark, Cursor, Job, Progress, Repeat, Run};
use farebox_platform::outbox::{Pending, Recipients};
use farebox_platform::store::Stored;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::bookmark::TABLE;
use crate::Farebox;
use crate::admin::audit::usage::{charges_among, usage};

pub(super) const BOOKMARK: Bookmark<BookingPlace> = Bookmark::new(TABLE, "booking");
const FACTS_IN_A_PAGE: usize = 1000;
/// Long enough for a close to begin. One that was refused for longer looks at the charges again.
const REPEAT: Repeat = Repeat::After(SignedDuration::from_hours(24));

/// A run reads the charges that were written since the last run that finished.
#[derive(Serialize, Deserialize, Stored)]
pub(super) struct BookingPlace {
    pub since: Timestamp,
    pub after: Option<Cursor>,
}

/// Makes sure that invoicing has every charge from before `time`, which is now unless given. If it does not finish
/// before `deadline`, a call with the same time goes on from there.
pub(crate) async fn book_missing_charges(
    farebox: &Farebox,
    time: Option<Timestamp>,
    deadline: Timestamp,
) -> Result<Progress, Error> {
    let invoicing = Recipients::Only(farebox_invoicing::SERVICE);
    if farebox.dispatcher().deliver_pending(invoicing).await? == Pending::Nothing {
        return Ok(Progress::Finished);
    }
    let now = farebox.platform.clock.now();
    let covers_time = |run: &Run<BookingPlace>| time.is_some_and(|time| run.began >= time);
    let begin = |since| Run::begin(now, BookingPlace { since, after: None });
    let mut run = match BOOKMARK.last_run(&farebox.platform).await? {
        None => begin(Timestamp::MIN),
        Some(last) if !last.finished && covers_time(&last) => last,
        Some(last) if !last.finished => begin(last.place.since),
        Some(last) if covers_time(&last) && !REPEAT.is_due(last.began, now) => return Ok(Progress::Finished),
        Some(last) => begin(last.began - MAX_INDEX_LAG),
    };
    let mut job = Booking { farebox, until: run.began + MAX_INDEX_LAG };
    BOOKMARK.resume(&farebox.platform, &mut job, &mut run, deadline).await
}

struct Booking<'a> {
    farebox: &'a Farebox,
    until: Timestamp,
}

#[async_trait]
impl Job for Booking<'_> {
    type Place = BookingPlace;
    type Error = Error;

    async fn step(&mut self, place: &mut BookingPlace) -> Result<Progress, Error> {
        let store = self.farebox.store();
        let table = farebox_billing::SERVICE;
        let times = place.since..=self.until;
        let after = place.after.as_ref().map(|cursor| cursor.key_in(table));
        let (facts, next) = fact_index::page(store, table, times, after.as_ref(), FACTS_IN_A_PAGE).await?;
        let charges = charges_among(store, facts).await?;
        self.farebox.invoicing.book_all(charges.iter().map(usage).collect()).await?;
        place.after = next.map(Cursor::from);
        Ok(Progress::with_next_page(&place.after))
    }
}
