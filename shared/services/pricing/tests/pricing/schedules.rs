use farebox_pricing::{Boundary, Clock, Schedule, Tariff, Terms};
use serde_json::{Value, json};

use crate::{HOUR, each, plan, ride_from, tariff, utc};

const NOVEMBER: &str = "2026-11-01T00:00:00Z";
const HORIZON: &str = "2026-12-01T00:00:00Z";

fn unlocking(id: &str, rate: &str) -> Value {
    plan(json!({"plan_id": id, "per_min_pricing": [each(0, 0, rate)]}))
}

fn from(start: Option<&str>, rate: &str) -> Tariff {
    tariff(&[unlocking("a", rate)], Terms { from: start.map(utc), ..Terms::default() })
}

fn by_default(id: &str) -> Terms {
    Terms { default_plan: Some(id.into()), ..Terms::default() }
}

fn difference(old: &[Tariff], new: &[Tariff]) -> Option<String> {
    Schedule::new(old.into()).unwrap().difference_before(&Schedule::new(new.into()).unwrap(), utc(HORIZON))
}

#[test]
fn a_ride_keeps_the_tariff_in_force_at_its_start() {
    let schedule = Schedule::new(vec![from(Some(NOVEMBER), "2"), from(None, "1")]).unwrap();
    let cents = |start| schedule.price(&ride_from(start, HOUR)).unwrap().total.amount;
    assert_eq!(["2026-10-31T23:59:59Z", NOVEMBER].map(cents), [100, 200]);
}

#[test]
fn a_ride_before_the_first_tariff_has_no_price() {
    let schedule = Schedule::new(vec![from(Some(NOVEMBER), "2")]).unwrap();
    assert_eq!(schedule.price(&ride_from("2026-10-31T23:59:59Z", HOUR)).unwrap_err().field, "startedAt");
}

#[test]
fn two_tariffs_cannot_start_together() {
    for start in [None, Some(NOVEMBER)] {
        assert_eq!(Schedule::new(vec![from(start, "1"), from(start, "2")]).unwrap_err().field, "from");
    }
}

#[test]
fn changes_that_leave_every_past_price_alone_are_no_difference() {
    let old = [from(Some(NOVEMBER), "1")];
    let renamed = plan(json!({"plan_id": "a", "name": "New", "per_min_pricing": [each(0, 0, "1.00")]}));
    assert_eq!(difference(&old, &[tariff(&[renamed], Terms::default())]), None);
    assert_eq!(difference(&old, &[tariff(&[unlocking("a", "1"), unlocking("b", "9")], by_default("a"))]), None);
    assert_eq!(difference(&old, &[from(None, "7"), from(Some(NOVEMBER), "1"), from(Some(HORIZON), "2")]), None);
    assert_eq!(difference(&[from(None, "1"), from(Some(HORIZON), "2")], &[from(None, "1")]), None);
}

#[test]
fn deciding_on_a_bare_price_is_no_difference_but_deciding_anew_is() {
    let under = |terms| [tariff(&[plan(json!({"price": 5}))], terms)];
    let undecided = under(Terms::default());
    let flat = under(Terms { flat: vec!["p".into()], ..Terms::default() });
    let pass = under(Terms { passes: vec!["p".into()], ..Terms::default() });
    assert_eq!([difference(&undecided, &flat), difference(&undecided, &pass)], [None, None]);
    for (old, new) in [(&flat, &pass), (&pass, &flat), (&flat, &undecided), (&pass, &undecided)] {
        assert_eq!(difference(old, new).unwrap(), r#"plan "p" changes"#);
    }
}

#[test]
fn every_change_to_a_past_price_is_named() {
    let a = unlocking("a", "1");
    let b = unlocking("b", "2");
    let both = |terms| tariff(&[a.clone(), b.clone()], terms);
    let old = [both(by_default("a"))];
    let later = |start| Terms { from: Some(utc(start)), ..by_default("a") };
    let cases = [
        (vec![tariff(&[a.clone(), unlocking("b", "3")], by_default("a"))], r#"plan "b" changes"#),
        (vec![from(None, "1")], r#"plan "b" is gone"#),
        (vec![both(by_default("b"))], r#"from "a" to "b""#),
        // Otherwise two steps, by way of no default, would change it unnoticed.
        (vec![both(Terms::default())], r#"default_plan = "a""#),
        (vec![both(Terms { clock: Clock::Minute, ..by_default("a") })], "clock"),
        (vec![both(Terms { boundary: Boundary::Reached, ..by_default("a") })], "boundary"),
        (vec![both(later(NOVEMBER))], "starts later"),
        (vec![old[0].clone(), from(Some("2026-11-30T23:59:59Z"), "1")], "is gone"),
    ];
    for (new, words) in cases {
        let found = difference(&old, &new);
        assert!(found.as_ref().is_some_and(|found| found.contains(words)), "{words}: {found:?}");
    }
}
