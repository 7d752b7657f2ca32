use std::sync::Arc;

use farebox_operations::ApplyOptions;
use farebox_operations::admin;
use farebox_platform::Error;
use farebox_platform::settings::Source;
use farebox_sqlite::SqliteStore;
use farebox_testkit::{World, ride, source};

use crate::support::{TARIFF, amounts, apply, assert_refused, at_rate, charges, farebox, plans, run};

fn dearer_from(start: &str) -> Source {
    let files = [("plans.json", &*plans("standard", "0.50", "EUR")), ("new.json", &plans("standard", "1", "EUR"))];
    source(&format!("{TARIFF}[[tariff]]\nfile = 'new.json'\nfrom = {start}"), &files)
}

#[tokio::test]
async fn each_change_is_a_new_version_and_a_charge_records_its_own() {
    let farebox = farebox(&World::default());
    let mut reports = Vec::new();
    for rate in ["1", "1", "2"] {
        reports.push(apply(&farebox, at_rate(rate, "EUR")).await.map(|report| (report.version, report.changed)));
    }
    assert_eq!(reports, [Ok((1, true)), Ok((1, false)), Ok((2, true))]);
    run(&farebox, &[ride("r-1", "c-1", 60)]).await;
    let charge = charges(&farebox).await.remove(0);
    assert_eq!((charge.amount, charge.tariff_version), (200, 2));
}

#[tokio::test]
async fn a_dry_run_stores_no_version() {
    let farebox = farebox(&World::default());
    let dry = admin::dry_run(&farebox, Arc::new(SqliteStore::temporary().unwrap()));
    let report = admin::apply_settings(&dry, at_rate("1", "EUR"), ApplyOptions::default()).await;
    assert_eq!((report.unwrap().version, farebox.applied_settings(None).await), (1, Ok(None)));
}

#[tokio::test]
async fn a_tariff_may_start_any_time_after_the_last_charged_ride() {
    let farebox = farebox(&World::default());
    run(&farebox, &[ride("r-1", "c-1", 60)]).await;
    assert_refused(apply(&farebox, at_rate("1", "EUR")).await, "reprice them");
    assert_refused(apply(&farebox, dearer_from("2026-11-02T08:00:00Z")).await, "\"r-1\"");
    assert_eq!(farebox.applied_settings(None).await, Ok(None));
    assert_eq!(apply(&farebox, dearer_from("2026-11-03T00:00:00Z")).await.unwrap().repricing, None);
    run(&farebox, &[ride("r-2", "c-1", 60)]).await;
    assert_eq!(amounts(&farebox).await, [50, 50]);
}

#[tokio::test]
async fn a_ride_that_is_charged_while_its_tariff_is_applied_gets_that_tariff() {
    for head_start in 0..30 {
        let farebox = farebox(&World::default());
        let mut applying = Box::pin(futures::future::maybe_done(apply(&farebox, at_rate("1", "EUR"))));
        for _ in 0..head_start {
            _ = futures::poll!(&mut applying);
        }
        run(&farebox, &[ride("r-1", "c-1", 60)]).await;
        applying.await;
        let is_applied = farebox.applied_settings(None).await.unwrap().is_some();
        assert_eq!(amounts(&farebox).await, [if is_applied { 100 } else { 50 }], "after {head_start} steps");
    }
}

#[tokio::test]
async fn a_mistyped_iban_or_vat_id_is_refused_in_new_settings_and_stays_usable_in_stored_ones() {
    let world = World::default();
    let farebox = farebox(&world);
    let apply_seller = async |key: &str| apply(&farebox, source(&format!("[seller]\n{key}"), &[])).await;
    for wrong in ["iban = 'DE89370400440532013001'", "vat_id = 'DE12'", "vat_id = 'ATU1358562'", "vat_id = '12'"] {
        assert!(matches!(apply_seller(wrong).await, Err(Error::Invalid(_))), "{wrong}");
    }
    let right = ["iban = 'de89 3704 0044 0532 0130 00'", "vat_id = 'DE 123456789'", "vat_id = 'CHE-116.281.710 MWST'"];
    for right in right.into_iter().chain(["vat_id = 'T1234567890123'"]) {
        apply_seller(right).await.unwrap();
    }
    world.configure("[seller]\nvat_id = 'DE12'", &[]).await;
    assert!(!apply_seller("vat_id = 'DE12'").await.unwrap().changed);
    assert_eq!(run(&farebox, &[ride("r-1", "c-1", 60)]).await.charged, 1);
}

#[tokio::test]
async fn other_keys_may_change_at_any_time() {
    let farebox = farebox(&World::default());
    run(&farebox, &[ride("r-1", "c-1", 60)]).await;
    assert!(apply(&farebox, source("timezone = 'Asia/Tokyo'\nmax_ride_days = 2", &[])).await.unwrap().changed);
}

#[tokio::test]
async fn a_plan_that_awaits_a_decision_is_named_once() {
    let pass = r#"{"data": {"plans": [{"plan_id": "year", "currency": "EUR", "price": 99, "is_taxable": 0}]}}"#;
    let twice = source(&format!("{TARIFF}{TARIFF}from = 2027-01-01T00:00:00Z"), &[("plans.json", pass)]);
    assert_eq!(apply(&farebox(&World::default()), twice).await.unwrap().undecided_plans, ["year"]);
}
