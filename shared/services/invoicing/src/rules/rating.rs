//! Turns a customer's open lines into items, with their loyalty discount and tax.
//! The order of the lines' arrival does not show.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Money, Month, Overflow};
use rust_decimal::Decimal;

use super::billed_rides::BilledRides;
use super::corrections::allow_for_credits;
use crate::records::invoiced::Invoiced;
use crate::records::lines::Line;
use crate::records::terms::LoyaltyTerms;
use crate::{Item, RideDetails, Subject, Tax};

/// The open lines of one month and currency, with that month's rates.
pub struct LinesWithRates {
    pub month: Month,
    pub currency: Currency,
    pub tax_percent: Decimal,
    pub loyalty: Option<LoyaltyTerms>,
    pub lines: Vec<Line>,
}

/// All that the open lines say about one ride under one set of rates.
pub(super) struct Net {
    pub ride: RideDetails,
    pub currency: Currency,
    pub tax: Tax,
    loyalty: Option<LoyaltyTerms>,
    pub amount: i64,
    /// 1 where the ride arrives, -1 where it is taken away, and 0 for a new price.
    pub rides: i64,
}

/// `rides_before` is how many of the customer's rides earlier closes have counted.
pub fn rate(
    months: Vec<LinesWithRates>,
    rides_before: i64,
    billed: &BilledRides,
    invoiced: &mut Invoiced,
) -> Result<BTreeMap<Currency, Vec<Item>>, Overflow> {
    let mut nets = net(months)?;
    allow_for_credits(&mut nets, billed, invoiced);
    nets.sort_by(|a, b| {
        (a.ride.ended_at, &a.ride.rental_id, a.amount).cmp(&(b.ride.ended_at, &b.ride.rental_id, b.amount))
    });
    let mut rank = rides_before;
    let mut items = BTreeMap::<_, Vec<_>>::new();
    for Net { ride, currency, tax, loyalty, amount, rides } in nets {
        let (subject, discount_percent) = match billed.discount_percent(&ride.rental_id) {
            None if rides > 0 => {
                rank += 1;
                (Subject::Ride(ride), loyalty_discount(loyalty, rank))
            }
            _ if amount == 0 => continue,
            // A correction gets the discount that its ride got.
            percent => (Subject::Correction(ride), percent.unwrap_or_default()),
        };
        items.entry(currency).or_default().push(Item { subject, amount, discount_percent, tax });
    }
    Ok(items)
}

/// The percentage off a customer's ride of this rank. Their first ride has rank 1.
fn loyalty_discount(loyalty: Option<LoyaltyTerms>, rank: i64) -> Decimal {
    match loyalty {
        Some(loyalty) if rank > i64::from(loyalty.after_rides) => loyalty.percent,
        _ => Decimal::ZERO,
    }
}

fn net(months: Vec<LinesWithRates>) -> Result<Vec<Net>, Overflow> {
    let mut nets = BTreeMap::<_, Net>::new();
    for LinesWithRates { month, currency, tax_percent, loyalty, lines } in months {
        for Line { ride, taxable, amount, rides, .. } in lines {
            let key = (ride.rental_id.clone(), currency, month, taxable);
            let tax = Tax { percent: tax_percent, added: taxable };
            let earlier = nets.get(&key);
            let amount = Money::sum([earlier.map_or(0, |net| net.amount), amount])?;
            let rides = earlier.map_or(0, |net| net.rides) + i64::from(rides);
            nets.insert(key, Net { ride: ride.into(), currency, tax, loyalty, amount, rides });
        }
    }
    Ok(nets.into_values().collect())
}
