use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;

use crate::KnownPlan;
use crate::fields::plain;

/// What the operator says about a file where the file itself leaves doubt.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub columns: Vec<ColumnMapping>,
    /// The zone of times that have no offset.
    pub timezone: Option<TimeZone>,
    pub date_order: Option<DateOrder>,
    /// A byte order mark overrules it.
    pub encoding: Option<Encoding>,
    /// The tariffs' plans, by which a column of plans is known under any header.
    pub plans: Vec<KnownPlan>,
    /// Columns of a payments file that say nothing about whether money arrived.
    pub ignored_columns: Vec<String>,
    pub statuses: Vec<StatusMapping>,
}

/// The value of a flag cannot be understood.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadOption(&'static str);

/// `FIELD=HEADER[+HEADER…]`. With no header, the field is not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnMapping {
    pub(crate) field: String,
    /// Left whole, since only the file can tell whether a `+` is part of a header.
    pub(crate) headers: String,
}

impl ColumnMapping {
    pub(crate) fn is_for(&self, field: &str) -> bool {
        plain(&self.field) == plain(field)
    }
}

impl FromStr for ColumnMapping {
    type Err = BadOption;

    fn from_str(text: &str) -> Result<Self, BadOption> {
        match text.split_once('=').map(|(field, headers)| (field.trim(), headers.trim())) {
            Some((field, headers)) if !field.is_empty() => Ok(Self { field: field.into(), headers: headers.into() }),
            _ => Err(BadOption("write FIELD=HEADER, such as customerId=UserId or startedAt=Date+Time")),
        }
    }
}

/// `WORD=STATUS`: what a bank's word says of a payment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusMapping {
    pub(crate) word: String,
    pub(crate) status: &'static str,
}

impl FromStr for StatusMapping {
    type Err = BadOption;

    fn from_str(text: &str) -> Result<Self, BadOption> {
        const ADVICE: BadOption = BadOption("write WORD=approved, WORD=declined or WORD=reversed");
        let (word, status) = text.rsplit_once('=').ok_or(ADVICE)?;
        let mut statuses = ["approved", "declined", "reversed"].into_iter();
        let status = statuses.find(|known| known.eq_ignore_ascii_case(status.trim())).ok_or(ADVICE)?;
        Ok(Self { word: word.trim().to_lowercase(), status })
    }
}

/// How to read a date such as 01/02/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    Dmy,
    Mdy,
    /// Only years of two digits need it.
    Ymd,
}

impl FromStr for DateOrder {
    type Err = BadOption;

    fn from_str(text: &str) -> Result<Self, BadOption> {
        match text.to_ascii_lowercase().as_str() {
            "dmy" => Ok(Self::Dmy),
            "mdy" => Ok(Self::Mdy),
            "ymd" => Ok(Self::Ymd),
            _ => Err(BadOption("write dmy for 31/01/2026, mdy for 01/31/2026 or ymd for 26/01/31")),
        }
    }
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
            Self::Ymd => "ymd",
        })
    }
}

/// A character encoding, named by one of its WHATWG labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = BadOption;

    fn from_str(label: &str) -> Result<Self, BadOption> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or(BadOption("write an encoding such as windows-1252, iso-8859-2, shift_jis, gbk or utf-16le"))
    }
}
