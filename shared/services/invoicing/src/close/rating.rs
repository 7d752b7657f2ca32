//! Turns a customer's open lines into items. It is pure, and the order of the lines' arrival does not show.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Money, Month, Overflow};
use rust_decimal::Decimal;

use super::corrections::allow_for_credits;
use crate::billed::Billed;
use crate::settings::Loyalty;
use crate::settled::Settled;
use crate::usage::Line;
use crate::{Item, RideDetails, Subject, Tax};

/// The open lines of one month and currency, with that month's rates.
pub(super) struct RatedRun {
    pub month: Month,
    pub currency: Currency,
    pub tax_percent: Decimal,
    pub loyalty: Option<Loyalty>,
    pub lines: Vec<Line>,
}

/// All that the open lines say about one ride under one set of rates.
pub(super) struct Net {
    pub ride: RideDetails,
    pub currency: Currency,
    pub tax: Tax,
    loyalty: Option<Loyalty>,
    pub amount: i64,
    /// 1 where the ride arrives, -1 where it is taken away, and 0 for a new price.
    pub rides: i64,
}

/// `rides_before` is how many of the customer's rides earlier closes have counted.
pub(super) fn rate(
    runs: Vec<RatedRun>,
    rides_before: i64,
    billed: &Billed,
    settled: &mut Settled,
) -> Result<BTreeMap<Currency, Vec<Item>>, Overflow> {
    let mut nets = net(runs)?;
    allow_for_credits(&mut nets, billed, settled);
    nets.sort_by(|a, b| {
        (a.ride.ended_at, &a.ride.rental_id, a.amount).cmp(&(b.ride.ended_at, &b.ride.rental_id, b.amount))
    });
    let (mut rank, mut items) = (rides_before, BTreeMap::<_, Vec<_>>::new());
    for Net { ride, currency, tax, loyalty, amount, rides } in nets {
        let (subject, discount_percent) = match billed.discount_percent(&ride.rental_id) {
            None if rides > 0 => {
                rank += 1;
                let earned = loyalty.filter(|loyalty| rank > i64::from(loyalty.after_rides));
                (Subject::Ride(ride), earned.map_or(Decimal::ZERO, |loyalty| loyalty.percent))
            }
            _ if amount == 0 => continue,
            // A correction gets the discount that its ride got.
            percent => (Subject::Correction(ride), percent.unwrap_or_default()),
        };
        items.entry(currency).or_default().push(Item { subject, amount, discount_percent, tax });
    }
    Ok(items)
}

fn net(runs: Vec<RatedRun>) -> Result<Vec<Net>, Overflow> {
    let mut nets = BTreeMap::<_, Net>::new();
    for RatedRun { month, currency, tax_percent, loyalty, lines } in runs {
        for Line { ride, taxable, amount, rides, .. } in lines {
            let (key, tax) =
                ((ride.rental_id.clone(), currency, month, taxable), Tax { percent: tax_percent, added: taxable });
            let (earlier_amount, earlier_rides) = nets.get(&key).map_or((0, 0), |net| (net.amount, net.rides));
            let (amount, rides) = (Money::sum([earlier_amount, amount])?, earlier_rides + i64::from(rides));
            nets.insert(key, Net { ride, currency, tax, loyalty, amount, rides });
        }
    }
    Ok(nets.into_values().collect())
}
