//! The real SQLite store and its log, on a disk that fails now and then.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::clock::Clock;
use farebox_platform::outbox::{FactLog, Logged};
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store};
use farebox_sqlite::SqliteStore;
use futures::FutureExt;
use jiff::Timestamp;

use crate::fate::{Fate, turn};

/// Each consumer of the local log, with each table whose facts it wants.
const ROUTES: [(&str, &str); 3] = [
    (farebox_invoicing::SERVICE, farebox_billing::SERVICE),
    (farebox_notifications::SERVICE, farebox_billing::SERVICE),
    (farebox_notifications::SERVICE, farebox_invoicing::SERVICE),
];
/// With the small ones, a scenario's few facts fill several batches, which are read ahead as a million would be.
const BATCH_LIMITS: [usize; 3] = [1, 3, 1000];
/// Longer than redelivery goes on, so that some events hold their consumer's cursor back.
const LONGEST_OUTAGE_MILLISECONDS: u64 = 30_000;

pub struct LocalStore {
    fate: Arc<Fate>,
    sqlite: SqliteStore,
    batch_limit: usize,
    outage_ends: Mutex<Timestamp>,
}

impl LocalStore {
    pub fn new(fate: Arc<Fate>) -> Self {
        let batch_limit = BATCH_LIMITS[fate.index(BATCH_LIMITS.len())];
        Self { fate, sqlite: SqliteStore::temporary().unwrap(), batch_limit, outage_ends: Mutex::new(Timestamp::MIN) }
    }

    pub fn has_unread_facts(&self) -> bool {
        ROUTES.into_iter().any(|(reader, table)| {
            let unread = self.sqlite.unread(reader, table, 0, 1).now_or_never().expect("SQLite answers at once");
            !unread.unwrap().is_empty()
        })
    }

    fn is_in_outage(&self) -> bool {
        let mut ends = self.outage_ends.lock().unwrap();
        if self.fate.now() >= *ends && self.fate.strikes("every local commit fails for a while", 10) {
            *ends = self.fate.within(LONGEST_OUTAGE_MILLISECONDS);
        }
        self.fate.now() < *ends && self.fate.is_injecting_faults()
    }

    async fn read<T>(&self, read: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        turn().await;
        if self.fate.strikes("a local read fails", 4) {
            return Err(Fault::new("disk I/O error"));
        }
        let result = read.await;
        turn().await;
        result
    }
}

#[async_trait]
impl Store for LocalStore {
    fn commit_limit(&self) -> usize {
        self.sqlite.commit_limit()
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        self.read(self.sqlite.get(keys)).await
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.read(self.sqlite.range(range, after, limit)).await
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.read(self.sqlite.scan(table, prefix, after, limit)).await
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        turn().await;
        if self.is_in_outage() || self.fate.strikes("a local commit fails", 15) {
            return Err(Fault::new("database is locked").into());
        }
        let result = self.sqlite.commit(actions).await;
        turn().await;
        if self.fate.strikes("the answer to a local commit is lost", 20) {
            return Err(Fault::new("disk I/O error").into());
        }
        result
    }
}

#[async_trait]
impl FactLog for LocalStore {
    async fn unread(&self, reader: &str, table: &'static str, after: u64, limit: usize) -> Result<Vec<Logged>, Fault> {
        self.read(self.sqlite.unread(reader, table, after, limit)).await
    }

    fn batch_limit(&self) -> usize {
        self.batch_limit
    }

    async fn fact_at(&self, table: &'static str, position: u64) -> Result<Record, Fault> {
        self.read(self.sqlite.fact_at(table, position)).await
    }

    async fn acknowledge(&self, reader: &str, table: &'static str, position: Option<u64>) -> Result<(), Fault> {
        turn().await;
        if self.fate.strikes("a cursor is not moved", 30) {
            return Err(Fault::new("database is locked"));
        }
        self.sqlite.acknowledge(reader, table, position).await?;
        turn().await;
        if self.fate.strikes("the answer to moving a cursor is lost", 30) {
            return Err(Fault::new("disk I/O error"));
        }
        Ok(())
    }

    fn has_running_writer(&self) -> bool {
        self.sqlite.has_running_writer()
    }
}
