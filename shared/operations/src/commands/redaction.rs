//! What is left of an erased customer's entry: the fields that farebox bills by, and nothing that came beside them.

use farebox_billing::Billing;
use farebox_contract::Descriptor;
use farebox_intake::Intake;
use farebox_invoicing::{Commands, Invoicing};
use farebox_platform::delivery::Consumer;
use farebox_platform::quarantine::{CELLS, Entry};
use serde_json::{Map, Value, json};

use crate::queries::quarantine::contents::{Contents, PAYMENT_FIELDS, RIDE_FIELDS, is_a_time, is_numeric};
use crate::queries::quarantine::owner::Owner;

const ENVELOPE_FIELDS: [&str; 9] =
    ["specversion", "id", "source", "type", "time", "dataversion", "category", "correlationid", "causationid"];
const COMMAND_FIELDS: [&str; 2] = ["commandId", "invoice"];
/// The others hold times and numbers, so that other text in them is there by mistake.
const TEXT_FIELDS: [&str; 12] = [
    "rentalId",
    "customerId",
    "pricingPlanId",
    "bikeId",
    "startStationId",
    "endStationId",
    "paymentId",
    "invoiceNumber",
    "currency",
    "commandId",
    "invoice",
    "type",
];
const NOT_VALID: &str = "was not valid; the rest was erased with the customer's contact data";

/// `None` for an entry that has nothing to lose.
pub(crate) fn redacted(contents: &Contents, owner: &Owner) -> Option<Entry> {
    let entry = contents.entry;
    if entry.reason.ends_with(NOT_VALID) || is_from_farebox(contents) {
        return None;
    }
    if can_be_delivered(entry) {
        // A command has no room for further keys.
        if entry.consumer == Commands::NAME {
            return None;
        }
        let kept = Value::from(known_fields(&contents.json));
        return Some(entry.with_message(if kept == contents.json { entry.body.clone() } else { kept.to_string() }));
    }
    // It must not become valid by losing a key, which may have been a misspelt plan or status.
    let has_fields = contents.json.is_object() && !contents.may_have_slipped();
    let mut cells = if has_fields { harmless_fields(contents) } else { harmless_pieces(contents, owner) };
    cells.insert("customerId".into(), owner.id.clone().into());
    let reason = match contents.faulty_field() {
        Some(field) => format!("{field}: {NOT_VALID}"),
        None => format!("it {NOT_VALID}"),
    };
    Some(entry.with_remains(json!({ CELLS: cells }).to_string()).with_reason(&reason))
}

/// Its own events have no contact data.
fn is_from_farebox(contents: &Contents) -> bool {
    let is_input = |kind: &str| Descriptor::of(Intake::NAME).publishes(kind);
    contents.entry.consumer != Intake::NAME
        && contents.json["data"].is_object()
        && contents.json["type"].as_str().is_some_and(|kind| !is_input(kind))
}

fn can_be_delivered(entry: &Entry) -> bool {
    let Some(message) = entry.message() else { return false };
    match entry.consumer.as_str() {
        Billing::NAME => Billing::read(&message.body).is_ok(),
        Invoicing::NAME => Invoicing::read(&message.body).is_ok(),
        Commands::NAME => Commands::read(&message.body).is_ok(),
        _ => Intake::read(&message.body).is_ok(),
    }
}

fn known_fields(json: &Value) -> Map<String, Value> {
    let payload = |json| only(json, RIDE_FIELDS.into_iter().chain(PAYMENT_FIELDS));
    if json.get("specversion").is_none() {
        return only(json, RIDE_FIELDS);
    }
    let mut event = only(json, ENVELOPE_FIELDS);
    event.insert("data".into(), payload(&json["data"]).into());
    event
}

fn only(json: &Value, names: impl IntoIterator<Item = &'static str>) -> Map<String, Value> {
    let mut kept = Map::new();
    for name in names {
        if let Some(value) = json.get(name)
            && !value.is_object()
            && !value.is_array()
        {
            kept.insert(name.into(), value.clone());
        }
    }
    kept
}

fn harmless_fields(contents: &Contents) -> Map<String, Value> {
    let mut kept = Map::new();
    for name in RIDE_FIELDS.into_iter().chain(PAYMENT_FIELDS).chain(COMMAND_FIELDS).chain(["type"]) {
        let Some(text) = contents.field(name) else { continue };
        let is_sound_text = TEXT_FIELDS.contains(&name) && contents.faulty_field() != Some(name);
        if is_sound_text || is_numeric(&text) {
            kept.insert(name.into(), text.into());
        }
    }
    kept
}

/// Where the columns are not known, it keeps what can be told by its look.
fn harmless_pieces(contents: &Contents, owner: &Owner) -> Map<String, Value> {
    let pieces = contents.pieces();
    let times: Vec<_> = pieces.iter().copied().filter(|piece| is_a_time(piece)).collect();
    let mut kept = Map::new();
    if let Some(number) = pieces.iter().find(|piece| owner.has_invoice_number(piece)) {
        kept.insert("invoiceNumber".into(), (*number).into());
    } else if let Some(rental) = contents.piece_after("rentalId") {
        kept.insert("rentalId".into(), rental.into());
    } else if let Some(first) = pieces.first()
        && !times.is_empty()
        && looks_like_an_id(first)
    {
        kept.insert("firstCell".into(), (*first).into());
    }
    if !times.is_empty() {
        kept.insert("times".into(), times.into());
    }
    kept
}

fn looks_like_an_id(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
