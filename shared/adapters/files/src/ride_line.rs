//! Brings a plain ride in a file into the form of the contract, where only its spelling differs.
//!
//! What this cannot mend it leaves as it is, for the schema to explain.

use farebox_contract::Invalid;
use jiff::Timestamp;
use jiff::civil::DateTime;

use crate::cells::{self, bad_value};
use crate::dates::{Written, WrittenDate};
use crate::durations;
use crate::fields::{Kind, METER};
use crate::keys::{Match, Read, Sorted};
use crate::numbers::{LoneMark, is_digits};
use crate::object::Object;

/// Whether the contract can judge the line as it stands.
pub(crate) fn is_exact(line: &Sorted) -> bool {
    !line.has_displaced && line.read.iter().all(is_exact_member)
}

fn is_exact_member(Read { field, how, value, .. }: &Read) -> bool {
    let is_in_form = match field.kind {
        Kind::Id => !value.is_number(),
        Kind::Label | Kind::Remark => {
            !value.is_number() && value.0 != r#""""# && value.0.is_ascii() && !value.0.contains('\\')
        }
        Kind::Start | Kind::End => has_rfc_3339_shape(value.0),
        Kind::Duration { .. } => false,
        _ => !value.is_string(),
    };
    *how == Match::Exact && is_in_form
}

fn has_rfc_3339_shape(json: &str) -> bool {
    let has_offset = matches!(json.as_bytes(), [.., b'Z', b'"'] | [.., b'+' | b'-', _, _, b':', _, _, b'"']);
    has_offset && json.get(11..12) == Some("T") && json.get(17..18) == Some(":") && json.is_ascii()
}

pub(crate) fn mend(line: &Sorted) -> Result<String, Invalid> {
    let mut object = Object::new();
    let start = line.read.iter().find(|read| read.field.kind == Kind::Start);
    let start = start.and_then(|start| instant(&start.field.read(&start.value.text())));
    for Read { field, value, .. } in &line.read {
        let text = value.text();
        let text = field.read(&text);
        let is_scalar = value.is_string() || value.is_number();
        match field.kind {
            _ if value.is_null() && !matches!(field.kind, Kind::Id | Kind::Start) => {}
            Kind::Label | Kind::Remark if text.is_empty() => {}
            Kind::Id | Kind::Label | Kind::Remark if value.is_string() || is_digits(&text) => {
                object.text(field.key, &text);
            }
            Kind::Start | Kind::End => match instant(&text) {
                Some(instant) => object.instant(field.key, instant),
                None => object.raw(field.key, value.0),
            },
            Kind::Duration { .. } => {
                if let Some(start) = start {
                    object.instant("endedAt", durations::end(start, field, &text, LoneMark::Decimal)?);
                } else {
                    return Err(Invalid::field(
                        "startedAt",
                        "must be a date and time with an offset, such as 2026-11-02T08:20:00Z",
                    ));
                }
            }
            METER | Kind::Seconds if value.is_number() => object.raw(field.key, value.0),
            Kind::Distance { .. } | Kind::Seconds if is_scalar => {
                let lone_mark = |mark| if mark == '.' { LoneMark::Decimal } else { LoneMark::Unknown };
                cells::add_measure(&mut object, field, &text, lone_mark)
                    .map_err(|problem| bad_value(field.name, &text, problem))?;
            }
            _ => object.raw(field.key, value.0),
        }
    }
    Ok(object.finish())
}

/// Only a time that says all by itself: programs write UTC and local time alike without an offset.
fn instant(text: &str) -> Option<Timestamp> {
    let Written { date: WrittenDate::Certain(date), time, offset: Some(offset) } = Written::parse(text.trim())? else {
        return None;
    };
    offset.to_timestamp(DateTime::from_parts(date, time)).ok()
}
