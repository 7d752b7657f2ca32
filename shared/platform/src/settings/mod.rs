//! The operator's settings: checked when they are applied, versioned in the store, cached by their readers.

mod cache;
mod hold;
mod identifiers;
mod invoicing;
mod notifications;
mod source;
mod tariff;
mod versions;

use std::sync::Arc;

use farebox_contract::Invalid;
use farebox_pricing::{MAX_RIDE_DAYS, Schedule};
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::store::Action;

pub use cache::{CACHE_LIFETIME, Policy, SettingsCache};
pub use hold::Hold;
pub use invoicing::{Invoicing, Loyalty, Seller};
pub use notifications::{EmailSender, MessageKind, Notifications, SmsSender, Templates, Wording};
pub use source::{Files, Source};
pub use versions::{Applied, applied, apply, end_repricing, history, is_repricing};

const DEFAULT_MAX_RIDE_DAYS: u32 = 31;

#[derive(Clone, Debug)]
pub struct Settings {
    /// 0 until settings are first applied.
    pub version: u64,
    /// Nothing may be issued or mailed: see [`Hold`].
    pub on_hold: bool,
    /// For times written without an offset. Months use [`Settings::zone`].
    pub timezone: Option<TimeZone>,
    pub max_ride_days: u32,
    pub publish_twins: bool,
    pub tariffs: Arc<Schedule>,
    pub loyalty: Option<Loyalty>,
    pub invoicing: Invoicing,
    pub seller: Option<Seller>,
    pub notifications: Notifications,
}

/// The settings file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    timezone: Option<String>,
    max_ride_days: Option<u32>,
    publish_twins: bool,
    tariff: Vec<tariff::Written>,
    loyalty: Option<Loyalty>,
    invoicing: Invoicing,
    seller: Option<Seller>,
    notifications: Notifications<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::check(Written::default(), &mut Files::none()).expect("the defaults are valid")
    }
}

impl Settings {
    /// The zone of months and of the times that customers see.
    pub fn zone(&self) -> TimeZone {
        self.timezone.clone().unwrap_or(TimeZone::UTC)
    }

    /// Fails a commit once other settings have been applied.
    pub fn still_newest(&self) -> Action {
        versions::still_newest(self.version)
    }

    fn held(self, on_hold: bool) -> Self {
        Self { on_hold, ..self }
    }

    fn check(written: Written, files: &mut Files) -> Result<Self, Invalid> {
        let timezone = written.timezone.as_deref().map(time_zone).transpose();
        let timezone = timezone.map_err(|error| error.within("timezone"))?;
        let max_ride_days = written.max_ride_days.unwrap_or(DEFAULT_MAX_RIDE_DAYS);
        if !(1..=MAX_RIDE_DAYS).contains(&max_ride_days) {
            return Err(Invalid::field("max_ride_days", format!("must be from 1 to {MAX_RIDE_DAYS}")));
        }
        let tariffs = Arc::new(tariff::schedule(written.tariff, timezone.as_ref(), files)?);
        let loyalty = written.loyalty.map(Loyalty::check).transpose().map_err(|error| error.within("loyalty"))?;
        let invoicing = written.invoicing.check().map_err(|error| error.within("invoicing"))?;
        let seller = written.seller.map(Seller::check).transpose().map_err(|error| error.within("seller"))?;
        let notifications = written.notifications.check(files).map_err(|error| error.within("notifications"))?;
        Ok(Self {
            version: 0,
            on_hold: false,
            timezone,
            max_ride_days,
            publish_twins: written.publish_twins,
            tariffs,
            loyalty,
            invoicing,
            seller,
            notifications,
        })
    }
}

pub fn time_zone(name: &str) -> Result<TimeZone, Invalid> {
    let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    zone.ok_or_else(|| Invalid::whole(format!("{name:?} is not a time zone; use an IANA name such as Europe/Berlin")))
}
