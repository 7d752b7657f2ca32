//! A payment, from the text of its fields.

use farebox_contract::{Currency, Invalid, excerpt, visible};

use crate::cells::{bad_value, check_id};
use crate::fields::{fits, plain};
use crate::flags::flag;
use crate::object::Object;
use crate::row::Cells;
use crate::{StatusMapping, amounts};

/// Words such as `pending`, `cancelled` and `refunded` are left out, since each can mean more than one of these.
const STATUS_WORDS: [(&str, &[&str]); 3] = [
    (
        "approved",
        &["approved", "paid", "succeeded", "success", "successful", "completed", "complete", "settled", "captured"],
    ),
    ("declined", &["declined", "failed", "failure", "rejected", "refused", "denied"]),
    ("reversed", &["reversed", "chargeback", "charged back"]),
];
/// Columns that cannot say whether money arrived, as `fits` reads them.
const HARMLESS_HEADERS: [&str; 5] = [
    "|payment|transaction|booking|value|posting|entry|invoice|due date|time|datetime|timestamp |utc",
    "created|booked |at|on |utc",
    "|payer|customer|sender|debtor|account|accountholder|full name",
    "payer|customer|sender|debtor|user|accountholder |id|number|no",
    "|payer|customer|sender|debtor iban|bic|swift|email|emailaddress|address|accountnumber|bankname",
];
/// Columns of free text. They are harmless unless a cell has one of the `WARNING_WORDS`.
const NOTE_HEADERS: [&str; 3] =
    ["note|remark|comment |s", "memo|description|purpose", "|payment|bank|customer|endtoend reference|ref"];
/// By their beginnings.
const WARNING_WORDS: [&str; 16] = [
    "declin",
    "fail",
    "reject",
    "refus",
    "denied",
    "revers",
    "chargeback",
    "refund",
    "return",
    "cancel",
    "void",
    "pending",
    "unpaid",
    "bounce",
    "disput",
    "debit",
];

/// How a row gives its amount.
#[derive(Clone, Copy)]
pub(crate) enum AmountForm {
    WholeUnits,
    /// A number in JSON, which counts minor units.
    JsonNumber,
}

pub(crate) fn json(cells: &Cells, form: AmountForm, statuses: &[StatusMapping]) -> Result<String, Invalid> {
    let mut object = Object::new();
    let id = |field| {
        let id = cells.require(field)?;
        check_id(id).map(|()| id).map_err(|problem| bad_value(field, id, problem))
    };
    object.text("paymentId", id("paymentId")?);
    object.text("invoiceNumber", visible(id("invoiceNumber")?).trim());
    let amount = cells.require("amount")?;
    let code = cells.require("currency")?;
    let unknown = |_| bad_value("currency", code, "is not a currency code, such as EUR");
    let currency: Currency = code.to_ascii_uppercase().parse().map_err(unknown)?;
    match form {
        AmountForm::JsonNumber => object.raw("amount", amount),
        AmountForm::WholeUnits => {
            let units = amounts::parse(amount, currency).map_err(|problem| bad_value("amount", amount, problem))?;
            object.text("amount", &units.to_string());
        }
    }
    object.text("currency", currency.code());
    if let Some(word) = cells.get("status") {
        object.text("status", status(word, statuses)?);
    }
    Ok(object.finish())
}

fn status(written: &str, mappings: &[StatusMapping]) -> Result<&'static str, Invalid> {
    let word = written.to_lowercase();
    if let Some(mapping) = mappings.iter().find(|mapping| mapping.word == word) {
        return Ok(mapping.status);
    }
    if let Some((status, _)) = STATUS_WORDS.iter().find(|(_, words)| words.contains(&word.as_str())) {
        return Ok(status);
    }
    let problem =
        if written.is_empty() { "is empty".to_owned() } else { format!("{:?} is not known", excerpt(written)) };
    let flag = flag("status", &format!("{}=approved", excerpt(written)));
    let advice = format!("if such a row is money received, say so with {flag}, or else with declined or reversed");
    Err(Invalid::field("status", format!("{problem}; {advice}")))
}

/// How far a column that is not read can be trusted to leave a payment what it seems.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    Harmless,
    Note,
    Unknown,
}

impl Trust {
    pub fn of(header: &str) -> Self {
        let header = plain(header);
        let is_among = |patterns: &[&str]| patterns.iter().any(|pattern| fits(pattern, &header));
        if is_among(&HARMLESS_HEADERS) {
            Self::Harmless
        } else if is_among(&NOTE_HEADERS) {
            Self::Note
        } else {
            Self::Unknown
        }
    }

    pub fn covers(self, value: &str) -> bool {
        match self {
            Self::Harmless => true,
            Self::Unknown => false,
            Self::Note => !has_warning_word(value),
        }
    }
}

/// Whether the text hints at something other than money received.
pub(crate) fn has_warning_word(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.any(|word| WARNING_WORDS.iter().any(|warning| word.starts_with(warning)))
}
