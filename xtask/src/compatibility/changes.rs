//! How two schemas differ in what they accept.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::schema::{child_path, list, properties, requires};

const ANNOTATIONS: [&str; 6] = ["$schema", "$comment", "title", "description", "examples", "deprecated"];

pub struct Change {
    pub path: String,
    what: String,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// All that was valid still is.
    Widens,
    MayNarrow,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.path.is_empty() { "it" } else { &self.path }, self.what)
    }
}

/// Every change but two: new wording, and a new field that is optional.
pub fn changes(old: &Value, new: &Value) -> Vec<Change> {
    let mut changes = Changes(Vec::new());
    changes.compare("", old, new);
    changes.0
}

struct Changes(Vec<Change>);

impl Changes {
    fn add(&mut self, path: &str, what: impl Into<String>, effect: Effect) {
        self.0.push(Change { path: path.to_owned(), what: what.into(), effect });
    }

    fn compare(&mut self, path: &str, old: &Value, new: &Value) {
        let (Some(before), Some(after)) = (old.as_object(), new.as_object()) else {
            if old != new {
                self.add(
                    path,
                    if new.is_null() { "was removed".into() } else { format!("is now {new}") },
                    Effect::MayNarrow,
                );
            }
            return;
        };
        self.compare_fields(path, old, new);
        for keyword in before.keys().chain(after.keys()).map(String::as_str).collect::<BTreeSet<_>>() {
            let was = &old[keyword];
            let is = &new[keyword];
            match keyword {
                "properties" | "required" => {}
                _ if ANNOTATIONS.contains(&keyword) || before.get(keyword) == after.get(keyword) => {}
                "items" => self.compare(&format!("{path}[]"), was, is),
                "oneOf" if was.is_array() => self.compare_alternatives(path, list(was), list(is)),
                "type" | "enum" if includes(was, is) && includes(is, was) => {}
                // A keyword that is not known here may mean anything, so any change to it counts.
                _ => {
                    let [from, to] =
                        [before, after].map(|all| all.get(keyword).map_or("none".into(), Value::to_string));
                    let effect = if widens(keyword, was, is) { Effect::Widens } else { Effect::MayNarrow };
                    self.add(path, format!("changed its {keyword} from {from} to {to}"), effect);
                }
            }
        }
    }

    fn compare_fields(&mut self, path: &str, old: &Value, new: &Value) {
        for (field, was) in properties(old) {
            self.compare(&child_path(path, field), was, &new["properties"][field]);
        }
        let required = list(&old["required"]).iter().chain(list(&new["required"])).filter_map(Value::as_str);
        for field in required {
            let is_removed = old["properties"].get(field).is_some() && new["properties"].get(field).is_none();
            match (requires(old, field), requires(new, field)) {
                (false, true) => self.add(&child_path(path, field), "became required", Effect::MayNarrow),
                (true, false) if !is_removed => {
                    self.add(&child_path(path, field), "is no longer required", Effect::Widens)
                }
                _ => {}
            }
        }
    }

    /// Alternatives go by their titles.
    fn compare_alternatives(&mut self, path: &str, old: &[Value], new: &[Value]) {
        for was in old {
            let is = new.iter().find(|is| is["title"] == was["title"]).unwrap_or(&Value::Null);
            self.compare(&format!("{path}[{}]", was["title"].as_str().unwrap_or_default()), was, is);
        }
        if new.len() > old.len() {
            self.add(path, "has a new alternative", Effect::Widens);
        }
    }
}

fn includes(all: &Value, some: &Value) -> bool {
    list(some).iter().all(|value| list(all).contains(value))
}

fn widens(keyword: &str, was: &Value, is: &Value) -> bool {
    match keyword {
        _ if was.is_null() => false,
        "type" | "enum" => is.is_null() || includes(is, was),
        "minimum" | "minLength" | "minItems" => is.is_null() || is.as_f64() < was.as_f64(),
        "maximum" | "maxLength" | "maxItems" => is.is_null() || is.as_f64() > was.as_f64(),
        _ => false,
    }
}
