use std::collections::BTreeMap;

use farebox_contract::{Invalid, Price, Ride, excerpt};
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::Deserialize;

use crate::feed::read_plans;
use crate::passes::doubt_about;
use crate::plan::{Plan, Reach};

/// The longest ride that is priced at all. It bounds the work that a repeating cap can cause.
pub const MAX_RIDE_DAYS: u32 = 3660;

const NANOSECONDS_PER_MINUTE: u128 = 60_000_000_000;

/// What GBFS leaves open and the operator decides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    pub from: Option<Timestamp>,
    pub default_plan: Option<String>,
    pub clock: Clock,
    pub boundary: Boundary,
    /// Plans whose `price` is charged for each ride.
    pub flat: Vec<String>,
    /// Plans whose `price` buys a pass and is never charged to a ride.
    pub passes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    #[default]
    Exact,
    /// Seconds are dropped from both times first.
    Minute,
}

/// When a point of a segment is charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Boundary {
    #[default]
    Passed,
    Reached,
}

/// One pricing file with its terms.
#[derive(Clone, Debug, Default)]
pub struct Tariff {
    terms: Terms,
    plans: BTreeMap<String, Plan>,
    names: BTreeMap<String, String>,
    /// Plans that bill nothing until the terms say what their price is for, and why that is in doubt.
    undecided: BTreeMap<String, &'static str>,
}

impl Tariff {
    /// Reads a GBFS `system_pricing_plans.json`. An error's field is a path in that file.
    pub fn read(feed: &str) -> Result<Self, Invalid> {
        let mut tariff = Self::default();
        for listed in read_plans(feed)? {
            if let Some(doubt) = doubt_about(&listed.plan, &listed.id, &listed.name) {
                tariff.undecided.insert(listed.id.clone(), doubt);
            }
            tariff.names.insert(listed.id.clone(), listed.name);
            tariff.plans.insert(listed.id, listed.plan);
        }
        Ok(tariff)
    }

    /// An error's field is a key of the terms.
    pub fn with_terms(mut self, terms: Terms) -> Result<Self, Invalid> {
        let named = [("default_plan", terms.default_plan.as_slice()), ("flat", &terms.flat), ("passes", &terms.passes)];
        for (key, ids) in named {
            if let Some(unknown) = ids.iter().find(|id| !self.plans.contains_key(*id)) {
                return Err(Invalid::field(key, self.no_such_plan(unknown)));
            }
        }
        if let Some(both) = terms.flat.iter().find(|id| terms.passes.contains(id)) {
            return Err(Invalid::field("passes", format!("{both:?} is also listed under flat; keep one")));
        }
        for (_, plan) in self.plans.iter_mut().filter(|(id, _)| terms.passes.contains(id)) {
            plan.base = Decimal::ZERO;
        }
        self.undecided.retain(|id, _| !terms.flat.contains(id) && !terms.passes.contains(id));
        Ok(Self { terms, ..self })
    }

    pub fn starts(&self) -> Option<Timestamp> {
        self.terms.from
    }

    pub fn plan_ids(&self) -> impl Iterator<Item = &str> {
        self.plans.keys().map(String::as_str)
    }

