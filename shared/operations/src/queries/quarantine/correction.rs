//! Which entries are corrections of a charged ride. The ride and its charge decide, and never the reason's words.

use std::collections::HashSet;

use farebox_billing::{Billing, Settings, bill, find_charges};
use farebox_contract::Ride;
use farebox_platform::Error;
use farebox_platform::delivery::Consumer;
use farebox_platform::quarantine::Entry;

use crate::Farebox;

/// The ride that an entry reports, if it is whole and valid.
pub(crate) fn ride_of(entry: &Entry) -> Option<Ride> {
    let message = entry.message()?;
    let ended = Billing::read(&message.body).ok()??;
    Some(ended.ride)
}

/// The ids of the entries whose ride differs from the one that is charged under its rental, and has a price.
pub(super) async fn acceptable_among(farebox: &Farebox, entries: &[Entry]) -> Result<HashSet<String>, Error> {
    let mut offered: Vec<_> = entries.iter().filter_map(|entry| Some((entry, ride_of(entry)?))).collect();
    let mut acceptable = HashSet::new();
    if offered.is_empty() {
        return Ok(acceptable);
    }
    farebox.billing().identify(offered.iter_mut().map(|(_, ride)| ride).collect()).await?;
    let rentals: Vec<_> = offered.iter().map(|(_, ride)| ride.rental_id.as_str()).collect();
    let charges = find_charges(farebox.store(), &rentals).await?;
    let settings: Settings = farebox.newest_settings().await?;
    let now = farebox.platform.clock.now();
    for ((entry, ride), charge) in offered.iter().zip(charges) {
        let conflicts = charge.is_some_and(|charge| charge.ride() != ride);
        if conflicts && bill(ride, &settings, now).is_ok() {
            acceptable.insert(entry.id.clone());
        }
    }
    Ok(acceptable)
}
