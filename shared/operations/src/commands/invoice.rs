//! Carries out a command for one invoice.

use farebox_contract::{Code, InvoiceCommandCompleted};
use farebox_invoicing::{CommandResult, Request};
use farebox_platform::{Error, Refusal};

use crate::Farebox;

/// The answer to a command. A repeated command id gets the first answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandOutcome {
    Accepted(InvoiceCommandCompleted),
    Refused(Refusal),
    /// The command id belongs to a different request, so nothing was done.
    IdReused,
}

pub async fn execute_once(farebox: &Farebox, request: &Request) -> Result<CommandOutcome, Error> {
    let CommandResult { completed, refusal_code, is_for_another_request } = farebox.invoicing.submit(request).await?;
    if is_for_another_request {
        return Ok(CommandOutcome::IdReused);
    }
    let Some(message) = completed.reason else { return Ok(CommandOutcome::Accepted(completed)) };
    // Release 0.1.0 stored no code with a refusal.
    let code = refusal_code.unwrap_or(Code::CommandRefused);
    Ok(CommandOutcome::Refused(Refusal { code, message }))
}