    pub fn plan_name(&self, id: &str) -> Option<&str> {
        self.names.get(id).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Plans whose price may be that of a pass. They bill nothing until the terms say what that price is for.
    pub fn undecided_plans(&self) -> impl Iterator<Item = &str> {
        self.undecided.keys().map(String::as_str)
    }

    /// The undecided plans whose price release 0.1.0 charged to each ride.
    pub fn undecided_plans_with_segments(&self) -> impl Iterator<Item = &str> {
        self.undecided_plans().filter(|id| self.plans.get(*id).is_some_and(Plan::has_segments))
    }

    /// The plan for rides that name none.
    pub fn default_plan(&self) -> Option<&str> {
        match &self.terms.default_plan {
            Some(plan) => Some(plan),
            None if self.plans.len() == 1 => self.plans.keys().next().map(String::as_str),
            None => None,
        }
    }

    pub(crate) fn price(&self, ride: &Ride) -> Result<Price, Invalid> {
        let (id, plan) = self.plan_for(ride).map_err(|problem| Invalid::field("pricingPlanId", problem))?;
        let (total, breakdown) =
            plan.price(&self.reach(ride, id, plan)?).map_err(|overflow| Invalid::whole(overflow.to_string()))?;
        Ok(Price { total, plan: id.to_owned(), taxable: plan.taxable, breakdown })
    }

    /// Says how `newer` would price a ride differently that this tariff can price.
    pub(crate) fn difference(&self, newer: &Self) -> Option<String> {
        if (self.terms.clock, self.terms.boundary) != (newer.terms.clock, newer.terms.boundary) {
            return Some("clock or boundary differs".into());
        }
        match (self.default_plan(), newer.default_plan()) {
            (Some(old), Some(new)) if old != new => {
                return Some(format!("the default plan changes from {old:?} to {new:?}"));
            }
            (Some(old), None) if newer.plans.contains_key(old) => {
                return Some(format!("rides that name no plan lose theirs; default_plan = {old:?} would keep it"));
            }
            _ => {}
        }
        // Release 0.1.0 charged the price of an undecided plan that has segments, so charges under one may exist.
        let mut billable = self.plans.iter().filter(|(id, plan)| plan.has_segments() || !self.is_undecided(id));
        billable.find_map(|(id, plan)| match newer.plans.get(id) {
            None => Some(format!("plan {id:?} is gone")),
            Some(new) if new != plan || (newer.is_undecided(id) && !self.is_undecided(id)) => {
                Some(format!("plan {id:?} changes"))
            }
            Some(_) => None,
        })
    }

    fn plan_for<'a>(&'a self, ride: &'a Ride) -> Result<(&'a str, &'a Plan), String> {
        let id = (ride.pricing_plan_id.as_deref().or(self.default_plan()))
            .ok_or("is missing, and the tariff has several plans: name one, or set default_plan in the settings")?;
        let plan = self.plans.get(id).ok_or_else(|| self.no_such_plan(id))?;
        if let Some(doubt) = self.undecided.get(id) {
            return Err(format!(
                "plan {id:?} {doubt}: list it in the settings under flat, \
                 to charge the price for each ride, or under passes, to charge it to none"
            ));
        }
        Ok((id, plan))
    }

    fn is_undecided(&self, id: &str) -> bool {
        self.undecided.contains_key(id)
    }

    fn no_such_plan(&self, id: &str) -> String {
        const LISTED: usize = 10;
        let known: Vec<_> = self.plans.keys().take(LISTED).map(|known| format!("{known:?}")).collect();
        let more = if self.plans.len() > LISTED { ", …" } else { "" };
        format!("the tariff has no plan {:?}; it has {}{more}", excerpt(id), known.join(", "))
    }

    fn reach(&self, ride: &Ride, id: &str, plan: &Plan) -> Result<Reach, Invalid> {
        if ride.duration().is_negative() {
            return Err(Invalid::field(
                "endedAt",
                format!("{} is before the start, {}", ride.ended_at, ride.started_at),
            ));
        }
        if ride.duration() > SignedDuration::from_hours(i64::from(MAX_RIDE_DAYS) * 24) {
            return Err(Invalid::field("endedAt", format!("no ride over {MAX_RIDE_DAYS} days can be priced")));
        }
        let meters = match (ride.distance_meters, plan.per_kilometre.is_empty()) {
            (_, true) => Decimal::ZERO,
            (Some(meters), false) => meters,
            (None, false) => {
                return Err(Invalid::field(
                    "distanceMeters",
                    format!("is missing, and plan {id:?} charges by distance"),
                ));
            }
        };
        let started = self.terms.clock.read(ride.started_at);
        let ended = self.terms.clock.read(ride.ended_at);
        let points = |field, amount: Decimal, unit: u128, boundary: Boundary| {
            boundary.points(amount, unit).ok_or_else(|| Invalid::field(field, "is out of range"))
        };
        let reserved = ride.reserved_seconds.unwrap_or_default();
        Ok(Reach {
            minutes: points("endedAt", (ended - started).into(), NANOSECONDS_PER_MINUTE, self.terms.boundary)?,
            kilometres: points("distanceMeters", meters, 1000, self.terms.boundary)?,
            reserved_minutes: points("reservedSeconds", reserved, 60, Boundary::Passed)?,
        })
    }
}

impl Clock {
    fn read(self, time: Timestamp) -> i128 {
        let nanoseconds = time.as_nanosecond();
        match self {
            Self::Exact => nanoseconds,
            Self::Minute => nanoseconds - nanoseconds.rem_euclid(NANOSECONDS_PER_MINUTE.cast_signed()),
        }
    }
}

impl Boundary {
    /// How many of the points 0, `unit`, 2 × `unit`, … count for `amount`.
    fn points(self, amount: Decimal, unit: u128) -> Option<u64> {
        let points = match self {
            Self::Passed => amount.ceil().to_u128()?.div_ceil(unit),
            Self::Reached => amount.floor().to_u128()? / unit + 1,
        };
        points.try_into().ok()
    }
}
