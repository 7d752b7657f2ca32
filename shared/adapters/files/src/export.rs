use std::io::{self, Write};

use crate::spreadsheet::guard_formula;

/// A value in an exported row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Stays text in a spreadsheet, even if it begins like a formula.
    Text(String),
    /// Digits, with a minus sign and a decimal point where needed. Anything else is written as text.
    Number(String),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn number(number: impl ToString) -> Self {
        Self::Number(number.to_string())
    }
}

/// Writes a list as CSV that is safe to open in a spreadsheet.
pub struct CsvExport<W: Write>(csv::Writer<W>);

impl<W: Write> CsvExport<W> {
    pub fn new(output: W, headers: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut export = Self(csv::Writer::from_writer(output));
        export.row(headers.into_iter().map(|header| Cell::text(header.as_ref())))?;
        Ok(export)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> io::Result<()> {
        let fields = cells.into_iter().map(|cell| match cell {
            Cell::Number(number) if is_number(&number) => number,
            Cell::Number(text) | Cell::Text(text) => guard_formula(&text).into_owned(),
        });
        // The caller must still be able to tell a closed pipe from a full disk.
        self.0.write_record(fields).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn is_number(text: &str) -> bool {
    text.strip_prefix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}
