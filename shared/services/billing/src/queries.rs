//! Reads billing's table, and turns its facts into events.

use farebox_contract::Event;
use farebox_platform::store::{Action, Key, Record, Store};
use farebox_platform::{Error, Fault};
use futures::{Stream, TryStreamExt};
use serde::Serialize;

use crate::records::{ADJUSTMENTS, Adjusted, CHARGES, RIDES};
use crate::{Charge, SERVICE};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RideCount {
    pub customer_id: String,
    pub rides: i64,
}

pub(crate) fn charge_key(rental: &str) -> Key {
    CHARGES.key(rental, "")
}

pub(crate) fn stored_bytes(charge: &Charge) -> usize {
    match CHARGES.insert(charge_key(""), charge) {
        Action::Put(record, _) => record.body.len(),
        _ => 0,
    }
}

pub(crate) fn count_rides(customer: &str, rides: i64) -> Action {
    Action::Add(RIDES.key(customer, ""), rides)
}

pub async fn find_charges(store: &dyn Store, rentals: &[&str]) -> Result<Vec<Option<Charge>>, Fault> {
    let keys: Vec<_> = rentals.iter().map(|rental| charge_key(rental)).collect();
    Ok(CHARGES.get_all(store, &keys).await?.into_iter().map(|charge| charge.map(|charge| charge.value)).collect())
}

pub async fn ride_count(store: &dyn Store, customer: &str) -> Result<i64, Fault> {
    Ok(rides_of(store, &[customer]).await?.into_iter().sum())
}

/// One count for each customer, in order.
pub async fn rides_of(store: &dyn Store, customers: &[&str]) -> Result<Vec<i64>, Fault> {
    let keys: Vec<_> = customers.iter().map(|customer| RIDES.key(customer, "")).collect();
    Ok(store.get(&keys).await?.into_iter().map(|record| record.map_or(0, |record| record.count)).collect())
}

/// Every customer who has ever been charged.
pub fn ride_counts(store: &dyn Store) -> impl Stream<Item = Result<RideCount, Fault>> + Send {
    RIDES.records(store).map_ok(|record| RideCount {
        customer_id: RIDES.id(&record.key).unwrap_or_default().to_owned(),
        rides: record.count,
    })
}

/// A charge's record, and those of its adjustments.
pub async fn facts_of(store: &dyn Store, rental: &str) -> Result<Vec<Record>, Fault> {
    let adjustments: Vec<_> = ADJUSTMENTS.records_in(store, ADJUSTMENTS.range(rental)).try_collect().await?;
    Ok(store.get(&[charge_key(rental)]).await?.into_iter().flatten().chain(adjustments).collect())
}

/// The events of a fact in billing's table.
pub fn events_of(record: &Record) -> Result<Vec<Event>, Error> {
    let event = if let Some(rental) = CHARGES.id(&record.key) {
        let charge = CHARGES.decode(record)?;
        let time = charge.created_at;
        let (data, cause) = charge.created();
        Event::of_fact(SERVICE, rental, time, Some(&cause), &data)?
    } else {
        let Adjusted { data, cause } = ADJUSTMENTS.decode(record)?;
        let fact = format!("{} {}", data.revision, data.rental_id);
        Event::of_fact(SERVICE, &fact, data.adjusted_at, Some(&cause), &data)?
    };
    Ok(vec![event])
}
