//! Time zones as a header or a cell names them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::dates;
use crate::fields::plain;

const ABBREVIATIONS: [&str; 38] = [
    "CET", "CEST", "MEZ", "MESZ", "EET", "EEST", "WET", "WEST", "BST", "IST", "MSK", "EST", "EDT", "ET", "CST", "CDT",
    "CT", "MST", "MDT", "MT", "PST", "PDT", "PT", "AST", "ADT", "AKST", "AKDT", "HST", "AEST", "AEDT", "ACST", "ACDT",
    "AWST", "NZST", "NZDT", "JST", "KST", "HKT",
];
/// Noon on 15 January and 15 July 2025, when a zone shows its winter and its summer name.
const SEASONS: [i64; 2] = [1_736_942_400, 1_752_580_800];

#[derive(Clone)]
pub(crate) enum Zone {
    Known(TimeZone),
    /// Most stand for several zones, and people write the winter's all year. So it can only confirm the file's zone.
    Abbreviation(&'static str),
}

impl Zone {
    /// `UTC`, `Z`, `GMT+1`, `-05:00`, `Europe/Berlin` or `CET`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(abbreviation) = ABBREVIATIONS.iter().find(|known| **known == text) {
            return Some(Self::Abbreviation(abbreviation));
        }
        if text.starts_with(|first: char| first.is_ascii_alphabetic()) && text.contains('/') {
            return TimeZone::get(text).ok().map(Self::Known);
        }
        dates::offset(text).map(|offset| Self::Known(TimeZone::fixed(offset)))
    }

    /// Whether its clocks show what those of `file_zone` do, on every day of a year.
    pub fn agrees_with(&self, file_zone: &TimeZone) -> bool {
        match self {
            Self::Abbreviation(name) => goes_by(file_zone, name),
            Self::Known(zone) => {
                let mut days = (0..365).filter_map(|day| Timestamp::from_second(SEASONS[0] + day * 86_400).ok());
                days.all(|noon| zone.to_offset(noon) == file_zone.to_offset(noon))
            }
        }
    }

    /// `file_zone` is that of `--timezone` or of the settings.
    pub fn resolve(self, file_zone: Option<&TimeZone>) -> Result<TimeZone, String> {
        match (self, file_zone) {
            (Self::Known(zone), _) => Ok(zone),
            (Self::Abbreviation(name), Some(zone)) if goes_by(zone, name) => Ok(zone.clone()),
            (Self::Abbreviation(name), _) => {
                Err(format!("is in {name}; name a zone that goes by {name} with --timezone, as in Europe/Berlin"))
            }
        }
    }
}

fn goes_by(zone: &TimeZone, abbreviation: &str) -> bool {
    let wanted = match abbreviation {
        "MEZ" | "MESZ" => "CET",
        "ET" => "EST",
        "CT" => "CST",
        "MT" => "MST",
        "PT" => "PST",
        other => other,
    };
    let mut seasons = SEASONS.into_iter().filter_map(|second| Timestamp::from_second(second).ok());
    seasons.any(|instant| zone.to_offset_info(instant).abbreviation() == wanted)
}

/// Parts a header such as `Start (GMT)`, `UTC start` or `start_utc+1` into its name and its zone.
pub(crate) fn split_header(header: &str) -> (&str, Option<Zone>) {
    let is_gap = |c: char| c.is_whitespace() || "_()[],".contains(c);
    let words = header.trim_end_matches(is_gap);
    let tail_starts = words.char_indices().filter(|(at, _)| *at > 0 && starts_word(words, *at, is_gap));
    for (at, _) in tail_starts {
        if let Some(zone) = Zone::parse(&words[at..]) {
            let name = words[..at].trim_end_matches(is_gap);
            return (name.strip_suffix(" in").unwrap_or(name), Some(zone));
        }
    }
    if let Some((first, rest)) = words.split_once(is_gap)
        && !rest.to_ascii_lowercase().contains("offset")
        && let Some(zone) = Zone::parse(first)
    {
        return (rest, Some(zone));
    }
    (header, None)
}

/// `UTC` and `GMT` need no gap before them, as in `startutc`.
fn starts_word(text: &str, at: usize, is_gap: impl Fn(char) -> bool) -> bool {
    let is_universal = |word: &str| word.eq_ignore_ascii_case("utc") || word.eq_ignore_ascii_case("gmt");
    text[..at].ends_with(is_gap) || text.get(at..at + 3).is_some_and(is_universal)
}

/// The zone that a header names anywhere, even amid its words, as in `Start UTC time`.
pub(crate) fn in_header(header: &str) -> Option<Zone> {
    if let (_, Some(zone)) = split_header(header) {
        return Some(zone);
    }
    if plain(header).ends_with("utc") {
        return Some(Zone::Known(TimeZone::UTC));
    }
    let words = header.split(|c: char| c.is_whitespace() || "_()[],.".contains(c));
    words.filter(|word| word.len() > 1).find_map(Zone::parse)
}
