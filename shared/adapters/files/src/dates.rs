//! Reads a date and time as it is written, before the file's date order and time zone are known.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use crate::DateOrder;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy)]
pub(crate) struct Written {
    pub date: WrittenDate,
    pub time: Time,
    pub offset: Option<Offset>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WrittenDate {
    Certain(Date),
    /// Three numbers whose meaning depends on the date order. Only the last can have more than two digits.
    Numbers([i16; 3]),
}

impl WrittenDate {
    pub fn read(self, order: DateOrder) -> Option<Date> {
        match (self, order) {
            (Self::Certain(date), _) => Some(date),
            (Self::Numbers([day, month, year]), DateOrder::Dmy)
            | (Self::Numbers([month, day, year]), DateOrder::Mdy)
            | (Self::Numbers([year, month, day]), DateOrder::Ymd) => date(year, month, day),
        }
    }
}

fn date(year: i16, month: i16, day: i16) -> Option<Date> {
    let year = if year < 100 { 2000 + year } else { year };
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        Self::calendar(text).or_else(|| Self::unix(text))
    }

    fn calendar(text: &str) -> Option<Self> {
        let mut scanner = Scanner(text.as_bytes());
        let date = scanner.date()?;
        scanner.skip(b" ,.");
        _ = scanner.take("t") || scanner.take("at ");
        let time = scanner.time()?;
        let offset = if scanner.0.is_empty() { None } else { Some(scanner.offset()?) };
        scanner.expect_end()?;
        Some(Self { date, time, offset })
    }

    /// Seconds or milliseconds since 1970. Between 2001 and 2033 both begin with 1, which no date in digits does.
    fn unix(text: &str) -> Option<Self> {
        let mut scanner = Scanner(text.as_bytes());
        let count: i64 = str::from_utf8(scanner.run(u8::is_ascii_digit)).ok()?.parse().ok()?;
        let instant = match count {
            1_000_000_000..2_000_000_000 => Timestamp::new(count, scanner.nanoseconds()?),
            1_000_000_000_000..2_000_000_000_000 => Timestamp::from_millisecond(count),
            _ => return None,
        };
        scanner.expect_end()?;
        let utc = Offset::UTC.to_datetime(instant.ok()?);
        Some(Self { date: WrittenDate::Certain(utc.date()), time: utc.time(), offset: Some(Offset::UTC) })
    }
}

/// The whole of `text` as `Z`, `UTC`, `GMT+1` or `-05:00`.
pub(crate) fn offset(text: &str) -> Option<Offset> {
    let mut scanner = Scanner(text.as_bytes());
    // `UTC+01:00 (Berlin)` is how Windows lists a zone that is an hour further ahead in summer.
    if text.contains(['(', '[']) {
        return None;
    }
    let offset = scanner.offset()?;
    scanner.expect_end()?;
    Some(offset)
}

enum Part {
    Year(i16),
    Month(i16),
    Number(i16),
}

