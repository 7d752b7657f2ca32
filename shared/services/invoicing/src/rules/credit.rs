//! What a credit note gives back.

use farebox_contract::Currency;

use super::billed_rides::BilledRides;
use crate::aggregate::{Issued, Refusal};
use crate::{Item, RideDetails, Subject};

/// The opposite of one line, or of all that are not credited yet, less what adjustments have given back since.
/// A line that is itself a refund stays: the customer is still owed it.
pub fn give_back(
    issued: &Issued,
    items: Vec<Item>,
    line: Option<u32>,
    currency: Currency,
    billed: &mut BilledRides,
) -> Result<Vec<Item>, Refusal> {
    if let Some(line) = line
        && !(1..=items.len()).contains(&(line as usize))
    {
        return Err(Refusal::NoSuchLine(line));
    }
    let mut opposites = Vec::new();
    for (item, number) in items.into_iter().zip(1..) {
        let is_chosen = line.is_none_or(|line| line == number);
        if !is_chosen || item.amount <= 0 || issued.is_credited(number) {
            continue;
        }
        let opposite = match item.ride() {
            Some(ride) => opposite_of_ride(&item, ride, currency, billed)?,
            None => Some(Item { amount: -item.amount, ..item }),
        };
        if let Some(opposite) = opposite {
            billed.add(currency, &opposite);
            opposites.push(opposite);
        }
    }
    Ok(opposites)
}

/// A ride is credited as it stands now, which a correction or a repricing may have changed since this line.
fn opposite_of_ride(
    item: &Item,
    ride: &RideDetails,
    currency: Currency,
    billed: &BilledRides,
) -> Result<Option<Item>, Refusal> {
    let rental = &ride.rental_id;
    let Some((refundable, tax)) = billed.refundable(rental, currency) else {
        return match billed.other_currency(rental, currency) {
            Some(currency) => Err(Refusal::BilledInOtherCurrency { rental: rental.clone(), currency }),
            None => Ok(None),
        };
    };
    // Under another tax the line counts as the same share of the ride. Rounding up lets all its lines cover the ride.
    let price_then = billed.highest(rental, currency, item.tax).max(item.amount).unsigned_abs();
    let price_now = billed.highest(rental, currency, tax).unsigned_abs();
    let share = (u128::from(item.amount.unsigned_abs()) * u128::from(price_now)).div_ceil(price_then.into());
    let amount = i64::try_from(share).map_or(refundable, |share| share.min(refundable));

    let ride = billed.placement(rental, currency).map_or(ride, |placement| &placement.ride).clone();
    let subject = match item.subject {
        Subject::Correction(_) => Subject::Correction(ride),
        _ => Subject::Ride(ride),
    };
    Ok(Some(Item { subject, amount: -amount, discount_percent: item.discount_percent, tax }))
}
