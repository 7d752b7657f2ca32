//! Reads records by key, by range and by prefix.

use farebox_platform::store::{Key, Page, Range, Record};
use rusqlite::{CachedStatement, Connection, OptionalExtension, Params, Result, Row, params};

use crate::order::{Ranked, in_key_order};

/// What [`record`] reads.
pub(crate) const COLUMNS: &str = "version, count, fact, body, pk, sk";

pub(crate) fn record(table: &'static str, row: &Row) -> Result<Record> {
    record_at(Key { table, partition: row.get(4)?, sort: row.get(5)? }, row)
}

fn record_at(key: Key, row: &Row) -> Result<Record> {
    Ok(Record { key, version: row.get(0)?, count: row.get(1)?, fact: row.get(2)?, body: row.get(3)? })
}

/// Looks up records of one table.
pub(crate) struct Lookup<'a>(CachedStatement<'a>);

impl<'a> Lookup<'a> {
    pub(crate) fn new(connection: &'a Connection, table: &str) -> Result<Self> {
        let sql = format!("SELECT version, count, fact, body FROM \"{table}\" WHERE pk = ? AND sk = ?");
        connection.prepare_cached(&sql).map(Self)
    }

    pub(crate) fn get(&mut self, key: &Key) -> Result<Option<Record>> {
        self.find(key, |row| record_at(key.clone(), row))
    }

    fn find<T>(&mut self, key: &Key, read: impl FnOnce(&Row) -> Result<T>) -> Result<Option<T>> {
        self.0.query_row((&key.partition, &key.sort), read).optional()
    }
}

pub(crate) fn get(connection: &mut Connection, keys: &[Key]) -> Result<Vec<Option<Record>>> {
    // This takes the file's lock once, and unlike a transaction it can stand inside a snapshot.
    let transaction = connection.savepoint()?;
    let mut rows = vec![None; keys.len()];
    let mut bodies = Vec::new();
    for of_table in in_key_order(keys, |key| key).chunk_by(|a, b| a.table == b.table) {
        let mut lookup = Lookup::new(&transaction, of_table[0].table)?;
        for &Ranked { index, .. } in of_table {
            rows[index] = lookup.find(&keys[index], |row| {
                let start = bodies.len();
                bodies.extend_from_slice(row.get_ref(3)?.as_blob()?);
                Ok((row.get(0)?, row.get(1)?, row.get(2)?, start..bodies.len()))
            })?;
        }
    }
    // Made only now, the records lie in memory in the order in which the caller reads and frees them.
    let record = |(row, key): (Option<_>, &Key)| {
        let (version, count, fact, body): (_, _, _, std::ops::Range<usize>) = row?;
        Some(Record { key: key.clone(), version, count, fact, body: bodies[body].to_vec() })
    };
    Ok(rows.into_iter().zip(keys).map(record).collect())
}

/// A bound past all text: SQLite sorts every blob after every string.
const END: &str = "x''";

pub(crate) fn range(connection: &Connection, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page> {
    let (comparison, start) = after.map_or((">=", &range.first), |after| (">", &after.sort));
    let filter = format!("pk = ? AND sk {comparison} ? AND sk <= coalesce(?, {END})");
    page(connection, range.table, &filter, params![range.partition, start, range.last], limit)
}

pub(crate) fn scan(
    connection: &Connection,
    table: &'static str,
    prefix: &str,
    after: Option<&Key>,
    limit: usize,
) -> Result<Page> {
    let (comparison, partition, sort) = after.map_or((">=", prefix, ""), |after| (">", &after.partition, &after.sort));
    // No text holds the byte FF, so this bound is past every key with the prefix.
    let filter = format!("(pk, sk) {comparison} (?, ?) AND pk < ? || x'FF'");
    page(connection, table, &filter, params![partition, sort, prefix], limit)
}

fn page(connection: &Connection, table: &'static str, filter: &str, values: impl Params, limit: usize) -> Result<Page> {
    let mut query =
        connection.prepare_cached(&format!("SELECT {COLUMNS} FROM \"{table}\" WHERE {filter} ORDER BY pk, sk"))?;
    let records: Vec<_> = query.query_map(values, |row| record(table, row))?.take(limit).collect::<Result<_>>()?;
    let next = if records.len() == limit { records.last().map(|last| last.key.clone()) } else { None };
    Ok(Page { records, next })
}