/// The text that is still to be read.
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn date(&mut self) -> Option<WrittenDate> {
        use Part::{Month, Number, Year};
        if self.0.first()?.is_ascii_alphabetic() {
            _ = self.name(&WEEKDAYS);
        }
        let (year, month, day) = match (self.part()?, self.part()?, self.part()?) {
            (Year(year), Number(month) | Month(month), Number(day))
            | (Number(day), Month(month), Year(year) | Number(year))
            | (Month(month), Number(day), Year(year) | Number(year)) => (year, month, day),
            (Number(first), Number(second), Year(last) | Number(last)) => {
                return Some(WrittenDate::Numbers([first, second, last]));
            }
            _ => return None,
        };
        date(year, month, day).map(WrittenDate::Certain)
    }

    fn part(&mut self) -> Option<Part> {
        self.skip(b" ,./-");
        match self.run(u8::is_ascii_digit) {
            [] => self.name(&MONTHS).map(Part::Month),
            digits @ [b'1'..=b'9', _, _, _] => Some(Part::Year(number(digits))),
            digits @ ([_] | [_, _]) => {
                if matches!(self.0.first(), Some(b'n'..=b't')) {
                    _ = ["st", "nd", "rd", "th"].iter().any(|ordinal| self.take(ordinal));
                }
                Some(Part::Number(number(digits)))
            }
            _ => None,
        }
    }

    /// The place, from 1, of the name that the next three or more letters begin.
    fn name(&mut self, names: &[&str]) -> Option<i16> {
        let mut ahead = Scanner(self.0);
        let word = ahead.run(u8::is_ascii_alphabetic);
        let begins =
            |name: &str| name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let (place, _) = (1..).zip(names).find(|(_, name)| word.len() >= 3 && begins(name))?;
        *self = ahead;
        Some(place)
    }

    fn time(&mut self) -> Option<Time> {
        let hour = self.digits(1)?;
        let (minute, second) = if self.take(":") {
            (self.digits(2)?, if self.take(":") { Some(self.digits(2)?) } else { None })
        } else {
            // With points all three parts are needed, since 8.50 may be eight and a half hours.
            self.expect(".")?;
            let minute = self.digits(2)?;
            self.expect(".")?;
            (minute, Some(self.digits(2)?))
        };
        let nanoseconds = if second.is_some() { self.nanoseconds()? } else { 0 };
        self.skip(" \u{a0}\u{202f}".as_bytes());
        let hour = match self.0.first().map(u8::to_ascii_lowercase) {
            Some(half @ (b'a' | b'p')) if (1..=12).contains(&hour) => {
                self.0 = &self.0[1..];
                self.skip(b". ");
                self.expect("m")?;
                self.skip(b". ");
                hour % 12 + if half == b'p' { 12 } else { 0 }
            }
            _ => hour,
        };
        Time::new(hour, minute, second.unwrap_or(0), nanoseconds).ok()
    }

    fn nanoseconds(&mut self) -> Option<i32> {
        if !(self.take(".") || self.take(",")) {
            return Some(0);
        }
        let digits = self.run(u8::is_ascii_digit);
        if digits.is_empty() {
            return None;
        }
        let padded = digits.iter().chain(std::iter::repeat(&b'0')).take(9);
        Some(padded.fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0')))
    }

    /// Abbreviations such as CST are not read: most stand for more than one offset.
    fn offset(&mut self) -> Option<Offset> {
        if (self.take("z") || self.take("utc") || self.take("gmt")) && self.0.is_empty() {
            return Some(Offset::UTC);
        }
        self.skip(b" ");
        let sign = if self.take("-") || self.take("−") {
            -1
        } else {
            self.expect("+")?;
            1
        };
        let (hours, minutes) = match self.run(u8::is_ascii_digit) {
            digits @ [_, _, _, _] => (number(&digits[..2]), number(&digits[2..])),
            hours @ ([_] | [_, _]) => (number(hours), if self.take(":") { self.digits(2)?.into() } else { 0 }),
            _ => return None,
        };
        // A zone's name after the offset adds nothing to it.
        if matches!(self.0, [b'[', .., b']'] | [b' ', b'(', .., b')'] | b" UTC") {
            self.0 = &[];
        }
        if hours >= 24 || minutes >= 60 {
            return None;
        }
        Offset::from_seconds(sign * 60 * i32::from(hours * 60 + minutes)).ok()
    }

    /// A number of `least` to two digits.
    fn digits(&mut self, least: usize) -> Option<i8> {
        let digits = self.run(u8::is_ascii_digit);
        if !(least..=2).contains(&digits.len()) {
            return None;
        }
        Some(number(digits) as i8)
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        if self.take(word) { Some(()) } else { None }
    }

    fn expect_end(&self) -> Option<()> {
        if self.0.is_empty() { Some(()) } else { None }
    }

    fn take(&mut self, word: &str) -> bool {
        let found =
            self.0.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()));
        found.map(|(_, rest)| self.0 = rest).is_some()
    }

    fn skip(&mut self, bytes: &[u8]) {
        self.run(|byte| bytes.iter().any(|skipped| skipped == byte));
    }

    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().take_while(|byte| belongs(byte)).count());
        self.0 = rest;
        run
    }
}

/// Of up to four digits.
fn number(digits: &[u8]) -> i16 {
    digits.iter().fold(0, |sum, digit| sum * 10 + i16::from(digit - b'0'))
}
