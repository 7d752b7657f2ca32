//! What an entry says, as far as it can be read. It may be valid JSON, a row with known cells, or any text.

use farebox_billing::Billing;
use farebox_contract::{Currency, Payload, PaymentProcessed};
use farebox_intake::Intake;
use farebox_platform::delivery::Consumer;
use farebox_platform::quarantine::{CELLS, Entry};
use jiff::Timestamp;
use serde_json::Value;

pub(crate) const RIDE_FIELDS: [&str; 12] = [
    "rentalId",
    "customerId",
    "startedAt",
    "endedAt",
    "pricingPlanId",
    "distanceMeters",
    "distanceKm",
    "distanceMiles",
    "reservedSeconds",
    "bikeId",
    "startStationId",
    "endStationId",
];
pub(crate) const PAYMENT_FIELDS: [&str; 5] = ["paymentId", "invoiceNumber", "amount", "currency", "status"];
/// What stands between the cells of CSV, and around the values of JSON.
const SEPARATORS: [char; 11] = [',', ';', '\t', '|', '"', '{', '}', '[', ']', '\r', '\n'];

pub(crate) struct Contents<'a> {
    pub(crate) entry: &'a Entry,
    /// Null where the entry is not JSON.
    pub(crate) json: Value,
}

impl<'a> Contents<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        let text = if entry.body.is_empty() { entry.text() } else { &entry.body };
        Self { entry, json: serde_json::from_str(text).unwrap_or_default() }
    }

    /// A field of an event, a command, a row or a plain message.
    pub(crate) fn field(&self, name: &str) -> Option<String> {
        let holders = [&self.json["data"], &self.json["command"], &self.json[CELLS], &self.json];
        holders.into_iter().find_map(|holder| match &holder[name] {
            Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        })
    }

    pub(crate) fn ended_at(&self) -> Option<Timestamp> {
        self.field("endedAt")?.parse().ok()
    }

    /// The field of a ride or a payment with which the reason finds fault.
    pub(crate) fn faulty_field(&self) -> Option<&'static str> {
        let (path, _) = self.entry.bare_reason().split_once(": ")?;
        let name = path.strip_prefix("data.").unwrap_or(path);
        RIDE_FIELDS.into_iter().chain(PAYMENT_FIELDS).find(|field| *field == name)
    }

    /// In a row with too many or too few cells, a field may have the text of the column beside it.
    pub(crate) fn may_have_slipped(&self) -> bool {
        self.json[CELLS].is_object() && self.faulty_field().is_none()
    }

    /// The pieces of the original text, for when its fields do not say enough.
    pub(crate) fn pieces(&self) -> Vec<&'a str> {
        let pieces = self.entry.text().split(SEPARATORS);
        let trimmed = pieces.map(|piece| piece.trim_matches(|c: char| c == ':' || c.is_whitespace()));
        trimmed.filter(|piece| !piece.is_empty()).collect()
    }

    /// The value of a key in JSON that is broken or cut short.
    pub(crate) fn piece_after(&self, key: &str) -> Option<&'a str> {
        self.pieces().into_iter().skip_while(|piece| *piece != key).nth(1)
    }

    pub fn may_be_a_ride(&self) -> bool {
        let came_as_input = [Intake::NAME, Billing::NAME].contains(&self.entry.consumer.as_str());
        came_as_input && !self.is_a_payment() && self.field("type").is_none_or(|kind| kind != "RentalStarted")
    }

    fn is_a_payment(&self) -> bool {
        if self.field("type").is_some_and(|kind| kind == PaymentProcessed::TYPE) {
            return true;
        }
        if self.field("rentalId").is_some() {
            return false;
        }
        if self.field("paymentId").is_some() || self.field("invoiceNumber").is_some() {
            return true;
        }
        if let Some(field) = self.faulty_field() {
            return PAYMENT_FIELDS.contains(&field);
        }
        // Of a row with the wrong number of cells, release 0.1.0 kept the text alone.
        let pieces = self.pieces();
        let has_start_and_end = pieces.iter().filter(|piece| is_a_time(piece)).count() >= 2;
        !has_start_and_end && pieces.iter().any(|piece| piece.parse::<Currency>().is_ok())
    }
}

/// Digits and signs, as in an amount or a date, which may also be one that does not exist.
pub(crate) fn is_numeric(text: &str) -> bool {
    let text = text.trim_end_matches("AM").trim_end_matches("PM");
    text.chars().all(|c| c.is_ascii_digit() || "+-.,/: TZ".contains(c))
}

pub(crate) fn is_a_time(text: &str) -> bool {
    text.contains(':') && is_numeric(text)
}
