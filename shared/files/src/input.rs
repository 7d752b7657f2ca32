use std::path::Path;

use crate::error::Problem;
use crate::fields::{CONTACTS, Field, PAYMENTS, RIDES};
use crate::header::{Header, Vocabulary};
use crate::json_lines::{self, JsonLines};
use crate::rejects::Form;
use crate::source::Pass;
use crate::table::Table;
use crate::{FileError, Layout, Progress, ReadOptions, Row};

/// The rows of CSV or JSON Lines, gzipped or not. The path `-` is standard input.
///
/// An ambiguous file fails on opening, before it gives any row. After an error there are no more rows.
pub struct InputFile {
    name: String,
    progress: Progress,
    layout: Layout,
    rows: Option<Rows>,
}

enum Rows {
    JsonLines(JsonLines),
    Table(Box<Table>),
}

impl InputFile {
    /// A CSV row gives a plain ride: the `data` of RentalEnded.
    pub fn rides(path: &Path, options: &ReadOptions) -> Result<Self, FileError> {
        Self::open(path, RIDES, options)
    }

    /// A CSV row gives a string for each contact column that the file has, even where the cell is empty.
    pub fn contacts(path: &Path, options: &ReadOptions) -> Result<Self, FileError> {
        Self::open(path, CONTACTS, options)
    }

    /// A CSV row gives strings, with `amount` as a decimal in whole units, such as `"12.50"`.
    pub fn payments(path: &Path, options: &ReadOptions) -> Result<Self, FileError> {
        Self::open(path, PAYMENTS, options)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    pub fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn open(path: &Path, fields: &'static [Field], options: &ReadOptions) -> Result<Self, FileError> {
        let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        let (rows, progress) = Rows::open(path, fields, options).map_err(|problem| problem.in_file(&name))?;
        let layout = Layout(match &rows {
            Rows::JsonLines(_) => Form::JsonLines { is_decoded: options.encoding.is_some() },
            Rows::Table(table) => table.form(),
        });
        Ok(Self { name, progress, layout, rows: Some(rows) })
    }
}

impl Rows {
    fn open(path: &Path, fields: &'static [Field], options: &ReadOptions) -> Result<(Self, Progress), Problem> {
        let (mut pass, stored) = Pass::open(path, options.encoding)?;
        if let Some(header) = Header::find(&mut pass, &Vocabulary::new(fields, &options.columns))? {
            let stored = stored.map_or_else(|| pass.spool(), Ok)?;
            let (table, progress) = Table::open(&stored, header, fields, options)?;
            return Ok((Self::Table(Box::new(table)), progress));
        }
        if let Some(stored) = stored {
            json_lines::check_encoding(pass.text)?;
            pass = stored.pass()?;
        }
        Ok((Self::JsonLines(JsonLines::new(pass.text, options.encoding.is_some())), pass.progress))
    }
}

impl Iterator for InputFile {
    type Item = Result<Row, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = match self.rows.as_mut()? {
            Rows::JsonLines(lines) => lines.next(),
            Rows::Table(table) => table.next(),
        };
        if !matches!(row, Ok(Some(_))) {
            self.rows = None;
        }
        row.map_err(|error| Problem::from(error).in_file(&self.name)).transpose()
    }
}
