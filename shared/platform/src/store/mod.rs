//! The store port: the little that DynamoDB and SQLite both do well.

pub mod compact_time;
mod format;
mod kind;
mod newer;
mod packing;
mod shared_records;
mod stored;
mod tolerant;

use async_trait::async_trait;

pub use farebox_platform_derive::Stored;
pub use kind::{Kind, Versioned, is_sharded, scan, sortable};
pub use newer::{guarded, tolerating_newer};
pub use packing::{commit_each, in_parallel, pack_commits, quick_order};
pub use shared_records::{CauseRecord, MoneyRecord};
pub use stored::Stored;

use crate::Fault;

/// Reads see every commit that has been answered.
#[async_trait]
pub trait Store: Send + Sync {
    /// The most actions that one commit takes.
    fn commit_limit(&self) -> usize;

    /// One answer for each key, in order. Keys may repeat, and be any number.
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault>;

    /// The records of one partition, ordered by the bytes of their sort keys.
    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault>;

    /// The records of a table whose partition starts with `prefix`, in no promised order.
    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault>;

    /// Applies all actions or none. No two may have the same key.
    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError>;

    /// Clears what was deleted or replaced out of any log that the store keeps beside its records.
    async fn purge(&self) -> Result<(), Fault> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// A table that a service descriptor owns.
    pub table: &'static str,
    /// At most 2,000 bytes.
    pub partition: String,
    /// At most 1,000 bytes. It may be empty.
    pub sort: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub key: Key,
    /// What conditions compare. The writer chooses it.
    pub version: u64,
    /// What [`Action::Add`] moves.
    pub count: i64,
    /// The outbox publishes a fact once it is first stored, and not again when it is replaced.
    pub fact: bool,
    /// At most [`Record::MAX_BODY_BYTES`].
    pub body: Vec<u8>,
}

impl Record {
    /// Leaves room for the keys in a DynamoDB item of 400 KB.
    pub const MAX_BODY_BYTES: usize = 380 * 1024;
}

/// Sort keys from `first` to `last`, both included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub table: &'static str,
    pub partition: String,
    pub first: String,
    /// `None` runs to the end of the partition.
    pub last: Option<String>,
}

/// A page may be short, or even empty, and still have a next one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub records: Vec<Record>,
    /// Pass it as `after` for the next page.
    pub next: Option<Key>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Put(Record, Condition),
    Delete(Key, Condition),
    Check(Key, Condition),
    /// Adds to a record's count. A missing record starts at zero, with version 0 and an empty body.
    Add(Key, i64),
}

impl Action {
    pub fn key(&self) -> &Key {
        match self {
            Self::Put(Record { key, .. }, _) | Self::Delete(key, _) | Self::Check(key, _) | Self::Add(key, _) => key,
        }
    }

    pub fn condition(&self) -> Condition {
        match self {
            Self::Put(_, condition) | Self::Delete(_, condition) | Self::Check(_, condition) => *condition,
            Self::Add(..) => Condition::Always,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Absent,
    /// The record exists and has this version.
    Version(u64),
    /// The record is absent, or has at most this version.
    AtMost(u64),
}

impl Condition {
    /// The record is still as it was read. Version 0 stands for one that was absent.
    pub fn unchanged(version: u64) -> Self {
        match version {
            0 => Self::Absent,
            version => Self::Version(version),
        }
    }

    pub fn holds(self, stored_version: Option<u64>) -> bool {
        match self {
            Self::Always => true,
            Self::Absent => stored_version.is_none(),
            Self::Version(version) => stored_version == Some(version),
            Self::AtMost(version) => stored_version.is_none_or(|stored| stored <= version),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommitError {
    /// Nothing was written. Lists failed conditions, at least one, in the order of their actions.
    #[error("another writer changed the same records; try again")]
    Unmet(Vec<Unmet>),
    /// Nothing was written: another commit was at work on one of the keys.
    #[error("another writer was busy with the same records; try again")]
    Contended,
    /// The commit may or may not have happened.
    #[error(transparent)]
    Fault(#[from] Fault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    /// The action's position in the commit.
    pub action: usize,
    pub stored: Option<Record>,
}

impl From<CommitError> for Fault {
    fn from(error: CommitError) -> Self {
        match error {
            CommitError::Fault(fault) => fault,
            CommitError::Unmet(_) | CommitError::Contended => Self::new(error),
        }
    }
}

impl From<CommitError> for crate::Error {
    fn from(error: CommitError) -> Self {
        Self::Fault(error.into())
    }
}
