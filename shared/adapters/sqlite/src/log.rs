//! The log of facts: their rows in the order in which they were stored, and a cursor for each reader.

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::outbox::{FactLog, Logged};
use farebox_platform::store::Record;

use crate::read::{COLUMNS, record};
use crate::{Access, SqliteStore, writers};

/// Large commits are what makes SQLite fast; this is what memory allows.
const FACTS_IN_A_BATCH: usize = 64_000;

#[async_trait]
impl FactLog for SqliteStore {
    async fn unread(&self, reader: &str, table: &'static str, after: u64, limit: usize) -> Result<Vec<Logged>, Fault> {
        let sql = format!(
            "SELECT {COLUMNS}, position FROM \"{table}\" INDEXED BY \"{table} facts\"
             WHERE fact AND position > max(?, coalesce((SELECT position FROM cursors WHERE reader = ? AND source = ?), 0))
             ORDER BY position LIMIT ?"
        );
        self.with(|connection| {
            let mut query = connection.prepare_cached(&sql)?;
            query.query_map((after, reader, table, limit), |row| Ok((row.get(6)?, record(table, row)?)))?.collect()
        })
    }

    fn batch_limit(&self) -> usize {
        FACTS_IN_A_BATCH
    }

    async fn fact_at(&self, table: &'static str, position: u64) -> Result<Record, Fault> {
        let sql = format!("SELECT {COLUMNS} FROM \"{table}\" WHERE position = ?");
        self.with(|connection| connection.prepare_cached(&sql)?.query_row([position], |row| record(table, row)))
    }

    async fn acknowledge(&self, reader: &str, table: &'static str, position: Option<u64>) -> Result<(), Fault> {
        // A cursor rests only on a fact. Facts are never deleted, so no later row can take a position behind it.
        let sql = format!(
            "INSERT INTO cursors VALUES (?, ?, coalesce(?, (SELECT max(position) FROM \"{table}\" WHERE fact), 0))
             ON CONFLICT DO UPDATE SET position = excluded.position WHERE position < excluded.position"
        );
        self.write(|connection| connection.prepare_cached(&sql)?.execute((reader, table, position)).map(drop))
    }

    fn has_running_writer(&self) -> bool {
        matches!(self.access, Access::Shared { .. }) && writers::any_at_work(&self.folder)
    }
}
