//! Pages of a list that has no index, and comes in no promised order.

use farebox_contract::Invalid;
use farebox_platform::Error;
use farebox_platform::store::{Key, Kind, Record, Store};
use serde::{Deserialize, Serialize};

use super::list::Page;
use super::paging::foreign_cursor;

/// No key that a store holds is longer, and DynamoDB refuses a longer one.
const MAX_KEY_BYTES: usize = 1000;

/// The partition and the sort key at which a scan has stopped.
#[derive(Serialize, Deserialize)]
pub struct ScanPosition(String, String);

impl From<Key> for ScanPosition {
    fn from(key: Key) -> Self {
        Self(key.partition, key.sort)
    }
}

/// DynamoDB's scan passes over other kinds of record and may stop at one, so a position can be any key of the table.
pub(super) fn key_in(table: &'static str, position: Option<ScanPosition>) -> Result<Option<Key>, Invalid> {
    let Some(ScanPosition(partition, sort)) = position else { return Ok(None) };
    if partition.is_empty() || partition.len() > MAX_KEY_BYTES || sort.len() > MAX_KEY_BYTES {
        return Err(foreign_cursor());
    }
    Ok(Some(Key { table, partition, sort }))
}

/// The records of one kind, undecoded.
pub(super) async fn records<T: Send + 'static>(
    store: &dyn Store,
    kind: Kind<T>,
    after: Option<ScanPosition>,
    limit: usize,
) -> Result<Page<Record, ScanPosition>, Error> {
    let after = key_in(kind.key("", "").table, after)?;
    let page = kind.page(store, after.as_ref(), limit).await?;
    if page.records.iter().any(|record| kind.id(&record.key).is_none()) {
        return Err(foreign_cursor().into());
    }
    Ok(Page { items: page.records, next: page.next.map(ScanPosition::from) })
}
