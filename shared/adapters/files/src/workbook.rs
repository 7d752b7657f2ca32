//! Writes the sheets of an .xlsx workbook as CSV, so that one reader serves both. Each line has its row's number.

use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use rust_decimal::Decimal;
use rust_decimal::prelude::FromPrimitive;

use crate::archive::{Allowance, Member};
use crate::error::Problem;
use crate::packing::damaged;
use crate::source::Source;
use crate::stored::{SharedFile, Stored};

const MAX_COLUMNS: u32 = 16_384;
/// A spreadsheet keeps 15 digits of a number, so a longer id has lost its last ones.
const FIRST_ROUNDED_NUMBER: f64 = 1e15;
const MILLISECONDS_IN_DAY: f64 = 86_400_000.0;

type Workbook = Xlsx<BufReader<SharedFile>>;

pub(crate) fn sheets(name: &str, file: SharedFile, allowance: &mut Allowance) -> Result<Vec<Member>, Problem> {
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
    let mut members = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let source = match (sheet.typ, sheet.visible) {
            (SheetType::WorkSheet, SheetVisible::Visible) => {
                let csv = SharedFile::new(as_csv(&mut workbook, &sheet.name, allowance)?)?;
                Ok(Source { stored: Stored::File(csv), encoding: None })
            }
            (SheetType::WorkSheet, _) => Err(Problem::Unrelated("the sheet is hidden".into())),
            _ => continue,
        };
        members.push(Member { name: format!("{name}/{}", sheet.name), source });
    }
    Ok(members)
}

fn as_csv(workbook: &mut Workbook, sheet: &str, allowance: &mut Allowance) -> Result<File, Problem> {
    let width = width(workbook, sheet)?;
    let mut csv =
        Csv { writer: csv::Writer::from_writer(tempfile::tempfile()?), row: 0, cells: vec![String::new(); width] };
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = text(cell.get_value(), format.map_or("", |format| &format.format_code));
        if text.is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        if row < csv.row {
            return Err(Problem::Refused(format!("the rows of the sheet {sheet:?} are out of order; save it again")));
        }
        allowance.spend(text.len() as u64)?;
        while csv.row < row {
            csv.end_row(allowance)?;
        }
        csv.cells[column as usize] = text;
    }
    csv.end_row(allowance)?;
    Ok(csv.writer.into_inner().map_err(|error| error.into_error())?)
}

/// The size that a sheet states is often wrong, or counts cells that have only a colour.
fn width(workbook: &mut Workbook, sheet: &str) -> Result<usize, Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut last_column = 0;
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        if *cell.get_value() != DataRef::Empty {
            last_column = last_column.max(cell.get_position().1);
        }
    }
    if last_column >= MAX_COLUMNS {
        return Err(Problem::Refused(format!("the sheet {sheet:?} has more columns than a workbook can have")));
    }
    Ok(last_column as usize + 1)
}

struct Csv {
    writer: csv::Writer<File>,
    /// The row that `cells` belong to, counted from 0.
    row: u32,
    cells: Vec<String>,
}

impl Csv {
    fn end_row(&mut self, allowance: &mut Allowance) -> Result<(), Problem> {
        allowance.spend(self.cells.len() as u64)?;
        self.writer.write_record(self.cells.iter().map(|cell| cell.replace(['\r', '\n'], " "))).map_err(damaged)?;
        self.cells.iter_mut().for_each(String::clear);
        self.row = self.row.saturating_add(1);
        Ok(())
    }
}

/// A cell's whole value, of which its `format` may show less.
fn text(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Int(value) => number(*value as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(value) => date_or_time(value, format),
        DataRef::Error(error) => error.to_string(),
    }
}

fn number(value: f64, format: &str) -> String {
    let digits = Decimal::from_f64(value).and_then(|exact| exact.round_sf(15));
    let digits = match digits {
        Some(digits) if value.abs() < FIRST_ROUNDED_NUMBER => digits,
        _ => return format!("{value:.14E}"),
    };
    // A format such as 00000 is how a sheet keeps the leading zeros of ids and postcodes.
    let is_padded = value >= 0.0 && format.bytes().all(|byte| byte == b'0');
    let width = if is_padded { format.len().min(32) } else { 0 };
    format!("{:0>width$}", digits.normalize().to_string())
}

fn date_or_time(value: &ExcelDateTime, format: &str) -> String {
    let days = value.as_f64();
    if days < 0.0 {
        return days.to_string();
    }
    let milliseconds = (days * MILLISECONDS_IN_DAY).round() as u64;
    if value.is_duration() || days < 1.0 {
        return clock(milliseconds);
    }
    let (year, month, day, ..) = value.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let time_of_day = milliseconds % MILLISECONDS_IN_DAY as u64;
    // A date alone must not pass for a ride at midnight.
    if time_of_day == 0 && !format.contains(':') { date } else { format!("{date} {}", clock(time_of_day)) }
}

fn clock(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => time,
        fraction => format!("{time}.{fraction:03}"),
    }
}
