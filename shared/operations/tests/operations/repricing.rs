use std::sync::Arc;

use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::{ApplyOptions, Farebox, Repricing};
use farebox_platform::Error;
use farebox_platform::settings::{CACHE_LIFETIME, Policy, Source};
use farebox_sqlite::SqliteStore;
use farebox_testkit::{Mishap, World, ride, source, utc};

use crate::support::{TARIFF, amounts, apply, assert_refused, at_rate, charges, farebox, plans, reason, run};

async fn reprice(farebox: &Farebox, source: Source) -> Result<Repricing, Error> {
    let report = admin::apply_settings(farebox, source, ApplyOptions { reprice: Some(reason()) }).await?;
    Ok(report.repricing.unwrap())
}

/// Rides that cost 0, 50 and 100 cents.
async fn with_three_charges(world: &World) -> Farebox {
    let farebox = farebox(world);
    run(&farebox, &[ride("r-1", "c-1", 0), ride("r-2", "c-1", 60), ride("r-3", "c-2", 1000)]).await;
    farebox
}

fn summary(report: &Repricing) -> String {
    format!("{} from {} to {}, {} kept", report.adjusted, report.before, report.after, report.kept)
}

#[tokio::test]
async fn a_dry_run_foretells_the_repricing_and_stores_nothing() {
    let farebox = with_three_charges(&World::default()).await;
    let dry = admin::dry_run(&farebox, Arc::new(SqliteStore::temporary().unwrap()));
    let foretold = reprice(&dry, at_rate("0.40", "EUR")).await.unwrap();
    assert_eq!(summary(&foretold), "2 from 1.50 EUR to 1.20 EUR, 0 kept");
    assert_eq!((amounts(&farebox).await, farebox.applied_settings(None).await), (vec![0, 50, 100], Ok(None)));
    assert_eq!(reprice(&farebox, at_rate("0.40", "EUR")).await, Ok(foretold));
    assert_eq!(amounts(&farebox).await, [0, 40, 80]);
    assert_eq!(reprice(&farebox, at_rate("0.40", "EUR")).await, Ok(Repricing::default()));
}

#[tokio::test]
async fn an_amount_set_by_hand_stays() {
    let farebox = with_three_charges(&World::default()).await;
    commands::adjust(&farebox, "r-3", "0.10", &reason()).await.unwrap();
    let report = reprice(&farebox, at_rate("2", "EUR")).await.unwrap();
    assert_eq!(summary(&report), "1 from 0.50 EUR to 2.00 EUR, 1 kept");
    assert_eq!(amounts(&farebox).await, [0, 200, 10]);
}

#[tokio::test]
async fn a_changed_currency_is_an_adjustment_even_at_the_same_number() {
    let farebox = with_three_charges(&World::default()).await;
    let report = reprice(&farebox, at_rate("50", "JPY")).await.unwrap();
    assert_eq!(summary(&report), "3 from 1.50 EUR to 150 JPY, 0 kept");
    let adjustment = charges(&farebox).await.remove(1).adjustments.remove(0);
    assert_eq!((adjustment.previous_currency.code(), adjustment.currency.code()), ("EUR", "JPY"));
}

#[tokio::test]
async fn a_tariff_that_cannot_price_some_charge_changes_nothing() {
    let farebox = with_three_charges(&World::default()).await;
    let late = format!("{TARIFF}from = 2026-12-01T00:00:00Z");
    let late = source(&late, &[("plans.json", &plans("standard", "1", "EUR"))]);
    assert_refused(reprice(&farebox, late).await, "cannot be repriced: startedAt: no tariff is in force");
    assert_eq!((amounts(&farebox).await, farebox.applied_settings(None).await), (vec![0, 50, 100], Ok(None)));
}

