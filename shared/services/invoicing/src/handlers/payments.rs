//! Records a payment, whether an event or a command reports it.

use farebox_contract::{Cause, Code, Money, PaymentProcessed, PaymentStatus, visible};
use farebox_platform::Error;
use farebox_platform::store::Versioned;

use super::commands::Prepared;
use super::stream::{Stream, unknown};
use crate::aggregate::Command;
use crate::records::register;
use crate::records::results::PAYMENTS;
use crate::{Handled, Invoicing};

impl Invoicing {
    /// A payment that is refused leaves no result, so it can be retried from quarantine once its invoice exists.
    pub(crate) async fn record_payment(&self, payment: &PaymentProcessed, cause: &Cause) -> Result<Handled, Error> {
        let PaymentProcessed { payment_id, invoice_number, amount, currency, status } = payment;
        let today = self.today(&self.settings().await?.zone());
        if register::look_up(self.store(), invoice_number).await?.is_none() {
            return Err(unknown(invoice_number));
        }
        let plan = || async {
            let mut stream = Stream::find(self.store(), invoice_number).await?;
            let prepared = self.prepare_payment(&stream, payment_id.clone(), *status, Money::new(*amount, *currency));
            let mut actions = prepared.await?.apply(&mut stream, today, self.store()).await?;
            let handled = stream.handled();
            actions.extend(stream.into_actions(self.store(), self.platform.clock.now(), Some(cause.clone())).await?);
            Ok((handled, actions))
        };
        self.platform.transact(plan).await
    }

    /// One payment pays one invoice, so that a provider who corrects the invoice number cannot double the money.
    pub(super) async fn prepare_payment(
        &self,
        stream: &Stream,
        id: String,
        status: PaymentStatus,
        amount: Money,
    ) -> Result<Prepared, Error> {
        let id = self.identify_payment(id).await?;
        let number = stream.existing()?.issued()?.document.number.to_string();
        let key = PAYMENTS.key(&id, "");
        let alongside = match PAYMENTS.get(self.store(), key.clone()).await? {
            None => vec![PAYMENTS.insert(key, &number)],
            Some(paid) if paid.value == number => Vec::new(),
            Some(Versioned { value: other, .. }) => {
                return Err(Error::refused(
                    Code::PaymentOfAnotherInvoice,
                    format!("payment {id:?} belongs to {other}; give each invoice's share its own id"),
                ));
            }
        };
        Ok(Prepared { command: Command::RecordPayment { id, status, amount }, alongside, pages: Vec::new() })
    }

    /// An id without its invisible characters. Release 0.1.0 kept those, so a payment that it stored keeps them.
    async fn identify_payment(&self, id: String) -> Result<String, Error> {
        let seen = visible(&id).into_owned();
        if seen == id || seen.is_empty() || PAYMENTS.get(self.store(), PAYMENTS.key(&id, "")).await?.is_some() {
            return Ok(id);
        }
        Ok(seen)
    }
}
