//! Made-up people, and their rides.

use anyhow::Result;
use farebox_contract::parse_json;
use farebox_customers::Update;
use fastrand::Rng;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// The people of the tutorial: a header, and then `c-01` to `c-24`.
const CONTACTS: &str = include_str!("../../../../examples/customers.csv");
const RIDERS: usize = 24;
/// The first few ride most, and have the annual pass.
const PASS_HOLDERS: usize = 3;
const STATIONS: [&str; 6] = ["Main station", "Old town", "University", "River park", "Market", "Stadium"];

pub fn contacts() -> Result<Vec<Update>> {
    let mut rows = CONTACTS.lines().map(|row| row.split(','));
    let header: Vec<_> = rows.next().into_iter().flatten().collect();
    let contact = |cells| Value::from_iter(header.iter().copied().zip(cells)).to_string();
    rows.map(|cells| Ok(Update::new(parse_json(&contact(cells))?)?)).collect()
}

/// The same day always has the same rides.
pub fn rides_on(day: Date, zone: &TimeZone) -> Result<Vec<Ride>> {
    let mut rng = Rng::with_seed(day.duration_since(Date::ZERO).as_hours().unsigned_abs());
    let is_weekend = matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
    let count = if is_weekend { rng.usize(7..14) } else { rng.usize(4..9) };
    let morning = zone.to_timestamp(day.at(6, 0, 0, 0))?;
    let mut rides = Vec::new();
    for number in 1..=count {
        let started_at = morning + SignedDuration::from_secs(rng.i64(0..15 * 3600));
        let longest = if rng.usize(..6) == 0 { 100 * 60 } else { 30 * 60 };
        rides.push(Ride {
            rental_id: format!("r-{}-{number:02}", day.strftime("%y%m%d")),
            rider: rng.usize(1..=RIDERS).min(rng.usize(1..=RIDERS + 8)),
            started_at,
            ended_at: started_at + SignedDuration::from_secs(rng.i64(180..longest)),
            reserved_seconds: if rng.usize(..5) == 0 { rng.u32(60..600) } else { 0 },
            bike: rng.usize(1..=60),
            stations: [STATIONS[rng.usize(..STATIONS.len())], STATIONS[rng.usize(..STATIONS.len())]],
        });
    }
    Ok(rides)
}

#[derive(Clone)]
pub struct Ride {
    pub rental_id: String,
    pub rider: usize,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub reserved_seconds: u32,
    pub bike: usize,
    pub stations: [&'static str; 2],
}

impl Ride {
    /// As a rental system would report it.
    pub fn report(&self) -> Value {
        json!({
            "rentalId": self.rental_id,
            "customerId": format!("c-{:02}", self.rider),
            "startedAt": self.started_at,
            "endedAt": self.ended_at,
            "pricingPlanId": if self.rider <= PASS_HOLDERS { "annual" } else { "single" },
            "reservedSeconds": self.reserved_seconds,
            "bikeId": format!("bike-{}", self.bike),
            "startStationId": self.stations[0],
            "endStationId": self.stations[1],
        })
    }
}