#[tokio::test]
async fn a_repricing_that_is_cut_short_anywhere_is_finished_by_running_it_again() {
    let rides: Vec<_> = (0..60).map(|n| ride(&format!("r-{n}"), "c-1", 60)).collect();
    // The commits are the settings, three of charges, and the end mark.
    for (sound_commits, mishap) in (0..5).flat_map(|n| [(n, Mishap::Throttled), (n, Mishap::AnswerLost)]) {
        let world = World::default();
        let farebox = farebox(&world);
        run(&farebox, &rides).await;
        world.store.script([vec![Mishap::None; sound_commits], vec![mishap], vec![Mishap::Throttled; 100]].concat());
        assert!(reprice(&farebox, at_rate("1", "EUR")).await.is_err());
        world.store.script([]);
        if (1..4).contains(&sound_commits) {
            assert_refused(apply(&farebox, at_rate("1", "EUR")).await, "a repricing has not finished");
        }
        reprice(&farebox, at_rate("1", "EUR")).await.unwrap();
        let standing: Vec<_> = charges(&farebox).await.iter().map(|c| (c.amount, c.adjustments.len())).collect();
        assert_eq!(standing, [(100, 1); 60], "{mishap:?} after {sound_commits}");
        assert_eq!(apply(&farebox, at_rate("1", "EUR")).await.unwrap().version, 1);
    }
}

#[tokio::test]
async fn a_stack_outwaits_its_functions_caches_before_it_reprices() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    let farebox = with_three_charges(&world).await;
    reprice(&farebox, at_rate("1", "EUR")).await.unwrap();
    let applied_at = farebox.applied_settings(None).await.unwrap().unwrap().at;
    assert!(charges(&farebox).await[1].adjustments[0].at > applied_at + CACHE_LIFETIME);
}

#[tokio::test]
async fn a_repricing_that_another_overtakes_leaves_no_charge_at_its_price() {
    for policy in [Policy::Local, Policy::Stack { use_builtin_tariff: true }] {
        for head_start in 0..30 {
            let world = World::with_policy(policy);
            let farebox = with_three_charges(&world).await;
            let mut wrong = Box::pin(futures::future::maybe_done(reprice(&farebox, at_rate("5", "EUR"))));
            for _ in 0..head_start {
                _ = futures::poll!(&mut wrong);
            }
            reprice(&farebox, at_rate("0.50", "EUR")).await.unwrap();
            wrong.await;
            let in_force = farebox.applied_settings(None).await.unwrap().unwrap().source;
            let expected = if in_force == at_rate("5", "EUR") { [0, 500, 1000] } else { [0, 50, 100] };
            assert_eq!(amounts(&farebox).await, expected, "{policy:?}, after {head_start} steps");
        }
    }
}

#[tokio::test]
async fn a_charge_with_many_adjustments_does_not_block_a_repricing() {
    let farebox = with_three_charges(&World::default()).await;
    for rate in 1..=30 {
        reprice(&farebox, at_rate(&rate.to_string(), "EUR")).await.unwrap();
    }
    assert_eq!(amounts(&farebox).await, [0, 3000, 6000]);
}

#[tokio::test]
async fn no_close_invoices_a_ride_at_what_may_be_the_price_of_a_pass() {
    let feed = plans("annual", "0.50", "EUR").replace(r#""price":0"#, r#""price":79"#);
    let files = [("plans.json", feed.as_str())];
    let settings = |terms: &str| format!("invoicing.auto_close = true\n{TARIFF}{terms}");
    let world = World::default();
    let farebox = farebox(&world);
    // As release 0.1.0 left it: the ride is charged the price, and the settings do not say what that is for.
    world.configure(&settings("flat = ['annual']"), &files).await;
    run(&farebox, &[ride("r-1", "c-1", 60)]).await;
    world.configure(&settings(""), &files).await;
    assert_eq!(amounts(&farebox).await, [7950]);

    let november = "2026-11".parse().unwrap();
    assert_refused(commands::close_month(&farebox, november).await, "\"annual\"");
    world.clock.set(utc("2027-01-20T12:00:00Z"));
    let scheduled = format!("{:?}", farebox_operations::jobs::tick(&farebox, utc("2027-01-20T12:10:00Z")).await);
    assert!(scheduled.contains("may be that of a pass"), "{scheduled}");

    reprice(&farebox, source(&settings("passes = ['annual']"), &files)).await.unwrap();
    commands::close_month(&farebox, november).await.unwrap();
    let invoice = farebox_invoicing::Invoicing::new(world.platform.clone()).document("INV-000001").await.unwrap();
    assert_eq!(invoice.amounts.total, 50);
}
