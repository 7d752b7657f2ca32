//! DynamoDB takes 1,000 writes a second for one partition key. So a sharded partition is stored under several, and a
//! range of it is merged from them all.

use farebox_contract::fingerprint;
use farebox_platform::store::{Key, Page, is_sharded};

/// Part of the stored format. They take 16,000 writes a second in transactions.
const SHARDS: usize = 32;
/// As `#07` is.
const SUFFIX_LENGTH: usize = 3;

fn shard(partition: &str, number: usize) -> String {
    format!("{partition}#{number:02}")
}

/// The partition key that a record is stored under.
pub(super) fn of(key: &Key) -> String {
    if is_sharded(&key.partition) {
        shard(&key.partition, usize::from_str_radix(&fingerprint(&[&key.sort])[..2], 16).unwrap_or(0) % SHARDS)
    } else {
        key.partition.clone()
    }
}

/// The partition that a stored key belongs to.
pub(super) fn partition(stored: &str) -> Option<&str> {
    if is_sharded(stored) { stored.get(..stored.len().checked_sub(SUFFIX_LENGTH)?) } else { Some(stored) }
}

pub(super) fn all(partition: &str) -> impl Iterator<Item = String> {
    (0..SHARDS).map(|number| shard(partition, number))
}

/// How many records to ask each shard for. It is enough over its share that a merged page is seldom short.
pub(super) fn share_of(limit: usize) -> usize {
    let even = limit.div_ceil(SHARDS);
    even + 3 * even.isqrt() + 3
}

/// The records past `after`, as far as every shard has been read.
pub(super) fn merge(pages: Vec<Page>, after: Option<&Key>, limit: usize) -> Page {
    let mut next = pages.iter().filter_map(|page| page.next.clone()).min();
    let mut records: Vec<_> = pages.into_iter().flat_map(|page| page.records).collect();
    records.retain(|record| Some(&record.key) > after && next.as_ref().is_none_or(|next| record.key <= *next));
    records.sort_unstable_by(|a, b| a.key.cmp(&b.key));
    if records.len() > limit {
        records.truncate(limit);
        next = records.last().map(|last| last.key.clone());
    }
    Page { records, next }
}
