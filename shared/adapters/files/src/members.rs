//! The members of a JSON object, split but not parsed.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Enough for most rides.
const USUAL_MEMBERS: usize = 12;

/// In their order, with any key that is given twice.
pub(crate) struct Members<'a>(pub Vec<(Cow<'a, str>, Value<'a>)>);

/// Valid JSON, as the line has it.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a>(pub &'a str);

impl Members<'_> {
    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(own, _)| own == key)
    }
}

impl<'a> Value<'a> {
    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_number(self) -> bool {
        self.0.starts_with(|first: char| first == '-' || first.is_ascii_digit())
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// As a cell would have it: a string without its quotes, nothing for null, and anything else as it is written.
    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(text) if !text.contains('\\') => text.into(),
            // Half of a surrogate pair is valid JSON, but no text.
            Some(_) => {
                serde_json::from_str::<String>(self.0).unwrap_or_else(|_| char::REPLACEMENT_CHARACTER.into()).into()
            }
            None if self.is_null() => "".into(),
            None => self.0.into(),
        }
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::with_capacity(USUAL_MEMBERS)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), value)) = map.next_entry::<Key, &RawValue>()? {
            self.0.push((key, Value(value.get())));
        }
        Ok(self)
    }
}
