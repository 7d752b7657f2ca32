//! Release 0.1.0 charged rides that start before the year 0 in UTC. No event can state such a time, so their facts
//! stand in quarantine and invoicing never gets them. Booking one would only hold up every close with its month.

use std::collections::HashMap;

use farebox_billing::{CHARGES, Charge, rides_of};
use farebox_platform::Error;
use futures::TryStreamExt;
use jiff::Timestamp;

use super::Difference;
use crate::Farebox;

const START_OF_YEAR_0: Timestamp = Timestamp::constant(-62_167_219_200, 0);

pub(super) fn is_unbookable(charge: &Charge) -> bool {
    charge.ride().started_at < START_OF_YEAR_0
}

/// Leaves out the differences in counts that such rides explain. If there are any, it reads every charge.
pub(super) async fn unexplained_counts(
    farebox: &Farebox,
    differences: Vec<Difference>,
) -> Result<Vec<Difference>, Error> {
    if differences.is_empty() {
        return Ok(differences);
    }
    let mut unbookable = HashMap::<String, i64>::new();
    let mut charges = CHARGES.scan(farebox.store());
    while let Some(charge) = charges.try_next().await? {
        if is_unbookable(&charge) && !farebox.invoicing.is_booked(&charge.ride().rental_id).await? {
            *unbookable.entry(charge.ride().customer_id.clone()).or_default() += 1;
        }
    }
    let mut unexplained = Vec::new();
    for difference in differences {
        if let Some(rides) = unbookable.get(&difference.id) {
            let customer = [difference.id.as_str()];
            let counted = rides_of(farebox.store(), &customer).await?[0];
            if counted == farebox.invoicing.booked_rides(&customer).await?[0] + rides {
                continue;
            }
        }
        unexplained.push(difference);
    }
    Ok(unexplained)
}
