//! How long a ride lasts, where a file gives that in place of its end.

use farebox_contract::Invalid;
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::cells::{self, bad_value};
use crate::fields::{Field, Kind};
use crate::numbers::{LoneMark, is_digits};

const NO_UNIT: &str = "has no unit; name it with --column durationSeconds=HEADER, durationMinutes or durationHours";

/// `point` is what the mark in `1.234` is in this file.
pub(crate) fn end(start: Timestamp, field: &Field, text: &str, point: LoneMark) -> Result<Timestamp, Invalid> {
    let end =
        parse(text, unit(field), point).and_then(|duration| start.checked_add(duration).map_err(|_| "is too long"));
    end.map_err(|problem| bad_value(field.name, text, problem))
}

pub(crate) fn lacks_unit(field: &Field, text: &str) -> bool {
    unit(field).is_none() && parse(text, None, LoneMark::Unknown) == Err(NO_UNIT)
}

fn unit(field: &Field) -> Option<u32> {
    match field.kind {
        Kind::Duration { seconds_per_unit } => seconds_per_unit,
        _ => None,
    }
}

/// A number in the column's unit, or a text that shows its own: `0:20:30`, `20m 30s`, `PT20M`.
fn parse(text: &str, seconds_per_unit: Option<u32>, point: LoneMark) -> Result<SignedDuration, &'static str> {
    if text.starts_with('-') {
        return Err("is negative");
    }
    if let Ok(duration) = text.parse::<SignedDuration>() {
        return if duration.is_negative() { Err("is negative") } else { Ok(duration) };
    }
    if let Some((whole, sixtieths)) = text.split_once(':') {
        return in_two_parts(whole, sixtieths, seconds_per_unit);
    }
    // Nobody rides for a thousand hours. A number with no unit is refused for that, whatever its mark is.
    let lone_mark = |mark| match (seconds_per_unit, mark) {
        (None | Some(3600), _) => LoneMark::Decimal,
        (_, '.') => point,
        _ => LoneMark::Unknown,
    };
    let count = cells::quantity(text, lone_mark)?;
    in_units(count, seconds_per_unit.ok_or(NO_UNIT)?)
}

/// `20:30` is minutes and seconds, or hours and minutes, as the column's unit says.
fn in_two_parts(whole: &str, sixtieths: &str, seconds_per_unit: Option<u32>) -> Result<SignedDuration, &'static str> {
    let number = |digits: &str| if is_digits(digits) { digits.parse::<u32>().ok() } else { None };
    let (Some(whole), Some(sixtieths @ 0..60)) = (number(whole), number(sixtieths)) else {
        return Err("is not a duration, such as 0:20:30");
    };
    match seconds_per_unit {
        None => Err(NO_UNIT),
        Some(1) => Err("is not a number of seconds"),
        Some(unit) => in_units(Decimal::from(u64::from(whole) * 60 + u64::from(sixtieths)), unit / 60),
    }
}

/// To the millisecond, so that 0.3333333 hours do not fall short of 20 minutes.
fn in_units(count: Decimal, seconds_per_unit: u32) -> Result<SignedDuration, &'static str> {
    let milliseconds = count.checked_mul(Decimal::from(seconds_per_unit * 1000));
    milliseconds.and_then(|exact| exact.round().to_i64()).map(SignedDuration::from_millis).ok_or("is too long")
}
