//! Gives a charge another amount.

use farebox_billing::{Change, Reason, Revision};
use farebox_contract::{Invalid, Money};
use farebox_platform::Error;

use crate::commands::intake::book_soon;
use crate::queries;
use crate::{ChargeView, Farebox};

/// Gives a charge a new amount, written in whole units.
pub async fn adjust(farebox: &Farebox, rental: &str, amount: &str, reason: &Reason) -> Result<Revision, Error> {
    let revision = farebox.billing().adjust(rental, Change::Amount(amount), reason).await?;
    farebox.catch_up().await?;
    Ok(revision)
}

/// Gives a charge a new amount, in the currency that it has.
pub async fn adjust_to(farebox: &Farebox, rental: &str, amount: Money, reason: &Reason) -> Result<ChargeView, Error> {
    let currency = queries::charge(farebox, rental).await?.currency;
    if amount.currency != currency {
        return Err(Invalid::field("currency", format!("must be {currency}, as the charge is")).into());
    }
    let revision = farebox.billing().adjust(rental, Change::Amount(&amount.units().to_string()), reason).await?;
    book_soon(farebox).await;
    Ok(revision.after.into())
}

/// Undoes accepted corrections. Sending the first ride again cannot, since that counts as a duplicate.
pub async fn restore_first_ride(farebox: &Farebox, rental: &str, reason: &Reason) -> Result<Revision, Error> {
    let (charge, settings) = (farebox.billing().charge_of(rental).await?, farebox.billing().settings().await?);
    let revision = farebox.billing().adjust(rental, Change::Ride(&charge.original.ride, &settings), reason).await?;
    farebox.catch_up().await?;
    Ok(revision)
}
