use std::sync::Arc;

use farebox_operations::{ApplyOptions, InvoiceFilter, admin, commands, queries};
use farebox_platform::settings::{Hold, Policy};
use farebox_platform::store::{Action, Condition, Key, Range, Record, Store, scan};
use farebox_sqlite::SqliteStore;
use farebox_testkit::{World, conformance, ride};
use futures::TryStreamExt;

use crate::support::{amounts, apply, assert_refused, at_rate, farebox, reason, run};

fn scratch() -> Arc<SqliteStore> {
    Arc::new(SqliteStore::temporary().unwrap())
}

#[tokio::test]
async fn a_dry_run_reports_what_the_run_will_and_stores_nothing() {
    let world = World::default();
    let farebox = farebox(&world);
    apply(&farebox, at_rate("2", "USD")).await.unwrap();
    run(&farebox, &[ride("r-1", "c-1", 60), ride("r-2", "c-1", 60)]).await;
    let new = ride("r-3", "c-1", 60);
    let backwards = ride("r-4", "c-1", -1);
    let rides = [ride("r-1", "c-1", 60), ride("r-2", "c-2", 60), new.clone(), new, backwards];

    let foretold = run(&admin::dry_run(&farebox, scratch()), &rides).await;
    assert_eq!((foretold.charged, foretold.duplicates, foretold.rejected), (1, 2, 2));
    assert_eq!((amounts(&farebox).await, world.quarantined().await), (vec![200, 200], vec![]));
    assert_eq!(farebox_billing::ride_count(&*world.sqlite, "c-1").await, Ok(2));
    assert_eq!(run(&farebox, &rides).await, foretold);
}

#[tokio::test]
async fn a_dry_run_under_other_settings_prices_charged_rides_anew_and_applies_nothing() {
    let farebox = farebox(&World::default());
    let rides = [ride("r-1", "c-1", 60)];
    run(&farebox, &rides).await;
    let dry = admin::dry_run_under(&farebox, scratch(), at_rate("3", "USD")).await.unwrap();
    assert_eq!(run(&dry, &rides).await.totals.to_string(), "3.00 USD");
    assert_eq!((amounts(&farebox).await, farebox.applied_settings(None).await), (vec![50], Ok(None)));
}

#[tokio::test]
async fn the_overlay_conforms_to_the_store_port() {
    let world = World::default();
    let dry = admin::dry_run(&farebox(&world), scratch());
    conformance::check(&*dry.platform().store, "").await;
    assert_eq!(records(&*world.sqlite, "").await, []);
}

fn record(sort: &str, version: u64) -> Record {
    let key = Key { table: "billing", partition: "p#".into(), sort: sort.into() };
    Record { key, version, count: 1, fact: false, body: vec![1] }
}

async fn records(store: &dyn Store, prefix: &str) -> Vec<Record> {
    let mut records: Vec<_> = scan(store, "billing", prefix.into()).try_collect().await.unwrap();
    records.sort_by(|a, b| a.key.cmp(&b.key));
    records
}

#[tokio::test]
async fn the_overlay_replaces_deletes_and_adds_to_real_records() {
    let world = World::default();
    let real = ["added to", "deleted", "kept", "put again", "replaced"].map(|sort| record(sort, 1));
    world.sqlite.commit(&real.clone().map(|record| Action::Put(record, Condition::Absent))).await.unwrap();
    let overlay = admin::dry_run(&farebox(&world), scratch()).platform().store.clone();
    let changes = [
        Action::Add(record("added to", 1).key, 2),
        Action::Delete(record("deleted", 1).key, Condition::Version(1)),
        Action::Delete(record("put again", 1).key, Condition::Always),
        Action::Put(record("replaced", 2), Condition::Version(1)),
        Action::Put(record("new", 1), Condition::Absent),
    ];
    overlay.commit(&changes).await.unwrap();
    overlay.commit(&[Action::Put(record("put again", 7), Condition::Absent)]).await.unwrap();

    let added_to = Record { count: 3, ..record("added to", 1) };
    let expected = [added_to, record("kept", 1), record("new", 1), record("put again", 7), record("replaced", 2)];
    assert_eq!(records(&*overlay, "p#").await, expected);
    let range = Range { table: "billing", partition: "p#".into(), first: String::new(), last: None };
    assert_eq!(overlay.range(&range, None, 10).await.unwrap().records, expected);
    assert_eq!(overlay.get(&[record("deleted", 1).key]).await.unwrap(), [None]);
    assert_eq!(records(&*world.sqlite, "p#").await, real);
}

#[tokio::test]
async fn a_dry_close_foretells_the_close_even_on_hold() {
    let world = World::default();
    let farebox = farebox(&world);
    let november = "2026-11".parse().unwrap();
    run(&farebox, &[ride("r-1", "c-1", 60), ride("r-2", "c-2", 1000)]).await;
    Hold::Unconfirmed.write(&*world.sqlite).await.unwrap();

    let foretold = commands::close_month_dry(&farebox, scratch(), november).await.unwrap();
    assert_eq!(foretold.report.issued, 2);
    assert!(queries::all(&farebox, InvoiceFilter::default()).await.unwrap().try_next().await.unwrap().is_none());
    assert_refused(commands::close_month(&farebox, november).await, "issues nothing");
    admin::resume(&farebox, None).await.unwrap();
    assert_eq!(commands::close_month(&farebox, november).await, Ok(foretold));
}

#[tokio::test]
async fn a_dry_repricing_on_a_stack_does_not_wait() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    let farebox = farebox(&world);
    run(&farebox, &[ride("r-1", "c-1", 60)]).await;
    let began = world.platform.clock.now();
    let dry = admin::dry_run(&farebox, scratch());
    admin::apply_settings(&dry, at_rate("2", "EUR"), ApplyOptions { reprice: Some(reason()) }).await.unwrap();
    assert_eq!(world.platform.clock.now(), began);
    assert_eq!(amounts(&dry).await, [200]);
    assert_eq!(amounts(&farebox).await, [50]);
}
