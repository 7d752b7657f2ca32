//! Which rows of a CSV file are data, and whether they fit its header.

use farebox_contract::Invalid;

use crate::columns::{self, Column};
use crate::error::Problem;
use crate::header::Header;
use crate::part::Request;
use crate::records::{Record, Records};
use crate::source::Text;
use crate::times::Times;

pub(crate) struct Shape {
    pub header: Header,
    pub columns: Vec<Column>,
    /// Only rides have them.
    pub times: Option<Times>,
}

impl Shape {
    pub fn new(header: Header, request: &Request) -> Result<Self, Problem> {
        match columns::resolve(request.subject.fields(), &header.names, &request.options.columns) {
            Ok(columns) => Ok(Self { times: Times::among(&columns), header, columns }),
            Err(problem) => {
                let problem = if header.is_lossy { Problem::not_utf8(header.line).to_string() } else { problem };
                Err(if header.may_be_wanted { Problem::Refused(problem) } else { Problem::Unrelated(problem) })
            }
        }
    }

    pub fn records(&self, text: Text) -> Records<Text> {
        Records::new(text, self.header.delimiter, Some(self.header.names.len()))
    }

    /// The header comes again where files were joined. Above it, only a row with every required cell is data: a
    /// spreadsheet can sort the header in among its rows.
    pub fn is_data(&self, record: &Record) -> bool {
        if record.line.number < self.header.line {
            let mut required = self.columns.iter().filter(|column| column.field.is_required);
            return self.check(record).is_ok()
                && required.all(|column| !column.text(record).is_empty())
                && record.cells().filter(|cell| !cell.is_empty()).count() > 2;
        }
        !self.header.names.iter().enumerate().all(|(index, name)| *name == record.cell(index))
    }

    /// In a row with a cell too many or too few, values may have slipped into other columns or been cut short.
    pub fn check(&self, record: &Record) -> Result<(), Invalid> {
        if let Some(flaw) = record.line.flaw {
            return Err(flaw.into());
        }
        let names = &self.header.names;
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if (named..=names.len()).contains(&record.width()) {
            return Ok(());
        }
        Err(Invalid::whole(format!("the header has {} cells, but the row has {}", names.len(), record.width())))
    }
}
