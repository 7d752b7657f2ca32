//! Decides which columns hold each field.

use std::borrow::Cow;

use farebox_contract::excerpt;

use crate::ColumnMapping;
use crate::fields::{Field, Kind, fits, plain};
use crate::flags::column_flag;
use crate::header::unnamed;
use crate::records::Record;
use crate::spreadsheet::unguard;
use crate::zones::{self, Zone};

const MAX_HEADERS_LISTED: usize = 40;

#[derive(Clone)]
pub(crate) struct Column {
    pub field: &'static Field,
    pub indices: Vec<usize>,
    /// The zone that the header of a time names, whatever the zone of the others.
    pub zone: Option<Zone>,
}

impl Column {
    /// The field's cells, joined by spaces.
    pub fn text<'a>(&self, record: &'a Record) -> Cow<'a, str> {
        match self.indices[..] {
            [index] => self.value(record, index),
            _ => self.parts(record).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ").into(),
        }
    }

    pub fn parts<'a>(&self, record: &'a Record) -> impl Iterator<Item = Cow<'a, str>> {
        self.indices.iter().map(|&index| self.value(record, index))
    }

    fn value<'a>(&self, record: &'a Record, index: usize) -> Cow<'a, str> {
        match record.cell(index) {
            Cow::Borrowed(cell) => self.field.read(unguard(cell)),
            Cow::Owned(cell) => self.field.read(unguard(&cell)).into_owned().into(),
        }
    }
}

/// Reports all that is missing or in doubt at once, so that one more try is enough.
pub(crate) fn resolve(
    fields: &'static [Field],
    names: &[String],
    mappings: &[ColumnMapping],
) -> Result<Vec<Column>, String> {
    let headers = Headers {
        names,
        plain: names.iter().map(|name| plain(name)).collect(),
        without_zone: names.iter().map(|name| plain(zones::split_header(name).0)).collect(),
    };
    let mut problems = unknown_fields(fields, mappings);
    let mut columns: Vec<Column> = Vec::new();
    let ending = headers.ending(fields, mappings);
    for units in fields.chunk_by(|a, b| a.key == b.key) {
        match (units[0].kind, ending) {
            (Kind::End, Ending::Duration) | (Kind::Duration { .. }, Ending::End) => continue,
            _ => {}
        }
        match headers.choose(units, mappings) {
            // `--column street=Street+House Number` has joined it already.
            Ok(Some(part)) if part.field.kind == Kind::AddressPart && is_read(&columns, part.indices[0]) => {}
            Ok(column) => columns.extend(column),
            Err(problem) => problems.push(problem),
        }
    }
    if problems.is_empty() {
        return Ok(columns);
    }
    let listed = names.iter().filter(|name| !name.is_empty()).take(MAX_HEADERS_LISTED);
    let listed: Vec<_> = listed.map(|name| format!("{:?}", excerpt(name))).collect();
    Err(format!("{}\nThe headers are {}", problems.join("\n"), listed.join(", ")))
}

pub(crate) fn is_read(columns: &[Column], index: usize) -> bool {
    columns.iter().any(|column| column.indices.contains(&index))
}

/// A message for each `--column` that names no field.
pub(crate) fn unknown_fields(fields: &[Field], mappings: &[ColumnMapping]) -> Vec<String> {
    let known: Vec<_> = fields.iter().map(|field| field.name).collect();
    let unknown = mappings.iter().filter(|mapping| !fields.iter().any(|field| mapping.is_for(field.name)));
    unknown
        .map(|mapping| format!("--column names the field {:?}, but the fields are {}", mapping.field, known.join(", ")))
        .collect()
}

/// What tells when a ride is over.
#[derive(Clone, Copy)]
enum Ending {
    End,
    Duration,
}

struct Headers<'a> {
    names: &'a [String],
    plain: Vec<String>,
    without_zone: Vec<String>,
}

