//! Gathers what a command needs from outside its invoice.

use farebox_contract::{Code, Money, PaymentStatus, visible};
use farebox_platform::Error;
use farebox_platform::store::{Action, Kind, Store, Versioned, commit_each};
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::Instruction;
use crate::Settings;
use crate::aggregate::{Command, DraftLine, Invoice, Refusal};
use crate::books::{Books, refuse_on_hold};
use crate::close::Terms;
use crate::stream::Stream;
use crate::usage::ACCOUNTS;
use crate::{Content, Invoicing, Item, Number, Parties, SERVICE, Subject, Tax};

/// By payment id: the number of the one invoice that it pays.
const PAYMENTS: Kind<Number> = Kind::new(SERVICE, "payment");

pub(super) struct Prepared {
    pub command: Command,
    /// What must commit with the events.
    pub alongside: Vec<Action>,
    /// Items that must be stored before them.
    pub pages: Vec<Action>,
}

impl From<Command> for Prepared {
    fn from(command: Command) -> Self {
        Self { command, alongside: Vec::new(), pages: Vec::new() }
    }
}

impl Prepared {
    /// Gives what must commit with the stream's new events.
    pub(super) async fn apply(self, stream: &mut Stream, today: Date, store: &dyn Store) -> Result<Vec<Action>, Error> {
        stream.apply(self.command, today)?;
        commit_each(store, self.pages).await?;
        Ok(self.alongside)
    }
}

impl Invoicing {
    pub(super) async fn prepare(
        &self,
        stream: &Stream,
        instruction: Instruction,
        settings: &Settings,
        today: Date,
    ) -> Result<Prepared, Error> {
        Ok(match instruction {
            // The invoice that gets this number one day would hide the draft.
            Instruction::CreateDraft { .. } if Number::could_be(&stream.id, &settings.invoicing.number_prefix) => {
                return Err(Error::refused(
                    Code::DraftIdLooksLikeANumber,
                    "a draft's id must not look like an invoice number; choose another",
                ));
            }
            Instruction::CreateDraft { customer_id, currency } => {
                Command::Draft { id: stream.id.clone(), customer: customer_id, currency }.into()
            }
            Instruction::AddLine { description, amount, taxable } => {
                Command::AddLine(DraftLine { description, amount, taxable }).into()
            }
            Instruction::RemoveLine { line } => Command::RemoveLine(line).into(),
            Instruction::Discard {} => Command::Discard.into(),
            Instruction::WriteOff { reason } => Command::WriteOff { reason }.into(),
            Instruction::Issue {} => self.prepare_issue(stream.existing()?, settings, today).await?,
            Instruction::Credit { line, reason } => {
                self.prepare_credit(stream.existing()?, line, reason, settings, today).await?
            }
            Instruction::RecordPayment { payment_id, amount, currency, status } => {
                self.prepare_payment(stream, payment_id, status, Money::new(amount, currency)).await?
            }
        })
    }

    async fn prepare_issue(&self, invoice: &Invoice, settings: &Settings, today: Date) -> Result<Prepared, Error> {
        let (terms, lines) = (Terms::of(settings), &invoice.draft()?.lines);
        let percent = terms.tax_percent(lines.values().any(|line| line.taxable))?;
        let item = |line: &DraftLine| Item {
            subject: Subject::Text(line.description.clone()),
            amount: line.amount,
            discount_percent: Decimal::ZERO,
            tax: Tax { percent, added: line.taxable },
        };
        let items: Vec<_> = lines.values().map(item).collect();
        let (content, pages) = Content::of(&items, None, &settings.zone(), today)?;
        if !items.is_empty() && !self.knows_customer(&invoice.customer).await? {
            return Err(Refusal::UnknownCustomer(invoice.customer.clone()).into());
        }
        let heading = terms.heading(None, Vec::new(), self.current_parties(invoice, settings).await?, today);
        let (number, books) = self.draw_number(settings).await?;
        let command = Command::Issue { number, content, heading, earlier: None };
        Ok(Prepared { command, alongside: vec![books], pages })
    }

    /// Whether the customer has contact data, a ride or an issued invoice. Any other id may be a typing error.
    pub async fn knows_customer(&self, customer: &str) -> Result<bool, Error> {
        let has_contact = farebox_customers::find(self.store(), &[customer]).await?.iter().any(Option::is_some);
        if has_contact || ACCOUNTS.get(self.store(), ACCOUNTS.key(customer, "")).await?.is_some() {
            return Ok(true);
        }
        Ok(self.invoices_of(customer).await?.iter().any(|invoice| invoice.number.is_some()))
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
        let (number, key) = (&stream.existing()?.issued()?.document.number, PAYMENTS.key(&id, ""));
        let alongside = match PAYMENTS.get(self.store(), key.clone()).await? {
            None => vec![PAYMENTS.insert(key, number)],
            Some(paid) if paid.value == *number => Vec::new(),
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

    /// The number is used up only if the action commits.
    pub(super) async fn draw_number(&self, settings: &Settings) -> Result<(Number, Action), Error> {
        refuse_on_hold(settings)?;
        let Versioned { value: mut books, version } = Books::read(self.store()).await?;
        Ok((books.draw_number(&settings.invoicing), books.write(version)))
    }

    pub(crate) async fn current_parties(&self, invoice: &Invoice, settings: &Settings) -> Result<Parties, Error> {
        let contact = farebox_customers::find(self.store(), &[&invoice.customer]).await?.pop().flatten();
        Ok(Parties::new(settings.seller.as_ref(), contact))
    }
}
