//! Turns the rows of a CSV file into JSON objects.

use std::io;

use farebox_contract::{Currency, Invalid};
use rust_decimal::Decimal;

use crate::cells::{self, invalid};
use crate::columns::{self, Column};
use crate::error::Problem;
use crate::fields::{Field, Kind, METER};
use crate::header::{Header, Vocabulary};
use crate::numbers::LoneMark;
use crate::object::Object;
use crate::records::{Record, Records};
use crate::rejects::{Form, noted_date_order};
use crate::shape::Shape;
use crate::source::{Stored, Text};
use crate::times::Clock;
use crate::{Progress, ReadOptions, Row};

pub(crate) struct Table {
    shape: Shape,
    clock: Clock,
    records: Records<Text>,
    record: Record,
}

impl Table {
    /// Looks through the whole file, and refuses it if anything about it is in doubt.
    pub fn open(
        stored: &Stored,
        header: Header,
        fields: &'static [Field],
        options: &ReadOptions,
    ) -> Result<(Self, Progress), Problem> {
        let shape = Shape { columns: columns::resolve(fields, &header.names, &options.columns)?, header };
        let survey = shape.survey(stored.pass()?.text, &Vocabulary::new(fields, &options.columns))?;
        let clock = survey.settle(options, shape.header.names.iter().find_map(|name| noted_date_order(name)))?;
        let pass = stored.pass()?;
        Ok((Self { records: shape.records(pass.text), shape, clock, record: Record::default() }, pass.progress))
    }

    pub fn form(&self) -> Form {
        let Header { delimiter, names, .. } = &self.shape.header;
        Form::Csv { delimiter: *delimiter, headers: names.clone(), date_order: self.clock.order }
    }

    pub fn next(&mut self) -> io::Result<Option<Row>> {
        while self.records.read(&mut self.record)? {
            if self.shape.is_data(&self.record) {
                let json = self.json();
                let is_sound_ride = json.is_ok() && self.shape.times().is_some();
                let cells = if is_sound_ride { Vec::new() } else { self.cells() };
                let line = &mut self.record.line;
                let text = std::mem::take(&mut line.text);
                return Ok(Some(Row { line: line.number, text, json, oversize: line.oversize(), cells }));
            }
        }
        Ok(None)
    }

    fn cells(&self) -> Vec<(&'static str, String)> {
        self.shape.columns.iter().map(|column| (column.field.name, column.text(&self.record).into_owned())).collect()
    }

    fn json(&self) -> Result<String, Invalid> {
        let record = &self.record;
        self.shape.check(record)?;
        let mut object = Object::new();
        for column in &self.shape.columns {
            match (column.field.kind, self.shape.times()) {
                (Kind::Start, Some(times @ [start, end])) => {
                    let (started_at, ended_at) = self.clock.span(times, record)?;
                    object.instant(start.field.key, started_at);
                    object.instant(end.field.key, ended_at);
                }
                (Kind::End, _) => {}
                _ => self.add(column, &mut object).map_err(|problem| match problem {
                    Fault::Here(problem) => invalid(column, record, problem),
                    Fault::Elsewhere(invalid) => invalid,
                })?,
            }
        }
        Ok(object.finish())
    }

    fn add(&self, column: &Column, object: &mut Object) -> Result<(), Fault> {
        let (Field { key, kind, .. }, text) = (column.field, column.text(&self.record));
        if *kind != Kind::Remark && !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("has characters that were lost in decoding; check --encoding".into());
        }
        match *kind {
            Kind::Id => {
                column.parts(&self.record).try_for_each(|part| cells::check_id(&part))?;
                object.text(key, &text);
            }
            Kind::Label | Kind::Remark if cells::is_null(&text) => {}
            Kind::Text if cells::is_null(&text) => object.text(key, ""),
            Kind::Label | Kind::Remark | Kind::Text => object.text(key, &text),
            Kind::Distance { .. } | Kind::Seconds if cells::is_placeholder(&text) => {}
            Kind::Distance { millimeters_per_unit } => {
                let meters = self.quantity(*kind, &text)?.checked_mul(Decimal::new(millimeters_per_unit.into(), 3));
                object.number(key, meters.ok_or("is too large")?);
            }
            Kind::Seconds => match self.quantity(*kind, &text)? {
                seconds if seconds.is_integer() => object.number(key, seconds),
                _ => return Err("is not a whole number of seconds".into()),
            },
            Kind::Amount => object.text(key, &cells::amount(&text, self.currency()?)?.to_string()),
            Kind::Currency => object.text(key, self.currency()?.code()),
            Kind::Start | Kind::End => {}
        }
        Ok(())
    }

    fn quantity(&self, kind: Kind, text: &str) -> Result<Decimal, &'static str> {
        // No ride goes a thousand kilometres, and countries that group digits by points do not delimit by commas.
        let is_large_unit = !matches!(kind, METER | Kind::Seconds);
        cells::quantity(text, |mark| match (mark, self.shape.header.delimiter) {
            ('.', b',') => LoneMark::Decimal,
            _ if is_large_unit => LoneMark::Decimal,
            _ => LoneMark::Unknown,
        })
    }

    fn currency(&self) -> Result<Currency, Fault> {
        let column = self.shape.column(Kind::Currency).ok_or("has no currency")?;
        let unknown = |_| Fault::Elsewhere(invalid(column, &self.record, "is not a currency code, such as EUR"));
        column.text(&self.record).to_ascii_uppercase().parse().map_err(unknown)
    }
}

enum Fault {
    Here(&'static str),
    /// In another field, on which this one depends.
    Elsewhere(Invalid),
}

impl From<&'static str> for Fault {
    fn from(problem: &'static str) -> Self {
        Self::Here(problem)
    }
}
