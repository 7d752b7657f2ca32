use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::jobs;
use farebox_operations::{ApplyOptions, AuditOptions, Farebox, Outbox, Scope};
use farebox_platform::outbox::FactLog;
use farebox_platform::settings::{self, Applied};
use farebox_platform::store::{Action, Condition, Record, Store};
use farebox_testkit::{World, ride, source, utc};
use jiff::Timestamp;

use crate::support::{TARIFF, apply, at_rate, farebox, plans, reason, run};

/// Each difference as `scope id`, with a mark if it was repaired.
pub async fn audit(farebox: &Farebox, repair: bool) -> Vec<String> {
    let mut found = Vec::new();
    let mut keep = |it: farebox_operations::Difference| {
        found.push(format!("{} {}{}", it.scope, it.id, if it.repaired { " repaired" } else { "" }));
        Ok(())
    };
    admin::audit(farebox, AuditOptions { repair, since: None }, &mut keep).await.unwrap();
    found.dedup();
    found
}

/// Two customers with an invoice each, and an adjustment that waits for the next close.
pub async fn closed_month() -> World {
    let world = World::default();
    let farebox = farebox(&world);
    run(&farebox, &[ride("r1", "a", 60), ride("r2", "a", 1000), ride("r3", "b", 60)]).await;
    commands::close_month(&farebox, "2026-11".parse().unwrap()).await.unwrap();
    commands::adjust(&farebox, "r2", "0.10", &reason()).await.unwrap();
    world
}

/// Charges rides whose events then get lost on their way to `consumer`.
async fn lose_on_the_way_to(consumer: &str, world: &World, rides: &[serde_json::Value]) {
    run(&Farebox::new(world.platform.clone(), Outbox::Closed), rides).await;
    world.sqlite.acknowledge(consumer, "billing", None).await.unwrap();
    farebox(world).catch_up().await.unwrap();
}

async fn first_record(world: &World, table: &'static str, prefix: &str) -> Record {
    world.sqlite.scan(table, prefix, None, 1).await.unwrap().records.remove(0)
}

#[tokio::test]
async fn a_dropped_event_is_named_and_repaired() {
    let world = closed_month().await;
    assert_eq!(audit(&farebox(&world), false).await, [""; 0]);
    lose_on_the_way_to("invoicing", &world, &[ride("dropped", "b", 60)]).await;
    assert_eq!(audit(&farebox(&world), false).await, ["charge dropped", "count b"]);
    assert_eq!(audit(&farebox(&world), true).await, ["charge dropped repaired"]);
    assert_eq!(audit(&farebox(&world), false).await, [""; 0]);
}

#[tokio::test]
async fn a_fact_that_notifications_missed_is_repaired() {
    let world = World::default();
    world.clock.set(utc("2026-11-02T07:00:00Z"));
    world.configure("[notifications]\nenabled = true\nemail = 'log'", &[]).await;
    world.clock.set(utc("2026-11-02T09:00:00Z"));
    lose_on_the_way_to("notifications", &world, &[ride("untold", "c", 60)]).await;
    let found = audit(&farebox(&world), true).await;
    assert!(
        matches!(&found[..], [it] if it.starts_with("receipt") && it.contains("untold") && it.ends_with("repaired")),
        "{found:?}"
    );
}

#[tokio::test]
async fn the_loss_of_any_one_record_is_found() {
    let cases = [
        ("billing", "charge#", Scope::Lines, false),
        ("billing", "rides#", Scope::Lines, false),
        ("invoicing", "line#", Scope::Lines, false),
        ("invoicing", "account#", Scope::Count, false),
        ("invoicing", "customer*", Scope::Count, false),
        ("invoicing", "settled#", Scope::Invoice, false),
        ("invoicing", "items#", Scope::Invoice, false),
        ("invoicing", "events#", Scope::Number, false),
        ("invoicing", "number#", Scope::Number, false),
        ("invoicing", "books#", Scope::Invoice, false),
        ("invoicing", "books#", Scope::Close, false),
        ("invoicing", "invoice#", Scope::Invoice, true),
        ("invoicing", "by-customer#", Scope::Invoice, true),
        ("invoicing", "receivables*", Scope::Invoice, true),
    ];
    for (table, prefix, scope, can_be_repaired) in cases {
        let world = closed_month().await;
        world
            .sqlite
            .commit(&[Action::Delete(first_record(&world, table, prefix).await.key, Condition::Always)])
            .await
            .unwrap();
        let found = audit(&farebox(&world), true).await;
        assert!(found.iter().any(|it| it.starts_with(&scope.to_string())), "{prefix} gives {found:?}");
        assert_eq!(audit(&farebox(&world), false).await.is_empty(), can_be_repaired, "{prefix}");
    }
}

