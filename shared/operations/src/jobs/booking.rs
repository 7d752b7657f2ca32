//! Before a close, invoicing must have every charge. On a stack some may still be on their way, or lost, so these are
//! booked from billing's table.

use farebox_billing::{CHARGES, Charge};
use farebox_invoicing::Usage;
use farebox_platform::fact_index::{self, MAX_INDEX_LAG};
use farebox_platform::store::Key;
use farebox_platform::{Error, Fault};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::jobs::bookmark::{Bookmark, Place, is_ahead};
use crate::{Farebox, Outbox};

const LAST_PASS: Bookmark<Pass> = Bookmark::new("booking");
const FACTS_IN_A_PAGE: usize = 1000;
/// Long enough for a close to begin. One that was refused for longer looks at the charges again.
const PASS_LIFETIME: SignedDuration = SignedDuration::from_hours(24);

/// A walk through the charges that were written since the last one.
#[derive(Serialize, Deserialize)]
struct Pass {
    since: Timestamp,
    began: Timestamp,
    after: Option<Place>,
    finished: bool,
}

/// Makes sure that invoicing has every charge from before `time`, which is now unless given. Says whether it got
/// through them before `deadline`. If not, a call with the same time goes on from there.
pub(crate) async fn book_missing_charges(
    farebox: &Farebox,
    time: Option<Timestamp>,
    deadline: Timestamp,
) -> Result<bool, Error> {
    if let Outbox::Log(_) = farebox.outbox {
        return farebox.catch_up_invoicing().await.map(|()| true);
    }
    let now = farebox.platform.clock.now();
    let from = |since| Pass { since, began: now, after: None, finished: false };
    let is_stale = |last: &Pass| last.finished && now.duration_since(last.began) > PASS_LIFETIME;
    let mut pass = match LAST_PASS.read(farebox.store()).await?.filter(|last| !is_ahead(last.began, now)) {
        Some(last) if time.is_some_and(|time| last.began >= time) && !is_stale(&last) => last,
        Some(last) if last.finished => from(last.began - MAX_INDEX_LAG),
        Some(last) => from(last.since),
        None => from(Timestamp::MIN),
    };
    if pass.finished {
        return Ok(true);
    }
    loop {
        let (table, times) = (farebox_billing::SERVICE, pass.since..=pass.began + MAX_INDEX_LAG);
        let after = pass.after.map(|place| place.within(table));
        let (facts, next) = fact_index::page(farebox.store(), table, times, after.as_ref(), FACTS_IN_A_PAGE).await?;
        farebox.invoicing.book_all(charges_among(farebox, facts).await?.iter().map(usage).collect()).await?;
        (pass.finished, pass.after) = (next.is_none(), next.map(Place::of));
        if pass.finished || farebox.platform.clock.now() >= deadline {
            LAST_PASS.write(farebox.store(), &pass).await?;
            return Ok(pass.finished);
        }
    }
}

/// As they stand now.
pub(crate) async fn charges_among(farebox: &Farebox, mut facts: Vec<Key>) -> Result<Vec<Charge>, Fault> {
    facts.retain(|fact| CHARGES.id(fact).is_some());
    Ok(CHARGES.get_all(farebox.store(), &facts).await?.into_iter().flatten().map(|charge| charge.value).collect())
}

/// What the charge's newest event says.
pub(crate) fn usage(charge: &Charge) -> Usage {
    let (ride, price) = (charge.ride(), &charge.bill().price);
    Usage {
        rental_id: ride.rental_id.clone(),
        customer_id: ride.customer_id.clone(),
        started_at: ride.started_at,
        ended_at: ride.ended_at,
        amount: charge.amount().amount,
        currency: charge.amount().currency,
        pricing_plan_id: price.plan.clone(),
        taxable: price.taxable,
        revision: charge.revision(),
    }
}
