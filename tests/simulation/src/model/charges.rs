//! What must be true of the charges.

use std::collections::BTreeMap;

use farebox_operations::queries;
use farebox_operations::{ChargeFilter, ChargeView, Farebox, QuarantineView};
use futures::TryStreamExt;

use super::{Verdict, require};
use crate::scenario::Scenario;

/// By rental.
pub type Charges = BTreeMap<String, ChargeView>;

pub async fn read(farebox: &Farebox) -> Charges {
    let charges = queries::all(farebox, ChargeFilter::default()).await.unwrap();
    charges.map_ok(|charge| (charge.rental_id.clone(), charge)).try_collect().await.unwrap()
}

pub async fn each_ride_is_charged_once(
    farebox: &Farebox,
    scenario: &Scenario,
    charges: &Charges,
    quarantined: &[QuarantineView],
) -> Verdict {
    require!(charges.len() == scenario.rides.len(), "{} rides have {} charges", scenario.rides.len(), charges.len());
    let settings = farebox.applied_settings(None).await.unwrap().unwrap().source;
    let tariff = scenario.tariff_in(&settings).ok_or("the settings in force are none that were applied")?;
    let mut counts = BTreeMap::<String, i64>::new();
    for ride in &scenario.rides {
        let charge = &charges[&ride.rental];
        let owed = ride.adjusted_to.unwrap_or((ride.seconds + 899) / 900 * tariff.cents);
        require!(charge.amount == owed, "{ride:?} should cost {owed}: {charge:?}");
        let is_on_the_tariff = charge.taxable == tariff.taxable && charge.currency.code() == tariff.currency;
        require!(is_on_the_tariff || ride.adjusted_to.is_some(), "{charge:?} is not priced under {tariff:?}");
        // Of two reports that conflict, either may come first. The other waits in quarantine.
        let mut named: Vec<_> =
            quarantined.iter().filter(|entry| entry.rental_id.as_ref() == Some(&ride.rental)).collect();
        named.dedup_by_key(|entry| &entry.customer_id);
        let mut found: Vec<_> =
            named.iter().flat_map(|entry| &entry.customer_id).chain([&charge.customer_id]).collect();
        found.sort();
        require!(
            found == Vec::from_iter([&ride.customer].into_iter().chain(&ride.rival)),
            "{ride:?} went to {found:?}"
        );
        *counts.entry(charge.customer_id.clone()).or_default() += 1;
    }
    for customer in scenario.customers() {
        let counted = queries::customer(farebox, &customer).await.unwrap().unwrap().rides;
        let ridden = counts.remove(&customer).unwrap_or(0);
        require!(counted == ridden, "{customer} has {ridden} rides, and is counted with {counted}");
    }
    for body in &scenario.unreadable {
        require!(
            quarantined.iter().filter(|entry| entry.text == *body).count() == 1,
            "{body} is not in quarantine once"
        );
    }
    Ok(())
}
