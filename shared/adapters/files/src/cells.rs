//! The value of a field, from the text of its cells.

use std::fmt::Display;

use farebox_contract::{Invalid, excerpt, visible};
use rust_decimal::Decimal;

use crate::columns::Column;
use crate::fields::{Field, Kind};
use crate::numbers::{self, LoneMark, is_digits};
use crate::object::Object;
use crate::records::Record;

pub(crate) fn invalid(column: &Column, record: &Record, problem: impl Display) -> Invalid {
    bad_value(column.field.name, &column.text(record), problem)
}

pub(crate) fn bad_value(field: &str, text: &str, problem: impl Display) -> Invalid {
    let problem = match text {
        "" => "is empty".to_owned(),
        text => format!("{:?} {problem}", excerpt(text)),
    };
    Invalid::field(field, problem)
}

/// Whether a value that matters has lost characters to a wrong encoding.
pub(crate) fn is_garbled(field: &Field, text: &str) -> bool {
    field.kind != Kind::Remark && !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER)
}

pub(crate) const GARBLED: &str = "has characters that were lost in decoding; check --encoding";

/// How databases write an empty cell.
pub(crate) fn is_null(text: &str) -> bool {
    matches!(text, "" | "NULL" | "null" | "\\N")
}

/// How programs and people write that they have no value. `Nan` and `Null` are names.
pub(crate) fn is_placeholder(text: &str) -> bool {
    is_null(text)
        || matches!(text, "N/A" | "n/a" | "NA" | "NaN" | "nan" | "None" | "undefined" | "-")
        || matches!(text, "#N/A" | "<NA>" | "NaT" | "(null)")
}

/// Such as `#REF!` or `#NAME?`.
pub(crate) fn is_formula_error(text: &str) -> bool {
    text.starts_with('#') && text.ends_with(['!', '?'])
}

/// The digits of a whole number that was saved as a decimal one, such as `4109.0`.
pub(crate) fn whole_of_decimal(text: &str) -> Option<&str> {
    text.strip_suffix(".0").or(text.strip_suffix(".00")).filter(|digits| is_digits(digits))
}

/// Refuses what would merge different things under one id, or give one thing a second id.
pub(crate) fn check_id(id: &str) -> Result<(), &'static str> {
    let id = &*visible(id);
    if is_placeholder(id) || is_formula_error(id) {
        Err("stands for a missing value")
    } else if is_scientific(id) {
        Err("is an id that a spreadsheet has rounded; export the file again, with this column as text")
    } else if whole_of_decimal(id).is_some() {
        Err("is an id that was saved as a decimal number; export the file again, with this column as text")
    } else if id.starts_with('"') && id.matches('"').count() == 1 {
        Err("begins with a stray quote")
    } else {
        Ok(())
    }
}

/// `1.23E+11`, but not the hexadecimal `123e11`.
pub(crate) fn is_scientific(text: &str) -> bool {
    let [b'0'..=b'9', b'.' | b',' | b'E' | b'e', ..] = text.as_bytes() else { return false };
    text[1..].split_once(['E', 'e']).is_some_and(|(fraction, exponent)| {
        let decimals = fraction.trim_start_matches(['.', ',']);
        let power = exponent.trim_start_matches('+');
        (decimals != fraction || power != exponent) && is_digits(decimals) && is_digits(power) && !power.is_empty()
    })
}

/// A quantity that cannot be negative. `lone_mark` says how to read `1.234`.
pub(crate) fn quantity(text: &str, lone_mark: impl FnOnce(char) -> LoneMark) -> Result<Decimal, &'static str> {
    if text.starts_with('-') {
        return Err("is negative");
    }
    if text.contains(['E', 'e']) {
        return Decimal::from_scientific(&text.replace(',', ".")).map_err(|_| "is not a number");
    }
    numbers::parse(text, lone_mark)
}

/// Writes a ride's distance or its reserved time in the unit of the contract, unless the cell has no value.
pub(crate) fn add_measure(
    object: &mut Object,
    field: &Field,
    text: &str,
    lone_mark: impl FnOnce(char) -> LoneMark,
) -> Result<(), &'static str> {
    if is_placeholder(text) {
        return Ok(());
    }
    let count = quantity(text, lone_mark)?;
    let measure = match field.kind {
        Kind::Distance { millimeters_per_unit } => {
            count.checked_mul(Decimal::new(millimeters_per_unit.into(), 3)).ok_or("is too large")?
        }
        _ if count.is_integer() => count,
        _ => return Err("is not a whole number of seconds"),
    };
    object.number(field.key, measure);
    Ok(())
}
