//! Holds pricing against a reference that walks each ride minute by minute, in plain integers.

use farebox_contract::{Money, Ride};
use farebox_pricing::{Boundary, Clock, Terms};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use proptest::{option, sample};
use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::{price, ride_from};

/// Amounts here are in ten-thousandths of a whole unit.
const SCALE: u32 = 4;
const LARGEST_AMOUNT: i128 = 10_i128.pow(12 + SCALE);
const LARGEST_TOTAL: i128 = (1 << 53) - 1;

#[derive(Clone, Debug)]
struct Segment {
    start: u64,
    interval: u64,
    end: Option<u64>,
    rate: i128,
}

#[derive(Clone, Debug)]
struct Plan {
    currency: (&'static str, u32),
    base: i128,
    minutes: Vec<Segment>,
    kilometres: Vec<Segment>,
    cap: Option<(u64, i128)>,
    /// The rate, and whether it is for each minute.
    reservation: Option<(i128, bool)>,
}

#[derive(Clone, Debug)]
struct Trip {
    /// Seconds past a whole minute.
    start: u64,
    seconds: u64,
    meters: u64,
    reserved: u64,
    whole_minutes: bool,
    reached: bool,
}

fn due_at(point: u64, segments: &[Segment]) -> i128 {
    let charges = |segment: &&Segment| {
        let inside = point >= segment.start && segment.end.is_none_or(|end| point < end);
        inside
            && (point == segment.start
                || (segment.interval > 0 && (point - segment.start).is_multiple_of(segment.interval)))
    };
    segments.iter().filter(charges).map(|segment| segment.rate).sum()
}

fn reference(plan: &Plan, trip: &Trip) -> i128 {
    let counts = |point: u64, extent: u64| point < extent || (trip.reached && point == extent);
    let seconds = if trip.whole_minutes { (trip.start + trip.seconds) / 60 * 60 } else { trip.seconds };
    let capped = |amount: i128| plan.cap.map_or(amount, |(_, cap)| amount.min(cap));
    let distance = (0..).take_while(|km| counts(km * 1000, trip.meters)).map(|km| due_at(km, &plan.kilometres));
    let mut total = 0;
    let mut period = plan.base + distance.sum::<i128>();
    for minute in (0..).take_while(|minute| counts(minute * 60, seconds)) {
        if minute > 0 && plan.cap.is_some_and(|(length, _)| minute % length == 0) {
            total += capped(std::mem::take(&mut period));
        }
        period += due_at(minute, &plan.minutes);
    }
    total += capped(period);
    if let Some((rate, each_minute)) = plan.reservation {
        total +=
            (0..trip.reserved).step_by(60).take(if each_minute { usize::MAX } else { 1 }).map(|_| rate).sum::<i128>();
    }
    let minor_unit = 10_i128.pow(SCALE - plan.currency.1);
    (total.max(0) + minor_unit / 2) / minor_unit
}

fn gbfs(plan: &Plan) -> Value {
    let units = |amount| Decimal::from_i128_with_scale(amount, SCALE).to_string();
    let segment = |s: &Segment| json!({"start": s.start, "interval": s.interval, "end": s.end, "rate": units(s.rate)});
    let reservation = |wanted| plan.reservation.filter(|(_, each)| *each == wanted).map(|(rate, _)| units(rate));
    json!({"currency": plan.currency.0, "price": units(plan.base),
        "per_min_pricing": plan.minutes.iter().map(segment).collect::<Value>(),
        "per_km_pricing": plan.kilometres.iter().map(segment).collect::<Value>(),
        "fare_capping": plan.cap.map(|(minutes, price)| json!({"duration": minutes, "price": units(price)})),
        "reservation_price_per_min": reservation(true), "reservation_price_flat_rate": reservation(false)})
}

fn segments(most: i128, span: u64) -> impl Strategy<Value = Vec<Segment>> {
    let point = move || prop_oneof![6 => 0..span, 3 => 0..3_u64, 1 => Just(400_000_000_000)];
    let segment =
        (point(), point(), option::of(point()), -most / 3..=most).prop_map(|(start, interval, length, rate)| Segment {
            start,
            interval,
            end: length.map(|length| start + length + 1),
            rate,
        });
    vec(segment, 0..4)
}

fn plans(most: i128) -> impl Strategy<Value = Plan> {
    let currency = sample::select(&[("JPY", 0), ("EUR", 2), ("KWD", 3)]);
    let extras = (option::of((1..200_u64, 0..=most)), option::of((0..=most, any::<bool>())));
    (currency, 0..=most, segments(most, 60), segments(most, 8), extras).prop_map(
        |(currency, base, minutes, kilometres, (cap, reservation))| Plan {
            currency,
            base,
            minutes,
            kilometres,
            cap,
            reservation,
        },
    )
}

/// Half of all values lie on a boundary.
fn trips(minutes: u64) -> impl Strategy<Value = Trip> {
    let extent =
        |units: u64, unit: u64| (0..units, prop_oneof![Just(0), 0..unit]).prop_map(move |(n, rest)| n * unit + rest);
    (0..60_u64, extent(minutes, 60), extent(30, 1000), extent(10, 60), any::<(bool, bool)>()).prop_map(
        |(start, seconds, meters, reserved, (whole_minutes, reached))| Trip {
            start,
            seconds,
            meters,
            reserved,
            whole_minutes,
            reached,
        },
    )
}

fn agrees_with_the_reference(plan: &Plan, trip: &Trip) -> Result<(), TestCaseError> {
    let terms = Terms {
        clock: if trip.whole_minutes { Clock::Minute } else { Clock::Exact },
        boundary: if trip.reached { Boundary::Reached } else { Boundary::Passed },
        flat: vec!["p".into()],
        ..Terms::default()
    };
    let ride = Ride {
        distance_meters: Some(trip.meters.into()),
        reserved_seconds: Some(trip.reserved.into()),
        ..ride_from(&format!("2026-11-02T08:00:{:02}Z", trip.start), trip.seconds.cast_signed())
    };
    let expected = reference(plan, trip);
    match price(&gbfs(plan), terms, &ride) {
        Ok(price) => {
            prop_assert!(expected <= LARGEST_TOTAL);
            prop_assert_eq!(i128::from(price.total.amount), expected);
            let lines = price.breakdown.iter().map(|line| line.amount().unwrap()).sum();
            prop_assert_eq!(Money::round(lines, price.total.currency), Ok(price.total));
        }
        Err(error) => prop_assert!(expected > LARGEST_TOTAL && error.problem.contains("too large"), "{error}"),
    }
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn everyday_prices_are_right(plan in plans(50_000), trip in trips(300)) {
        agrees_with_the_reference(&plan, &trip)?;
    }

    #[test]
    fn huge_prices_are_right_or_an_error(plan in plans(LARGEST_AMOUNT), trip in trips(3000)) {
        agrees_with_the_reference(&plan, &trip)?;
    }
}
