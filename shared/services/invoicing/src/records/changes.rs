//! An invoice's events. Each record holds those of one commit, and is a fact that the relay publishes.

use farebox_contract::{Cause, Currency, InvoiceHeader};
use farebox_platform::store::{CauseRecord, Key, Kind, Stored, sortable};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::invoice::{CreditRecord, DocumentRecord, DraftLine, IssueDetails, PaymentRecord, WriteOff};
use crate::aggregate::Event;
use crate::{Change, Parties, SERVICE};

/// By invoice and version.
pub const CHANGES: Kind<Change> = Kind::<ChangeRecord>::of_facts(SERVICE, "events").converted();

pub fn change_key(invoice_id: &str, version: u64) -> Key {
    CHANGES.key(invoice_id, sortable(version))
}

pub fn is_first_change(key: &Key) -> bool {
    key.sort == sortable(1)
}

#[derive(Serialize, Deserialize, Stored)]
struct ChangeRecord {
    at: Timestamp,
    cause: Option<CauseRecord>,
    events: Vec<EventRecord>,
    header: Option<HeaderRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
}

#[derive(Serialize, Deserialize, Stored)]
enum EventRecord {
    Drafted { id: String, customer: String, currency: Currency },
    LineAdded { number: u32, line: DraftLine },
    LineRemoved { number: u32 },
    Discarded,
    Issued { document: DocumentRecord, details: Box<IssueDetails> },
    DetailsSupplied(Box<Parties>),
    PaymentReported(PaymentRecord),
    Paid,
    Credited(CreditRecord),
    WrittenOff(WriteOff),
    FellOverdue,
}

#[derive(Serialize, Deserialize, Stored)]
struct HeaderRecord {
    invoice_id: String,
    invoice_number: String,
    customer_id: String,
    currency: Currency,
    due: i64,
    due_date: Date,
    at: Timestamp,
}

impl From<&Change> for ChangeRecord {
    fn from(Change { at, cause, events, header, actor }: &Change) -> Self {
        Self {
            at: *at,
            cause: cause.as_ref().map(CauseRecord::from),
            events: events.iter().map(EventRecord::from).collect(),
            header: header.clone().map(HeaderRecord::from),
            actor: actor.clone(),
        }
    }
}

impl From<ChangeRecord> for Change {
    fn from(ChangeRecord { at, cause, events, header, actor }: ChangeRecord) -> Self {
        let events = events.into_iter().map(Event::from).collect();
        Self { at, cause: cause.map(Cause::from), events, header: header.map(InvoiceHeader::from), actor }
    }
}

impl From<&Event> for EventRecord {
    fn from(event: &Event) -> Self {
        match event {
            Event::Drafted { id, customer, currency } => {
                Self::Drafted { id: id.clone(), customer: customer.clone(), currency: *currency }
            }
            Event::LineAdded { number, line } => Self::LineAdded { number: *number, line: line.clone() },
            Event::LineRemoved { number } => Self::LineRemoved { number: *number },
            Event::Discarded => Self::Discarded,
            Event::Issued { document, details } => Self::Issued { document: document.into(), details: details.clone() },
            Event::DetailsSupplied(parties) => Self::DetailsSupplied(parties.clone()),
            Event::PaymentReported(payment) => Self::PaymentReported(payment.into()),
            Event::Paid => Self::Paid,
            Event::Credited(credit) => Self::Credited(credit.into()),
            Event::WrittenOff(write_off) => Self::WrittenOff(write_off.clone()),
            Event::FellOverdue => Self::FellOverdue,
        }
    }
}

impl From<EventRecord> for Event {
    fn from(record: EventRecord) -> Self {
        match record {
            EventRecord::Drafted { id, customer, currency } => Self::Drafted { id, customer, currency },
            EventRecord::LineAdded { number, line } => Self::LineAdded { number, line },
            EventRecord::LineRemoved { number } => Self::LineRemoved { number },
            EventRecord::Discarded => Self::Discarded,
            EventRecord::Issued { document, details } => Self::Issued { document: document.into(), details },
            EventRecord::DetailsSupplied(parties) => Self::DetailsSupplied(parties),
            EventRecord::PaymentReported(payment) => Self::PaymentReported(payment.into()),
            EventRecord::Paid => Self::Paid,
            EventRecord::Credited(credit) => Self::Credited(credit.into()),
            EventRecord::WrittenOff(write_off) => Self::WrittenOff(write_off),
            EventRecord::FellOverdue => Self::FellOverdue,
        }
    }
}

impl From<InvoiceHeader> for HeaderRecord {
    fn from(header: InvoiceHeader) -> Self {
        let InvoiceHeader { invoice_id, invoice_number, customer_id, currency, due, due_date, at } = header;
        Self { invoice_id, invoice_number, customer_id, currency, due, due_date, at }
    }
}

impl From<HeaderRecord> for InvoiceHeader {
    fn from(record: HeaderRecord) -> Self {
        let HeaderRecord { invoice_id, invoice_number, customer_id, currency, due, due_date, at } = record;
        Self { invoice_id, invoice_number, customer_id, currency, due, due_date, at }
    }
}
