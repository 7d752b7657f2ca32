//! From written times to the instants at which a ride starts and ends.

use farebox_contract::Invalid;
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use crate::cells::{invalid, is_placeholder};
use crate::columns::Column;
use crate::dates::Written;
use crate::fields::Kind;
use crate::numbers::LoneMark;
use crate::records::Record;
use crate::zones::Zone;
use crate::{DateOrder, durations};

/// The columns that tell when a ride starts and ends.
pub(crate) struct Times {
    pub start: Moment,
    pub end: End,
}

pub(crate) enum End {
    At(Moment),
    /// After the duration in this column.
    After(Column),
}

/// The column of a time, and that of its zone.
pub(crate) struct Moment {
    pub column: Column,
    zone_column: Option<Column>,
}

impl Times {
    /// Gives `None` for a table of anything but rides.
    pub fn among(columns: &[Column]) -> Option<Self> {
        let named = |name: &str| columns.iter().find(|column| column.field.name == name);
        let moment = |time, zones: [&str; 3]| {
            Some(Moment { column: named(time)?.clone(), zone_column: zones.into_iter().find_map(named).cloned() })
        };
        let start = moment("startedAt", ["startTimezone", "timezone", "endTimezone"])?;
        let end = match moment("endedAt", ["endTimezone", "timezone", "startTimezone"]) {
            Some(end) => End::At(end),
            None => {
                End::After(columns.iter().find(|column| matches!(column.field.kind, Kind::Duration { .. }))?.clone())
            }
        };
        Some(Self { start, end })
    }
}

impl Moment {
    /// The zone that the file names for this time. The header counts first: beside `Start (UTC)`, a column of zones
    /// says where the ride was.
    pub fn zone(&self, record: &Record) -> Result<Option<Zone>, Invalid> {
        if self.column.zone.is_some() {
            return Ok(self.column.zone.clone());
        }
        let Some(column) = &self.zone_column else { return Ok(None) };
        let text = column.text(record);
        if is_placeholder(&text) || text.eq_ignore_ascii_case("local") {
            return Ok(None);
        }
        let unknown = || {
            let advice = format!("to go by --timezone, leave the column unread with --column {}=", column.field.name);
            invalid(column, record, format!("is not a zone such as UTC, +01:00 or Europe/Berlin; {advice}"))
        };
        Zone::parse(&text).map(Some).ok_or_else(unknown)
    }
}

/// How the whole file's times are read.
pub(crate) struct Clock {
    pub zone: Option<TimeZone>,
    /// `None` where no date in the file depends on it.
    pub order: Option<DateOrder>,
}

pub(crate) fn written(column: &Column, record: &Record) -> Option<Written> {
    // With its time missing, a date that is filled out with midnight would pass for a whole time.
    if column.indices.len() > 1 && column.parts(record).any(|part| part.is_empty()) {
        return None;
    }
    Written::parse(&column.text(record)).or_else(|| overlapping(column, record))
}

/// Databases fill out a date column with midnight, and a time column with the date.
fn overlapping(column: &Column, record: &Record) -> Option<Written> {
    let mut parts = column.parts(record);
    let date = parts.next()?;
    let time = parts.next()?;
    if parts.next().is_some() {
        return None;
    }
    let day = match Written::parse(&date) {
        Some(day) => Some(day).filter(|day| day.time == Time::midnight() && day.offset.is_none())?,
        None => Written::parse(&format!("{date} 00:00"))?,
    };
    match Written::parse(&time) {
        Some(whole) => Some(whole).filter(|whole| whole.date == day.date),
        None => Some(Written { date: day.date, ..Written::parse(&format!("2000-01-01 {time}"))? }),
    }
}

impl Clock {
    /// Where the clocks went back, this is the shortest reading that does not end before it starts, and the earlier
    /// one on a tie, so that no rider is overcharged.
    pub fn span(&self, times: &Times, record: &Record, point: LoneMark) -> Result<(Timestamp, Timestamp), Invalid> {
        let [early_start, late_start] = self.readings(&times.start, record)?;
        let end = match &times.end {
            End::At(end) => end,
            End::After(column) => {
                let end = durations::end(early_start, column.field, &column.text(record), point)?;
                return Ok((early_start, end));
            }
        };
        let [early_end, late_end] = self.readings(end, record)?;
        if (early_start, early_end) == (late_start, late_end) && early_start <= early_end {
            return Ok((early_start, early_end));
        }
        let is_early = || format!("is before the start, {:?}", times.start.column.text(record));
        [(early_start, early_end), (early_start, late_end), (late_start, early_end), (late_start, late_end)]
            .into_iter()
            .filter(|(start, end)| start <= end)
            .min_by_key(|(start, end)| end.duration_since(*start))
            .ok_or_else(|| invalid(&end.column, record, is_early()))
    }

    /// The earlier and the later instant that a time can mean. They differ only in a repeated hour.
    fn readings(&self, moment: &Moment, record: &Record) -> Result<[Timestamp; 2], Invalid> {
        let column = &moment.column;
        let wrong = |why: &str| invalid(column, record, why);
        let time = written(column, record).ok_or_else(|| wrong(why_unreadable(&column.text(record))))?;
        let order = self.order.unwrap_or(DateOrder::Dmy);
        let date = time.date.read(order).ok_or_else(|| wrong(&format!("is not a date in the order {order}")))?;
        let local = DateTime::from_parts(date, time.time);
        let at = |offset: Offset| offset.to_timestamp(local).map_err(|_| wrong("is out of range"));
        if let Some(offset) = time.offset {
            return Ok([at(offset)?; 2]);
        }
        let named = moment.zone(record)?.map(|zone| zone.resolve(self.zone.as_ref()));
        let named = named.transpose().map_err(|why| wrong(&why))?;
        let Some(zone) = named.as_ref().or(self.zone.as_ref()) else {
            return Err(wrong("has no UTC offset; name its zone with --timezone"));
        };
        match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok([at(offset)?; 2]),
            AmbiguousOffset::Fold { before, after } => Ok([at(before)?, at(after)?]),
            // Either the zone or the clock that wrote it is wrong, and any reading could be an hour off.
            AmbiguousOffset::Gap { .. } => Err(wrong(&format!(
                "does not exist in {}, where the clocks skipped it; check --timezone, or add the UTC offset",
                zone.iana_name().unwrap_or("the time zone")
            ))),
        }
    }
}

fn why_unreadable(text: &str) -> &'static str {
    let first_word = text.split(' ').next().unwrap_or_default();
    if Written::parse(&format!("{text} 00:00")).is_some() {
        "has no time of day; if that is in another column, join the two with --column FIELD=DATE+TIME"
    } else if first_word.replace(',', ".").parse::<f64>().is_ok_and(|days| (30_000.0..80_000.0).contains(&days)) {
        "is a spreadsheet's day number; format the column as date and time, with seconds, and save it again"
    } else {
        "is not a date and time, such as 2026-11-02 08:15:00"
    }
}
