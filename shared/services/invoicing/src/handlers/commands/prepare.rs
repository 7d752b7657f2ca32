//! Gathers what a command needs from outside its invoice.

use farebox_contract::{Code, Money};
use farebox_platform::Error;
use farebox_platform::settings::time_zone;
use farebox_platform::store::{Action, Store, Versioned, commit_each};
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::Instruction;
use crate::aggregate::{Command, DraftLine, Invoice, Refusal};
use crate::handlers::content::{content_of, read_billed_rides};
use crate::handlers::resume_numbering::refuse_on_hold;
use crate::handlers::stream::Stream;
use crate::records::counter::Counter;
use crate::records::invoiced::{Invoiced, InvoicedEntry};
use crate::records::items::read_items;
use crate::records::terms::Terms;
use crate::rules::credit::give_back;
use crate::rules::terms::AddedTax;
use crate::{Invoicing, Item, Number, Settings, Subject, Tax};

pub struct Prepared {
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
    pub async fn apply(self, stream: &mut Stream, today: Date, store: &dyn Store) -> Result<Vec<Action>, Error> {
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
        let terms = Terms::of(settings);
        let lines = &invoice.draft()?.lines;
        let added_tax = if lines.values().any(|line| line.taxable) { AddedTax::OnSome } else { AddedTax::OnNone };
        let percent = terms.tax_percent(added_tax)?;
        let item = |line: &DraftLine| Item {
            subject: Subject::Text(line.description.clone()),
            amount: line.amount,
            discount_percent: Decimal::ZERO,
            tax: Tax { percent, added: line.taxable },
        };
        let (content, pages) = content_of(lines.values().map(item).collect(), None, &settings.zone(), today)?;
        if !lines.is_empty() && !self.knows_customer(&invoice.customer).await? {
            return Err(Refusal::UnknownCustomer(invoice.customer.clone()).into());
        }
        let details = terms.issue_details(None, Vec::new(), self.current_parties(invoice, settings).await?, today);
        let (number, counter) = self.draw_number(settings).await?;
        let command = Command::Issue { number, content, details, earlier: None };
        Ok(Prepared { command, alongside: vec![counter], pages })
    }

    async fn prepare_credit(
        &self,
        invoice: &Invoice,
        line: Option<u32>,
        reason: String,
        settings: &Settings,
        today: Date,
    ) -> Result<Prepared, Error> {
        let issued = invoice.issued()?;
        let Versioned { value: mut invoiced, version } = Invoiced::read(self.store(), &invoice.customer).await?;
        let items = read_items(self.store(), &issued.document.content.items_id).await?;
        let rentals = items.iter().filter_map(Item::ride).map(|ride| ride.rental_id.as_str()).collect();
        let mut billed = read_billed_rides(self.store(), &invoiced, &rentals).await?;
        let credited = give_back(issued, items, line, invoice.currency, &mut billed)?;
        let zone = time_zone(&issued.details.zone)?;
        let (content, pages) = content_of(credited, billed.placements(invoice.currency), &zone, today)?;
        let earlier = billed.documents(invoice.currency);
        invoiced.entries.push(InvoicedEntry {
            currency: invoice.currency,
            line_ranges: Vec::new(),
            items_id: Some(content.items_id.clone()),
            invoice_id: Some(invoice.id.clone()),
        });
        let (number, counter) = self.draw_number(settings).await?;
        let alongside = vec![counter, invoiced.write(&invoice.customer, version)];
        Ok(Prepared { command: Command::Credit { number, content, line, reason, earlier }, alongside, pages })
    }

    /// The number is used up only if the action commits.
    async fn draw_number(&self, settings: &Settings) -> Result<(Number, Action), Error> {
        refuse_on_hold(settings)?;
        let Versioned { value: mut counter, version } = Counter::read(self.store()).await?;
        let number = counter.draw_number(&Terms::of(settings).invoicing);
        Ok((number, counter.write(version)))
    }
}
