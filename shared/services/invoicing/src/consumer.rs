//! Takes charges and payments.

use async_trait::async_trait;
use farebox_contract::{Cause, Invalid, PaymentProcessed, Received};
use farebox_platform::delivery::{Answers, Consumer, Outcome};
use farebox_platform::store::in_parallel;
use farebox_platform::{Error, Platform};

use crate::handlers::book::Expect;
use crate::{Invoicing, SERVICE, Usage};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Charge(Usage),
    Payment(Box<(PaymentProcessed, Cause)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handled {
    Applied,
    /// It had its effect before, or something newer has taken its place.
    Duplicate,
}

#[derive(serde::Deserialize)]
struct Revised {
    revision: u64,
}

impl Input {
    fn of(received: Received) -> Result<Self, Invalid> {
        Ok(match received.kind {
            "PaymentProcessed" => Self::Payment(Box::new((received.data()?, received.cause))),
            "ChargeAdjusted" => {
                Self::Charge(Usage { revision: received.data::<Revised>()?.revision, ..received.data()? })
            }
            _ => Self::Charge(received.data()?),
        })
    }
}

#[async_trait]
impl Consumer for Invoicing {
    const NAME: &'static str = SERVICE;
    type Input = Input;
    type Effect = Handled;

    fn read(body: &str) -> Result<Option<Input>, Invalid> {
        Received::by(SERVICE, body)?.map(Input::of).transpose()
    }

    async fn handle(&self, inputs: Vec<Input>) -> Vec<Outcome<Handled>> {
        let mut answers = Answers::new(inputs.len());
        let zone = match self.settings().await {
            Ok(settings) => settings.zone(),
            Err(fault) => return answers.or_retry(Some(fault)),
        };
        let mut charges = Vec::with_capacity(inputs.len());
        let mut payments = Vec::new();
        for (index, input) in inputs.into_iter().enumerate() {
            match input {
                Input::Charge(usage) => charges.push((index, usage)),
                Input::Payment(payment) => payments.push((index, *payment)),
            }
        }
        // Payments of one invoice take turns, since they would only collide.
        payments.sort_by(|(_, (a, _)), (_, (b, _))| a.invoice_number.cmp(&b.invoice_number));
        let by_invoice = payments.chunk_by(|(_, (a, _)), (_, (b, _))| a.invoice_number == b.invoice_number);
        let paid = in_parallel(by_invoice.map(|payments| self.record_payments(payments)).collect()).await;
        for (index, outcome) in
            self.book(&charges, &zone, Expect::New).await.into_iter().chain(paid.into_iter().flatten())
        {
            answers.set(index, outcome);
        }
        answers.or_retry(None)
    }

    fn platform(&self) -> &Platform {
        &self.platform
    }
}

impl Invoicing {
    /// Books whichever of these charges are not booked yet.
    pub async fn book_all(&self, charges: Vec<Usage>) -> Result<(), Error> {
        let charges = Vec::from_iter(charges.into_iter().enumerate());
        let zone = self.settings().await?.zone();
        self.book(&charges, &zone, Expect::Booked).await.into_iter().try_for_each(|(_, outcome)| outcome.into_result())
    }

    async fn record_payments(&self, payments: &[(usize, (PaymentProcessed, Cause))]) -> Vec<(usize, Outcome<Handled>)> {
        let mut answers = Vec::new();
        for (index, (payment, cause)) in payments {
            answers.push((*index, self.record_payment(payment, cause).await.into()));
        }
        answers
    }
}
