use farebox_contract::{PriceItem, Ride};
use farebox_pricing::{Boundary, Clock, MAX_RIDE_DAYS, Schedule, Terms};
use jiff::SignedDuration;
use serde_json::json;

use crate::{HOUR, MINUTE, cost, each, plan, price, ride, ride_from, tariff};

fn over(meters: &str, seconds: i64) -> Ride {
    Ride { distance_meters: Some(meters.parse().unwrap()), ..ride(seconds) }
}

fn reserved(reserved_seconds: u32, seconds: i64) -> Ride {
    Ride { reserved_seconds: Some(reserved_seconds.into()), ..ride(seconds) }
}

#[test]
fn the_builtin_tariff_charges_each_started_quarter_hour() {
    let cents = |ride: &Ride| Schedule::builtin().price(ride).unwrap().total.amount;
    assert_eq!([0, 1, 899, 900, 901].map(|seconds| cents(&ride(seconds))), [0, 50, 50, 50, 100]);
    assert_eq!(cents(&Ride { ended_at: ride(900).ended_at + SignedDuration::from_nanos(1), ..ride(0) }), 100);
}

#[test]
fn a_segment_charges_only_before_its_end() {
    let keys = json!({"per_min_pricing": [{"start": 10, "interval": 5, "end": 20, "rate": 1}]});
    assert_eq!(
        [10, 11, 15, 16, 20, 21, 600].map(|m| cost(&keys, &ride(m * MINUTE))),
        [0, 100, 100, 200, 200, 200, 200]
    );
}

#[test]
fn interval_zero_charges_once() {
    let keys = json!({"per_min_pricing": [each(30, 0, "2")]});
    assert_eq!([30, 31, 6000].map(|minutes| cost(&keys, &ride(minutes * MINUTE))), [0, 200, 200]);
}

#[test]
fn base_time_and_distance_add_up_line_by_line() {
    let keys = json!({"price": 1, "per_min_pricing": [each(0, 1, "0.10"), each(5, 5, "1")],
        "per_km_pricing": [each(0, 1, "0.25")]});
    let price = price(&keys, Terms::default(), &over("2000.1", 11 * MINUTE)).unwrap();
    let lines: Vec<_> = price.breakdown.iter().map(|line| (line.item, line.quantity)).collect();
    assert_eq!(lines, [(PriceItem::Base, 1), (PriceItem::Distance, 3), (PriceItem::Time, 11), (PriceItem::Time, 2)]);
    assert_eq!(price.total.amount, 100 + 75 + 110 + 200);
}

#[test]
fn a_plan_that_charges_by_distance_needs_one() {
    let keys = json!({"per_km_pricing": [each(0, 1, "0.25")]});
    assert_eq!(price(&keys, Terms::default(), &ride(60)).unwrap_err().field, "distanceMeters");
    assert_eq!(["0", "1000", "1000.001"].map(|meters| cost(&keys, &over(meters, 60))), [0, 25, 50]);
}

#[test]
fn a_cap_applies_afresh_in_each_period() {
    let keys = json!({"currency": "JPY", "price": 130, "per_min_pricing": [each(30, 15, "100")],
        "fare_capping": {"duration": 720, "price": 1800}});
    let seconds = [30 * MINUTE, 31 * MINUTE, 10 * HOUR, 12 * HOUR, 12 * HOUR + 1, 13 * HOUR, 48 * HOUR];
    assert_eq!(seconds.map(|seconds| cost(&keys, &ride(seconds))), [130, 230, 1800, 1800, 1900, 2200, 7200]);
}

#[test]
fn distance_counts_in_a_caps_first_period_and_a_reservation_in_none() {
    let keys = json!({"per_km_pricing": [each(0, 1, "1")], "reservation_price_flat_rate": 2,
        "fare_capping": {"duration": 60, "price": 5}});
    assert_eq!(cost(&keys, &Ride { reserved_seconds: Some(60.into()), ..over("20000", 3 * HOUR) }), 700);
}

#[test]
fn negative_rates_are_discounts_that_stop_at_zero() {
    let keys = json!({"price": 1, "per_min_pricing": [each(0, 1, "0.20"), each(10, 1, "-0.50")]});
    assert_eq!([10, 15, 20, 60].map(|minutes| cost(&keys, &ride(minutes * MINUTE))), [300, 150, 0, 0]);
    let floor = price(&keys, Terms::default(), &ride(HOUR)).unwrap().breakdown.pop().unwrap();
    assert_eq!((floor.item, floor.rate), (PriceItem::Floor, 12.into()));
}

#[test]
fn a_reservation_is_charged_by_the_started_minute_or_once() {
    let by_minute = json!({"reservation_price_per_min": 0.15});
    let flat = json!({"reservation_price_flat_rate": 1});
    assert_eq!([0, 60, 61].map(|seconds| cost(&by_minute, &reserved(seconds, 600))), [0, 15, 30]);
    assert_eq!([0, 1, 900].map(|seconds| cost(&flat, &reserved(seconds, 600))), [0, 100, 100]);
    assert_eq!(cost(&flat, &ride(600)), 0);
}

