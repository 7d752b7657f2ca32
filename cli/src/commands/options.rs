//! Options that several commands take.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use farebox_files::{ColumnMapping, Encoding, ReadOptions};
use farebox_operations::Days;
use farebox_sqlite::SqliteStore;
use jiff::civil::Date;

use crate::output::Format;

#[derive(clap::Args)]
pub struct Listing {
    /// How to print the list
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct DayRange {
    /// Only from this day on, in the settings' time zone
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = day)]
    from: Option<Date>,
    /// Only up to and including this day
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = day)]
    to: Option<Date>,
}

fn day(text: &str) -> Result<Date, &'static str> {
    text.parse().map_err(|_| "write a day like 2026-11-30")
}

impl From<DayRange> for Days {
    fn from(DayRange { from, to }: DayRange) -> Self {
        Self { from, to }
    }
}

#[derive(clap::Args)]
pub struct CsvForm {
    /// Take a field from this column; `+` joins several cells with a space
    #[arg(long = "column", value_name = "FIELD=HEADER[+HEADER…]")]
    columns: Vec<ColumnMapping>,
    /// The encoding of a file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl From<CsvForm> for ReadOptions {
    fn from(CsvForm { columns, encoding }: CsvForm) -> Self {
        Self { columns, encoding, ..Self::default() }
    }
}

#[derive(clap::Args)]
pub struct Import {
    /// CSV, .xlsx or JSON Lines, also in .gz, .xz or .zip; `-` is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub form: CsvForm,
    /// Write rejected rows here with their reasons, to mend and import again
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,
    /// Show what would be imported, and store nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// Where `--dry-run` keeps its writes. It is gone when the command ends.
pub fn scratch_store() -> Result<Arc<SqliteStore>> {
    Ok(Arc::new(SqliteStore::temporary()?))
}
