//! Feeds may carry keys of their own. One that was meant to be a pricing key must not be skipped like those.

use farebox_contract::{Invalid, excerpt};
use serde_json::Value;

const SEGMENT_LISTS: [&str; 2] = ["per_min_pricing", "per_km_pricing"];
/// Optional keys that change the price. A misspelt required key is simply missing.
const PRICING_KEYS: [&str; 5] =
    ["per_min_pricing", "per_km_pricing", "reservation_price_per_min", "reservation_price_flat_rate", "fare_capping"];
const WORDS_FOR_END: [&str; 6] = ["stop", "until", "to", "max", "finish", "limit"];

pub(crate) fn refuse_misspelt_keys(plan: &Value) -> Result<(), Invalid> {
    for (key, value) in entries(plan).filter(|(key, _)| !PRICING_KEYS.contains(key)) {
        let distance = |known: &&str| strsim::damerau_levenshtein(&letters(key), &letters(known));
        let nearest = PRICING_KEYS.into_iter().min_by_key(distance).unwrap_or_default();
        if holds_a_number(value) && (distance(&nearest) <= 3 || sets_a_price(key, value)) {
            return Err(unknown(excerpt(key).into_owned(), nearest));
        }
    }
    for list in SEGMENT_LISTS {
        for (index, segment) in plan[list].as_array().into_iter().flatten().enumerate() {
            refuse_misplaced_keys(segment).map_err(|error| error.within(&format!("{list}[{index}]")))?;
            let end = entries(segment).find(|(key, value)| means_end(key) && holds_a_number(value));
            if let Some((key, _)) = end
                && segment["end"].is_null()
            {
                return Err(unknown(format!("{list}[{index}].{}", excerpt(key)), "end"));
            }
        }
    }
    Ok(())
}

/// For the objects around and inside a plan, where one misplaced brace can put a key.
pub(crate) fn refuse_misplaced_keys(object: &Value) -> Result<(), Invalid> {
    match PRICING_KEYS.into_iter().find(|key| holds_a_number(&object[key])) {
        Some(key) => Err(Invalid::field(key, "belongs in a plan, beside its price, and would have no effect here")),
        None => Ok(()),
    }
}

fn unknown(path: String, meant: &str) -> Invalid {
    Invalid::field(path, format!("is not a GBFS key, and skipping it would misprice rides; did you mean {meant}?"))
}

fn sets_a_price(key: &str, value: &Value) -> bool {
    let name = letters(key);
    let first = value.get(0).unwrap_or(value);
    let has = |key| first.get(key).is_some();
    let is_segment = has("rate") && (has("start") || has("interval"));
    let is_cap = has("duration") && has("price");
    let names_a_fee = ["price", "pricing", "rate", "fee"].iter().any(|word| name.contains(word));
    let names_a_unit = ["reserv", "permin", "perkm", "perhour", "permile"].iter().any(|word| name.contains(word));
    is_segment || is_cap || name.starts_with("farecap") || (names_a_fee && names_a_unit)
}

fn means_end(key: &str) -> bool {
    let name = letters(key);
    name.starts_with("end") || strsim::damerau_levenshtein(&name, "end") <= 1 || WORDS_FOR_END.contains(&name.as_str())
}

fn holds_a_number(value: &Value) -> bool {
    match value {
        Value::Number(_) => true,
        Value::String(text) => text.trim().parse::<rust_decimal::Decimal>().is_ok(),
        Value::Array(items) => items.iter().any(holds_a_number),
        Value::Object(fields) => fields.values().any(holds_a_number),
        Value::Null | Value::Bool(_) => false,
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A key without its case and punctuation, cut short so that comparing it is cheap.
fn letters(key: &str) -> String {
    key.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).take(64).collect()
}
