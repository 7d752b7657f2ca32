use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;
use rust_decimal::Decimal;
use serde_json::Value;

/// Enough for most rides, so that the text is seldom moved as it grows.
const USUAL_BYTES: usize = 256;

/// Writes a flat JSON object. Keys need no escapes.
pub(crate) struct Object(String);

impl Object {
    pub fn new() -> Self {
        Self(String::with_capacity(USUAL_BYTES))
    }

    pub fn finish(self) -> String {
        if self.0.is_empty() { "{}".into() } else { self.0 + "}" }
    }

    fn key(&mut self, key: &str) -> &mut String {
        self.0.extend([if self.0.is_empty() { "{\"" } else { ",\"" }, key, "\":"]);
        &mut self.0
    }

    pub fn text(&mut self, key: &str, text: &str) {
        // Without an early exit the check vectorises.
        let needs_escaping =
            text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
        if needs_escaping {
            self.key(key).push_str(&Value::from(text).to_string());
        } else {
            self.key(key).extend(["\"", text, "\""]);
        }
    }

    /// `json` is a valid value.
    pub fn raw(&mut self, key: &str, json: &str) {
        self.key(key).push_str(json);
    }

    pub fn number(&mut self, key: &str, number: Decimal) {
        self.key(key).push_str(&number.normalize().to_string());
    }

    pub fn instant(&mut self, key: &str, instant: Timestamp) {
        self.key(key).push('"');
        // Writing to a string cannot fail.
        _ = DateTimePrinter::new().print_timestamp(&instant, &mut self.0);
        self.0.push('"');
    }
}
