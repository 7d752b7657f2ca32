//! How a change to a ride's charge is billed, given what earlier documents have billed and credited for it.

use super::billed_rides::BilledRides;
use super::rating::Net;
use crate::records::invoiced::{Invoiced, UncreditedShare};

/// Lowers the amounts by what credit notes have already given back, and records in `invoiced` what is left of that.
pub(super) fn allow_for_credits(nets: &mut [Net], billed: &BilledRides, invoiced: &mut Invoiced) {
    // A ride that moves to another month, currency or tax is first taken out where it was.
    nets.sort_by_key(|net| net.rides);
    for net in nets {
        if net.amount < 0 || net.rides < 0 {
            give_back(net, billed, invoiced);
        } else {
            bill(net, invoiced);
        }
    }
}

/// Gives back no more than the ride stands billed at, under the tax that it stands billed with.
fn give_back(net: &mut Net, billed: &BilledRides, invoiced: &mut Invoiced) {
    let rental = &net.ride.rental_id;
    let requested = -net.amount;
    let (refundable, tax) = billed.refundable(rental, net.currency).unwrap_or((0, net.tax));
    let refund = requested.min(refundable);
    net.amount = -refund;
    net.tax = tax;

    let key = (rental.clone(), net.currency);
    let withheld = invoiced.withheld.remove(&key).unwrap_or(0) + requested - refund;
    if withheld == 0 {
        return;
    }
    let was_billed = billed.discount_percent(rental).is_some();
    if net.rides < 0 && was_billed {
        invoiced.moving.insert(rental.clone(), UncreditedShare { standing: refund, price: requested });
    }
    invoiced.withheld.insert(key, withheld);
}

fn bill(net: &mut Net, invoiced: &mut Invoiced) {
    let rental = &net.ride.rental_id;
    // Amounts in two currencies, or with and without tax, cannot be compared. So a credit moves along as a share.
    if net.rides > 0
        && let Some(share) = invoiced.moving.remove(rental)
    {
        let standing = share.of(net.amount);
        // What the share does not need of the credit is left for a later rise.
        use_withheld(net, net.amount - standing, invoiced);
        net.amount = standing;
        return;
    }
    net.amount -= use_withheld(net, net.amount, invoiced);
}

/// Takes up to `wanted` from what is withheld for the ride in its currency, and says how much that was.
fn use_withheld(net: &Net, wanted: i64, invoiced: &mut Invoiced) -> i64 {
    if invoiced.withheld.is_empty() {
        return 0;
    }
    let key = (net.ride.rental_id.clone(), net.currency);
    let withheld = invoiced.withheld.remove(&key).unwrap_or(0);
    let used = withheld.min(wanted);
    if withheld > used {
        invoiced.withheld.insert(key, withheld - used);
    }
    used
}

impl UncreditedShare {
    /// Rounded in the customer's favour.
    fn of(self, new_price: i64) -> i64 {
        let share = i128::from(new_price) * i128::from(self.standing) / i128::from(self.price.max(1));
        i64::try_from(share).unwrap_or(new_price)
    }
}
