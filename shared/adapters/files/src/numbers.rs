//! Numbers as people in any country write them.

use rust_decimal::Decimal;

const NOT_A_NUMBER: &str = "is not a number";
const SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What the mark in `1,234` or `1.234` is.
#[derive(Clone, Copy)]
pub(crate) enum LoneMark {
    Decimal,
    Thousands,
    Unknown,
}

/// `lone_mark` is asked only where the digits allow both readings.
pub(crate) fn parse(text: &str, lone_mark: impl FnOnce(char) -> LoneMark) -> Result<Decimal, &'static str> {
    let (whole, fraction) = match text.rfind(['.', ',']).map(|at| (&text[..at], &text[at..=at], &text[at + 1..])) {
        None => (text, ""),
        Some((before, mark, _)) if before.contains(mark) => (text, ""),
        Some((before, mark, after)) if after.len() == 3 && is_first_group(before) => {
            match lone_mark(if mark == "." { '.' } else { ',' }) {
                LoneMark::Decimal => (before, after),
                LoneMark::Thousands => (text, ""),
                LoneMark::Unknown => {
                    return Err("could have a decimal mark or a thousands mark; \
                                write it without a thousands mark, and not with three decimals");
                }
            }
        }
        Some((before, _, after)) => (before, after),
    };
    let whole = ungrouped(whole).ok_or(NOT_A_NUMBER)?;
    if !is_digits(fraction) || (whole.is_empty() && fraction.is_empty()) {
        return Err(NOT_A_NUMBER);
    }
    Decimal::from_str_exact(format!("0{whole}.{fraction}").trim_end_matches('.')).map_err(|_| "has too many digits")
}

/// The digits of a whole number, if any marks in it stand where thousands marks do.
fn ungrouped(text: &str) -> Option<String> {
    let Some(mark) = text.chars().find(|c| !c.is_ascii_digit()) else { return Some(text.to_owned()) };
    let groups: Vec<_> = text.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    // India groups by two above the thousands.
    let is_middle = |group: &&str| group.len() == 3 || (group.len() == 2 && mark == ',');
    let is_grouped = is_first_group(first) && middle.iter().all(is_middle) && last.len() == 3;
    Some(groups.concat())
        .filter(|digits| is_grouped && is_digits(digits) && (".,".contains(mark) || SPACES.contains(&mark)))
}

fn is_first_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && is_digits(text) && !text.starts_with('0')
}

pub(crate) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
