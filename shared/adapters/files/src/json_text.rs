//! JSON as text: how a file of it begins, and the reason that a rejects file adds to a line.

use std::borrow::Cow;

use serde_json::{Deserializer, Value};

use crate::error::Problem;
use crate::lines::trim;
use crate::rejects::REASON;

/// How a line that may be the first of some JSON begins.
pub(crate) enum Opening {
    Object,
    /// JSON that is not JSON Lines, with what to tell the operator. Each of its lines would be a bad row.
    Other(Problem),
}

impl Opening {
    pub fn of(line: &str) -> Option<Self> {
        let opens = |bracket, followers: [char; 2]| {
            let rest = line.strip_prefix(bracket).map(str::trim_start);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(followers))
        };
        let opens_object = opens('{', ['"', '}']);
        let (shape, filter) = if opens_object && (line == "{" || line.ends_with('[')) {
            ("JSON spread over several lines", ".")
        } else if opens_object {
            return Some(Self::Object);
        } else if opens('[', ['{', ']']) {
            ("a JSON array", "'.[]'")
        } else {
            return None;
        };
        Some(Self::Other(Problem::Refused(format!(
            "this is {shape}, but JSON Lines, with one object on each line, is needed; `jq -c {filter}` converts it"
        ))))
    }
}

/// The reason goes in front, and the rest stays as it was written, even where it is not valid JSON.
pub(crate) fn with_reason(line: &str, reason: &str) -> String {
    let line = without_reason(trim(line));
    let reason = Value::from(reason);
    match line.strip_prefix('{') {
        Some("}") => format!(r#"{{"{REASON}":{reason}}}"#),
        Some(members) => format!(r#"{{"{REASON}":{reason},{members}"#),
        None => format!(r#"{{"{REASON}":{reason},"text":{}}}"#, Value::from(line)),
    }
}

pub(crate) fn without_reason(line: &str) -> Cow<'_, str> {
    let members = || {
        let key = line.strip_prefix('{')?.trim_start().strip_prefix('"')?;
        let value = key.strip_prefix(REASON)?.strip_prefix("\":")?;
        let mut reason = Deserializer::from_str(value).into_iter::<String>();
        reason.next()?.ok()?;
        let rest = value.get(reason.byte_offset()..)?;
        Some(rest.strip_prefix(',').unwrap_or(rest))
    };
    members().map_or(line.into(), |members| format!("{{{members}").into())
}
