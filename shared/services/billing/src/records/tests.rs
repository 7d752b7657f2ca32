//! Stores hold these bytes. A test here may change only by gaining bytes for a new field at the end of a struct.

use farebox_contract::{Cause, ChargeAdjusted, Currency, Money, Price, PriceItem, PriceLine, Ride};
use farebox_testkit::utc;
use rust_decimal::Decimal;

use super::*;
use crate::{Adjustment, Bill, Grounds};

fn cause() -> Cause {
    Cause { event_id: "e-1".into(), correlation_id: Some("chain".into()) }
}

fn bill(items: &[PriceItem]) -> Bill {
    let ride = Ride {
        rental_id: "r-1".into(),
        customer_id: "c-1".into(),
        started_at: utc("2026-11-02T08:00:00Z"),
        ended_at: utc("2026-11-02T08:20:00Z"),
        pricing_plan_id: Some("asked".into()),
        distance_meters: Some(Decimal::new(15005, 1)),
        reserved_seconds: Some(60.into()),
    };
    let line = |&item| PriceLine { item, start: 1, interval: 2, quantity: 3, rate: Decimal::new(25, 2) };
    let breakdown = items.iter().map(line).collect();
    let price = Price { total: Money::new(150, Currency::EUR), plan: "plan".into(), taxable: true, breakdown };
    Bill { ride, price, tariff_version: 4 }
}

fn charge(items: &[PriceItem], adjustments: Vec<Adjustment>) -> Charge {
    Charge { original: bill(items), cause: cause(), created_at: utc("2026-11-02T08:21:00.5Z"), adjustments }
}

#[test]
fn a_charge_keeps_its_bytes() {
    use PriceItem::{Base, Cap, Distance, Floor, Reservation, Time};
    CHARGES.assert_bytes(
        &charge(&[Base, Time, Distance, Reservation, Cap, Floor], Vec::new()),
        b"\x01\x94\x93\x97\xa3r-1\xa3c-1\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\x00\xa5asked\xa61500.5\xa260\x94\
          \x92\xcc\x96\xa3EUR\xa4plan\xc3\x96\x95\xa4base\x01\x02\x03\xa40.25\x95\xa4time\x01\x02\x03\xa40.25\x95\
          \xa8distance\x01\x02\x03\xa40.25\x95\xabreservation\x01\x02\x03\xa40.25\x95\xa3cap\x01\x02\x03\xa40.25\
          \x95\xa5floor\x01\x02\x03\xa40.25\x04\x92\xa3e-1\xa5chain\x92\xcej\xe8G\xec\xce\x1d\xcde\x00\x90",
    );
}

#[test]
fn the_adjustments_of_a_charge_keep_their_bytes() {
    let adjustment = |grounds| Adjustment {
        bill: bill(&[]),
        amount: Money::new(90, Currency::EUR),
        grounds,
        reason: "why".into(),
        author: "ada".into(),
        at: utc("2026-11-03T09:00:00Z"),
    };
    let adjustments = [Grounds::Manual, Grounds::Correction, Grounds::Repricing].map(adjustment);
    CHARGES.assert_bytes(
        &charge(&[], adjustments.into()),
        b"\x01\x94\x93\x97\xa3r-1\xa3c-1\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\x00\xa5asked\xa61500.5\xa260\x94\
          \x92\xcc\x96\xa3EUR\xa4plan\xc3\x90\x04\x92\xa3e-1\xa5chain\x92\xcej\xe8G\xec\xce\x1d\xcde\x00\x93\x96\
          \x93\x97\xa3r-1\xa3c-1\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\x00\xa5asked\xa61500.5\xa260\x94\x92\xcc\
          \x96\xa3EUR\xa4plan\xc3\x90\x04\x92Z\xa3EUR\xa6manual\xa3why\xa3ada\xb42026-11-03T09:00:00Z\x96\x93\x97\
          \xa3r-1\xa3c-1\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\x00\xa5asked\xa61500.5\xa260\x94\x92\xcc\x96\xa3E\
          UR\xa4plan\xc3\x90\x04\x92Z\xa3EUR\xaacorrection\xa3why\xa3ada\xb42026-11-03T09:00:00Z\x96\x93\x97\xa3r-\
          1\xa3c-1\x92\xcej\xe8C\x00\x00\x92\xcej\xe8G\xb0\x00\xa5asked\xa61500.5\xa260\x94\x92\xcc\x96\xa3EUR\xa4\
          plan\xc3\x90\x04\x92Z\xa3EUR\xa9repricing\xa3why\xa3ada\xb42026-11-03T09:00:00Z",
    );
}

#[test]
fn the_fact_of_an_adjustment_keeps_its_bytes() {
    let data = ChargeAdjusted {
        rental_id: "r-1".into(),
        customer_id: "c-1".into(),
        started_at: utc("2026-11-02T08:00:00Z"),
        ended_at: utc("2026-11-02T08:20:00Z"),
        amount: 90,
        currency: Currency::EUR,
        pricing_plan_id: "plan".into(),
        taxable: true,
        revision: 1,
        previous_amount: 150,
        previous_currency: "USD".parse().unwrap(),
        reason: "why".into(),
        author: "ada".into(),
        adjusted_at: utc("2026-11-03T09:00:00Z"),
    };
    ADJUSTMENTS.assert_bytes(
        &Adjusted { data, cause: cause() },
        b"\x01\x92\x9e\xa3r-1\xa3c-1\xb42026-11-02T08:00:00Z\xb42026-11-02T08:20:00ZZ\xa3EUR\xa4plan\xc3\x01\xcc\
          \x96\xa3USD\xa3why\xa3ada\xb42026-11-03T09:00:00Z\x92\xa3e-1\xa5chain",
    );
}
