//! A store that reads through to a real one, and keeps its own writes in a scratch store.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::store::{Action, CommitError, Condition, Key, Page, Range, Record, Store};
use tokio::sync::RwLock;

/// A scan goes through the real store, and then through the records that only the scratch store has. In that second
/// part, the partition of the key to go on from starts with this, as no kind's name does.
const IN_SCRATCH: &str = "\0";

pub(super) struct Overlay {
    real: Arc<dyn Store>,
    scratch: Arc<dyn Store>,
    /// Keys whose real record no longer counts. The scratch store may have a new one. A commit holds the lock for
    /// writing, since it takes several steps.
    deleted: RwLock<HashSet<Key>>,
}

impl Overlay {
    pub(super) fn new(real: Arc<dyn Store>, scratch: Arc<dyn Store>) -> Self {
        Self { real, scratch, deleted: RwLock::default() }
    }

    /// A page of the real store, with each record as it stands now.
    async fn scan_real(
        &self,
        table: &'static str,
        prefix: &str,
        after: Option<&Key>,
        limit: usize,
    ) -> Result<Page, Fault> {
        let deleted = self.deleted.read().await;
        let page = self.real.scan(table, prefix, after, limit).await?;
        let written = self.scratch.get(&keys_of(&page.records)).await?;
        let mut records = Vec::with_capacity(page.records.len());
        for (real, written) in page.records.into_iter().zip(written) {
            match written {
                Some(written) => records.push(written),
                None if deleted.contains(&real.key) => {}
                None => records.push(real),
            }
        }
        let start_of_scratch = || Key { table, partition: IN_SCRATCH.into(), sort: String::new() };
        Ok(Page { records, next: Some(page.next.unwrap_or_else(start_of_scratch)) })
    }

    /// A page of the records that the real store does not have.
    async fn scan_new(
        &self,
        table: &'static str,
        prefix: &str,
        after: Option<&Key>,
        limit: usize,
    ) -> Result<Page, Fault> {
        let page = self.scratch.scan(table, prefix, after, limit).await?;
        let real = self.real.get(&keys_of(&page.records)).await?;
        let new = page.records.into_iter().zip(real).filter(|(_, real)| real.is_none());
        let next = page.next.map(|key| Key { partition: format!("{IN_SCRATCH}{}", key.partition), ..key });
        Ok(Page { records: new.map(|(record, _)| record).collect(), next })
    }

    /// Gives the scratch store each real record that a condition looks at, or to whose count something is added.
    async fn copy_what_is_needed(&self, actions: &[Action], deleted: &HashSet<Key>) -> Result<(), CommitError> {
        let needs_the_record =
            |action: &&Action| matches!(action, Action::Add(..)) || action.condition() != Condition::Always;
        let needed = actions.iter().filter(needs_the_record).map(Action::key);
        let keys: Vec<_> = needed.filter(|key| !deleted.contains(key)).cloned().collect();
        let real: Vec<_> = self.real.get(&keys).await?.into_iter().flatten().collect();
        let written = self.scratch.get(&keys_of(&real)).await?;
        let missing = real.into_iter().zip(written).filter(|(_, written)| written.is_none());
        let copies: Vec<_> = missing.map(|(record, _)| Action::Put(record, Condition::Always)).collect();
        self.scratch.commit(&copies).await
    }
}

fn keys_of(records: &[Record]) -> Vec<Key> {
    records.iter().map(|record| record.key.clone()).collect()
}

#[async_trait]
impl Store for Overlay {
    fn commit_limit(&self) -> usize {
        self.scratch.commit_limit()
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        let deleted = self.deleted.read().await;
        let mut records = self.scratch.get(keys).await?;
        for (record, real) in records.iter_mut().zip(self.real.get(keys).await?) {
            if record.is_none() && real.as_ref().is_some_and(|real| !deleted.contains(&real.key)) {
                *record = real;
            }
        }
        Ok(records)
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let deleted = self.deleted.read().await;
        let mut real = self.real.range(range, after, limit).await?;
        real.records.retain(|record| !deleted.contains(&record.key));
        let written = self.scratch.range(range, after, limit).await?;
        // Past the end of either page, the other's records may have gaps between them.
        let mut next = [real.next, written.next].into_iter().flatten().min();
        let mut merged = BTreeMap::new();
        for record in real.records.into_iter().chain(written.records) {
            if next.as_ref().is_none_or(|last| record.key <= *last) {
                merged.insert(record.key.clone(), record);
            }
        }
        let mut records: Vec<_> = merged.into_values().collect();
        if records.len() > limit {
            records.truncate(limit);
            next = records.last().map(|record| record.key.clone());
        }
        Ok(Page { records, next })
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let Some(key) = after else { return self.scan_real(table, prefix, None, limit).await };
        match key.partition.strip_prefix(IN_SCRATCH) {
            None => self.scan_real(table, prefix, after, limit).await,
            Some("") => self.scan_new(table, prefix, None, limit).await,
            Some(partition) => {
                let after = Key { partition: partition.to_owned(), ..key.clone() };
                self.scan_new(table, prefix, Some(&after), limit).await
            }
        }
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        let mut deleted = self.deleted.write().await;
        self.copy_what_is_needed(actions, &deleted).await?;
        self.scratch.commit(actions).await?;
        for action in actions {
            if let Action::Delete(key, _) = action {
                deleted.insert(key.clone());
            }
        }
        Ok(())
    }
}
