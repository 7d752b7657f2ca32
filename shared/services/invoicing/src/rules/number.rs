//! The form of a document's number.

use std::fmt;

use serde::Serialize;

/// Far past any first number that the settings allow, and far from overflowing.
const MAX_SEQUENCE: u64 = 1 << 53;

/// The number of an invoice or a credit note: a prefix, and then its place in the one sequence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(transparent)]
pub struct Number(pub(crate) String);

impl Number {
    pub fn new(prefix: &str, sequence: u64) -> Self {
        Self(format!("{prefix}{sequence:06}"))
    }

    pub(crate) fn could_be(text: &str, prefix: &str) -> bool {
        sequence_in(text).is_some_and(|sequence| Self::new(prefix, sequence).is(text))
    }

    /// Banks change the case of a payment's reference, so it does not count.
    pub fn is(&self, text: &str) -> bool {
        self.0.eq_ignore_ascii_case(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn sequence(&self) -> u64 {
        sequence_in(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The digits at the end of a number.
pub fn sequence_in(number: &str) -> Option<u64> {
    let sequence = number[prefix_of(number).len()..].parse().ok()?;
    if sequence <= MAX_SEQUENCE { Some(sequence) } else { None }
}

pub fn prefix_of(number: &str) -> &str {
    number.trim_end_matches(|c: char| c.is_ascii_digit())
}
