//! What makes a repeated command or payment harmless.

use farebox_contract::{Code, CommandStatus, InvoiceCommandCompleted};
use farebox_platform::store::{Kind, Stored};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SERVICE;

/// By command id.
pub const RESULTS: Kind<ResultRecord> = Kind::of_facts(SERVICE, "result");
/// By payment id: the number of the one invoice that it pays.
pub const PAYMENTS: Kind<String> = Kind::new(SERVICE, "payment");

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct ResultRecord {
    outcome: Outcome,
    /// Of the request that it answers.
    pub request_fingerprint: String,
    /// As text, so that a code from a newer release leaves the record readable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    refusal_code: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
struct Outcome {
    command_id: String,
    invoice_id: String,
    status: Status,
    reason: Option<String>,
    number: Option<String>,
    at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
#[serde(rename_all = "camelCase")]
enum Status {
    Accepted,
    Refused,
}

impl ResultRecord {
    pub fn new(completed: InvoiceCommandCompleted, request_fingerprint: String, refusal_code: Option<Code>) -> Self {
        let InvoiceCommandCompleted { command_id, invoice_id, status, reason, number, at } = completed;
        let status = match status {
            CommandStatus::Accepted => Status::Accepted,
            CommandStatus::Refused => Status::Refused,
        };
        let outcome = Outcome { command_id, invoice_id, status, reason, number, at };
        Self { outcome, request_fingerprint, refusal_code: refusal_code.map(|code| code.to_string()) }
    }

    pub fn completed(&self) -> InvoiceCommandCompleted {
        let Outcome { command_id, invoice_id, status, reason, number, at } = self.outcome.clone();
        let status = match status {
            Status::Accepted => CommandStatus::Accepted,
            Status::Refused => CommandStatus::Refused,
        };
        InvoiceCommandCompleted { command_id, invoice_id, status, reason, number, at }
    }

    pub fn refusal_code(&self) -> Option<Code> {
        self.refusal_code.as_ref()?.parse().ok()
    }
}
