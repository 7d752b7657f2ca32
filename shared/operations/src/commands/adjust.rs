//! Gives a charge another amount.

use farebox_billing::{Change, Reason, Revision};
use farebox_platform::Error;

use crate::Farebox;
use crate::commands::intake::book_soon;

/// Gives a charge a new amount, written in whole units of its currency. It sends no message: a catch-up does.
pub async fn adjust(farebox: &Farebox, rental: &str, amount: &str, reason: &Reason) -> Result<Revision, Error> {
    let revision = farebox.billing().adjust(rental, Change::Amount(amount), reason).await?;
    book_soon(farebox).await;
    Ok(revision)
}

/// Undoes accepted corrections. Sending the first ride again cannot, since that counts as a duplicate.
pub async fn restore_first_ride(farebox: &Farebox, rental: &str, reason: &Reason) -> Result<Revision, Error> {
    let charge = farebox.billing().charge_of(rental).await?;
    let settings = farebox.billing().settings().await?;
    let revision = farebox.billing().adjust(rental, Change::Ride(&charge.original.ride, &settings), reason).await?;
    farebox.catch_up().await?;
    Ok(revision)
}