#[tokio::test]
async fn a_ride_that_is_counted_twice_is_found() {
    let world = closed_month().await;
    world.sqlite.commit(&[Action::Add(first_record(&world, "billing", "rides#").await.key, 1)]).await.unwrap();
    assert_eq!(audit(&farebox(&world), true).await, ["count a"]);
}

#[tokio::test]
async fn the_schedule_audits_and_repairs_once_a_day() {
    let world = closed_month().await;
    let tick = async |now: &str| {
        world.clock.set(utc(now));
        jobs::tick(&farebox(&world), Timestamp::MAX)
            .await
            .unwrap()
            .audit
            .map(|audit| (audit.repaired, audit.differences))
    };
    assert_eq!(tick("2026-12-06T00:00:00Z").await, Some((0, 0)));
    lose_on_the_way_to("invoicing", &world, &[ride("dropped", "b", 60)]).await;
    assert_eq!(tick("2026-12-06T23:00:00Z").await, None);
    assert_eq!(tick("2026-12-07T00:00:00Z").await, Some((1, 0)));
}

#[tokio::test]
async fn an_audit_that_runs_out_of_time_goes_on_at_the_next_tick() {
    let world = closed_month().await;
    lose_on_the_way_to("invoicing", &world, &[ride("dropped", "b", 60)]).await;
    let mut reports = Vec::new();
    for _ in 0..20 {
        reports.push(jobs::tick(&farebox(&world), Timestamp::MIN).await.unwrap().audit.map(|audit| audit.repaired));
    }
    assert_eq!(reports[0], None);
    assert_eq!(reports.into_iter().flatten().collect::<Vec<_>>(), [1]);
}

#[tokio::test]
async fn the_daily_audit_reads_only_what_is_new_but_returns_to_a_difference() {
    let world = closed_month().await;
    let differences = async |now: &str| {
        world.clock.set(utc(now));
        let audit = jobs::tick(&farebox(&world), Timestamp::MAX).await.unwrap().audit.unwrap();
        audit.differences
    };
    assert_eq!(differences("2026-12-06T00:00:00Z").await, 0);
    world.sqlite.commit(&[Action::Add(first_record(&world, "billing", "rides#a").await.key, 1)]).await.unwrap();
    assert_eq!(differences("2026-12-07T00:00:00Z").await, 0);
    run(&farebox(&world), &[ride("r4", "a", 60)]).await;
    assert_eq!(differences("2026-12-08T00:00:00Z").await, 1);
    assert_eq!(differences("2026-12-09T00:00:00Z").await, 1);
}

pub async fn lose(world: &World, table: &'static str, partition: &str, sort: &str) {
    let records = world.sqlite.scan(table, partition, None, 100).await.unwrap().records;
    let record = records.into_iter().find(|record| record.key.sort == sort).unwrap();
    world.sqlite.commit(&[Action::Delete(record.key, Condition::Always)]).await.unwrap();
}

/// As two repricings at once could leave a store: the tariff is 5.00, and `wrong` and `waived` were priced at 0.50.
pub async fn mispriced() -> World {
    let world = World::default();
    run(&farebox(&world), &[ride("wrong", "a", 60), ride("waived", "a", 60)]).await;
    commands::adjust(&farebox(&world), "waived", "0", &reason()).await.unwrap();
    world.configure(TARIFF, &[("plans.json", &plans("standard", "5.00", "EUR"))]).await;
    world
}

pub async fn reprice(world: &World) {
    let options = ApplyOptions { reprice: Some(reason()) };
    admin::apply_settings(&farebox(world), at_rate("5.00", "EUR"), options).await.unwrap();
}

#[tokio::test]
async fn a_charge_without_its_tariffs_price_is_found_and_a_repricing_mends_it() {
    let world = mispriced().await;
    assert_eq!(audit(&farebox(&world), true).await, ["price wrong"]);
    reprice(&world).await;
    assert_eq!(audit(&farebox(&world), false).await, [""; 0]);
}

