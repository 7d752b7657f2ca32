//! The invoice. [`decide`] and [`evolve`] are pure, and hold every rule about what may happen to one.

mod decide;
mod evolve;
mod messages;

use std::collections::BTreeMap;

use farebox_contract::{Currency, Month, PaymentStatus};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use decide::decide;
pub use evolve::evolve;
pub use messages::{Command, Event, Refusal};

use crate::{Amounts, Content, Number, Parties};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invoice {
    pub id: String,
    pub customer: String,
    pub currency: Currency,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Draft(Draft),
    Discarded,
    Issued(Box<Issued>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub lines: BTreeMap<u32, DraftLine>,
    /// A removed line's number is not used again, so a late command cannot hit another line.
    pub last_line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftLine {
    pub description: String,
    pub amount: i64,
    pub taxable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issued {
    pub document: NumberedDocument,
    pub heading: Heading,
    pub credits: Vec<Credit>,
    pub payments: Vec<Payment>,
    pub write_offs: Vec<WriteOff>,
    pub overdue_noticed: bool,
}

/// What an invoice and a credit note have in common.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NumberedDocument {
    pub number: Number,
    pub on: Date,
    pub content: Content,
    pub amounts: Amounts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    /// The month whose close issued it. A manual invoice has none.
    pub period: Option<Month>,
    pub covers: Vec<Covered>,
    pub due_on: Date,
    /// The zone in which the documents show times.
    pub zone: String,
    pub parties: Parties,
}

/// A run of the customer's lines in one month, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Covered {
    pub month: Month,
    pub currency: Currency,
    pub first: u64,
    pub last: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credit {
    pub document: NumberedDocument,
    /// Counted from 1. `None` is all that had not been credited yet.
    pub line: Option<u32>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payment {
    pub id: String,
    pub status: PaymentStatus,
    pub amount: i64,
    /// The money that this report brought in: nothing if it was declined, and less than nothing if it took some back.
    pub received: i64,
    pub on: Date,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WriteOff {
    /// Negative when a debt that was given up is settled after all.
    pub amount: i64,
    pub reason: String,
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

    /// The month in whose books the invoice stands: that of its rides, or else of its date.
    pub fn month(&self) -> Month {
        self.heading.period.unwrap_or(Month::of(self.document.on))
    }
}