#[test]
fn the_sum_is_rounded_once_to_the_currencys_decimals() {
    let in_currency = |code| cost(&json!({"currency": code, "per_min_pricing": [each(0, 1, "0.8335")]}), &ride(180));
    assert_eq!(["JPY", "EUR", "KWD"].map(in_currency), [3, 250, 2501]);
    assert_eq!(cost(&json!({"per_min_pricing": [each(0, 0, "0.004"), each(0, 0, "0.001")]}), &ride(1)), 1);
    // As a float, 1.005 is a little less, and would round down.
    assert_eq!(cost(&json!({"per_min_pricing": [{"start": 0, "interval": 0, "rate": 1.005}]}), &ride(1)), 101);
}

#[test]
fn the_minute_clock_drops_the_seconds_of_both_times() {
    let keys = json!({"per_min_pricing": [each(0, 1, "0.01")]});
    let minutes = |start, seconds| {
        price(&keys, Terms { clock: Clock::Minute, ..Terms::default() }, &ride_from(start, seconds))
            .unwrap()
            .total
            .amount
    };
    assert_eq!(minutes("2026-11-02T08:00:00Z", 119), 1);
    assert_eq!(minutes("2026-11-02T08:00:59Z", 1), 1);
    assert_eq!(minutes("2026-11-02T08:00:01Z", 58), 0);
    assert_eq!(minutes("1969-12-31T23:59:59Z", 1), 1);
}

#[test]
fn the_reached_boundary_charges_at_the_point_itself() {
    let keys = json!({"per_min_pricing": [each(30, 30, "3")], "per_km_pricing": [each(5, 0, "0.01")]});
    let reached = |ride: &Ride| {
        price(&keys, Terms { boundary: Boundary::Reached, ..Terms::default() }, ride).unwrap().total.amount
    };
    assert_eq!([reached(&over("4999", 1799)), reached(&over("5000", 1800))], [0, 301]);
    assert_eq!(cost(&keys, &over("5000", 1800)), 0);
}

#[test]
fn a_bare_price_bills_nothing_until_it_is_called_flat_or_a_pass() {
    let keys = json!({"price": 125});
    let listed = vec!["p".to_owned()];
    let refusal = price(&keys, Terms::default(), &ride(60)).unwrap_err().to_string();
    assert!(refusal.contains("flat") && refusal.contains("passes"), "{refusal}");
    assert_eq!(tariff(&[plan(keys.clone())], Terms::default()).undecided_plans().collect::<Vec<_>>(), ["p"]);
    let under = |terms| price(&keys, terms, &ride(60)).unwrap().total.amount;
    assert_eq!(under(Terms { flat: listed.clone(), ..Terms::default() }), 12_500);
    assert_eq!(under(Terms { passes: listed, ..Terms::default() }), 0);
    assert_eq!(cost(&json!({"price": 0}), &ride(60)), 0);
}

#[test]
fn a_price_beside_segments_is_in_doubt_if_it_is_far_above_an_hour_or_named_like_a_pass() {
    let is_in_doubt = |name: &str, price: u32| {
        let keys = json!({"name": name, "price": price, "per_min_pricing": [each(60, 30, "1")]});
        tariff(&[plan(keys)], Terms::default()).undecided_plans().count() == 1
    };
    for (name, price) in [("Blue", 79), ("Day pass", 2), ("Jahreskarte", 2), ("Abonnement mensuel", 2), ("24h", 2)] {
        assert!(is_in_doubt(name, price), "{name}");
    }
    for (name, price) in [("Blue", 6), ("Non-member", 1), ("Compass", 1), ("Kategorie A - Tag", 1), ("Annual", 0)] {
        assert!(!is_in_doubt(name, price), "{name}");
    }
}

#[test]
fn a_pass_still_pays_its_segments() {
    let keys = json!({"price": 125, "per_min_pricing": [each(60, 60, "4")]});
    let terms = Terms { passes: vec!["p".into()], ..Terms::default() };
    assert_eq!(price(&keys, terms, &ride(61 * MINUTE)).unwrap().total.amount, 400);
}

#[test]
fn a_ride_gets_the_plan_it_names_or_the_default() {
    let plans = [plan(json!({"plan_id": "a"})), plan(json!({"plan_id": "b", "is_taxable": true}))];
    let priced = |default: Option<&str>, named: Option<&str>| {
        let terms = Terms { default_plan: default.map(Into::into), ..Terms::default() };
        let ride = Ride { pricing_plan_id: named.map(Into::into), ..ride(60) };
        Schedule::new(vec![tariff(&plans, terms)]).unwrap().price(&ride).map(|price| (price.plan, price.taxable))
    };
    assert_eq!(priced(Some("a"), None), Ok(("a".into(), false)));
    assert_eq!(priced(Some("a"), Some("b")), Ok(("b".into(), true)));
    assert!(priced(None, None).unwrap_err().problem.contains("default_plan"));
    assert_eq!(priced(Some("a"), Some("B")).unwrap_err().problem, r#"the tariff has no plan "B"; it has "a", "b""#);
}

#[test]
fn impossible_rides_have_no_price() {
    let longest = i64::from(MAX_RIDE_DAYS) * 24 * HOUR;
    for seconds in [-1, longest + 1] {
        assert_eq!(Schedule::builtin().price(&ride(seconds)).unwrap_err().field, "endedAt");
    }
    let keys = json!({"per_min_pricing": [each(0, 1, "1000000000000")], "per_km_pricing": [each(0, 1, "1")]});
    let refusal = |ride| price(&keys, Terms::default(), &ride).unwrap_err().to_string();
    assert!(refusal(over("0", longest)).contains("too large"));
    assert_eq!(refusal(over("79228162514264337593543950335", 1)), "distanceMeters: is out of range");
}