#[tokio::test]
async fn a_charge_that_the_settings_cannot_price_is_found() {
    let world = World::default();
    run(&farebox(&world), &[ride("early", "a", 60)]).await;
    let starts_later = format!("{TARIFF}from = '2026-12-01T00:00:00Z'");
    world.configure(&starts_later, &[("plans.json", &plans("standard", "0.50", "EUR"))]).await;
    assert_eq!(audit(&farebox(&world), false).await, ["price early"]);
}

#[tokio::test]
async fn a_repricing_under_way_or_a_later_tariff_is_no_difference() {
    let world = closed_month().await;
    let both = format!("{TARIFF}[[tariff]]\nfile = 'later.json'\nfrom = '2027-01-01T00:00:00Z'");
    let [now, later] = ["0.50", "0.90"].map(|rate| plans("standard", rate, "EUR"));
    apply(&farebox(&world), source(&both, &[("plans.json", &now), ("later.json", &later)])).await.unwrap();
    world.clock.set(utc("2027-02-01T00:00:00Z"));
    assert_eq!(audit(&farebox(&world), false).await, [""; 0]);
    let next = Applied { version: 2, at: world.platform.clock.now(), source: at_rate("5.00", "EUR") };
    settings::apply_with(&*world.sqlite, &next, vec![farebox_billing::repricing::begin(next.version)]).await.unwrap();
    assert_eq!(audit(&farebox(&world), false).await, [""; 0]);
}

#[tokio::test]
async fn settings_whose_head_is_lost_are_a_fault_until_the_audit_restores_it() {
    let world = World::default();
    world.configure("[invoicing]\ntax_percent = 7", &[]).await;
    world.configure("[invoicing]\ntax_percent = 19", &[]).await;
    run(&farebox(&world), &[ride("r", "c", 60)]).await;
    lose(&world, "settings", "settings#", "").await;
    let refusal = commands::close_month(&farebox(&world), "2026-11".parse().unwrap()).await.unwrap_err();
    assert_eq!(refusal.code(), farebox_contract::Code::SettingsLost);
    assert_eq!(audit(&farebox(&world), true).await, ["settings 2 repaired"]);
    assert_eq!(
        farebox(&world).newest_settings::<farebox_invoicing::InvoicingSection>().await.unwrap().invoicing.tax_percent,
        Some(19.into())
    );

    lose(&world, "settings", "settings#", "a1").await;
    assert_eq!(audit(&farebox(&world), true).await, ["settings 1"]);
}

#[tokio::test]
async fn the_lost_terms_of_any_close_are_found() {
    for month in ["2026-11", "2026-12"] {
        let world = closed_month().await;
        world.clock.set(utc("2027-01-05T00:00:00Z"));
        commands::close_month(&farebox(&world), "2026-12".parse().unwrap()).await.unwrap();
        lose(&world, "invoicing", "terms#", month).await;
        assert_eq!(audit(&farebox(&world), true).await, [format!("close {month}")]);
    }
}

#[tokio::test]
async fn an_audit_of_recent_writes_checks_a_customer_once_however_many_rides_they_have() {
    const RIDES: usize = 1000;
    let world = World::default();
    run(&farebox(&world), &Vec::from_iter((0..RIDES).map(|n| ride(&format!("r{n}"), "c", 60)))).await;
    let recent = AuditOptions { repair: false, since: Some(Timestamp::UNIX_EPOCH) };
    let report = admin::audit(&farebox(&world), recent, &mut |_| Ok(())).await.unwrap();
    assert_eq!(report.checked, RIDES + 2, "each charge, and the customer's count and lines");
}

#[tokio::test]
async fn the_daily_audit_goes_on_after_a_clock_that_was_ahead() {
    // The first tick finishes its audit, or runs out of time.
    for deadline in [Timestamp::MAX, Timestamp::MIN] {
        let world = closed_month().await;
        world.clock.set(utc("2031-01-01T00:00:00Z"));
        jobs::tick(&farebox(&world), deadline).await.unwrap();
        world.clock.set(utc("2026-12-06T00:00:00Z"));
        lose_on_the_way_to("invoicing", &world, &[ride("dropped", "b", 60)]).await;
        assert_eq!(jobs::tick(&farebox(&world), Timestamp::MAX).await.unwrap().audit.unwrap().repaired, 1);
    }
}
