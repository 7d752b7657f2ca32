//! The invoice. [`decide`] and [`evolve`] are pure, and hold every rule about what may happen to one.

mod decide;
mod evolve;
mod messages;

use farebox_contract::{Currency, Month, PaymentStatus};
use jiff::civil::Date;

pub use decide::decide;
pub use evolve::evolve;
pub use messages::{Command, Event, Refusal};

pub use crate::records::invoice::{Draft, DraftLine, IssueDetails, WriteOff};
pub use crate::records::lines::LineRange;
use crate::{Amounts, Content, Number};

/// Ids that a close gives to its invoices start with this, and no others may.
pub(crate) const USAGE_PREFIX: &str = "usage-";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invoice {
    pub id: String,
    pub customer: String,
    pub currency: Currency,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Draft(Draft),
    Discarded,
    Issued(Box<Issued>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issued {
    pub document: NumberedDocument,
    pub details: IssueDetails,
    pub credits: Vec<Credit>,
    pub payments: Vec<Payment>,
    pub write_offs: Vec<WriteOff>,
    pub overdue_noticed: bool,
}

/// What an invoice and a credit note have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberedDocument {
    pub number: Number,
    pub on: Date,
    pub content: Content,
    pub amounts: Amounts,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credit {
    pub document: NumberedDocument,
    /// Counted from 1. `None` is all that had not been credited yet.
    pub line: Option<u32>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payment {
    pub id: String,
    pub status: PaymentStatus,
    pub amount: i64,
    /// The money that this report brought in: nothing if it was declined, and less than nothing if it took some back.
    pub received: i64,
    pub on: Date,
}

impl Invoice {
    pub fn draft(&self) -> Result<&Draft, Refusal> {
        match &self.stage {
            Stage::Draft(draft) => Ok(draft),
            Stage::Discarded => Err(Refusal::Discarded),
            Stage::Issued(issued) => Err(Refusal::AlreadyIssued(issued.document.number.clone())),
        }
    }

    pub fn issued(&self) -> Result<&Issued, Refusal> {
        match &self.stage {
            Stage::Draft(_) => Err(Refusal::StillADraft),
            Stage::Discarded => Err(Refusal::Discarded),
            Stage::Issued(issued) => Ok(issued),
        }
    }
}

// Each amount is under 2^53 and their number is limited, so these sums cannot overflow.
impl Issued {
    pub fn received(&self) -> i64 {
        self.payments.iter().map(|payment| payment.received).sum()
    }

    pub fn written_off(&self) -> i64 {
        self.write_offs.iter().map(|write_off| write_off.amount).sum()
    }

    /// The total, less the credit notes.
    pub fn billed(&self) -> i64 {
        self.documents().map(|document| document.amounts.total).sum()
    }

    /// What is left to pay. Negative when the customer is owed money.
    pub fn due(&self) -> i64 {
        self.billed() - self.received() - self.written_off()
    }

    /// The invoice, and then its credit notes.
    pub fn documents(&self) -> impl Iterator<Item = &NumberedDocument> {
        std::iter::once(&self.document).chain(self.credits.iter().map(|credit| &credit.document))
    }

    /// Usage that comes to less than zero is issued as a credit note.
    pub fn is_credit_note(&self) -> bool {
        self.document.amounts.total < 0
    }

    pub fn is_credited(&self, line: u32) -> bool {
        self.credits.iter().any(|credit| credit.line.is_none_or(|credited| credited == line))
    }

    /// The month whose report has the invoice: that of its rides, or else of its date.
    pub fn month(&self) -> Month {
        self.details.period.unwrap_or(Month::of(self.document.on))
    }
}
