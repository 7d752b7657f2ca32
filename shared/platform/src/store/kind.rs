use std::marker::PhantomData;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Action, Condition, Key, Page, Range, Record, Store};
use crate::Fault;

/// The first byte of every body. The rest is MessagePack, with structs as arrays: a stored type may gain
/// `#[serde(default)]` fields at its end, and must never skip, flatten or reorder one.
const FORMAT: u8 = 1;
const PAGE_RECORDS: usize = 2000;
const UNSHARDED: &str = "#";
const SHARDED: &str = "*";

/// One sort of record, holding a `T`. Its partitions are named `kind#id`, or `kind*id` where they are sharded.
pub struct Kind<T> {
    table: &'static str,
    name: &'static str,
    mark: &'static str,
    fact: bool,
    holds: PhantomData<fn() -> T>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Versioned<T> {
    pub value: T,
    pub version: u64,
}

/// A number as a sort key: its length first, so that 10 sorts after 9.
pub fn sortable(number: u64) -> String {
    let digits = number.checked_ilog10().unwrap_or(0) as u8;
    format!("{}{number}", char::from(b'a' + digits))
}

/// Whether a store that limits the writes to one key must spread this partition over several. Reading a range of it
/// then costs more calls.
pub fn is_sharded(partition: &str) -> bool {
    partition.split(UNSHARDED).next().is_some_and(|kind| kind.contains(SHARDED))
}

impl<T> Clone for Kind<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Kind<T> {}

impl<T> Kind<T> {
    pub const fn new(table: &'static str, name: &'static str) -> Self {
        Self { table, name, mark: UNSHARDED, fact: false, holds: PhantomData }
    }

    /// For a partition that many commits write to at once. See [`is_sharded`].
    pub const fn sharded(table: &'static str, name: &'static str) -> Self {
        Self { mark: SHARDED, ..Self::new(table, name) }
    }

    /// Records that the outbox publishes.
    pub const fn of_facts(table: &'static str, name: &'static str) -> Self {
        Self { fact: true, ..Self::new(table, name) }
    }

    pub fn key(self, id: &str, sort: impl Into<String>) -> Key {
        Key { table: self.table, partition: self.partition(id), sort: sort.into() }
    }

    /// The id in a key, if the key is of this kind.
    pub fn id(self, key: &Key) -> Option<&str> {
        key.partition.strip_prefix(self.name)?.strip_prefix(self.mark).filter(|_| key.table == self.table)
    }

    /// The whole partition; narrow it with `first` and `last`.
    pub fn range(self, id: &str) -> Range {
        Range { table: self.table, partition: self.partition(id), first: String::new(), last: None }
    }

    /// Every record of this kind, undecoded, in no promised order.
    pub fn records(self, store: &dyn Store) -> BoxStream<'_, Result<Record, Fault>> {
        scan(store, self.table, self.partition(""))
    }

    /// The records in a range, undecoded and in order.
    pub fn records_in(self, store: &dyn Store, range: Range) -> BoxStream<'_, Result<Record, Fault>> {
        pages(move |after| {
            let range = range.clone();
            async move { store.range(&range, after.as_ref(), PAGE_RECORDS).await }
        })
    }

    /// One page of [`Kind::records`].
    pub async fn page(self, store: &dyn Store, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        store.scan(self.table, &self.partition(""), after, limit).await
    }

    fn partition(self, id: &str) -> String {
        [self.name, self.mark, id].concat()
    }
}

impl<T: Serialize + DeserializeOwned + Send + 'static> Kind<T> {
    pub fn put(self, key: Key, value: &T, version: u64, condition: Condition) -> Action {
        let mut body = Vec::with_capacity(512);
        body.push(FORMAT);
        rmp_serde::encode::write(&mut body, value).expect("stored types encode, and a vector takes any length");
        // The copy has no spare room, and a commit holds many thousands of these.
        Action::Put(Record { key, version, count: 0, fact: self.fact, body: body.to_vec() }, condition)
    }

    /// Stores version 1, unless the key is taken.
    pub fn insert(self, key: Key, value: &T) -> Action {
        self.replace(key, value, 0)
    }

    /// Stores the next version, unless the record has changed since `version` was read.
    pub fn replace(self, key: Key, value: &T, version: u64) -> Action {
        self.put(key, value, version + 1, Condition::unchanged(version))
    }

    pub fn decode(self, record: &Record) -> Result<T, Fault> {
        let unreadable = |why: String| Fault::new(format!("the stored record {:?} {why}", record.key.partition));
        match record.body.split_first() {
            Some((&FORMAT, body)) => rmp_serde::from_slice(body).map_err(|e| unreadable(format!("is damaged: {e}"))),
            Some((format, _)) => {
                Err(unreadable(format!("has format {format}, from a newer farebox: upgrade this one")))
            }
            None => Err(unreadable("is empty".into())),
        }
    }

    pub async fn get(self, store: &dyn Store, key: Key) -> Result<Option<Versioned<T>>, Fault> {
        Ok(self.get_all(store, &[key]).await?.pop().flatten())
    }

    pub async fn get_all(self, store: &dyn Store, keys: &[Key]) -> Result<Vec<Option<Versioned<T>>>, Fault> {
        let decode = |record: Record| Ok(Versioned { value: self.decode(&record)?, version: record.version });
        store.get(keys).await?.into_iter().map(|record| record.map(decode).transpose()).collect()
    }

    /// The values in a range, in order.
    pub fn read(self, store: &dyn Store, range: Range) -> BoxStream<'_, Result<T, Fault>> {
        self.records_in(store, range).map(move |record| self.decode(&record?)).boxed()
    }

    /// Every value of this kind, in no promised order.
    pub fn scan(self, store: &dyn Store) -> BoxStream<'_, Result<T, Fault>> {
        self.records(store).map(move |record| self.decode(&record?)).boxed()
    }
}

/// The records of a table whose partition starts with `prefix`, in no promised order.
pub fn scan<'a>(store: &'a dyn Store, table: &'static str, prefix: String) -> BoxStream<'a, Result<Record, Fault>> {
    pages(move |after| {
        let prefix = prefix.clone();
        async move { store.scan(table, &prefix, after.as_ref(), PAGE_RECORDS).await }
    })
}

fn pages<'a, Fetch, Fetching>(fetch: Fetch) -> BoxStream<'a, Result<Record, Fault>>
where
    Fetch: Fn(Option<Key>) -> Fetching + Send + 'a,
    Fetching: Future<Output = Result<Page, Fault>> + Send + 'a,
{
    let pages = stream::try_unfold(Some(None), move |position: Option<Option<Key>>| {
        let fetching = position.map(&fetch);
        async move {
            let Some(fetching) = fetching else { return Ok::<_, Fault>(None) };
            let Page { records, next } = fetching.await?;
            Ok(Some((stream::iter(records).map(Ok), next.map(Some))))
        }
    });
    pages.try_flatten().boxed()
}
