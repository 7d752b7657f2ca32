//! Splits lines into cells. The `csv` crate's reader will not do: it lets a stray quote take the rest of the file
//! for one cell, and keeps neither a row's text nor a bound on its length.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use farebox_contract::MAX_EVENT_BYTES;
use memchr::{memchr, memchr_iter, memchr2};

use crate::lines::{Flaw, Line, Lines, trim};

const MAX_LINES_IN_ROW: usize = 100;

/// One row. Its `line` holds all of its text, even where a quoted cell has line breaks.
#[derive(Default)]
pub(crate) struct Record {
    pub line: Line,
    cells: Vec<Span>,
}

struct Span {
    range: Range<usize>,
    quoted: bool,
}

enum Split {
    Complete,
    /// The text ends inside quotes.
    Open,
    /// Text follows the quote that ought to end a cell.
    Broken,
}

impl Record {
    /// Where the quotes of `text` do not pair up, they count as ordinary characters.
    pub fn of(text: &str, delimiter: u8) -> Self {
        let mut record = Self { line: Line { text: text.to_owned(), ..Line::default() }, cells: Vec::new() };
        if !matches!(record.split(delimiter), Split::Complete) {
            record.split_plainly(delimiter);
        }
        record
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Trimmed, and empty past the end of the row.
    pub fn cell(&self, index: usize) -> Cow<'_, str> {
        let Some(span) = self.cells.get(index) else { return "".into() };
        let text = trim(&self.line.text[span.range.clone()]);
        if span.quoted && text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.width()).map(|index| self.cell(index))
    }

    fn split_plainly(&mut self, delimiter: u8) {
        let text = self.line.text.as_bytes();
        let mut start = 0;
        self.cells.clear();
        for end in memchr_iter(delimiter, text).chain([text.len()]) {
            self.cells.push(Span { range: start..end, quoted: false });
            start = end + 1;
        }
    }

    fn split(&mut self, delimiter: u8) -> Split {
        let text = self.line.text.as_bytes();
        let mut start = 0;
        let past_spaces = |from: usize| from + text[from..].iter().take_while(|&&byte| byte == b' ').count();
        self.cells.clear();
        while start <= text.len() {
            let opening = past_spaces(start);
            if text.get(opening) == Some(&b'"') {
                let Some(closing) = closing_quote(text, opening + 1) else { return Split::Open };
                let range = opening + 1..closing;
                let end = past_spaces(closing + 1);
                if text.get(end).is_none_or(|&byte| byte == delimiter) {
                    self.cells.push(Span { range, quoted: true });
                    start = end + 1;
                    continue;
                }
                // Quotes that only begin a cell, as in `"Old" Town`, are text if they hide nothing.
                if memchr2(delimiter, b'\n', &text[range]).is_some() {
                    return Split::Broken;
                }
            }
            let end = memchr(delimiter, &text[start..]).map_or(text.len(), |length| start + length);
            self.cells.push(Span { range: start..end, quoted: false });
            start = end + 1;
        }
        Split::Complete
    }
}

fn closing_quote(text: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

pub(crate) struct Records<R> {
    lines: Lines<R>,
    delimiter: u8,
    /// The cells in a row, once the header is known.
    width: Option<usize>,
}

impl<R: Read> Records<R> {
    pub fn new(text: R, delimiter: u8, width: Option<usize>) -> Self {
        Self { lines: Lines::new(text), delimiter, width }
    }

    /// Reads the next row that is not empty into `record`. Gives `false` at the end.
    pub fn read(&mut self, record: &mut Record) -> io::Result<bool> {
        while self.lines.read(&mut record.line)? {
            let is_whole = match record.split(self.delimiter) {
                Split::Complete => true,
                Split::Open => record.line.flaw.is_none() && self.read_rest(record)?,
                Split::Broken => false,
            };
            if !is_whole {
                record.line.flaw.get_or_insert(Flaw::OpenQuote);
                record.split_plainly(self.delimiter);
            }
            if record.line.flaw.is_some() || record.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the lines up to the closing quote. If they do not make one row, they are left to be rows of their own.
    fn read_rest(&mut self, record: &mut Record) -> io::Result<bool> {
        let first_length = record.line.text.len();
        let mut taken = Vec::new();
        let mut line = Line::default();
        while taken.len() < MAX_LINES_IN_ROW && self.lines.read(&mut line)? {
            record.line.text.extend(["\n", &line.text]);
            record.line.is_lossy |= line.is_lossy;
            let is_sound = line.flaw.is_none();
            let may_close = line.text.contains('"');
            taken.push(std::mem::take(&mut line));
            if !is_sound || record.line.text.len() > MAX_EVENT_BYTES {
                break;
            }
            if !may_close {
                continue;
            }
            match record.split(self.delimiter) {
                Split::Open => {}
                Split::Complete if self.is_one_row(record) => return Ok(true),
                _ => break,
            }
        }
        record.line.text.truncate(first_length);
        self.lines.unread(taken);
        Ok(false)
    }

    /// Two stray quotes make valid CSV of the rows between them. Those show as lines that are each as wide as a row.
    fn is_one_row(&self, record: &Record) -> bool {
        self.width.is_none_or(|width| {
            let is_row_wide = |line: &&str| memchr_iter(self.delimiter, line.as_bytes()).count() + 1 >= width;
            let text = &record.line.text;
            let hides_row = record
                .cells
                .iter()
                .map(|span| &text[span.range.clone()])
                .any(|cell| cell.contains('\n') && is_row_wide(&cell));
            record.width() == width && !(hides_row && text.lines().skip(1).any(|line| is_row_wide(&line)))
        })
    }
}
