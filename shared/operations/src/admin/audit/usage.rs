//! What invoicing should have booked, read from billing's own records.

use farebox_billing::{CHARGES, Charge};
use farebox_invoicing::Usage;
use farebox_platform::Fault;
use farebox_platform::store::{Key, Store};

/// The charges that these facts are about, as they stand now.
pub(crate) async fn charges_among(store: &dyn Store, mut facts: Vec<Key>) -> Result<Vec<Charge>, Fault> {
    facts.retain(|fact| CHARGES.id(fact).is_some());
    Ok(CHARGES.get_all(store, &facts).await?.into_iter().flatten().map(|charge| charge.value).collect())
}

/// What the charge's newest event says.
pub(crate) fn usage(charge: &Charge) -> Usage {
    let ride = charge.ride();
    let price = &charge.bill().price;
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
