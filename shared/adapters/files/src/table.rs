//! Turns the rows of a CSV file into JSON objects.

use std::io;
use std::sync::Arc;

use farebox_contract::Invalid;

use crate::cells::{self, GARBLED, invalid, is_garbled};
use crate::columns::Column;
use crate::error::Problem;
use crate::fields::{Kind, METER, Subject};
use crate::header::Header;
use crate::inspection::inspect;
use crate::numbers::LoneMark;
use crate::object::Object;
use crate::part::Request;
use crate::payment::AmountForm;
use crate::records::{Record, Records};
use crate::rejects::Form;
use crate::row::Cells;
use crate::shape::Shape;
use crate::source::Text;
use crate::times::{Clock, Times};
use crate::{Row, StatusMapping, contact, payment};

pub(crate) struct Table {
    subject: Subject,
    shape: Shape,
    clock: Clock,
    statuses: Vec<StatusMapping>,
    record: Record,
}

impl Table {
    pub fn prescan(text: Text, header: Header, request: &Request) -> Result<Self, Problem> {
        let shape = Shape::new(header, request)?;
        let clock = inspect(&shape, text, request)?;
        let statuses = request.options.statuses.clone();
        Ok(Self { subject: request.subject, shape, clock, statuses, record: Record::default() })
    }

    pub fn form(&self) -> Form {
        let Header { delimiter, names, .. } = &self.shape.header;
        Form::Csv { delimiter: *delimiter, headers: names.clone(), date_order: self.clock.order }
    }

    pub fn records(&self, text: Text) -> Records<Text> {
        self.shape.records(text)
    }

    pub fn next(&mut self, file: &Arc<str>, records: &mut Records<Text>) -> io::Result<Option<Row>> {
        while records.read(&mut self.record)? {
            if self.shape.is_data(&self.record) {
                let (json, cells) = self.read();
                let cells = cells.into_visible();
                let line = &mut self.record.line;
                let text = std::mem::take(&mut line.text);
                let oversize = line.oversize();
                return Ok(Some(Row { file: file.clone(), line: line.number, text, json, oversize, cells }));
            }
        }
        Ok(None)
    }

    fn cells(&self) -> Cells {
        let text = |column: &Column| match column.field.kind {
            Kind::Text if column.indices.len() > 1 => contact::joined(&column.parts(&self.record).collect::<Vec<_>>()),
            _ => column.text(&self.record).into_owned(),
        };
        Cells(self.shape.columns.iter().map(|column| (column.field.name, text(column))).collect())
    }

    fn read(&self) -> (Result<String, Invalid>, Cells) {
        let Some(times) = &self.shape.times else {
            let cells = self.cells();
            return (self.payment_or_contact(&cells), cells);
        };
        match self.ride(times) {
            Ok(json) => (Ok(json), Cells::default()),
            Err(reason) => (Err(reason), self.cells()),
        }
    }

    fn payment_or_contact(&self, cells: &Cells) -> Result<String, Invalid> {
        self.shape.check(&self.record)?;
        for (column, (_, text)) in self.shape.columns.iter().zip(&cells.0) {
            self.check(column, text).map_err(|problem| invalid(column, &self.record, problem))?;
        }
        match self.subject {
            Subject::Payments => payment::json(cells, AmountForm::WholeUnits, &self.statuses),
            _ => contact::json(cells),
        }
    }

    fn ride(&self, times: &Times) -> Result<String, Invalid> {
        self.shape.check(&self.record)?;
        let mut object = Object::new();
        for column in &self.shape.columns {
            match column.field.kind {
                Kind::Start => {
                    let (started_at, ended_at) = self.clock.span(times, &self.record, self.point())?;
                    object.instant("startedAt", started_at);
                    object.instant("endedAt", ended_at);
                }
                Kind::End | Kind::Duration { .. } | Kind::Zone => {}
                _ => self.add(column, &mut object).map_err(|problem| invalid(column, &self.record, problem))?,
            }
        }
        Ok(object.finish())
    }

    fn check(&self, column: &Column, text: &str) -> Result<(), &'static str> {
        if is_garbled(column.field, text) {
            return Err(GARBLED);
        }
        match column.field.kind {
            Kind::Id => column.parts(&self.record).try_for_each(|part| cells::check_id(&part)),
            _ => Ok(()),
        }
    }

    fn add(&self, column: &Column, object: &mut Object) -> Result<(), &'static str> {
        let field = column.field;
        let text = column.text(&self.record);
        self.check(column, &text)?;
        match field.kind {
            METER | Kind::Seconds => {
                cells::add_measure(
                    object,
                    field,
                    &text,
                    |mark| if mark == '.' { self.point() } else { LoneMark::Unknown },
                )?;
            }
            // No ride goes a thousand kilometres.
            Kind::Distance { .. } => cells::add_measure(object, field, &text, |_| LoneMark::Decimal)?,
            _ if cells::is_null(&text) => {}
            _ => object.text(field.key, &text),
        }
        Ok(())
    }

    /// What the mark in `1.234` is. Countries that group digits by points do not delimit by commas.
    fn point(&self) -> LoneMark {
        if self.shape.header.delimiter == b',' { LoneMark::Decimal } else { LoneMark::Unknown }
    }
}
