//! Prints a list of any length as a table, CSV or JSON Lines.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Result;
use farebox_contract::{Currency, Money};
use farebox_files::{Cell, CsvExport};
use farebox_platform::Error;
use futures::TryStreamExt;
use futures::stream::BoxStream;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Output, Table, one_line, unless_unread, write_json};

/// A table is aligned this many rows at a time, so that its memory is flat.
const ROWS_IN_A_PART: usize = 5000;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
}

pub enum Value {
    Text(String),
    Number(String),
    Time(Timestamp),
}

impl Value {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn optional(text: Option<impl ToString>) -> Self {
        Self::Text(text.map(|text| text.to_string()).unwrap_or_default())
    }

    pub fn number(number: impl ToString) -> Self {
        Self::Number(number.to_string())
    }

    /// In whole units.
    pub fn amount(minor_units: i64, currency: Currency) -> Self {
        Self::number(Money::new(minor_units, currency).units())
    }
}

/// One line of a list. Its columns are named like its JSON fields.
pub trait Listed: Serialize {
    const COLUMNS: &[&str];
    /// What a table says when there is no line.
    const NONE: &str;

    fn values(self) -> Vec<Value>;
}

type Lines<'a, T> = BoxStream<'a, Result<T, Error>>;

impl Output {
    pub async fn list<T: Listed>(self, lines: Lines<'_, T>, format: Format, zone: TimeZone) -> Result<()> {
        let mut out = BufWriter::new(io::stdout());
        let printed = match (self.json, format) {
            (true, _) => as_json(lines, &mut out).await,
            (false, Format::Csv) => as_csv(lines, &zone, &mut out).await,
            (false, Format::Table) => as_table(lines, zone, &mut out).await,
        };
        unless_unread(printed.and_then(|()| Ok(out.flush()?)))
    }
}

async fn as_json<T: Listed>(mut lines: Lines<'_, T>, out: &mut impl Write) -> Result<()> {
    while let Some(line) = lines.try_next().await? {
        write_json(out, &line)?;
    }
    Ok(())
}

async fn as_csv<T: Listed>(mut lines: Lines<'_, T>, zone: &TimeZone, out: &mut impl Write) -> Result<()> {
    // A file or another program gets the text exactly.
    let is_terminal = io::stdout().is_terminal();
    let mut export = CsvExport::new(out, T::COLUMNS)?;
    while let Some(line) = lines.try_next().await? {
        export.row(line.values().into_iter().map(|value| match value {
            Value::Text(text) if is_terminal => Cell::text(one_line(&text)),
            Value::Text(text) => Cell::text(text),
            Value::Number(number) => Cell::number(number),
            Value::Time(time) => Cell::text(time.display_with_offset(zone.to_offset(time))),
        }))?;
    }
    Ok(export.finish()?)
}

async fn as_table<T: Listed>(mut lines: Lines<'_, T>, zone: TimeZone, out: &mut impl Write) -> Result<()> {
    let Some(first) = lines.try_next().await? else { return Ok(writeln!(out, "{}", T::NONE)?) };
    let zone_name = zone.iana_name().unwrap_or("UTC").to_owned();
    let first = first.values();
    let mut table = Table::new(zone);
    table.row(T::COLUMNS.iter().zip(&first).map(|(column, value)| match value {
        Value::Time(_) => Value::text(format!("{} ({zone_name})", heading(column))),
        _ => Value::text(heading(column)),
    }));
    table.row(first);
    while let Some(line) = lines.try_next().await? {
        if table.len() == ROWS_IN_A_PART {
            write!(out, "{table}")?;
            table.clear();
        }
        table.row(line.values());
    }
    Ok(write!(out, "{table}")?)
}

/// `startedAt` becomes `STARTED`, and `pricingPlanId` becomes `PRICING PLAN`.
fn heading(column: &str) -> String {
    let stem = column.trim_end_matches("At").trim_end_matches("Id").trim_end_matches("On");
    let mut heading = String::new();
    for letter in stem.chars() {
        if letter.is_uppercase() {
            heading.push(' ');
        }
        heading.push(letter);
    }
    heading.to_uppercase()
}
