//! Gathers what a whole file shows about its times, so that no row is guessed at.

use farebox_contract::excerpt;

use crate::columns::Column;
use crate::dates::{Written, WrittenDate};
use crate::durations::lacks_unit;
use crate::records::Record;
use crate::times::{Clock, End, Times, written};
use crate::zones::Zone;
use crate::{DateOrder, ReadOptions};

/// Each `Option<String>` is the first example of its kind, with its line.
#[derive(Default)]
pub(crate) struct Prescan {
    pub without_offset: Option<String>,
    /// A duration.
    pub without_unit: Option<String>,
    /// A time under a header such as `Start (CET)`.
    abbreviated: Option<(String, Zone)>,
    needs_order: Option<String>,
    day_first: Option<String>,
    month_first: Option<String>,
    /// The least and greatest first and last number among dates whose year has two digits.
    short_dates: Option<[(i16, i16); 2]>,
}

impl Prescan {
    /// Gives `false` for a row whose times cannot be read. Such a row proves nothing.
    pub fn note(&mut self, times: &Times, record: &Record) -> bool {
        let moments = match &times.end {
            End::At(end) => [&times.start, end],
            End::After(_) => [&times.start; 2],
        };
        let [Some(start), Some(end)] = moments.map(|moment| written(&moment.column, record)) else { return false };
        if let End::After(column) = &times.end
            && self.without_unit.is_none()
            && lacks_unit(column.field, &column.text(record))
        {
            self.without_unit = Some(example(column, record));
        }
        for (time, moment) in [start, end].into_iter().zip(moments) {
            let example = || example(&moment.column, record);
            if time.offset.is_none() && self.without_offset.is_none() && matches!(moment.zone(record), Ok(None)) {
                self.without_offset = Some(example());
            }
            if time.offset.is_none()
                && let Some(zone @ Zone::Abbreviation(_)) = &moment.column.zone
            {
                self.abbreviated.get_or_insert_with(|| (example(), zone.clone()));
            }
            let WrittenDate::Numbers([first, _, last]) = time.date else { continue };
            let day_first = time.date.read(DateOrder::Dmy);
            let month_first = time.date.read(DateOrder::Mdy);
            if day_first != month_first || last < 100 {
                self.needs_order.get_or_insert_with(example);
            }
            if month_first.is_none() && proves(DateOrder::Dmy, DateOrder::Mdy, start, end) {
                self.day_first.get_or_insert_with(example);
            }
            if day_first.is_none() && proves(DateOrder::Mdy, DateOrder::Dmy, start, end) {
                self.month_first.get_or_insert_with(example);
            }
            if last < 100 {
                let ranges = self.short_dates.get_or_insert([(first, first), (last, last)]);
                for ((least, greatest), number) in ranges.iter_mut().zip([first, last]) {
                    *least = number.min(*least);
                    *greatest = number.max(*greatest);
                }
            }
        }
        true
    }

    /// `original_order` is the order of the file that this one's rows were rejected from.
    /// The clock is of use only if nothing is added to `doubts`.
    pub fn decide_clock(
        self,
        options: &ReadOptions,
        original_order: Option<DateOrder>,
        doubts: &mut Vec<String>,
    ) -> Clock {
        let mut clock = Clock { zone: options.timezone.clone(), order: options.date_order };
        if clock.order.is_none() {
            match self.order(original_order) {
                Ok(order) => clock.order = order,
                Err(doubt) => doubts.push(doubt),
            }
        }
        if clock.zone.is_none()
            && let Some(example) = self.without_offset
        {
            doubts.push(format!("{example} has no UTC offset; name the time zone, such as --timezone Europe/Berlin"));
        }
        if let Some((example, zone)) = self.abbreviated
            && let Err(problem) = zone.resolve(clock.zone.as_ref())
        {
            doubts.push(format!("{example} {problem}"));
        }
        clock
    }

    fn order(&self, original_order: Option<DateOrder>) -> Result<Option<DateOrder>, String> {
        const FLAGS: &str = "--date-order dmy or --date-order mdy";
        // Days vary more than years do.
        let year_may_lead = self.short_dates.is_some_and(|[first, last]| first.1 - first.0 <= last.1 - last.0);
        match (&self.day_first, &self.month_first, &self.needs_order) {
            _ if original_order.is_some() => Ok(original_order),
            (Some(day), Some(month), _) => Err(format!(
                "{day} has the day first, but {month} has the month first; \
                 with {FLAGS}, rows that cannot be read that way are rejected"
            )),
            (Some(example), None, _) if year_may_lead => Err(format!(
                "{example} could have the day or the year first; say which with --date-order dmy or --date-order ymd"
            )),
            (Some(_), None, _) => Ok(Some(DateOrder::Dmy)),
            (None, Some(_), _) => Ok(Some(DateOrder::Mdy)),
            (None, None, Some(example)) => {
                Err(format!("dates such as {example} could have the day or the month first; say which with {FLAGS}"))
            }
            (None, None, None) => Ok(None),
        }
    }
}

fn example(column: &Column, record: &Record) -> String {
    format!("{:?} on line {}", excerpt(&column.text(record)), record.line.number)
}

/// One mistyped date must not decide for the file, so the ride's other date has to bear it out.
fn proves(order: DateOrder, other: DateOrder, start: Written, end: Written) -> bool {
    let (Some(first), Some(last)) = (start.date.read(order), end.date.read(order)) else { return false };
    first.tomorrow().is_ok_and(|next| next == last) || (start.date.read(other), end.date.read(other)) == (None, None)
}
