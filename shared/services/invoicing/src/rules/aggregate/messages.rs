//! What can be asked of an invoice, what can happen to it, and why a command is refused.

use farebox_contract::{Code, Currency, Money, Overflow, PaymentStatus};

use super::decide::{MAX_DECLINES, MAX_LINE_CREDITS, MAX_LINES, MAX_PAYMENTS};
use super::{Credit, DraftLine, IssueDetails, NumberedDocument, Payment, WriteOff};
use crate::{Content, EarlierDocuments, Number, Parties};

/// A command carries all that deciding needs from outside the invoice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Draft { id: String, customer: String, currency: Currency },
    AddLine(DraftLine),
    RemoveLine(u32),
    Discard,
    Issue { number: Number, content: Content, details: Box<IssueDetails>, earlier: Option<EarlierDocuments> },
    SupplyDetails(Box<Parties>),
    RecordPayment { id: String, status: PaymentStatus, amount: Money },
    Credit { number: Number, content: Content, line: Option<u32>, reason: String, earlier: Option<EarlierDocuments> },
    WriteOff { reason: String },
    NoticeOverdue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Drafted { id: String, customer: String, currency: Currency },
    LineAdded { number: u32, line: DraftLine },
    LineRemoved { number: u32 },
    Discarded,
    Issued { document: NumberedDocument, details: Box<IssueDetails> },
    DetailsSupplied(Box<Parties>),
    PaymentReported(Payment),
    Paid,
    Credited(Credit),
    WrittenOff(WriteOff),
    FellOverdue,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no such invoice")]
    Unknown,
    #[error("an invoice with this id exists already; choose another id")]
    Exists,
    #[error("the invoice is still a draft; issue it first")]
    StillADraft,
    #[error("the draft was discarded; create another")]
    Discarded,
    #[error("the invoice was issued as {0} and cannot change; credit it instead")]
    AlreadyIssued(Number),
    #[error("the invoice has no line {0}")]
    NoSuchLine(u32),
    #[error("a manual invoice must come to more than zero; add a line")]
    NothingToBill,
    #[error("this is a credit note, and only an invoice can be paid or credited whole")]
    IsCreditNote,
    #[error("the invoice is in {invoice}, not {payment}; report the payment in {invoice}")]
    WrongCurrency { invoice: Currency, payment: Currency },
    #[error("payment {id:?} was reported before with {known}; a payment has one amount, and is reversed whole")]
    OtherAmount { id: String, known: Money },
    #[error("nothing is left to give back: credit notes or adjustments have returned it, or it cost nothing")]
    NothingToCredit,
    #[error("nothing is due, so there is nothing to write off")]
    NothingDue,
    #[error(
        "rental {rental:?} has been given back on this invoice and is now billed in {currency}: \
         first credit it on the invoice in {currency} or waive it, or credit the other lines one by one"
    )]
    BilledInOtherCurrency { rental: String, currency: Currency },
    #[error(
        "customer {0:?} has no rides, invoices or contact data: if the id is mistyped, discard the draft; \
         if the customer is new, store their contact data and issue it again"
    )]
    UnknownCustomer(String),
    #[error("an invoice has at most {MAX_LINES} manual lines; put the rest on another invoice")]
    TooManyLines,
    #[error(
        "an invoice has at most {MAX_LINE_CREDITS} credit notes for single lines; \
         credit the rest of it whole, or adjust the ride"
    )]
    TooManyLineCredits,
    #[error("an invoice has at most {MAX_PAYMENTS} part payments; report all that is left to pay as one payment")]
    TooManyPayments,
    #[error("an invoice keeps at most {MAX_DECLINES} declined payments; this one moves no money and can be dropped")]
    TooManyDeclines,
    #[error(transparent)]
    Overflow(#[from] Overflow),
}

impl Event {
    /// The number that this event has used up.
    pub fn number(&self) -> Option<&Number> {
        match self {
            Self::Issued { document, .. } => Some(&document.number),
            Self::Credited(credit) => Some(&credit.document.number),
            _ => None,
        }
    }
}

impl Refusal {
    fn code(&self) -> Code {
        match self {
            Self::Unknown => Code::UnknownInvoice,
            Self::Exists => Code::InvoiceExists,
            Self::StillADraft => Code::StillADraft,
            Self::Discarded => Code::DraftDiscarded,
            Self::AlreadyIssued(_) => Code::AlreadyIssued,
            Self::NoSuchLine(_) => Code::UnknownLine,
            Self::NothingToBill => Code::NothingToBill,
            Self::IsCreditNote => Code::IsCreditNote,
            Self::WrongCurrency { .. } => Code::WrongCurrency,
            Self::OtherAmount { .. } => Code::PaymentHasAnotherAmount,
            Self::NothingToCredit => Code::NothingToCredit,
            Self::NothingDue => Code::NothingDue,
            Self::BilledInOtherCurrency { .. } => Code::BilledInOtherCurrency,
            Self::UnknownCustomer(_) => Code::UnknownCustomer,
            Self::TooManyLines | Self::TooManyLineCredits | Self::TooManyPayments | Self::TooManyDeclines => {
                Code::InvoiceFull
            }
            Self::Overflow(_) => Code::AmountTooLarge,
        }
    }
}

impl From<Refusal> for farebox_platform::Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unknown => Self::not_found(refusal.code(), refusal.to_string()),
            _ => Self::refused(refusal.code(), refusal.to_string()),
        }
    }
}
