//! Carries out a command for one invoice.

use farebox_contract::InvoiceCommandCompleted;
use farebox_invoicing::Request;
use farebox_platform::Error;

use crate::Farebox;

/// Gives `None`, and does nothing, if the command id has been used for a different request.
pub async fn execute_once(farebox: &Farebox, request: &Request) -> Result<Option<InvoiceCommandCompleted>, Error> {
    let result = farebox.invoicing.execute(request).await?;
    Ok((!farebox.invoicing.answered_another(request).await?).then_some(result))
}
