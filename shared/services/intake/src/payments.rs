//! From the rows of a file of payments to events.

use farebox_contract::{
    Currency, Event, Invalid, Money, Payload, PaymentProcessed, PaymentStatus, Submission, check_limits, parse_json,
};
use farebox_platform::delivery::Consumer;
use jiff::Timestamp;
use serde::Deserialize;

use crate::Intake;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Row {
    payment_id: String,
    invoice_number: String,
    amount: Amount,
    currency: Currency,
    /// A file that has no statuses lists money received.
    status: Option<PaymentStatus>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an amount: text in whole units such as \"12.50\", or an integer in minor units")]
enum Amount {
    Units(String),
    MinorUnits(i64),
}

/// Turns a payment, as the file reader gives it, into PaymentProcessed. A line that is that event already stays as it is.
pub fn payment_event(json: String) -> Result<String, Invalid> {
    check_limits(&json)?;
    if matches!(Submission::read(&json), Ok(Submission::Event { kind }) if kind == PaymentProcessed::TYPE) {
        return Ok(json);
    }
    let Row { payment_id, invoice_number, amount, currency, status } = parse_json(&json)?;
    let status = status.unwrap_or(PaymentStatus::Approved);
    let amount = match amount {
        Amount::Units(text) => Money::parse(&text, currency)?.amount,
        Amount::MinorUnits(amount) => amount,
    };
    if amount <= 0 {
        return Err(Invalid::field("amount", "must be more than zero; money that went back has the status reversed"));
    }
    let payment = PaymentProcessed { payment_id, invoice_number, amount, currency, status };
    // A row has no time. A fixed one makes a row that fails again the same entry in quarantine.
    Ok(Event::of_fact(Intake::NAME, &json, Timestamp::UNIX_EPOCH, None, &payment)?.into_json())
}
