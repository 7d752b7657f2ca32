//! Typed access to one sort of record.

use farebox_contract::Code;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};

use super::format::{self, Decoded, Unreadable};
use super::{Action, Condition, Key, Page, Range, Record, Store, Stored, newer};
use crate::Fault;

const PAGE_RECORDS: usize = 2000;
const UNSHARDED: &str = "#";
const SHARDED: &str = "*";

/// One sort of record, holding a `T`. Its partitions are named `kind#id`, or `kind*id` where they are sharded.
pub struct Kind<T> {
    table: &'static str,
    name: &'static str,
    mark: &'static str,
    fact: bool,
    encode: fn(&T) -> Vec<u8>,
    decode: fn(&[u8]) -> Result<Decoded<T>, Unreadable>,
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

impl<T: Stored> Kind<T> {
    pub const fn new(table: &'static str, name: &'static str) -> Self {
        Self { table, name, mark: UNSHARDED, fact: false, encode: format::encode, decode: format::decode }
    }

    /// For a partition that many commits write to at once. See [`is_sharded`].
    pub const fn sharded(table: &'static str, name: &'static str) -> Self {
        Self { mark: SHARDED, ..Self::new(table, name) }
    }

    /// Records that the outbox publishes.
    pub const fn of_facts(table: &'static str, name: &'static str) -> Self {
        Self { fact: true, ..Self::new(table, name) }
    }

    /// The same records, for callers who work with `Value`. `T` is its stored twin, and alone decides the bytes.
    pub const fn converted<Value>(self) -> Kind<Value>
    where
        T: for<'a> From<&'a Value> + Into<Value>,
    {
        Kind {
            table: self.table,
            name: self.name,
            mark: self.mark,
            fact: self.fact,
            encode: |value| format::encode(&T::from(value)),
            decode: |body| Ok(format::decode::<T>(body)?.map(T::into)),
        }
    }
}

impl<T> Kind<T> {
    pub fn key(self, id: &str, sort: impl Into<String>) -> Key {
        Key { table: self.table, partition: self.partition(id), sort: sort.into() }
    }

    /// The id in a key, if the key is of this kind.
    pub fn id(self, key: &Key) -> Option<&str> {
        if key.table != self.table {
            return None;
        }
        key.partition.strip_prefix(self.name)?.strip_prefix(self.mark)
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

impl<T: Send + 'static> Kind<T> {
    pub fn put(self, key: Key, value: &T, version: u64, condition: Condition) -> Action {
        Action::Put(Record { key, version, count: 0, fact: self.fact, body: (self.encode)(value) }, condition)
    }

    /// Stores version 1, unless the key is taken.
    pub fn insert(self, key: Key, value: &T) -> Action {
        self.replace(key, value, 0)
    }

    /// Stores the next version, unless the record has changed since `version` was read.
    pub fn replace(self, key: Key, value: &T, version: u64) -> Action {
        self.put(key, value, version + 1, Condition::unchanged(version))
    }

    /// A record with fields from a newer release is a fault, except in [`tolerating_newer`](super::tolerating_newer).
    pub fn decode(self, record: &Record) -> Result<T, Fault> {
        match (self.decode)(&record.body) {
            Ok(Decoded::Whole(value)) => Ok(value),
            Ok(Decoded::Partial(value)) => {
                newer::allow_partial_read(&record.key)?;
                Ok(value)
            }
            Err(unreadable) => Err(unreadable.into_fault(&record.key)),
        }
    }

    /// Whether a record says the same as `value`. Their bytes differ if the type has gained a field since the record
    /// was written. A damaged record says nothing.
    pub fn holds(self, record: &Record, value: &T) -> Result<bool, Fault> {
        match self.decode(record) {
            Ok(stored) => Ok((self.encode)(&stored) == (self.encode)(value)),
            Err(fault) if fault.code == Some(Code::NewerRecord) => Err(fault),
            Err(_) => Ok(false),
        }
    }

    /// For a writer that overwrites records without reading them. It fails if a newer release wrote one of them.
    pub async fn check_replaceable(self, store: &dyn Store, keys: &[Key]) -> Result<(), Fault> {
        for record in store.get(keys).await?.into_iter().flatten() {
            match (self.decode)(&record.body) {
                Ok(Decoded::Partial(_)) => return Err(newer::unknown_fields(&record.key)),
                Err(newer @ Unreadable::Newer(_)) => return Err(newer.into_fault(&record.key)),
                Ok(Decoded::Whole(_)) | Err(Unreadable::Empty | Unreadable::Damaged(_)) => {}
            }
        }
        Ok(())
    }

    /// For the test that pins a stored type: panics unless `value` is written as `body`, and `body` is read as `value`.
    #[track_caller]
    pub fn assert_bytes(self, value: &T, body: &[u8]) {
        let written = (self.encode)(value);
        assert!(written == body, "a {:?} record is now written as b\"{}\"", self.name, written.escape_ascii());
        let is_read_back = matches!((self.decode)(body), Ok(Decoded::Whole(read)) if (self.encode)(&read) == body);
        assert!(is_read_back, "a {:?} record is not read as it was written", self.name);
    }

    pub async fn get(self, store: &dyn Store, key: Key) -> Result<Option<Versioned<T>>, Fault> {
        Ok(self.get_all(store, &[key]).await?.pop().flatten())
    }

    pub async fn get_all(self, store: &dyn Store, keys: &[Key]) -> Result<Vec<Option<Versioned<T>>>, Fault> {
        let decode = |record: Record| Ok(Versioned { value: self.decode(&record)?, version: record.version });
        store.get(keys).await?.into_iter().map(|record| record.map(decode).transpose()).collect()
    }

    /// The values on one page of [`Kind::scan`], and the key to go on from.
    pub async fn scan_page(
        self,
        store: &dyn Store,
        after: Option<&Key>,
        limit: usize,
    ) -> Result<(Vec<T>, Option<Key>), Fault> {
        let page = self.page(store, after, limit).await?;
        let values = page.records.iter().map(|record| self.decode(record)).collect::<Result<_, _>>()?;
        Ok((values, page.next))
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
