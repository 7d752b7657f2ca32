mod feeds;
mod properties;
mod rules;
mod schedules;

use farebox_contract::{Invalid, Price, Ride};
use farebox_pricing::{Schedule, Tariff, Terms};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const MINUTE: i64 = 60;
const HOUR: i64 = 3600;

fn utc(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// A free plan in euros, with these keys set.
fn plan(keys: Value) -> Value {
    let mut plan = json!({"plan_id": "p", "name": "P", "currency": "EUR", "price": 0, "is_taxable": false});
    plan.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    plan
}

fn feed(plans: &[Value]) -> String {
    json!({"last_updated": 1, "ttl": 0, "version": "2.3", "data": {"plans": plans}}).to_string()
}

fn tariff(plans: &[Value], terms: Terms) -> Tariff {
    Tariff::read(&feed(plans)).unwrap().with_terms(terms).unwrap()
}

fn ride_from(start: &str, seconds: i64) -> Ride {
    Ride {
        rental_id: "r".into(),
        customer_id: "c".into(),
        started_at: utc(start),
        ended_at: utc(start) + SignedDuration::from_secs(seconds),
        pricing_plan_id: None,
        distance_meters: None,
        reserved_seconds: None,
    }
}

fn ride(seconds: i64) -> Ride {
    ride_from("2026-11-02T08:00:00Z", seconds)
}

fn price(keys: &Value, terms: Terms, ride: &Ride) -> Result<Price, Invalid> {
    Schedule::new(vec![tariff(&[plan(keys.clone())], terms)]).unwrap().price(ride)
}

/// In minor units, under the default terms.
fn cost(keys: &Value, ride: &Ride) -> i64 {
    price(keys, Terms::default(), ride).unwrap().total.amount
}

fn each(start: u64, interval: u64, rate: &str) -> Value {
    json!({"start": start, "interval": interval, "rate": rate})
}
