use farebox_pricing::{Schedule, Tariff, Terms};
use serde_json::json;

use crate::{cost, each, feed, plan, ride, tariff};

#[test]
fn every_version_is_read() {
    let v1 = json!({"data": {"plans": [plan(json!({"is_taxable": 1, "description": null}))]}});
    let names = json!([{"text": "Plein tarif", "language": "fr"}, {"text": "Full fare", "language": "en"}]);
    let v3 = json!({"version": "3.1-RC3", "last_updated": "2026-01-01T00:00:00Z",
        "data": {"plans": [plan(json!({"name": names, "is_taxable": true}))]}});
    for (feed, name) in [(v1, "P"), (v3, "Plein tarif")] {
        let tariff = Tariff::read(&feed.to_string()).unwrap();
        assert_eq!(tariff.plan_name("p"), Some(name));
        assert!(Schedule::new(vec![tariff]).unwrap().price(&ride(60)).unwrap().taxable);
    }
}

#[test]
fn numbers_are_read_however_they_are_spelt() {
    for (price, interval) in [(json!(2.5), json!(15)), (json!("2.50"), json!("15")), (json!(" 25e-1"), json!(15.0))] {
        let segment = json!({"start": 0, "interval": interval, "end": null, "rate": price});
        assert_eq!(cost(&json!({"price": price, "currency": "eur", "per_min_pricing": [segment]}), &ride(901)), 750);
    }
    assert_eq!(tariff(&[plan(json!({"plan_id": 80}))], Terms::default()).default_plan(), Some("80"));
}

#[test]
fn harmless_extra_keys_change_nothing() {
    let keys = json!({"url": "example.com", "surge_pricing": false, "_vendor": {"rank": 3}, "vehicle_type_ids": [1, 2],
        "pricing_url": "https://example.com", "per_minute_pricing": [], "per_km_pricing": null, "fare_capping": null,
        "per_min_pricing": [{"start": 0, "interval": 1, "rate": 1, "id": 7, "label": "Each minute"}]});
    assert_eq!(cost(&keys, &ride(120)), 200);
}

#[test]
fn a_plan_that_would_misprice_is_refused_with_its_key() {
    let segment = each(0, 1, "1");
    let cap = json!({"duration": 60, "price": 5});
    let timed = |segment| json!({"per_min_pricing": [segment]});
    let cases = [
        (json!({"per_minute_pricing": [segment]}), "per_minute_pricing", "did you mean per_min_pricing?"),
        (json!({"perKmPricing": [segment]}), "perKmPricing", "did you mean per_km_pricing?"),
        (json!({"time_charges": [segment]}), "time_charges", "not a GBFS key"),
        (json!({"fare_cap": cap}), "fare_cap", "did you mean fare_capping?"),
        (json!({"reservation_fee": "1.00"}), "reservation_fee", "not a GBFS key"),
        (timed(json!({"start": 0, "interval": 1, "rate": 1, "End": 5})), "per_min_pricing[0].End", "mean end?"),
        (timed(json!({"start": 0, "interval": 1, "rate": 1, "until": 5})), "per_min_pricing[0].until", "mean end?"),
        (timed(json!({"start": 60, "interval": 1, "rate": 1, "end": 0})), "per_min_pricing[0].end", "not after"),
        (timed(json!({"start": 5, "interval": 1, "rate": 1, "end": 5})), "per_min_pricing[0].end", "not after"),
        (timed(json!({"start": 0, "intervall": 1, "rate": 1})), "per_min_pricing[0]", "missing field `interval`"),
        (timed(json!({"start": 0, "interval": 0.5, "rate": 1})), "per_min_pricing[0].interval", "whole number"),
        (timed(json!({"start": -1, "interval": 1, "rate": 1})), "per_min_pricing[0].start", "whole number"),
        (
            timed(json!({"start": 0, "interval": 1, "rate": 1, "fare_capping": cap})),
            "per_min_pricing[0].fare_capping",
            "belongs in a plan",
        ),
        (json!({"per_km_pricing": vec![&segment; 201]}), "per_km_pricing", "limit of 200"),
        (json!({"price": -1}), "price", "negative"),
        (json!({"price": "2,50"}), "price", "like 2.50"),
        (json!({"price": 1e13}), "price", "up to 1000000000000"),
        (json!({"price": "1e99999999999"}), "price", "like 2.50"),
        (json!({"price": null}), "price", "not a single value"),
        (json!({"currency": "€"}), "currency", "ISO 4217"),
        (json!({"currency": "XAU"}), "currency", "ISO 4217"),
        (json!({"is_taxable": "maybe"}), "is_taxable", "true or false"),
        (json!({"plan_id": ""}), "plan_id", "1 to 128"),
        (json!({"fare_capping": {"duration": 0, "price": 5}}), "fare_capping.duration", "at least 1"),
        (json!({"fare_capping": {"duration": 1, "price": -5}}), "fare_capping.price", "negative"),
        (json!({"reservation_price_per_min": -1}), "reservation_price_per_min", "negative"),
        (
            json!({"reservation_price_per_min": 1, "reservation_price_flat_rate": 1}),
            "reservation_price_flat_rate",
            "keep one",
        ),
    ];
    for (keys, key, problem) in cases {
        let refusal = Tariff::read(&feed(&[plan(json!({"plan_id": "good"})), plan(keys)])).unwrap_err();
        assert_eq!(refusal.field, format!("data.plans[1].{key}"));
        assert!(refusal.problem.contains(problem), "{refusal}");
    }
}

#[test]
fn a_file_that_is_no_tariff_is_refused() {
    let good = plan(json!({}));
    let cap = json!({"duration": 60, "price": 5});
    let cases = [
        (String::new(), "not valid JSON"),
        ("[".repeat(10_000), "not valid JSON"),
        (json!({"data": {"stations": []}}).to_string(), "not a GBFS system_pricing_plans.json"),
        (feed(&[]), "a tariff needs a plan"),
        (feed(&[good.clone(), good.clone()]), "occurs twice"),
        (json!({"data": {"plans": [good], "fare_capping": cap}}).to_string(), "data.fare_capping: belongs in a plan"),
        (feed(std::slice::from_ref(&good)).replace("2.3", "4.0"), "newer than 3.1"),
        (feed(&[good]).replace(r#""price":0"#, r#""price":0,"price":1"#), "duplicate field `price`"),
    ];
    for (text, problem) in cases {
        let refusal = Tariff::read(&text).unwrap_err().to_string();
        assert!(refusal.contains(problem), "{refusal}");
    }
}

#[test]
fn terms_name_only_plans_of_the_file_and_each_once() {
    let ids = |id: &str| vec![id.to_owned()];
    let cases = [
        (Terms { default_plan: Some("q".into()), ..Terms::default() }, "default_plan"),
        (Terms { flat: ids("q"), ..Terms::default() }, "flat"),
        (Terms { passes: ids("q"), ..Terms::default() }, "passes"),
        (Terms { flat: ids("p"), passes: ids("p"), ..Terms::default() }, "passes"),
    ];
    for (terms, key) in cases {
        assert_eq!(Tariff::read(&feed(&[plan(json!({}))])).unwrap().with_terms(terms).unwrap_err().field, key);
    }
}
