//! Which facts were written when. A commit lists its facts in one more record, so that a check of recent work reads
//! those and never scans a table.

use farebox_contract::fingerprint;
use jiff::{SignedDuration, Timestamp};

use crate::Fault;
use crate::store::{Action, Condition, Key, Kind, Range, Record, Store, sortable};

/// With the longest keys, an entry still fits a record.
const FACTS_IN_AN_ENTRY: usize = 100;
const ENTRIES_IN_A_PAGE: usize = 200;
/// An entry has the time before its commit, by its writer's clock. This long after a time, none from before it can
/// still appear: AWS lets the writer's clock and the reader's be wrong by 15 minutes each, and a commit is quick.
pub const MAX_INDEX_LAG: SignedDuration = SignedDuration::from_mins(35);

/// Partitions and sort keys, by time. They stand in the table of their facts.
const fn entries(table: &'static str) -> Kind<Vec<(String, String)>> {
    Kind::sharded(table, "chronicle")
}

fn sort_key(time: Timestamp) -> String {
    sortable(time.as_millisecond().try_into().unwrap_or(0))
}

/// How many of a commit's actions must be left for its entries.
pub(crate) fn share_of(commit_limit: usize) -> usize {
    commit_limit.div_ceil(FACTS_IN_AN_ENTRY)
}

/// The entries for a commit whose facts are all of one table.
pub(crate) fn entries_for(actions: &[Action], now: Timestamp) -> Vec<Action> {
    let facts = actions.iter().filter_map(|action| match action {
        Action::Put(record, _) if record.fact => Some(record),
        _ => None,
    });
    let entry = |facts: &[&Record]| {
        // Only one commit can store this version of this fact.
        let Record { key: Key { table, partition, sort }, version, .. } = facts[0];
        let place = format!("{} {}", sort_key(now), fingerprint(&[partition, sort, &version.to_string()]));
        let keys = facts.iter().map(|fact| (fact.key.partition.clone(), fact.key.sort.clone())).collect();
        entries(table).put(entries(table).key("", place), &keys, 1, Condition::Always)
    };
    facts.collect::<Vec<_>>().chunks(FACTS_IN_AN_ENTRY).map(entry).collect()
}

/// The keys of the next facts that were written within `times`, about `limit` of them, and the key to go on from.
pub async fn page(
    store: &dyn Store,
    table: &'static str,
    times: std::ops::RangeInclusive<Timestamp>,
    after: Option<&Key>,
    limit: usize,
) -> Result<(Vec<Key>, Option<Key>), Fault> {
    let first = sort_key(*times.start());
    let last = Some(sort_key(*times.end()) + "~");
    let page = store.range(&Range { first, last, ..entries(table).range("") }, after, ENTRIES_IN_A_PAGE).await?;
    let mut keys = Vec::new();
    for entry in page.records {
        keys.extend(entries(table).decode(&entry)?.into_iter().map(|(partition, sort)| Key { table, partition, sort }));
        if keys.len() >= limit {
            return Ok((keys, Some(entry.key)));
        }
    }
    Ok((keys, page.next))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_entry_keeps_its_bytes() {
        super::entries("billing").assert_bytes(&vec![("fact#1".into(), "a1".into())], b"\x01\x91\x92\xa6fact#1\xa2a1");
    }
}
