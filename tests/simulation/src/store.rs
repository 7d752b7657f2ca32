//! DynamoDB at its worst, with its stream.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::clock::Clock;
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store, Unmet};
use jiff::Timestamp;

use crate::fate::{Fate, turn};
use crate::queues::Queue;

const COMMIT_LIMIT: usize = 100;
/// The SDK's time-out for one attempt.
const LATEST_LANDING_MILLISECONDS: u64 = 8000;

pub struct MemoryStore {
    fate: Arc<Fate>,
    records: Mutex<BTreeMap<Key, Record>>,
    /// Commits whose callers have been told of a time-out, and which are still on their way.
    late: Mutex<Vec<(Timestamp, Vec<Action>)>>,
    pub(crate) stream: Queue<Record>,
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self::new(Arc::new(Fate::new(0, Timestamp::UNIX_EPOCH)))
    }
}

impl MemoryStore {
    pub(crate) fn new(fate: Arc<Fate>) -> Self {
        Self { stream: Queue::new(fate.clone()), fate, records: Mutex::default(), late: Mutex::default() }
    }

    fn records(&self) -> MutexGuard<'_, BTreeMap<Key, Record>> {
        self.records.lock().unwrap()
    }

    pub(crate) fn land_late_commits(&self) {
        for (_, actions) in self.late.lock().unwrap().extract_if(.., |(at, _)| *at <= self.fate.now()) {
            // Nobody waits for the answer any more.
            _ = self.apply(&actions);
        }
    }

    /// Whether no commit and no stream record is on its way.
    pub(crate) fn is_idle(&self) -> bool {
        self.late.lock().unwrap().is_empty() && self.stream.is_empty()
    }

    fn apply(&self, actions: &[Action]) -> Result<(), CommitError> {
        let mut records = self.records();
        let mut unmet = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            let stored = records.get(action.key());
            if !action.condition().holds(stored.map(|stored| stored.version)) {
                unmet.push(Unmet { action: index, stored: stored.cloned() });
            }
        }
        if !unmet.is_empty() {
            // An item that is busy reports that, and hides its failed condition.
            if unmet.len() > 1 && self.fate.strikes("only some failed conditions are reported", 100) {
                unmet.truncate(1);
            }
            return Err(CommitError::Unmet(unmet));
        }
        for action in actions {
            match action {
                Action::Put(record, _) => {
                    let is_new = records.insert(record.key.clone(), record.clone()).is_none();
                    if is_new && record.fact && !self.fate.strikes("a stream record expires", 10) {
                        self.stream.send(record.clone());
                    }
                }
                Action::Delete(key, _) => _ = records.remove(key),
                Action::Check(..) => {}
                Action::Add(key, amount) => {
                    let zero = || Record { key: key.clone(), version: 0, count: 0, fact: false, body: Vec::new() };
                    records.entry(key.clone()).or_insert_with(zero).count += amount;
                }
            }
        }
        Ok(())
    }

    async fn begin_read(&self) -> Result<(), Fault> {
        turn().await;
        if self.fate.strikes("a read is throttled", 4) { Err(Fault::new("throttled")) } else { Ok(()) }
    }

    /// Reads the keys from `start` on, for as long as they are `within` the query.
    async fn page(&self, start: Bound<Key>, limit: usize, within: impl Fn(&Key) -> bool) -> Result<Page, Fault> {
        self.begin_read().await?;
        let limit = if self.fate.strikes("a page is short", 50) { 1 + self.fate.index(limit.min(5)) } else { limit };
        let records: Vec<_> = (self.records().range((start, Bound::Unbounded)))
            .take_while(|(key, _)| within(key))
            .take(limit)
            .map(|(_, record)| record.clone())
            .collect();
        let next = if records.len() == limit { records.last().map(|last| last.key.clone()) } else { None };
        turn().await;
        Ok(Page { records, next })
    }
}

#[async_trait]
impl Store for MemoryStore {
    fn commit_limit(&self) -> usize {
        COMMIT_LIMIT
    }

    /// A batch is no snapshot: some of its records may be stale by the time the others are read.
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        self.begin_read().await?;
        let mut found: Vec<_> = keys.iter().map(|key| self.records().get(key).cloned()).collect();
        turn().await;
        if keys.len() > 1 && self.fate.strikes("part of a batch read is stale", 100) {
            for (key, found) in keys.iter().zip(&mut found).filter(|_| self.fate.index(2) == 0) {
                *found = self.records().get(key).cloned();
            }
        }
        Ok(found)
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let first = Key { table: range.table, partition: range.partition.clone(), sort: range.first.clone() };
        let within = |key: &Key| {
            (key.table, &key.partition) == (range.table, &range.partition)
                && range.last.as_ref().is_none_or(|last| key.sort <= *last)
        };
        self.page(after.cloned().map_or(Bound::Included(first), Bound::Excluded), limit, within).await
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let first = Key { table, partition: prefix.to_owned(), sort: String::new() };
        let within = |key: &Key| key.table == table && key.partition.starts_with(prefix);
        let mut page = self.page(after.cloned().map_or(Bound::Included(first), Bound::Excluded), limit, within).await?;
        page.records.reverse();
        Ok(page)
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        assert!(actions.len() <= COMMIT_LIMIT, "a commit has {} actions", actions.len());
        let keys: std::collections::BTreeSet<_> = actions.iter().map(Action::key).collect();
        if keys.len() < actions.len() {
            return Err(Fault::new("a commit has two actions for one key").into());
        }
        turn().await;
        if self.fate.strikes("a commit is throttled", 15) {
            return Err(Fault::new("throttled").into());
        }
        if self.fate.strikes("a transaction is cancelled", 40) {
            return Err(CommitError::Contended);
        }
        if self.fate.strikes("a commit times out and lands later", 10) {
            self.late.lock().unwrap().push((self.fate.within(LATEST_LANDING_MILLISECONDS), actions.to_vec()));
            return Err(Fault::new("timed out").into());
        }
        let result = self.apply(actions);
        turn().await;
        if self.fate.strikes("the answer to a commit is lost", 20) { Err(Fault::new("reset").into()) } else { result }
    }
}
