//! Planned resources as text: names and wiring, without sizes and time-outs.

use serde_json::Value;

use super::plan::{ARN, IDENTIFIERS, Resource};
use crate::files;
use crate::schema::list;

pub const HOLDS_DATA: &str = " holds data as ";

const HEAD: &str = "# What Terraform plans for a stack named \"stack\", with every optional service on.
# `cargo xtask topology` compares, and `cargo xtask topology --accept` writes this file.
";
const STATEFUL: [&str; 6] = [
    "aws_cloudwatch_event_archive",
    "aws_cloudwatch_event_bus",
    "aws_cloudwatch_log_group",
    "aws_dynamodb_table",
    "aws_sqs_queue",
    "aws_ssm_parameter",
];
/// Terraform can change these only by deleting the resource.
const IDENTITY: [&str; 4] = ["name", "fifo_queue", "hash_key", "range_key"];
/// Shown besides whatever refers to another resource.
const SHOWN: [&str; 12] = [
    "alarm_name",
    "assume_role_policy",
    "authorization_type",
    "event_bus_name",
    "event_pattern",
    "filter_criteria",
    "function_name",
    "metric_name",
    "route_key",
    "rule",
    "schedule_expression",
    "stream_view_type",
];

pub fn describe(resources: &[Resource]) -> String {
    let blocks: String = resources.iter().map(|resource| heading(resource) + &details(resource)).collect();
    format!("{HEAD}{}", blocks.replace(ARN, ""))
}

fn heading(Resource { address, kind, declared, .. }: &Resource) -> String {
    let identity =
        IDENTITY.iter().filter(|key| !is_blank(&declared[key])).map(|key| format!("{key}={}", words(&declared[key])));
    let joint = if STATEFUL.contains(&kind.as_str()) { HOLDS_DATA } else { " " };
    let line = format!("{address}{joint}{}", identity.collect::<Vec<_>>().join(" "));
    format!("\n{}\n", line.trim_end())
}

fn details(Resource { kind, declared, wired, .. }: &Resource) -> String {
    let mut lines = String::new();
    for (key, value) in wired.as_object().into_iter().flatten() {
        // A rule's target has no ARN of its own: there, `arn` is where the events go.
        let is_own = IDENTIFIERS.contains(&key.as_str()) && kind != "aws_cloudwatch_event_target";
        let refers = value.to_string().contains("arn:aws:") && !is_own;
        let value = match refers {
            true => value,
            false if SHOWN.contains(&key.as_str()) || key == "policy" => &declared[key],
            false => continue,
        };
        let value = embedded_json(value).unwrap_or_else(|| value.clone());
        for part in list(value.get("Statement").unwrap_or(&value)).iter().filter(|part| !is_blank(part)) {
            lines += &format!("  {key}: {}\n", words(part));
        }
    }
    lines
}

fn words(value: &Value) -> String {
    let nested = |value: &Value| match embedded_json(value).as_ref().unwrap_or(value) {
        object @ Value::Object(_) => format!("({})", words(object)),
        other => words(other),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(nested).collect::<Vec<_>>().join(","),
        Value::Object(members) => {
            // `exists = false` says something, so only empty members are left out.
            let members = members.iter().filter(|(_, value)| value.is_boolean() || !is_blank(value));
            members.map(|(key, value)| format!("{key}={}", nested(value))).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }
}

/// Policies and patterns are JSON inside a string.
fn embedded_json(value: &Value) -> Option<Value> {
    value.as_str()?.parse().ok().filter(Value::is_object).map(files::sorted)
}

fn is_blank(value: &Value) -> bool {
    list(value).is_empty() || value == false || value == ""
}
