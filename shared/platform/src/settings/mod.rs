//! The operator's settings, as versions of a text. Each service reads its own [`Section`] of that text.

mod cache;
mod hold;
mod records;
mod source;
mod versions;

use std::ops::Deref;

use farebox_contract::Invalid;
use jiff::tz::TimeZone;

use crate::store::Action;

pub use cache::{CACHE_LIFETIME, Policy, SettingsCache};
pub use records::{Hold, TABLE};
pub use source::{Reader, Source, parse_toml};
pub use versions::{Applied, applied, apply, apply_with, history, or_defaults, overtaken};

/// One service's part of the settings. Its descriptor lists the keys.
pub trait Section: Sized + Send + Sync + 'static {
    /// An error's field is a key of the settings.
    fn read(reader: &mut Reader) -> Result<Self, Invalid>;
}

/// For a caller who needs only what all services share.
impl Section for () {
    fn read(_: &mut Reader) -> Result<Self, Invalid> {
        Ok(())
    }
}

/// What all services share, and one section. The section's fields are reached as if they stood here.
#[derive(Clone, Debug)]
pub struct Settings<S = ()> {
    /// 0 until settings are first applied.
    pub version: u64,
    /// Nothing may reach a customer: see [`Hold`].
    pub on_hold: bool,
    /// For times written without an offset. Months use [`Settings::zone`].
    pub timezone: Option<TimeZone>,
    pub publish_twins: bool,
    pub section: S,
}

impl<S: Section> Default for Settings<S> {
    fn default() -> Self {
        Source::default().settings().expect("the defaults are valid")
    }
}

impl<S> Deref for Settings<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.section
    }
}

impl<S> Settings<S> {
    /// The zone of months and of the times that customers see.
    pub fn zone(&self) -> TimeZone {
        self.timezone.clone().unwrap_or(TimeZone::UTC)
    }

    /// Fails a commit once other settings have been applied.
    pub fn still_newest(&self) -> Action {
        versions::still_newest(self.version)
    }
}

pub fn time_zone(name: &str) -> Result<TimeZone, Invalid> {
    match TimeZone::get(name) {
        Ok(zone) if !zone.is_unknown() => Ok(zone),
        _ => Err(Invalid::whole(format!("{name:?} is not a time zone; use an IANA name such as Europe/Berlin"))),
    }
}
