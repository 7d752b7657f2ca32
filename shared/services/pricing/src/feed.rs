//! Reads GBFS `system_pricing_plans.json`, versions 1.1 to 3.1.

use std::collections::BTreeSet;

use farebox_contract::{Currency, Invalid, check_id, excerpt};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::misspelling::{refuse_misplaced_keys, refuse_misspelt_keys};
use crate::plan::{Cap, Plan, Reservation, Segment};

const NEWEST_MAJOR: u32 = 3;
/// Keeps a charge's breakdown far below the size of an event.
const MAX_SEGMENTS: usize = 200;
/// Keeps sums well inside a decimal's 28 digits, so that none is rounded on the way.
const MAX_AMOUNT: i64 = 1_000_000_000_000;

pub(crate) struct Listed {
    pub id: String,
    pub name: String,
    pub plan: Plan,
}

pub(crate) fn read_plans(json: &str) -> Result<Vec<Listed>, Invalid> {
    let tree: Value = serde_json::from_str(json).map_err(|e| Invalid::whole(format!("it is not valid JSON: {e}")))?;
    if !tree["data"]["plans"].is_array() {
        return Err(Invalid::field("data.plans", "is missing: this is not a GBFS system_pricing_plans.json"));
    }
    let feed: Feed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| Invalid::field(error.path().to_string(), error.inner().to_string()))?;
    if let Some(Scalar(version)) = &feed.version
        && version.split('.').next().and_then(|major| major.parse::<u32>().ok()) > Some(NEWEST_MAJOR)
    {
        return Err(Invalid::field(
            "version",
            format!("GBFS {} is newer than 3.1, the last that is read", excerpt(version)),
        ));
    }
    if feed.data.plans.is_empty() {
        return Err(Invalid::field("data.plans", "is empty: a tariff needs a plan"));
    }
    refuse_misplaced_keys(&tree).and(refuse_misplaced_keys(&tree["data"]).map_err(|error| error.within("data")))?;
    let mut seen = BTreeSet::new();
    let listed = feed.data.plans.into_iter().enumerate().map(|(index, plan)| {
        let id = plan.plan_id.0.clone();
        let locate = |error: Invalid| {
            let problem = format!("{} (plan {:?})", error.problem, excerpt(&id));
            Invalid::field(format!("data.plans[{index}].{}", error.field), problem)
        };
        if !seen.insert(id.clone()) {
            return Err(locate(Invalid::field("plan_id", "occurs twice")));
        }
        refuse_misspelt_keys(&tree["data"]["plans"][index]).and_then(|()| plan.check()).map_err(locate)
    });
    listed.collect()
}

#[derive(Deserialize)]
struct Feed {
    version: Option<Scalar>,
    data: FeedData,
}

#[derive(Deserialize)]
struct FeedData {
    plans: Vec<FeedPlan>,
}

#[derive(Deserialize)]
struct FeedPlan {
    plan_id: Scalar,
    #[serde(default)]
    name: Value,
    currency: Scalar,
    price: Amount,
    is_taxable: Scalar,
    per_min_pricing: Option<Vec<FeedSegment>>,
    per_km_pricing: Option<Vec<FeedSegment>>,
    reservation_price_per_min: Option<Amount>,
    reservation_price_flat_rate: Option<Amount>,
    fare_capping: Option<FeedCap>,
}

#[derive(Deserialize)]
struct FeedSegment {
    start: Whole,
    interval: Whole,
    end: Option<Whole>,
    rate: Amount,
}

#[derive(Deserialize)]
struct FeedCap {
    duration: Whole,
    price: Amount,
}

