//! Keeps text from being taken for a formula or a number, and undoes that on reading.

use std::borrow::Cow;

/// Spreadsheets show numbers of more digits as `1.23E+11`.
const MAX_DIGITS_SHOWN: usize = 11;

/// Apostrophes that the text already has are looked past, so that `unguard` can always drop exactly one.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn is_fragile_number(text: &str) -> bool {
    let digits = text.trim_start_matches('\'');
    let would_change = digits.len() > MAX_DIGITS_SHOWN || (digits.len() > 1 && digits.starts_with('0'));
    would_change && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn guard_formula(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// For a file that will be saved by a spreadsheet and read again, where `007` must not come back as `7`.
pub(crate) fn guard_value(text: &str) -> Cow<'_, str> {
    if is_fragile_number(text) { format!("'{text}").into() } else { guard_formula(text) }
}

/// Also reads `="007"`, by which some exports keep leading zeros.
pub(crate) fn unguard(text: &str) -> &str {
    let text = text.strip_prefix('\'').filter(|rest| is_formula(rest) || is_fragile_number(rest)).unwrap_or(text);
    let constant = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    constant.filter(|constant| !constant.contains('"')).unwrap_or(text)
}
