//! A record as a DynamoDB item. Attributes that are zero, false or empty are left out, but for the version.

use std::collections::HashMap;
use std::str::FromStr;

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use farebox_platform::Fault;
use farebox_platform::store::{Key, Record};

use super::shards;

pub(crate) type Item = HashMap<String, AttributeValue>;

/// Starts every sort key, because DynamoDB refuses an empty one.
const SORT_MARK: &str = "#";

pub(super) fn number(number: impl ToString) -> AttributeValue {
    AttributeValue::N(number.to_string())
}

pub(super) fn text(text: &str) -> AttributeValue {
    AttributeValue::S(text.to_owned())
}

pub(super) fn sort_key(sort: &str) -> AttributeValue {
    AttributeValue::S([SORT_MARK, sort].concat())
}

pub(super) fn of_key(key: &Key) -> Item {
    Item::from([("pk".into(), AttributeValue::S(shards::of(key))), ("sk".into(), sort_key(&key.sort))])
}

pub(super) fn of_record(record: &Record) -> Item {
    let mut item = of_key(&record.key);
    item.insert("version".into(), number(record.version));
    if record.count != 0 {
        item.insert("count".into(), number(record.count));
    }
    if record.fact {
        item.insert("fact".into(), AttributeValue::Bool(true));
    }
    if !record.body.is_empty() {
        item.insert("body".into(), AttributeValue::B(Blob::new(record.body.clone())));
    }
    item
}

pub(super) fn key(table: &'static str, item: &Item) -> Result<Key, Fault> {
    let text = |name| item.get(name)?.as_s().ok();
    let partition = text("pk").and_then(|stored| shards::partition(stored)).ok_or_else(|| foreign(table, "pk"))?;
    let sort = text("sk").and_then(|sort| sort.strip_prefix(SORT_MARK)).ok_or_else(|| foreign(table, "sk"))?;
    Ok(Key { table, partition: partition.to_owned(), sort: sort.to_owned() })
}

pub(crate) fn record(table: &'static str, mut item: Item) -> Result<Record, Fault> {
    let body = match item.remove("body") {
        Some(AttributeValue::B(body)) => body.into_inner(),
        Some(_) => return Err(foreign(table, "body")),
        None => Vec::new(),
    };
    Ok(Record {
        key: key(table, &item)?,
        version: integer(table, &item, "version")?,
        count: integer(table, &item, "count")?,
        fact: item.get("fact") == Some(&AttributeValue::Bool(true)),
        body,
    })
}

fn integer<N: FromStr + Default>(table: &str, item: &Item, name: &str) -> Result<N, Fault> {
    let Some(value) = item.get(name) else { return Ok(N::default()) };
    value.as_n().ok().and_then(|digits| digits.parse().ok()).ok_or_else(|| foreign(table, name))
}

fn foreign(table: &str, attribute: &str) -> Fault {
    Fault::new(format!("the table {table} holds an item whose `{attribute}` farebox did not write"))
}
