//! Changes for a caller who waits for the answer, which therefore does not depend on a mail server.
//! The relay, or `serve`'s next catch-up, brings the other consumers along.

use farebox_billing::{Change, Reason};
use farebox_contract::{Invalid, InvoiceCommandCompleted, Money};
use farebox_invoicing::Request;
use farebox_platform::Error;

use crate::{ChargeView, Farebox};

impl Farebox {
    /// Gives `None`, and does nothing, if the command id has been used for a different request.
    pub async fn execute_once(&self, request: &Request) -> Result<Option<InvoiceCommandCompleted>, Error> {
        let result = self.invoicing.execute(request).await?;
        Ok((!self.invoicing.answered_another(request).await?).then_some(result))
    }

    /// Records that an unknown message has arrived, or else makes it wait again.
    pub async fn resolve_message(&self, id: &str, has_arrived: bool) -> Result<(), Error> {
        farebox_notifications::ledger::resolve(&self.platform, id, has_arrived).await
    }

    /// Gives a charge a new amount, in the currency that it has.
    pub async fn adjust_to(&self, rental: &str, amount: Money, reason: &Reason) -> Result<ChargeView, Error> {
        let currency = self.charge(rental).await?.currency;
        if amount.currency != currency {
            return Err(Invalid::field("currency", format!("must be {currency}, as the charge is")).into());
        }
        let revision = self.billing().adjust(rental, Change::Amount(&amount.units().to_string()), reason).await?;
        self.book_soon().await;
        Ok(revision.after.into())
    }
}
