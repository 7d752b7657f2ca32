//! What each view stores for one invoice.

use farebox_contract::{Currency, Month};
use farebox_platform::store::Stored;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::amounts::AmountsRecord;
use super::content::Revenue;
use crate::views::Receivable;
use crate::{DocumentKind, Number, Status, Summary};

/// A row of `by-customer` has one for the invoice, and one for each of its credit notes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct SummaryRecord {
    number: Option<String>,
    kind: KindRecord,
    id: String,
    customer_id: String,
    period: Option<Month>,
    issued_on: Option<Date>,
    due_date: Option<Date>,
    currency: Currency,
    net: i64,
    tax: i64,
    discount: i64,
    total: i64,
    due: i64,
    status: StatusRecord,
    credits: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
#[serde(rename_all = "kebab-case")]
enum KindRecord {
    Invoice,
    CreditNote,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
#[serde(rename_all = "kebab-case")]
enum StatusRecord {
    Draft,
    Discarded,
    Issued,
    Overdue,
    Paid,
    Credited,
    WrittenOff,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct ReceivableRow {
    pub number: String,
    pub id: String,
    pub customer_id: String,
    pub due_date: Date,
    pub due: i64,
    pub currency: Currency,
    pub overdue_noticed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct RevenueRow {
    pub currency: Currency,
    pub days: Vec<Revenue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct JournalRow {
    pub currency: Currency,
    pub entries: Vec<JournalEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct JournalEntry {
    /// The month whose report has it.
    pub month: Month,
    pub movement: Movement,
}

/// Something that changed what a customer owes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub enum Movement {
    /// An invoice or a credit note.
    Issued(AmountsRecord),
    Received(i64),
    WrittenOff(i64),
}

impl From<Summary> for SummaryRecord {
    fn from(summary: Summary) -> Self {
        let kind = match summary.kind {
            DocumentKind::Invoice => KindRecord::Invoice,
            DocumentKind::CreditNote => KindRecord::CreditNote,
        };
        let status = match summary.status {
            Status::Draft => StatusRecord::Draft,
            Status::Discarded => StatusRecord::Discarded,
            Status::Issued => StatusRecord::Issued,
            Status::Overdue => StatusRecord::Overdue,
            Status::Paid => StatusRecord::Paid,
            Status::Credited => StatusRecord::Credited,
            Status::WrittenOff => StatusRecord::WrittenOff,
        };
        Self {
            number: summary.number.map(|number| number.0),
            kind,
            id: summary.id,
            customer_id: summary.customer_id,
            period: summary.period,
            issued_on: summary.issued_on,
            due_date: summary.due_date,
            currency: summary.currency,
            net: summary.net,
            tax: summary.tax,
            discount: summary.discount,
            total: summary.total,
            due: summary.due,
            status,
            credits: summary.credits.map(|number| number.0),
        }
    }
}

impl From<SummaryRecord> for Summary {
    fn from(record: SummaryRecord) -> Self {
        let kind = match record.kind {
            KindRecord::Invoice => DocumentKind::Invoice,
            KindRecord::CreditNote => DocumentKind::CreditNote,
        };
        let status = match record.status {
            StatusRecord::Draft => Status::Draft,
            StatusRecord::Discarded => Status::Discarded,
            StatusRecord::Issued => Status::Issued,
            StatusRecord::Overdue => Status::Overdue,
            StatusRecord::Paid => Status::Paid,
            StatusRecord::Credited => Status::Credited,
            StatusRecord::WrittenOff => Status::WrittenOff,
        };
        Self {
            number: record.number.map(Number),
            kind,
            id: record.id,
            customer_id: record.customer_id,
            period: record.period,
            issued_on: record.issued_on,
            due_date: record.due_date,
            currency: record.currency,
            net: record.net,
            tax: record.tax,
            discount: record.discount,
            total: record.total,
            due: record.due,
            status,
            credits: record.credits.map(Number),
        }
    }
}

impl From<ReceivableRow> for Receivable {
    fn from(
        ReceivableRow { number, id, customer_id, due_date, due, currency, overdue_noticed }: ReceivableRow,
    ) -> Self {
        Self { number: Number(number), id, customer_id, due_date, due, currency, overdue_noticed }
    }
}
