//! The range of days by which lists are filtered.

use farebox_platform::Error;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::Farebox;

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

    /// Whether a time lies on one of the days. Without a first or a last day, no settings are read for their zone.
    pub(crate) async fn test_of_times(self, farebox: &Farebox) -> Result<impl Fn(Timestamp) -> bool + use<>, Error> {
        let is_open = self.from.is_none() && self.to.is_none();
        let zone = if is_open { TimeZone::UTC } else { farebox.zone().await? };
        Ok(move |time| self.include(zone.to_datetime(time).date()))
    }
}
