use farebox_contract::{Invalid, Price, Ride};
use jiff::Timestamp;

use crate::Tariff;

/// Tariffs in the order in which they take effect.
#[derive(Clone, Debug)]
pub struct Schedule(Vec<Tariff>);

impl Schedule {
    /// 50 euro cents for each started quarter of an hour.
    pub fn builtin() -> Self {
        Self(vec![Tariff::read(include_str!("builtin.json")).expect("the built-in tariff is valid")])
    }

    pub fn new(mut tariffs: Vec<Tariff>) -> Result<Self, Invalid> {
        tariffs.sort_by_key(Tariff::starts);
        match tariffs.windows(2).find(|pair| pair[0].starts() == pair[1].starts()).map(|pair| pair[0].starts()) {
            None => Ok(Self(tariffs)),
            Some(None) => Err(Invalid::field("from", "only the first tariff may leave it out")),
            Some(Some(time)) => Err(Invalid::field("from", format!("two tariffs start at {time}; keep one"))),
        }
    }

    pub fn tariffs(&self) -> &[Tariff] {
        &self.0
    }

    pub fn in_force_at(&self, time: Timestamp) -> Option<&Tariff> {
        self.0.iter().rfind(|tariff| tariff.starts() <= Some(time))
    }

    /// Prices a ride under the tariff in force at its start. An error's field is one of the ride's.
    pub fn price(&self, ride: &Ride) -> Result<Price, Invalid> {
        let too_early =
            || format!("no tariff is in force at {}: add one, or move the first one's from", ride.started_at);
        self.in_force_at(ride.started_at).ok_or_else(|| Invalid::field("startedAt", too_early()))?.price(ride)
    }

    /// Says how `newer` would change the price of a ride that starts before `horizon`.
    pub fn difference_before(&self, newer: &Self, horizon: Timestamp) -> Option<String> {
        let changes = self.0.iter().chain(&newer.0).map(|tariff| tariff.starts().unwrap_or(Timestamp::MIN));
        changes.filter(|time| *time < horizon).find_map(|time| {
            match (self.in_force_at(time)?, newer.in_force_at(time)) {
                (old, Some(new)) => old.difference(new),
                (_, None) => Some("the first tariff starts later".into()),
            }
        })
    }
}