impl Headers<'_> {
    /// A duration is often rounded, so it counts only where the operator names it or the file has no end.
    fn ending(&self, fields: &'static [Field], mappings: &[ColumnMapping]) -> Ending {
        let Some(end) = fields.iter().find(|field| field.kind == Kind::End) else { return Ending::End };
        let mut durations = fields.iter().filter(|field| matches!(field.kind, Kind::Duration { .. }));
        let mapping = |field: &Field| mappings.iter().find(|mapping| mapping.is_for(field.name));
        let is_named = |field: &Field| mapping(field).is_some_and(|mapping| !mapping.headers.is_empty());
        let is_found = |field: &'static Field| mapping(field).is_none() && !self.recognised(field).is_empty();
        if is_named(end) {
            return Ending::End;
        }
        if durations.clone().any(is_named) {
            return Ending::Duration;
        }
        let is_left_unread = durations.clone().any(|field| mapping(field).is_some());
        if !is_found(end) && !is_left_unread && durations.any(is_found) { Ending::Duration } else { Ending::End }
    }

    /// `units` is one field, or several that give the same quantity.
    fn choose(&self, units: &'static [Field], mappings: &[ColumnMapping]) -> Result<Option<Column>, String> {
        let Field { name, kind, is_required, .. } = units[0];
        let mapped = mappings.iter().filter_map(|m| Some((units.iter().find(|field| m.is_for(field.name))?, m)));
        let mut candidates = match mapped.collect::<Vec<_>>()[..] {
            [] => units.iter().flat_map(|field| self.recognised(field)).collect(),
            [(_, mapping)] if mapping.headers.is_empty() => Vec::new(),
            [(field, mapping)] => {
                let indices = self.mapped(mapping)?;
                // A header that names its unit is believed.
                let named = units.iter().find(|unit| {
                    unit.kind != Kind::Duration { seconds_per_unit: None } && unit.is_known_as(&self.plain[indices[0]])
                });
                vec![self.column(named.unwrap_or(field), indices)]
            }
            _ => return Err(format!("--column is given more than once for {name}")),
        };
        match candidates.len() {
            0 if kind == Kind::End => Err(format!(
                "no column is known to hold {name}; name it with --column {name}=HEADER, \
                 or a duration with --column durationSeconds=HEADER or --column durationMinutes=HEADER"
            )),
            0 if is_required => Err(format!("no column is known to hold {name}; name it with --column {name}=HEADER")),
            2.. if kind != Kind::Remark => {
                let choices: Vec<_> = candidates.iter().map(|column| self.flag(column)).collect();
                Err(format!("more than one column could hold {name}; choose with {}", choices.join(" or ")))
            }
            0 => Ok(None),
            _ => Ok(Some(candidates.swap_remove(0))),
        }
    }

    fn recognised(&self, field: &'static Field) -> Vec<Column> {
        let names = if field.is_time() { &self.without_zone } else { &self.plain };
        let fitting = |pattern| self.positions(|index| fits(pattern, &names[index]));
        let mut found: Vec<_> = field.headers.iter().flat_map(|pattern| fitting(pattern)).map(|i| vec![i]).collect();
        if let Some([first, second]) = field.halves.map(|halves| halves.map(fitting)) {
            match (&first[..], &second[..]) {
                (&[first], &[second]) => found.push(vec![first, second]),
                _ => found.extend(first.iter().chain(&second).map(|&index| vec![index])),
            }
        }
        found.into_iter().map(|indices| self.column(field, indices)).collect()
    }

    fn mapped(&self, mapping: &ColumnMapping) -> Result<Vec<usize>, String> {
        let is_one_header = self.names.contains(&mapping.headers);
        let wanted = if is_one_header { vec![mapping.headers.as_str()] } else { mapping.headers.split('+').collect() };
        let find = |header: &str| {
            let mut found = self.positions(|index| self.names[index] == header.trim());
            if found.is_empty() {
                let header = plain(header);
                found = self.positions(|index| !header.is_empty() && self.plain[index] == header);
            }
            if found.is_empty() {
                found = self.positions(|index| self.names[index].is_empty() && unnamed(index) == header.trim());
            }
            match found[..] {
                [index] => Ok(index),
                [] => Err(format!("--column {} names {header:?}, which is not a header", mapping.field)),
                _ => {
                    Err(format!("--column {} names {header:?}, which several columns have; rename one", mapping.field))
                }
            }
        };
        wanted.into_iter().map(find).collect()
    }

    fn positions(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&index| is_wanted(index)).collect()
    }

    fn column(&self, field: &'static Field, indices: Vec<usize>) -> Column {
        let zone = indices.iter().find_map(|&index| zones::in_header(&self.names[index]));
        Column { field, zone, indices }
    }

    fn flag(&self, column: &Column) -> String {
        let names: Vec<_> = column.indices.iter().map(|&index| self.names[index].as_str()).collect();
        column_flag(column.field.name, &names.join("+"))
    }
}
