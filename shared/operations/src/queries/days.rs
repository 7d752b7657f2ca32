use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

/// Calendar days in the operator's zone. Both ends are included, and either may be open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Days {
    pub from: Option<Date>,
    pub to: Option<Date>,
}

impl Days {
    pub(crate) fn include(self, day: Date) -> bool {
        self.from.is_none_or(|from| from <= day) && self.to.is_none_or(|to| day <= to)
    }

    pub(crate) fn include_time(self, time: Timestamp, zone: &TimeZone) -> bool {
        self.include(zone.to_datetime(time).date())
    }
}
