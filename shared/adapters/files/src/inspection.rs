//! Looks through a whole table before any row of it is used, and refuses one that could be read in several ways.

use crate::cells::{is_garbled, is_null};
use crate::columns::{Column, is_read};
use crate::error::Problem;
use crate::fields::plain;
use crate::flags::column_flag;
use crate::numbers::is_digits;
use crate::part::Request;
use crate::prescan::Prescan;
use crate::records::Record;
use crate::rejects::{REASON, date_order_in_header};
use crate::shape::Shape;
use crate::source::Text;
use crate::times::{Clock, End};
use crate::unread::{Search, UnreadColumn};

/// Gives the way in which the table's times are read, and tells `request` of the columns that are not.
pub(crate) fn inspect(shape: &Shape, text: Text, request: &Request) -> Result<Clock, Problem> {
    let mut inspection = Inspection::new(shape, request);
    let vocabulary = request.vocabulary();
    let mut records = shape.records(text);
    let mut record = Record::default();
    while records.read(&mut record)? {
        if !shape.is_data(&record) {
            continue;
        }
        let is_ride = shape.check(&record).is_ok() && inspection.note(&record)?;
        if !is_ride && record.line.number > shape.header.line && vocabulary.is_header(&record) {
            return Err(Problem::Refused(format!(
                "line {} begins a table with other columns; save each table as a file of its own",
                record.line.number
            )));
        }
    }
    inspection.decide_clock(request)
}

struct Inspection<'a> {
    shape: &'a Shape,
    prescan: Prescan,
    search: Search,
    /// With their places in a row.
    unread: Vec<(usize, UnreadColumn)>,
}

impl<'a> Inspection<'a> {
    fn new(shape: &'a Shape, request: &Request) -> Self {
        let search = Search::new(request);
        let mut unread = Vec::new();
        for (index, header) in shape.header.names.iter().enumerate() {
            if !is_read(&shape.columns, index) && !header.starts_with(REASON) {
                unread.push((index, UnreadColumn::new(shape.header.name_of(index), &search)));
            }
        }
        Self { shape, prescan: Prescan::default(), search, unread }
    }

    /// Says whether the row is a ride whose times can be read.
    fn note(&mut self, record: &Record) -> Result<bool, Problem> {
        let Shape { columns, times, header } = self.shape;
        if record.line.is_lossy && columns.iter().any(|column| is_garbled(column.field, &column.text(record))) {
            return Err(Problem::not_utf8(record.line.number));
        }
        let names_its_plan = matches!(self.search, Search::Plans(_))
            && columns.iter().any(|column| column.field.name == "pricingPlanId" && !is_null(&column.text(record)));
        let search = if names_its_plan { &Search::Nothing } else { &self.search };
        for (index, column) in &mut self.unread {
            if column.has_value && matches!(search, Search::Nothing) {
                continue;
            }
            let value = record.cell(*index);
            // Data frames are saved with their rows' numbers in a first column that has no name.
            let is_row_number = *index == 0 && header.names[0].is_empty() && is_digits(&value);
            if !is_row_number {
                column.note(&value, record.line.number, search);
            }
        }
        Ok(times.as_ref().is_some_and(|times| self.prescan.note(times, record)))
    }

    /// Reports all doubts at once, so that one more try is enough.
    fn decide_clock(self, request: &Request) -> Result<Clock, Problem> {
        let mut doubts = Vec::new();
        doubts.extend(self.doubt_of_unit());
        doubts.extend(self.doubt_of_zone(request));
        doubts.extend(self.doubt_of_lone_zone(request));
        doubts.extend(self.search.refusal(self.unread.iter().filter_map(|(_, column)| column.doubt())));
        let names = &self.shape.header.names;
        let clock = self.prescan.decide_clock(
            request.options,
            names.iter().find_map(|name| date_order_in_header(name)),
            &mut doubts,
        );
        if !doubts.is_empty() {
            return Err(Problem::Refused(doubts.join("\n")));
        }
        for (index, column) in &self.unread {
            if column.has_value || !names[*index].is_empty() {
                request.unread.add(&column.name);
            }
        }
        Ok(clock)
    }

    fn doubt_of_unit(&self) -> Option<String> {
        let example = self.prescan.without_unit.as_ref()?;
        let End::After(column) = &self.shape.times.as_ref()?.end else { return None };
        let header = &self.shape.header.names[column.indices[0]];
        let flags = ["durationSeconds", "durationMinutes", "durationHours"].map(|field| column_flag(field, header));
        Some(format!("the duration {example} has no unit; name it with {}", flags.join(" or ")))
    }

    /// A zone in the header of only one of the two times may be meant for both.
    fn doubt_of_lone_zone(&self, request: &Request) -> Option<String> {
        let example = self.prescan.without_offset.as_ref()?;
        let times = self.shape.times.as_ref()?;
        let End::At(end) = &times.end else { return None };
        let (zone, zoned, bare) = match (&times.start.column.zone, &end.column.zone) {
            (Some(zone), None) => (zone, &times.start.column, &end.column),
            (None, Some(zone)) => (zone, &end.column, &times.start.column),
            _ => return None,
        };
        let header = |column: &Column| {
            let names: Vec<_> = column.indices.iter().map(|&index| self.shape.header.name_of(index)).collect();
            names.join("+")
        };
        let zoned = header(zoned);
        let bare = header(bare);
        let agrees = request.options.timezone.as_ref().is_some_and(|file_zone| zone.agrees_with(file_zone));
        if agrees || plain(&bare).contains("local") {
            return None;
        }
        Some(format!(
            "the header {zoned:?} names a time zone, but {bare:?} does not, and {example} has no UTC offset; \
             if both columns are in that zone, name it with --timezone, or else add a zone to the header {bare:?}, \
             such as (UTC+2), (Europe/Berlin) or (local)"
        ))
    }

    /// A column of zones under a header that is not known.
    fn doubt_of_zone(&self, request: &Request) -> Option<String> {
        let is_mapped =
            request.options.columns.iter().any(|mapping| mapping.field.to_lowercase().ends_with("timezone"));
        if is_mapped || self.prescan.without_offset.is_none() {
            return None;
        }
        let (name, example) =
            self.unread.iter().find_map(|(_, column)| Some((&column.name, column.zone_example.as_ref()?)))?;
        Some(format!(
            "the column {name:?} is not read, but holds {example}; if that is the zone of the times, add {}, \
             and if not, --column timezone=",
            column_flag("timezone", name)
        ))
    }
}
