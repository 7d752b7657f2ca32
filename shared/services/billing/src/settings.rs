//! Billing's keys in the settings: the tariffs, and the longest ride.

use farebox_contract::Invalid;
use farebox_platform::settings::{self, Reader, Section};
use farebox_pricing::{Boundary, Clock, MAX_RIDE_DAYS, Schedule, Tariff, Terms};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;

const DEFAULT_MAX_RIDE_DAYS: u32 = 31;

pub type Settings = settings::Settings<BillingSection>;

#[derive(Clone, Debug)]
pub struct BillingSection {
    pub max_ride_days: u32,
    pub tariffs: Schedule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    max_ride_days: Option<u32>,
    tariff: Vec<TariffKeys>,
}

impl Section for BillingSection {
    fn read(reader: &mut Reader) -> Result<Self, Invalid> {
        let keys: Keys = reader.keys()?;
        let max_ride_days = keys.max_ride_days.unwrap_or(DEFAULT_MAX_RIDE_DAYS);
        if !(1..=MAX_RIDE_DAYS).contains(&max_ride_days) {
            return Err(Invalid::field("max_ride_days", format!("must be from 1 to {MAX_RIDE_DAYS}")));
        }
        Ok(Self { max_ride_days, tariffs: schedule(keys.tariff, reader)? })
    }
}

/// One `[[tariff]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TariffKeys {
    file: String,
    /// TOML has dates of its own, so this comes with or without quotes.
    from: Option<toml::Value>,
    default_plan: Option<String>,
    #[serde(default)]
    clock: Clock,
    #[serde(default)]
    boundary: Boundary,
    #[serde(default)]
    flat: Vec<String>,
    #[serde(default)]
    passes: Vec<String>,
}

fn schedule(listed: Vec<TariffKeys>, reader: &mut Reader) -> Result<Schedule, Invalid> {
    if listed.is_empty() {
        return Ok(Schedule::builtin());
    }
    let tariffs = (listed.into_iter().enumerate())
        .map(|(index, written)| written.check(reader).map_err(|error| error.within(&format!("tariff[{index}]"))))
        .collect::<Result<_, _>>()?;
    Schedule::new(tariffs).map_err(|error| error.within("tariff"))
}

impl TariffKeys {
    fn check(self, reader: &mut Reader) -> Result<Tariff, Invalid> {
        let Self { file, from, default_plan, clock, boundary, flat, passes } = self;
        let from = from.map(|from| instant(&from, reader.timezone())).transpose()?;
        let tariff = reader.file(&file, Tariff::read).map_err(|error| error.within("file"))?;
        tariff.with_terms(Terms { from, default_plan, clock, boundary, flat, passes })
    }
}

fn instant(written: &toml::Value, zone: Option<&TimeZone>) -> Result<Timestamp, Invalid> {
    let text = written.as_str().map_or_else(|| written.to_string(), str::to_owned);
    let wrong = |problem: &str| Invalid::field("from", format!("{text} {problem}"));
    if let Ok(instant) = text.parse() {
        return Ok(instant);
    }
    let local: DateTime = text.parse().map_err(|_| wrong("is not a time such as \"2026-11-01T00:00:00Z\""))?;
    let zone = zone.ok_or_else(|| wrong("has no offset: write it like \"2026-11-01T00:00:00Z\", or set timezone"))?;
    zone.to_timestamp(local).map_err(|_| wrong("is out of range"))
}
