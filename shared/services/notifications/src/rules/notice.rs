//! What there is to tell, as events say it. It holds no contact data, so the ledger can keep it.

use farebox_contract::{Currency, Invalid, Month, Received, fingerprint};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::{Channel, MessageKind, SERVICE};

/// Anything older comes from back-billing or a replay, and would flood the customer.
pub const NEWS_FOR: SignedDuration = SignedDuration::from_hours(3 * 24);
/// Short enough to type, and long enough that no two of a billion messages share one.
const ID_LENGTH: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub(crate) account: Account,
    pub(crate) fact: Fact,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Receipt(Ride),
    Adjustment(Ride, Adjustment),
    Invoice(Invoice, Sums),
    Payment(Invoice, Payment),
    PaymentDeclined(Invoice, Payment),
    Overdue(Invoice),
    CreditNote(Invoice, Credit),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Account {
    pub customer_id: String,
    pub currency: Currency,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ride {
    pub rental_id: String,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub amount: i64,
    pub taxable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Adjustment {
    pub revision: u64,
    pub previous_amount: i64,
    pub previous_currency: Currency,
    pub reason: String,
    pub adjusted_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Invoice {
    pub invoice_number: String,
    pub due: i64,
    pub due_date: Date,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct Sums {
    pub period: Option<Month>,
    pub tax: i64,
    pub total: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Payment {
    pub payment_id: String,
    pub amount: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Credit {
    pub credit_note_number: String,
    pub total: i64,
    pub reason: Option<String>,
}

impl Notice {
    pub(crate) fn read(body: &str) -> Result<Option<Self>, Invalid> {
        let Some(event) = Received::by(SERVICE, body)? else { return Ok(None) };
        let fact = match event.kind {
            "ChargeCreated" => Fact::Receipt(event.data()?),
            "ChargeAdjusted" => Fact::Adjustment(event.data()?, event.data()?),
            "InvoiceIssued" => Fact::Invoice(event.data()?, event.data()?),
            "PaymentRecorded" => Fact::Payment(event.data()?, event.data()?),
            "PaymentDeclined" => Fact::PaymentDeclined(event.data()?, event.data()?),
            "InvoiceOverdue" => Fact::Overdue(event.data()?),
            "CreditNoteIssued" => Fact::CreditNote(event.data()?, event.data()?),
            other => return Err(Invalid::field("type", format!("there is no message for {other}"))),
        };
        Ok(Some(Self { account: event.data()?, fact }))
    }

    pub fn kind(&self) -> MessageKind {
        match self.fact {
            Fact::Receipt(..) => MessageKind::Receipt,
            Fact::Adjustment(..) => MessageKind::Adjustment,
            Fact::Invoice(..) => MessageKind::Invoice,
            Fact::Payment(..) => MessageKind::Payment,
            Fact::PaymentDeclined(..) => MessageKind::PaymentDeclined,
            Fact::Overdue(..) => MessageKind::Overdue,
            Fact::CreditNote(..) => MessageKind::CreditNote,
        }
    }

    pub fn customer(&self) -> &str {
        &self.account.customer_id
    }

    /// The rental's id, or the number of the invoice or credit note.
    pub fn about(&self) -> &str {
        match &self.fact {
            Fact::Receipt(ride) | Fact::Adjustment(ride, _) => &ride.rental_id,
            Fact::CreditNote(_, credit) => &credit.credit_note_number,
            Fact::Invoice(invoice, _)
            | Fact::Payment(invoice, _)
            | Fact::PaymentDeclined(invoice, _)
            | Fact::Overdue(invoice) => &invoice.invoice_number,
        }
    }

    pub(crate) fn has_document(&self) -> bool {
        matches!(self.fact, Fact::Invoice(..) | Fact::CreditNote(..))
    }

    pub(crate) fn happened_at(&self) -> Timestamp {
        match &self.fact {
            Fact::Receipt(ride) => ride.ended_at,
            Fact::Adjustment(_, adjustment) => adjustment.adjusted_at,
            Fact::Invoice(invoice, _)
            | Fact::Payment(invoice, _)
            | Fact::PaymentDeclined(invoice, _)
            | Fact::Overdue(invoice)
            | Fact::CreditNote(invoice, _) => invoice.at,
        }
    }

    pub(crate) fn is_news(&self, now: Timestamp) -> bool {
        now.duration_since(self.happened_at()) <= NEWS_FOR
    }

    /// Names the business fact, whichever event carries it.
    pub(crate) fn id(&self, channel: Channel) -> String {
        let which = match &self.fact {
            Fact::Adjustment(_, adjustment) => adjustment.revision.to_string(),
            // A reversal has its payment's id.
            Fact::Payment(_, payment) => format!("{} {}", payment.amount.signum(), payment.payment_id),
            Fact::PaymentDeclined(_, payment) => payment.payment_id.clone(),
            Fact::Receipt(..) | Fact::Invoice(..) | Fact::Overdue(..) | Fact::CreditNote(..) => String::new(),
        };
        fingerprint(&[&channel.to_string(), &self.kind().to_string(), self.about(), &which])[..ID_LENGTH].to_owned()
    }
}
