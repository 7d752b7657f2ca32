//! Sends messages again, and resolves those that are in doubt.

use farebox_notifications::{Report, ledger};
use farebox_platform::Error;

use crate::Farebox;

/// Makes messages wait again, with today's contact data and wording, and sends them if this process can.
pub async fn resend(farebox: &Farebox, ids: &[String]) -> Result<Report, Error> {
    ledger::resend(&farebox.platform, ids).await?;
    Ok(farebox.send_waiting().await)
}

/// Records that an unknown message has arrived, or else makes it wait again.
pub async fn resolve_message(farebox: &Farebox, id: &str, has_arrived: bool) -> Result<(), Error> {
    farebox_notifications::ledger::resolve(&farebox.platform, id, has_arrived).await
}
