//! A command as callers write it, and what makes one invalid.

use farebox_contract::{Currency, Invalid, Money, PaymentStatus, check_id, check_text};
use serde::{Deserialize, Serialize};

use crate::aggregate::USAGE_PREFIX;

const MAX_TEXT_CHARACTERS: usize = 500;

/// A command as the queue, the API and the command line give it. An unknown key is an error, since a misspelt
/// `line` would otherwise credit the whole invoice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    /// A repeated id gets the first result.
    pub command_id: String,
    /// The invoice's id or number. For a new draft, the id that it is to have.
    pub invoice: String,
    pub command: Instruction,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Instruction {
    #[schema(rename_all = "camelCase")]
    CreateDraft {
        customer_id: String,
        currency: Currency,
    },
    AddLine {
        description: String,
        amount: i64,
        /// Tax comes on top. Otherwise the amount contains it.
        #[serde(default)]
        taxable: bool,
    },
    RemoveLine {
        line: u32,
    },
    Issue {},
    Discard {},
    #[schema(rename_all = "camelCase")]
    RecordPayment {
        payment_id: String,
        amount: i64,
        currency: Currency,
        status: PaymentStatus,
    },
    Credit {
        /// Without it, all that has not been credited yet.
        line: Option<u32>,
        reason: String,
    },
    WriteOff {
        reason: String,
    },
}

impl Request {
    pub(crate) fn check(&self) -> Result<(), Invalid> {
        check_id("commandId", &self.command_id)?;
        check_id("invoice", &self.invoice)?;
        match &self.command {
            Instruction::CreateDraft { .. } if self.invoice.starts_with(USAGE_PREFIX) => Err(Invalid::field(
                "invoice",
                format!("ids that start with {USAGE_PREFIX:?} are kept for the monthly close"),
            )),
            Instruction::CreateDraft { customer_id, .. } => check_id("customerId", customer_id),
            Instruction::AddLine { description, amount, .. } => {
                check_text("description", description, MAX_TEXT_CHARACTERS)?;
                check_amount(*amount)
            }
            Instruction::RecordPayment { payment_id, amount, .. } => {
                check_id("paymentId", payment_id)?;
                check_amount(*amount)
            }
            Instruction::Credit { reason, .. } | Instruction::WriteOff { reason } => {
                check_text("reason", reason, MAX_TEXT_CHARACTERS)
            }
            Instruction::RemoveLine { .. } | Instruction::Issue {} | Instruction::Discard {} => Ok(()),
        }
    }
}

fn check_amount(amount: i64) -> Result<(), Invalid> {
    match Money::sum([amount]) {
        Ok(1..) => Ok(()),
        Ok(_) => Err(Invalid::field("amount", "must be more than zero")),
        Err(overflow) => Err(Invalid::field("amount", overflow.to_string())),
    }
}
