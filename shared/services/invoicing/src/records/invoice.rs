//! An invoice's snapshot, and the parts that it shares with its events.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Month, PaymentStatus};
use farebox_platform::store::{Key, Kind, Stored};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::amounts::AmountsRecord;
use super::lines::LineRange;
use crate::aggregate::{Credit, Invoice, Issued, NumberedDocument, Payment, Stage};
use crate::{Content, Number, Parties, SERVICE};

/// By invoice. Its version is that of the invoice's newest change.
pub const SNAPSHOTS: Kind<Invoice> = Kind::<InvoiceRecord>::new(SERVICE, "invoice").converted();

pub fn snapshot_key(id: &str) -> Key {
    SNAPSHOTS.key(id, "")
}

#[derive(Serialize, Deserialize, Stored)]
struct InvoiceRecord {
    id: String,
    customer: String,
    currency: Currency,
    stage: StageRecord,
}

#[derive(Serialize, Deserialize, Stored)]
enum StageRecord {
    Draft(Draft),
    Discarded,
    Issued(Box<IssuedRecord>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Draft {
    pub lines: BTreeMap<u32, DraftLine>,
    /// A removed line's number is not used again, so a late command cannot hit another line.
    pub last_line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct DraftLine {
    pub description: String,
    pub amount: i64,
    pub taxable: bool,
}

#[derive(Serialize, Deserialize, Stored)]
struct IssuedRecord {
    document: DocumentRecord,
    details: IssueDetails,
    credits: Vec<CreditRecord>,
    payments: Vec<PaymentRecord>,
    write_offs: Vec<WriteOff>,
    overdue_noticed: bool,
}

#[derive(Serialize, Deserialize, Stored)]
pub struct DocumentRecord {
    number: String,
    on: Date,
    content: Content,
    amounts: AmountsRecord,
}

/// What is fixed when an invoice is issued, beside its number and amounts. Its credit notes share it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct IssueDetails {
    /// The month whose close issued it. A manual invoice has none.
    pub period: Option<Month>,
    /// The customer's lines that it bills.
    pub line_ranges: Vec<LineRange>,
    pub due_on: Date,
    /// The zone in which the documents show times.
    pub zone: String,
    pub parties: Parties,
}

#[derive(Serialize, Deserialize, Stored)]
pub struct CreditRecord {
    document: DocumentRecord,
    line: Option<u32>,
    reason: String,
}

#[derive(Serialize, Deserialize, Stored)]
pub struct PaymentRecord {
    id: String,
    status: PaymentStatusRecord,
    amount: i64,
    received: i64,
    on: Date,
}

#[derive(Serialize, Deserialize, Stored)]
#[serde(rename_all = "camelCase")]
enum PaymentStatusRecord {
    Approved,
    Declined,
    Reversed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct WriteOff {
    /// Negative when a debt that was given up is settled after all.
    pub amount: i64,
    pub reason: String,
    pub on: Date,
}

impl From<&Invoice> for InvoiceRecord {
    fn from(Invoice { id, customer, currency, stage }: &Invoice) -> Self {
        let stage = match stage {
            Stage::Draft(draft) => StageRecord::Draft(draft.clone()),
            Stage::Discarded => StageRecord::Discarded,
            Stage::Issued(issued) => StageRecord::Issued(Box::new(issued.as_ref().into())),
        };
        Self { id: id.clone(), customer: customer.clone(), currency: *currency, stage }
    }
}

impl From<InvoiceRecord> for Invoice {
    fn from(InvoiceRecord { id, customer, currency, stage }: InvoiceRecord) -> Self {
        let stage = match stage {
            StageRecord::Draft(draft) => Stage::Draft(draft),
            StageRecord::Discarded => Stage::Discarded,
            StageRecord::Issued(issued) => Stage::Issued(Box::new((*issued).into())),
        };
        Self { id, customer, currency, stage }
    }
}

impl From<&Issued> for IssuedRecord {
    fn from(Issued { document, details, credits, payments, write_offs, overdue_noticed }: &Issued) -> Self {
        Self {
            document: document.into(),
            details: details.clone(),
            credits: credits.iter().map(CreditRecord::from).collect(),
            payments: payments.iter().map(PaymentRecord::from).collect(),
            write_offs: write_offs.clone(),
            overdue_noticed: *overdue_noticed,
        }
    }
}

impl From<IssuedRecord> for Issued {
    fn from(IssuedRecord { document, details, credits, payments, write_offs, overdue_noticed }: IssuedRecord) -> Self {
        let credits = credits.into_iter().map(Credit::from).collect();
        let payments = payments.into_iter().map(Payment::from).collect();
        Self { document: document.into(), details, credits, payments, write_offs, overdue_noticed }
    }
}

impl From<&NumberedDocument> for DocumentRecord {
    fn from(NumberedDocument { number, on, content, amounts }: &NumberedDocument) -> Self {
        Self { number: number.to_string(), on: *on, content: content.clone(), amounts: amounts.into() }
    }
}

impl From<DocumentRecord> for NumberedDocument {
    fn from(DocumentRecord { number, on, content, amounts }: DocumentRecord) -> Self {
        Self { number: Number(number), on, content, amounts: amounts.into() }
    }
}

impl From<&Credit> for CreditRecord {
    fn from(Credit { document, line, reason }: &Credit) -> Self {
        Self { document: document.into(), line: *line, reason: reason.clone() }
    }
}

impl From<CreditRecord> for Credit {
    fn from(CreditRecord { document, line, reason }: CreditRecord) -> Self {
        Self { document: document.into(), line, reason }
    }
}

impl From<&Payment> for PaymentRecord {
    fn from(payment: &Payment) -> Self {
        let Payment { id, status, amount, received, on } = payment.clone();
        let status = match status {
            PaymentStatus::Approved => PaymentStatusRecord::Approved,
            PaymentStatus::Declined => PaymentStatusRecord::Declined,
            PaymentStatus::Reversed => PaymentStatusRecord::Reversed,
        };
        Self { id, status, amount, received, on }
    }
}

impl From<PaymentRecord> for Payment {
    fn from(PaymentRecord { id, status, amount, received, on }: PaymentRecord) -> Self {
        let status = match status {
            PaymentStatusRecord::Approved => PaymentStatus::Approved,
            PaymentStatusRecord::Declined => PaymentStatus::Declined,
            PaymentStatusRecord::Reversed => PaymentStatus::Reversed,
        };
        Self { id, status, amount, received, on }
    }
}
