//! Accepts and dismisses entries in quarantine.

use farebox_billing::{Change, Reason, Revision};
use farebox_contract::Code;
use farebox_platform::{Error, quarantine};
use futures::TryStreamExt;

use crate::queries::quarantine::correction::ride_of;
use crate::{Farebox, QuarantineFilter, queries};

/// Takes a conflicting ride in place of the one that was charged first.
pub async fn accept_quarantined(farebox: &Farebox, id: &str, reason: &Reason) -> Result<Revision, Error> {
    let entry = quarantine::find(farebox.store(), id).await?;
    let no_correction = || {
        Error::refused(
            Code::NotACorrection,
            format!("entry {id} does not correct a charged ride; mend its cause and retry it, or dismiss it"),
        )
    };
    let mut ride = ride_of(&entry).ok_or_else(no_correction)?;
    farebox.billing().identify(vec![&mut ride]).await?;
    let settings = farebox.billing().settings().await?;
    let revision = match farebox.billing().adjust(&ride.rental_id, Change::Ride(&ride, &settings), reason).await {
        Err(Error::NotFound(_)) => return Err(no_correction()),
        result => result?,
    };
    quarantine::remove(farebox.store(), &[entry.id]).await?;
    farebox.catch_up().await?;
    Ok(revision)
}

/// Deletes entries for good, and says how many.
pub async fn dismiss_quarantined(farebox: &Farebox, filter: QuarantineFilter) -> Result<usize, Error> {
    let ids: Vec<_> = queries::quarantined(farebox, filter).await?.map_ok(|entry| entry.id).try_collect().await?;
    quarantine::remove(farebox.store(), &ids).await?;
    Ok(ids.len())
}
