//! Sends messages again, and resolves those that are in doubt.

use farebox_notifications::{Report, ledger};
use farebox_platform::Error;

use crate::Farebox;

/// Makes messages wait again, with today's contact data and wording, and sends them if this process can.
pub async fn resend(farebox: &Farebox, ids: &[String]) -> Result<Report, Error> {
    ledger::resend(&farebox.platform, ids).await?;
    Ok(farebox.send_waiting().await)
}

/// Records that an unknown message has arrived.
pub async fn confirm_unknown_message(farebox: &Farebox, id: &str) -> Result<(), Error> {
    ledger::confirm_arrival(&farebox.platform, id).await
}

/// Makes an unknown message wait again.
pub async fn resend_unknown_message(farebox: &Farebox, id: &str) -> Result<(), Error> {
    ledger::resend_unknown(&farebox.platform, id).await
}
