//! The file's tables and SQLite's settings.

use std::error::Error;
use std::time::Duration;

use farebox_contract::Descriptor;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

/// Kept in the file's `user_version`.
const LAYOUT: u32 = 1;
/// How long to wait for another process's commit.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) const EMPTIED: &str = "farebox.db is empty, so its records are lost, and rides would be charged again: \
                                  restore a backup. If it never held any, remove the file";

/// For a file that no other process knows of yet.
pub(crate) fn create(connection: &mut Connection) -> rusqlite::Result<()> {
    // Fewer, larger pages save system calls in a large commit.
    connection.pragma_update(None, "page_size", 8192)?;
    // A crash then leaves no journal.
    connection.pragma_update(None, "journal_mode", "MEMORY")?;
    add_missing_tables(connection)
}

pub(crate) fn check_layout(connection: &Connection) -> Result<(), Box<dyn Error>> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => Err(EMPTIED.into()),
        1..=LAYOUT => Ok(()),
        layout => Err(format!("it has layout {layout}, from a newer farebox: upgrade this one").into()),
    }
}

pub(crate) fn prepare(connection: &mut Connection) -> Result<(), Box<dyn Error>> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    check_layout(connection)?;
    use_write_ahead_log(connection)?;
    // What is deleted may be personal data, so it must not linger in free space.
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
    // Large commits go in key order, so a larger cache would only push the rest out of the CPU's.
    connection.pragma_update(None, "cache_size", -8 * 1024)?;
    // At 256 MB. A page that several large commits have written is then copied out of the log once.
    connection.pragma_update(None, "wal_autocheckpoint", 32 * 1024)?;
    Ok(add_missing_tables(connection)?)
}

fn add_missing_tables(connection: &mut Connection) -> rusqlite::Result<()> {
    let mut missing = Vec::new();
    for table in Descriptor::all_tables() {
        if !connection.table_exists(None, table)? {
            missing.push(table);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(CURSORS)?;
    missing.into_iter().try_for_each(|table| transaction.execute_batch(&records(table)))?;
    transaction.pragma_update(None, "user_version", LAYOUT)?;
    transaction.commit()
}

/// Two processes that switch a new file at once would deadlock, so SQLite fails one of them without waiting.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let mut attempts = 1..100;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && attempts.next().is_some() => {
                std::thread::sleep(Duration::from_millis(20));
            }
            result => return result,
        }
    }
}

const CURSORS: &str = "CREATE TABLE IF NOT EXISTS cursors (
    reader TEXT NOT NULL, source TEXT NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (reader, source)
) WITHOUT ROWID";

/// Rows are appended and only the narrow index takes random writes. A row keeps its position when it is
/// replaced, so the positions of the facts are the log.
fn records(table: &str) -> String {
    format!(
        "CREATE TABLE IF NOT EXISTS \"{table}\" (
            position INTEGER PRIMARY KEY, pk TEXT NOT NULL, sk TEXT NOT NULL, version INTEGER NOT NULL,
            count INTEGER NOT NULL, fact INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE (pk, sk)
        );
        CREATE INDEX IF NOT EXISTS \"{table} facts\" ON \"{table}\" (position) WHERE fact"
    )
}
