//! Finds out from its first lines whether a file is JSON Lines or CSV, and where a table's header is.

use std::io::Read;

use farebox_contract::MAX_EVENT_BYTES;

use crate::ColumnMapping;
use crate::dates::Written;
use crate::error::Problem;
use crate::fields::{Field, plain};
use crate::json_text::Opening;
use crate::lines::{Line, Lines, trim};
use crate::packing::refuse_tar;
use crate::records::{Record, Records};
use crate::rejects::REASON;
use crate::source::{Text, peek};
use crate::zones;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down a header is looked for.
const HEAD_LINES: usize = 50;
const HEAD_BYTES: u64 = 4 * MAX_EVENT_BYTES as u64;
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const NOT_TEXT: &str = "this is not UTF-8 text; if it is text, name its encoding, such as --encoding utf-16le";

pub(crate) enum Content {
    /// An empty file is a case of it.
    JsonLines,
    Table(Header),
}

pub(crate) struct Header {
    pub line: u64,
    pub delimiter: u8,
    /// One for each cell of a row. Those at the end may be empty.
    pub names: Vec<String>,
    /// It has bytes that are not UTF-8.
    pub is_lossy: bool,
    /// Its names or its first rows look like what is imported, so that skipping the table could lose some of that.
    pub may_be_wanted: bool,
}

/// Knows the headers that are worth looking for.
pub(crate) struct Vocabulary {
    fields: &'static [Field],
    mapped: Vec<String>,
}

impl Vocabulary {
    pub fn new(fields: &'static [Field], mappings: &[ColumnMapping]) -> Self {
        let headers = mappings.iter().flat_map(|mapping| mapping.headers.split('+').chain([mapping.headers.as_str()]));
        Self { fields, mapped: headers.map(plain).filter(|header| !header.is_empty()).collect() }
    }

    fn known_cells(&self, record: &Record) -> usize {
        record.cells().filter(|cell| self.knows(cell)).count()
    }

    fn knows(&self, header: &str) -> bool {
        let name = plain(header);
        let holds = |field: &Field| {
            field.is_known_as(&name) || (field.is_time() && field.is_known_as(&plain(zones::split_header(header).0)))
        };
        !name.is_empty() && (self.mapped.contains(&name) || self.fields.iter().any(holds))
    }

    /// A known word or two among the data can be chance.
    pub fn is_header(&self, record: &Record) -> bool {
        self.known_cells(record) >= self.fields.iter().filter(|field| field.is_required).count().max(2)
    }
}

impl Content {
    pub fn of(text: &mut Text, vocabulary: &Vocabulary) -> Result<Self, Problem> {
        let (is_json, head) = peek(text, |text| is_json(text.take(HEAD_BYTES), vocabulary));
        if head.starts_with(ZIP_MAGIC) {
            return Err(Problem::Refused("this is a zip archive or a workbook, compressed again; unpack it".into()));
        }
        refuse_tar(&head)?;
        if is_binary(&head) {
            return Err(Problem::Unrelated(NOT_TEXT.into()));
        }
        if is_json? {
            return Ok(Self::JsonLines);
        }
        Ok(Header::find(&head, vocabulary)?.map_or(Self::JsonLines, Self::Table))
    }
}

fn is_binary(head: &[u8]) -> bool {
    let start = &head[..head.len().min(32)];
    start.contains(&0) && str::from_utf8(start).is_err_and(|error| error.error_len().is_some())
}

impl Header {
    fn find(head: &[u8], vocabulary: &Vocabulary) -> Result<Option<Self>, Problem> {
        let mut best: Option<((usize, usize), u8, Record)> = None;
        for delimiter in DELIMITERS {
            for record in first_rows(head, delimiter) {
                let rank = (vocabulary.known_cells(&record), record.cells().filter(|cell| !cell.is_empty()).count());
                // Among rows that name no more fields, a data row must not win by being fuller than the header.
                if best.as_ref().is_none_or(|(best, ..)| rank.0 > best.0 || (rank.0 == 0 && rank > *best)) {
                    best = Some((rank, delimiter, record));
                }
            }
        }
        let Some(((known, _), delimiter, record)) = best else { return Ok(None) };
        if record.line.text.contains('\0') {
            return Err(Problem::Unrelated(NOT_TEXT.into()));
        }
        let has_two_times = |row: Record| row.cells().filter(|cell| Written::parse(cell).is_some()).count() >= 2;
        let mut header = Self {
            line: record.line.number,
            delimiter,
            names: record.cells().map(Into::into).collect(),
            is_lossy: record.line.is_lossy,
            may_be_wanted: known >= 2 || first_rows(head, delimiter).any(has_two_times),
        };
        if header.lacks_final_delimiter(head) {
            header.names.push(String::new());
        }
        Ok(Some(header))
    }

    /// A column without a header goes by its number.
    pub fn name_of(&self, index: usize) -> String {
        if self.names[index].is_empty() { unnamed(index) } else { self.names[index].clone() }
    }

    /// Some exports end every row with a delimiter, except the header.
    fn lacks_final_delimiter(&self, head: &[u8]) -> bool {
        let rows: Vec<_> = first_rows(head, self.delimiter).filter(|row| row.line.number > self.line).collect();
        let width = self.names.len();
        let longer = rows.iter().filter(|row| row.width() == width + 1 && row.cell(width).is_empty()).count();
        2 * longer > rows.len() && !self.names.iter().any(|name| name.starts_with(REASON))
    }
}

pub(crate) fn unnamed(index: usize) -> String {
    format!("column {}", index + 1)
}

fn first_rows(head: &[u8], delimiter: u8) -> impl Iterator<Item = Record> {
    let mut records = Records::new(head, delimiter, None);
    let rows = std::iter::from_fn(move || {
        let mut record = Record::default();
        let has_record = records.read(&mut record).ok()?;
        if has_record { Some(record) } else { None }
    });
    rows.take(HEAD_LINES)
}

/// Reads no further than the first line of JSON, since more may be slow to come down a pipe.
fn is_json(text: impl Read, vocabulary: &Vocabulary) -> Result<bool, Problem> {
    let mut lines = Lines::new(text);
    let mut line = Line::default();
    let mut count = 0;
    let mut has_header = false;
    let mut has_brace = false;
    let mut refusal = None;
    while count < HEAD_LINES && lines.read(&mut line)? {
        let text = trim(&line.text);
        count += usize::from(!text.is_empty());
        if has_header || text.is_empty() {
            continue;
        }
        // What looked like JSON of another shape is only a bad line if a whole object follows it.
        if let Some(problem) = refusal {
            return if line.text.starts_with('{') && text.ends_with('}') { Ok(true) } else { Err(problem) };
        }
        match Opening::of(text) {
            Some(Opening::Object) => return Ok(true),
            Some(Opening::Other(problem)) => refusal = Some(problem),
            None => has_header = DELIMITERS.iter().any(|&d| vocabulary.is_header(&Record::of(text, d))),
        }
        has_brace |= text.starts_with('{') && text.contains(':');
    }
    refusal.map_or(Ok(has_brace && !has_header), Err)
}
