//! An id is what a person sees of it. With an invisible character in its id, a ride is still the same ride.

use std::borrow::Cow;

use farebox_contract::{Ride, visible};
use farebox_platform::Fault;

use crate::{Billing, find_charges};

impl Billing {
    /// Drops invisible characters from the ids of `rides`. Release 0.1.0 kept them, so a ride that stands charged
    /// with them keeps them too, and is not charged again.
    pub async fn identify(&self, mut rides: Vec<&mut Ride>) -> Result<(), Fault> {
        rides.retain(|ride| visible_id(&ride.rental_id).is_some() || visible_id(&ride.customer_id).is_some());
        if rides.is_empty() {
            return Ok(());
        }
        let rentals: Vec<_> = rides.iter().map(|ride| ride.rental_id.as_str()).collect();
        let charges = find_charges(&*self.platform.store, &rentals).await?;
        for (ride, charge) in rides.into_iter().zip(charges) {
            if charge.is_none()
                && let Some(id) = visible_id(&ride.rental_id)
            {
                ride.rental_id = id;
            }
            let is_charged_so = charge.is_some_and(|charge| charge.original.ride.customer_id == ride.customer_id);
            if !is_charged_so && let Some(id) = visible_id(&ride.customer_id) {
                ride.customer_id = id;
            }
        }
        Ok(())
    }
}

/// Gives `None` for an id that stays as it is. One of which nothing would be left does.
fn visible_id(id: &str) -> Option<String> {
    match visible(id) {
        Cow::Owned(seen) if !seen.is_empty() => Some(seen),
        _ => None,
    }
}