impl FeedPlan {
    fn check(self) -> Result<Listed, Invalid> {
        check_id("plan_id", &self.plan_id.0)?;
        let reservation = match (self.reservation_price_per_min, self.reservation_price_flat_rate) {
            (None, None) => None,
            (Some(rate), None) => Some(Reservation::PerMinute(rate.not_negative("reservation_price_per_min")?)),
            (None, Some(rate)) => Some(Reservation::Flat(rate.not_negative("reservation_price_flat_rate")?)),
            (Some(_), Some(_)) => {
                return Err(Invalid::field(
                    "reservation_price_flat_rate",
                    "excludes reservation_price_per_min; keep one",
                ));
            }
        };
        let taxable = match self.is_taxable.0.to_lowercase().as_str() {
            "true" | "1" => true,
            "false" | "0" => false,
            _ => return Err(Invalid::field("is_taxable", "must be true or false")),
        };
        let currency = self.currency.0.trim().to_uppercase().parse::<Currency>();
        let plan = Plan {
            currency: currency.map_err(|error| Invalid::field("currency", error.problem))?,
            taxable,
            base: self.price.not_negative("price")?,
            per_minute: segments("per_min_pricing", self.per_min_pricing)?,
            per_kilometre: segments("per_km_pricing", self.per_km_pricing)?,
            reservation,
            cap: self.fare_capping.map(FeedCap::check).transpose()?,
        };
        // From version 3.0 a name is a list of translations.
        let name = self.name.as_str().or(self.name[0]["text"].as_str()).unwrap_or_default().to_owned();
        Ok(Listed { id: self.plan_id.0, name, plan })
    }
}

fn segments(key: &str, listed: Option<Vec<FeedSegment>>) -> Result<Vec<Segment>, Invalid> {
    let listed = listed.unwrap_or_default();
    if listed.len() > MAX_SEGMENTS {
        return Err(Invalid::field(key, format!("has more than the limit of {MAX_SEGMENTS} segments")));
    }
    let check = |(index, segment): (usize, FeedSegment)| {
        let Whole(start) = segment.start;
        let Whole(interval) = segment.interval;
        let Amount(rate) = segment.rate;
        match segment.end.map(|Whole(end)| end) {
            Some(end) if end <= start => Err(Invalid::field(
                format!("{key}[{index}].end"),
                format!(
                    "{end} is not after the start, {start}, so the segment would never charge; leave end out for an open one"
                ),
            )),
            end => Ok(Segment { start, interval, end, rate }),
        }
    };
    listed.into_iter().enumerate().map(check).collect()
}

impl FeedCap {
    fn check(self) -> Result<Cap, Invalid> {
        match self.duration {
            Whole(0) => Err(Invalid::field("fare_capping.duration", "must be at least 1 minute")),
            Whole(minutes) => Ok(Cap { minutes, price: self.price.not_negative("fare_capping.price")? }),
        }
    }
}

/// A string, number or boolean as the file spells it. Feeds mix these up, and no digit may pass through a float.
#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
struct Scalar(String);

impl TryFrom<Box<RawValue>> for Scalar {
    type Error = String;

    fn try_from(raw: Box<RawValue>) -> Result<Self, String> {
        match raw.get() {
            text if text == "null" || text.starts_with(['{', '[']) => {
                Err(format!("{} is not a single value", excerpt(text)))
            }
            text => Ok(Self(serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()))),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Scalar")]
struct Amount(Decimal);

impl TryFrom<Scalar> for Amount {
    type Error = String;

    fn try_from(Scalar(text): Scalar) -> Result<Self, String> {
        match Decimal::from_str_exact(text.trim()).or_else(|_| Decimal::from_scientific(text.trim())) {
            Ok(amount) if amount.abs() <= MAX_AMOUNT.into() => Ok(Self(amount)),
            _ => Err(format!("{:?} is not a number like 2.50, up to {MAX_AMOUNT}", excerpt(&text))),
        }
    }
}

impl Amount {
    fn not_negative(self, key: &str) -> Result<Decimal, Invalid> {
        if self.0 < Decimal::ZERO {
            return Err(Invalid::field(key, "must not be negative; only a segment's rate may be"));
        }
        Ok(self.0)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Amount")]
struct Whole(u64);

impl TryFrom<Amount> for Whole {
    type Error = String;

    fn try_from(Amount(number): Amount) -> Result<Self, String> {
        match number.to_u64() {
            Some(whole) if number.is_integer() => Ok(Self(whole)),
            _ => Err(format!("{number} is not a whole number of minutes or kilometres, 0 or more")),
        }
    }
}
