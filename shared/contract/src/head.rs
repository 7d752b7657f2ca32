//! A first, cheap look at a message.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::limits::check_limits;
use crate::schema::not_json;
use crate::{Invalid, excerpt};

pub(crate) const NOTIFICATION: &str = "notification";

/// The few top-level fields that decide how the rest is read. None has been validated.
#[derive(Deserialize)]
pub(crate) struct Head<'a> {
    #[serde(borrow)]
    specversion: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(crate) id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(crate) source: Option<&'a RawValue>,
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(crate) dataversion: Option<&'a RawValue>,
    #[serde(borrow)]
    category: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(crate) correlationid: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(crate) data: Option<&'a RawValue>,
    #[serde(borrow, rename = "endedAt")]
    pub(crate) ended_at: Option<&'a RawValue>,
}

impl<'a> Head<'a> {
    pub(crate) fn read(json: &'a str) -> Result<Self, Invalid> {
        check_limits(json)?;
        if !json.trim_start().starts_with('{') {
            return Err(Invalid::whole(format!("it must be a JSON object, not {:?}", excerpt(json))));
        }
        serde_json::from_str(json).map_err(not_json)
    }

    /// Without parsing. An envelope names one of two fields, in so many letters or with escapes.
    pub(crate) fn may_be_envelope(json: &str) -> bool {
        json.contains("specversion") || json.contains("data") || json.contains('\\')
    }

    pub(crate) fn is_envelope(&self) -> bool {
        self.specversion.is_some() || (self.data.is_some() && self.ended_at.is_none())
    }

    pub(crate) fn is_integration(&self) -> bool {
        text(self.category).is_none_or(|category| category != NOTIFICATION)
    }

    pub(crate) fn kind(&self) -> Option<Cow<'a, str>> {
        text(self.kind).filter(|kind| !kind.is_empty())
    }

    pub(crate) fn required_kind(&self) -> Result<Cow<'a, str>, Invalid> {
        self.kind().ok_or_else(|| Invalid::field("type", "must name the event, such as \"RentalEnded\""))
    }
}

pub(crate) fn text(value: Option<&RawValue>) -> Option<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
    serde_json::from_str(value?.get()).ok().map(|Text(text)| text)
}

pub(crate) fn major_of(version: &str) -> Result<u32, Invalid> {
    let mut numbers = version.split('.').map(|number| number.parse::<u32>());
    match [numbers.next(), numbers.next(), numbers.next(), numbers.next()] {
        [Some(Ok(major)), Some(Ok(_)), Some(Ok(_)), None] => Ok(major),
        _ => Err(Invalid::field("dataversion", "must be a version such as \"1.0.0\"")),
    }
}

pub(crate) fn unknown_major(kind: &str, version: &str) -> Invalid {
    let problem = format!("{kind} {} is of a major version that this farebox does not read", excerpt(version));
    Invalid::field("dataversion", problem)
}
