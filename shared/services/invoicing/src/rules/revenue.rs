//! What a document adds to the revenue of each day and plan.

use std::collections::{BTreeMap, HashMap};

use farebox_contract::{Money, Overflow};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::records::content::Revenue;
use crate::{Item, RideDetails, Subject};

/// The plan under which the revenue of manual invoices is listed.
const MANUAL: &str = "(manual)";

/// Under which day and plan documents have listed each ride, by rental.
#[derive(Default)]
pub(crate) struct Placements(HashMap<String, RidePlacement>);

pub(crate) struct RidePlacement {
    pub ride: RideDetails,
    rides: i64,
    amount: i64,
}

impl Placements {
    pub(crate) fn of(&self, rental: &str) -> Option<&RidePlacement> {
        self.0.get(rental)
    }

    pub(crate) fn add_document(&mut self, items: &[Item]) {
        for (rental, (ride, items)) in by_rental(items.iter()) {
            let unplaced = || RidePlacement { ride: ride.clone(), rides: 0, amount: 0 };
            let placement = self.0.entry(rental.to_owned()).or_insert_with(unplaced);
            placement.ride = ride.clone();
            for item in items {
                placement.rides += rides_in(item);
                placement.amount += item.amount;
            }
        }
    }
}

/// A correction that gives a ride another day or plan takes along what `earlier` documents have listed for it.
pub(crate) fn of_items(
    items: &[Item],
    earlier: Option<&Placements>,
    zone: &TimeZone,
    today: Date,
) -> Result<Vec<Revenue>, Overflow> {
    let mut sums = Sums::default();
    let day_of = |ride: &RideDetails| zone.to_datetime(ride.ended_at).date();
    let placement_of = |ride: &RideDetails| earlier?.of(&ride.rental_id);
    let mut corrections = Vec::new();
    for item in items {
        match item.ride() {
            None => sums.add(today, MANUAL, 0, item.amount)?,
            Some(ride) if placement_of(ride).is_some() => corrections.push(item),
            Some(ride) => sums.add(day_of(ride), &ride.pricing_plan_id, rides_in(item), item.amount)?,
        }
    }
    for (ride, items) in by_rental(corrections.into_iter()).into_values() {
        if let Some(before) = placement_of(ride)
            && before.ride != *ride
        {
            sums.add(day_of(&before.ride), &before.ride.pricing_plan_id, -before.rides, -before.amount)?;
            sums.add(day_of(ride), &ride.pricing_plan_id, before.rides, before.amount)?;
        }
        for item in items {
            sums.add(day_of(ride), &ride.pricing_plan_id, rides_in(item), item.amount)?;
        }
    }
    Ok(sums.0.into_values().collect())
}

/// Each rental's items, and the ride as the document leaves it. A ride that moves has two items: one takes it out
/// where it was, and the larger one bills it where it is now.
fn by_rental<'a>(items: impl Iterator<Item = &'a Item>) -> BTreeMap<&'a str, (&'a RideDetails, Vec<&'a Item>)> {
    let mut rentals = BTreeMap::<&str, (&RideDetails, Vec<&Item>)>::new();
    for item in items {
        let Some(ride) = item.ride() else { continue };
        let (latest, its_items) = rentals.entry(&ride.rental_id).or_insert((ride, Vec::new()));
        if its_items.iter().all(|other| other.amount < item.amount) {
            *latest = ride;
        }
        its_items.push(item);
    }
    rentals
}

/// A ride with a negative amount is one that is being credited.
fn rides_in(item: &Item) -> i64 {
    i64::from(matches!(item.subject, Subject::Ride(_)) && item.amount >= 0)
}

#[derive(Default)]
struct Sums<'a>(BTreeMap<(Date, &'a str), Revenue>);

impl<'a> Sums<'a> {
    fn add(&mut self, day: Date, plan: &'a str, rides: i64, amount: i64) -> Result<(), Overflow> {
        let sum = self.0.entry((day, plan)).or_insert_with(|| Revenue { day, plan: plan.into(), rides: 0, amount: 0 });
        sum.rides += rides;
        sum.amount = Money::sum([sum.amount, amount])?;
        Ok(())
    }
}
