use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Invalid, excerpt};

/// A calendar month, written like `2026-11`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month {
    first_day: Date,
}

impl Month {
    pub fn of(day: Date) -> Self {
        Self { first_day: day.first_of_month() }
    }

    pub fn at(time: Timestamp, zone: &TimeZone) -> Self {
        Self::of(zone.to_datetime(time).date())
    }

    pub fn first_day(self) -> Date {
        self.first_day
    }

    pub fn last_day(self) -> Date {
        self.first_day.last_of_month()
    }

    pub fn next(self) -> Self {
        Self::of(self.last_day().tomorrow().unwrap_or(Date::MAX))
    }
}

impl FromStr for Month {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match format!("{text}-01").parse() {
            Ok(first_day) if text.len() == "YYYY-MM".len() => Ok(Self::of(first_day)),
            _ => Err(Invalid::whole(format!("{:?} is not a month such as 2026-11", excerpt(text)))),
        }
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A ride on the first day of year 0 may be in the year before in the operator's zone.
        write!(f, "{:04}-{:02}", self.first_day.year().max(0), self.first_day.month())
    }
}

impl Serialize for Month {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Month {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
