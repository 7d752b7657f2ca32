use std::sync::Arc;

use farebox_operations::admin;
use farebox_sqlite::SqliteStore;
use farebox_testkit::{World, ride};

use crate::support::{amounts, apply, at_rate, farebox, run};

fn scratch() -> Arc<SqliteStore> {
    Arc::new(SqliteStore::temporary().unwrap())
}

#[tokio::test]
async fn a_rehearsal_reports_what_the_run_will_and_stores_nothing() {
    let world = World::default();
    let farebox = farebox(&world);
    apply(&farebox, at_rate("2", "USD")).await.unwrap();
    run(&farebox, &[ride("r-1", "c-1", 60), ride("r-2", "c-1", 60)]).await;
    let (new, backwards) = (ride("r-3", "c-1", 60), ride("r-4", "c-1", -1));
    let rides = [ride("r-1", "c-1", 60), ride("r-2", "c-2", 60), new.clone(), new, backwards];

    let rehearsed = run(&admin::rehearsal(&farebox, scratch()), &rides).await;
    assert_eq!((rehearsed.charged, rehearsed.duplicates, rehearsed.rejected), (1, 2, 2));
    assert_eq!((amounts(&farebox).await, world.quarantined().await), (vec![200, 200], vec![]));
    assert_eq!(farebox_billing::ride_count(&*world.sqlite, "c-1").await, Ok(2));
    assert_eq!(run(&farebox, &rides).await, rehearsed);
}

#[tokio::test]
async fn a_trial_prices_charged_rides_anew_and_applies_nothing() {
    let (farebox, rides) = (farebox(&World::default()), [ride("r-1", "c-1", 60)]);
    run(&farebox, &rides).await;
    let trial = admin::trial(&farebox, scratch(), at_rate("3", "USD")).await.unwrap();
    assert_eq!(run(&trial, &rides).await.totals.to_string(), "3.00 USD");
    assert_eq!((amounts(&farebox).await, farebox.applied_settings(None).await), (vec![50], Ok(None)));
}
