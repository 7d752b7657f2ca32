//! How lists show an invoice, and which status it has.

use farebox_contract::{Currency, Month};
use jiff::civil::Date;
use serde::Serialize;

use crate::aggregate::{Invoice, Issued, NumberedDocument, Stage};
use crate::{Amounts, Number};

/// An invoice, a credit note or a draft, as lists show it. A credit note's amounts are negative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub number: Option<Number>,
    pub kind: DocumentKind,
    /// A credit note has the id of its invoice.
    pub id: String,
    pub customer_id: String,
    /// The month in whose report it stands.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, utoipa::ToSchema)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum DocumentKind {
    Invoice,
    CreditNote,
}

impl DocumentKind {
    pub fn of(amounts: &Amounts) -> Self {
        if amounts.total < 0 { Self::CreditNote } else { Self::Invoice }
    }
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
                let own = Self {
                    period: Some(issued.month()),
                    due_date: Some(issued.details.due_on),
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
