use farebox_contract::{Currency, Money, PaymentStatus};
use farebox_invoicing::aggregate::{Credit, Event, Payment, Stage, WriteOff};
use farebox_invoicing::{Item, Subject, Summary};
use farebox_platform::Error;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::Farebox;
use crate::queries;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InvoiceDetails {
    #[serde(flatten)]
    pub summary: Summary,
    pub lines: Vec<InvoiceLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct InvoiceLine {
    /// What commands call the line.
    pub line: u32,
    #[serde(flatten)]
    pub subject: Subject,
    pub amount: i64,
    pub taxable: bool,
    pub discount_percent: Decimal,
}

impl From<(Item, u32)> for InvoiceLine {
    fn from((Item { subject, amount, discount_percent, tax }, line): (Item, u32)) -> Self {
        Self { line, subject, amount, taxable: tax.added, discount_percent }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct HistoryEntry {
    /// Events of one version were committed together.
    pub version: u64,
    pub at: Timestamp,
    pub event: &'static str,
    pub details: String,
}

/// The invoice or credit note with this number, or the invoice with this id.
pub async fn summary(farebox: &Farebox, reference: &str) -> Result<Summary, Error> {
    let mut summaries = Summary::all_of(&queries::invoice(farebox, reference).await?);
    let named = summaries.iter().position(|summary| summary.number.as_ref().is_some_and(|number| number.is(reference)));
    Ok(summaries.swap_remove(named.unwrap_or(0)).as_of(farebox.today().await?))
}

pub async fn invoice_details(farebox: &Farebox, reference: &str) -> Result<InvoiceDetails, Error> {
    let lines = match queries::invoice(farebox, reference).await?.stage {
        Stage::Discarded => Vec::new(),
        Stage::Draft(draft) => Vec::from_iter(draft.lines.into_iter().map(|(line, drafted)| InvoiceLine {
            line,
            subject: Subject::Text(drafted.description),
            amount: drafted.amount,
            taxable: drafted.taxable,
            discount_percent: Decimal::ZERO,
        })),
        Stage::Issued(_) => {
            let items = farebox.invoicing.document(reference).await?.items.into_iter().zip(1..);
            items.map(InvoiceLine::from).collect()
        }
    };
    Ok(InvoiceDetails { summary: summary(farebox, reference).await?, lines })
}

pub async fn invoice_history(farebox: &Farebox, reference: &str) -> Result<Vec<HistoryEntry>, Error> {
    let currency = queries::invoice(farebox, reference).await?.currency;
    let entries = farebox.invoicing.history(reference).await?.into_iter().zip(1..).flat_map(|(change, version)| {
        change.events.into_iter().map(move |event| {
            let (event, details) = describe(event, currency);
            HistoryEntry { version, at: change.at, event, details }
        })
    });
    Ok(entries.collect())
}

fn describe(event: Event, currency: Currency) -> (&'static str, String) {
    let money = |amount| Money::new(amount, currency);
    match event {
        Event::Drafted { customer, .. } => ("Drafted", format!("for customer {customer}")),
        Event::LineAdded { number, line } => {
            ("LineAdded", format!("line {number}, {}: {}", money(line.amount), line.description))
        }
        Event::LineRemoved { number } => ("LineRemoved", format!("line {number}")),
        Event::Discarded => ("Discarded", String::new()),
        Event::Issued { document, heading } => {
            ("Issued", format!("{} for {}, due on {}", document.number, money(document.amounts.total), heading.due_on))
        }
        Event::DetailsSupplied(_) => ("DetailsSupplied", "of seller or buyer".into()),
        Event::PaymentReported(Payment { id, status, amount, .. }) => {
            let name = match status {
                PaymentStatus::Approved => "PaymentRecorded",
                PaymentStatus::Declined => "PaymentDeclined",
                PaymentStatus::Reversed => "PaymentReversed",
            };
            (name, format!("{}, payment {id}", money(amount)))
        }
        Event::Paid => ("Paid", String::new()),
        Event::Credited(Credit { document, line, reason }) => {
            let part = line.map(|line| format!(" on line {line}")).unwrap_or_default();
            ("Credited", format!("{} for {}{part}: {reason}", document.number, money(document.amounts.total)))
        }
        Event::WrittenOff(WriteOff { amount, reason, .. }) => ("WrittenOff", format!("{}: {reason}", money(amount))),
        Event::FellOverdue => ("FellOverdue", String::new()),
    }
}
