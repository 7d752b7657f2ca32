//! One table, or one file of JSON Lines. An archive or a workbook may have several.

use std::sync::Arc;

use crate::error::Problem;
use crate::fields::Subject;
use crate::header::{Content, Vocabulary};
use crate::json_lines::JsonLines;
use crate::lines::Lines;
use crate::records::Records;
use crate::source::{Source, Text, text_of};
use crate::stored::{Bytes, SharedFile, Stored};
use crate::table::Table;
use crate::{FileError, Layout, Progress, ReadOptions, Row, Unread};

/// What is wanted of each part of one input.
pub(crate) struct Request<'a> {
    pub subject: Subject,
    pub options: &'a ReadOptions,
    pub unread: Unread,
}

impl Request<'_> {
    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary::new(self.subject.fields(), &self.options.columns)
    }
}

pub(crate) struct Part {
    name: Arc<str>,
    rows: Rows,
}

/// A reader starts only when its first row is wanted, since an archive may have thousands of files.
enum Rows {
    Table { table: Box<Table>, source: Source, records: Option<Records<Text>> },
    JsonLines { json: Box<JsonLines>, source: Source, lines: Option<Lines<Text>> },
    Piped { json: Box<JsonLines>, lines: Lines<Text> },
}

impl Part {
    /// Looks through the whole file, and refuses it if anything about it is in doubt.
    pub fn of_file(name: &str, source: Source, request: &Request) -> Result<Self, Problem> {
        let mut text = source.text()?;
        let rows = match Content::of(&mut text, &request.vocabulary())? {
            Content::Table(header) => {
                Rows::Table { table: Box::new(Table::prescan(text, header, request)?), source, records: None }
            }
            Content::JsonLines => {
                Rows::JsonLines { json: Box::new(JsonLines::prescan(text, request)?), source, lines: None }
            }
        };
        Ok(Self { name: name.into(), rows })
    }

    /// JSON Lines are read as they arrive. A table is kept until it has been seen whole.
    pub fn of_pipe(name: &str, bytes: Bytes, request: &Request) -> Result<Self, Problem> {
        let mut text = text_of(bytes, request.options.encoding)?;
        if let Content::Table(_) = Content::of(&mut text, &request.vocabulary())? {
            return Self::of_file(
                name,
                Source { stored: Stored::File(SharedFile::spool(text)?), encoding: None },
                request,
            );
        }
        let rows = Rows::Piped { json: Box::new(JsonLines::new(request)?), lines: Lines::new(text) };
        Ok(Self { name: name.into(), rows })
    }

    pub fn length(&self) -> Option<u64> {
        match &self.rows {
            Rows::Table { source, .. } | Rows::JsonLines { source, .. } => Some(source.stored.length()),
            Rows::Piped { .. } => None,
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(&self.rows, Rows::JsonLines { json, .. } if json.is_blank())
    }

    pub fn layout(&self) -> Layout {
        Layout(match &self.rows {
            Rows::Table { table, .. } => table.form(),
            Rows::JsonLines { json, .. } | Rows::Piped { json, .. } => json.form(),
        })
    }

    pub fn next(&mut self, progress: &Progress) -> Result<Option<Row>, FileError> {
        self.rows.next(&self.name, progress).map_err(|problem| problem.in_file(&self.name))
    }
}

impl Rows {
    fn next(&mut self, file: &Arc<str>, progress: &Progress) -> Result<Option<Row>, Problem> {
        let row = match self {
            Self::Table { table, source, records } => {
                let records = match records {
                    Some(records) => records,
                    None => records.insert(table.records(source.text_with_progress(progress)?)),
                };
                table.next(file, records)
            }
            Self::JsonLines { json, source, lines } => {
                let lines = match lines {
                    Some(lines) => lines,
                    None => lines.insert(Lines::new(source.text_with_progress(progress)?)),
                };
                json.next(file, lines)
            }
            Self::Piped { json, lines } => json.next(file, lines),
        };
        Ok(row?)
    }
}
