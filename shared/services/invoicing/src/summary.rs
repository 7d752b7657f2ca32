use farebox_contract::{Currency, Month};
use farebox_platform::Fault;
use farebox_platform::store::{Key, Store};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::aggregate::{Invoice, Issued, NumberedDocument, Stage};
use crate::books::{self, Registered};
use crate::stream::{SNAPSHOTS, snapshot_key};
use crate::{DocumentKind, Invoicing, Number};

const NUMBERS_IN_A_BATCH: usize = 500;

/// An invoice, a credit note or a draft, as lists show it. A credit note's amounts are negative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub number: Option<Number>,
    pub kind: DocumentKind,
    /// A credit note has the id of its invoice.
    pub id: String,
    pub customer_id: String,
    /// The month in whose books it stands.
    pub period: Option<Month>,
    pub issued_on: Option<Date>,
    pub due_date: Option<Date>,
    pub currency: Currency,
    pub net: i64,
    pub tax: i64,
    pub discount: i64,
    pub total: i64,
    /// What is left to pay. A credit note lowers that of its invoice, and has none of its own.
    pub due: i64,
    pub status: Status,
    /// The invoice that a credit note credits.
    pub credits: Option<Number>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Draft,
    Discarded,
    Issued,
    Overdue,
    Paid,
    Credited,
    WrittenOff,
}

impl Summary {
    /// The invoice, and then its credit notes. None is shown as overdue, since that depends on the day.
    pub fn all_of(invoice: &Invoice) -> Vec<Self> {
        let unissued = |status, total| Self {
            number: None,
            kind: DocumentKind::Invoice,
            id: invoice.id.clone(),
            customer_id: invoice.customer.clone(),
            period: None,
            issued_on: None,
            due_date: None,
            currency: invoice.currency,
            net: 0,
            tax: 0,
            discount: 0,
            total,
            due: 0,
            status,
            credits: None,
        };
        let of_document = |NumberedDocument { number, on, amounts, .. }: &NumberedDocument| Self {
            number: Some(number.clone()),
            kind: DocumentKind::of(amounts),
            period: Some(Month::of(*on)),
            issued_on: Some(*on),
            net: amounts.net,
            tax: amounts.tax,
            discount: amounts.discount,
            ..unissued(Status::Issued, amounts.total)
        };
        match &invoice.stage {
            Stage::Draft(draft) => vec![unissued(Status::Draft, draft.lines.values().map(|line| line.amount).sum())],
            Stage::Discarded => vec![unissued(Status::Discarded, 0)],
            Stage::Issued(issued) => {
                let (period, due_date) = (Some(issued.month()), Some(issued.heading.due_on));
                let own = Self {
                    period,
                    due_date,
                    due: issued.due(),
                    status: status(issued),
                    ..of_document(&issued.document)
                };
                let credit_note =
                    |document| Self { credits: Some(issued.document.number.clone()), ..of_document(document) };
                std::iter::once(own).chain(issued.documents().skip(1).map(credit_note)).collect()
            }
        }
    }

    pub fn as_of(self, today: Date) -> Self {
        let is_overdue = self.due > 0 && self.due_date.is_some_and(|due_date| today > due_date);
        if is_overdue { Self { status: Status::Overdue, ..self } } else { self }
    }
}

fn status(issued: &Issued) -> Status {
    match issued.due() {
        1.. => Status::Issued,
        _ if issued.written_off() > 0 => Status::WrittenOff,
        _ if !issued.credits.is_empty() && (issued.billed() <= 0 || issued.received() == 0) => Status::Credited,
        _ if issued.received() > 0 => Status::Paid,
        _ => Status::Issued,
    }
}

impl Invoicing {
    /// Invoices and credit notes in the order of their numbers, from sequence number `first` on.
    pub fn numbered(&self, first: u64) -> BoxStream<'_, Result<Summary, Fault>> {
        let batches = books::register(self.store(), first).try_chunks(NUMBERS_IN_A_BATCH).map_err(|failed| failed.1);
        batches.and_then(|entries| summaries(self.store(), entries)).map_ok(stream::iter).try_flatten().boxed()
    }

    /// Up to `limit` invoices and credit notes below sequence number `before`, newest first.
    pub async fn numbered_before(&self, before: u64, limit: usize) -> Result<Vec<Summary>, Fault> {
        summaries(self.store(), books::newest(self.store(), before, limit).await?).await?.into_iter().collect()
    }

    /// Every invoice in any stage, in no promised order.
    pub fn all_invoices(&self) -> BoxStream<'_, Result<Invoice, Fault>> {
        SNAPSHOTS.scan(self.store())
    }

    /// One page of [`Self::all_invoices`], and the key to go on from.
    pub async fn page_of_invoices(
        &self,
        after: Option<&Key>,
        limit: usize,
    ) -> Result<(Vec<Invoice>, Option<Key>), Fault> {
        SNAPSHOTS.scan_page(self.store(), after, limit).await
    }
}

async fn summaries(store: &dyn Store, entries: Vec<Registered>) -> Result<Vec<Result<Summary, Fault>>, Fault> {
    let keys: Vec<_> = entries.iter().map(|entry| snapshot_key(&entry.invoice_id)).collect();
    let summary = |(Registered { number, .. }, invoice): (Registered, Option<_>)| {
        let all = invoice.map(|invoice: farebox_platform::store::Versioned<_>| Summary::all_of(&invoice.value));
        let found = all.into_iter().flatten().find(|summary| summary.number.as_ref() == Some(&number));
        found.ok_or_else(|| {
            Fault::new(format!("the number {number} is used, but its document is missing from the store"))
        })
    };
    Ok(entries.into_iter().zip(SNAPSHOTS.get_all(store, &keys).await?).map(summary).collect())
}
