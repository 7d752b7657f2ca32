use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use async_trait::async_trait;
use farebox_billing::Reason;
use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::jobs;
use farebox_operations::{Farebox, Outbox};
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store};
use farebox_platform::{Fault, Platform};
use farebox_testkit::{Mishap, ride, utc};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::Served;

/// Counts the records that are read, takes small commits, and does not scan.
struct Metered {
    store: Arc<dyn Store>,
    lines: AtomicUsize,
    keys: AtomicUsize,
}

#[async_trait]
impl Store for Metered {
    fn commit_limit(&self) -> usize {
        10
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        self.keys.fetch_add(keys.len(), Relaxed);
        self.store.get(keys).await
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let page = self.store.range(range, after, limit).await?;
        self.lines
            .fetch_add(page.records.iter().filter(|record| record.key.partition.starts_with("line#")).count(), Relaxed);
        Ok(page)
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        assert!(table == "quarantine", "{table} was scanned");
        self.store.scan(table, prefix, after, limit).await
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        assert!(actions.len() <= self.commit_limit());
        self.store.commit(actions).await
    }
}

fn metered(served: &Served) -> (Platform, Arc<Metered>) {
    let store = Arc::new(Metered { store: served.world.store.clone(), lines: 0.into(), keys: 0.into() });
    (Platform { store: store.clone(), ..served.world.platform.clone() }, store)
}

/// Sixty rides of thirty customers, at 50 cents each.
async fn with_rides() -> Served {
    let served = Served::locally();
    served.report((0..60).map(|n| ride(&format!("r-{n}"), &format!("c-{}", n % 30), 60))).await;
    served
}

async fn days(served: &Served) -> Value {
    served.get("/v1/figures").await.json["days"].take()
}

fn on(day: &str, rides: i64, amount: i64) -> Value {
    json!([{"day": day, "rides": rides, "amount": amount, "currency": "EUR"}])
}

#[tokio::test]
async fn figures_follow_charges_adjustments_invoices_and_the_time_zone() {
    let served = with_rides().await;
    assert_eq!(served.get("/v1/figures").await.json, json!({"asOf": null, "days": [], "receivables": []}));
    let tick = async || jobs::tick(&served.farebox, Timestamp::MAX).await.unwrap();
    tick().await;
    assert_eq!(days(&served).await, on("2026-11-02", 60, 3000));

    let free = json!({"amount": 0, "currency": "EUR", "reason": "r", "author": "a"});
    served.send("POST /v1/charge/adjustments?rentalId=r-1", free).await;
    served.close_november().await;
    tick().await;
    assert_eq!(days(&served).await, on("2026-11-02", 60, 2950));

    served.world.clock.set(utc("2026-12-25T12:00:00Z"));
    served.world.configure("timezone = \"Pacific/Honolulu\"", &[]).await;
    tick().await;
    let receivables = json!([{"age": "1-30 days", "invoices": 30, "due": 2950, "currency": "EUR"}]);
    let expected =
        json!({"asOf": "2026-12-25T12:00:00Z", "days": on("2026-11-01", 60, 2950), "receivables": receivables});
    assert_eq!(served.get("/v1/figures").await.json, expected);
}

#[tokio::test]
async fn each_line_is_read_once_and_an_idle_local_store_not_at_all() {
    let served = with_rides().await;
    let (platform, meter) = metered(&served);
    let stack = Farebox::new(platform.clone(), Outbox::Closed);
    for new_lines in [60, 0, 0] {
        jobs::refresh_figures(&stack, Timestamp::MAX).await.unwrap();
        assert_eq!(meter.lines.swap(0, Relaxed), new_lines);
    }
    served.report([ride("late", "c-7", 60)]).await;
    let local = Farebox::new(platform, Outbox::Log(served.world.sqlite.clone()));
    jobs::refresh_figures(&local, Timestamp::MAX).await.unwrap();
    assert_eq!((meter.lines.swap(0, Relaxed), days(&served).await), (1, on("2026-11-02", 61, 3050)));
    meter.keys.store(0, Relaxed);
    jobs::refresh_figures(&local, Timestamp::MAX).await.unwrap();
    assert!(meter.keys.load(Relaxed) < 10, "the settings and the sums, and no customer");
}

#[tokio::test]
async fn refreshes_that_are_cut_short_or_lose_answers_count_each_ride_once() {
    let served = with_rides().await;
    let stack = Farebox::new(metered(&served).0, Outbox::Closed);
    served.world.store.script([Mishap::AnswerLost, Mishap::Throttled, Mishap::AnswerLost]);
    for _ in 0..20 {
        _ = jobs::refresh_figures(&stack, Timestamp::MIN).await;
        assert!([json!([]), on("2026-11-02", 60, 3000)].contains(&days(&served).await));
    }
    assert_eq!(days(&served).await, on("2026-11-02", 60, 3000));
}

#[tokio::test]
async fn no_page_and_no_read_for_one_customer_scans_rides_or_invoices() {
    let served = with_rides().await;
    served.close_november().await;
    let mut world = served.world;
    world.platform.store = Arc::new(Metered { store: world.store.clone(), lines: 0.into(), keys: 0.into() });
    let served = Served::new(world, Outbox::Closed);
    let pages =
        ["/", "/customers", "/customer?id=c-1", "/ride?id=r-1", "/invoices", "/invoice?id=INV-000001", "/search?q=c-1"];
    let reads = ["/v1/charges?customerId=c-1", "/v1/invoices?customerId=c-1", "/v1/customer?customerId=c-1"];
    for uri in pages.into_iter().chain(reads) {
        assert_eq!(served.get(uri).await.status, 200, "{uri}");
    }
}

#[tokio::test]
async fn an_import_shows_in_figures_that_were_computed_before_it() {
    let served = Served::locally();
    let mut export = Vec::new();
    jobs::refresh_figures(&served.farebox, Timestamp::MAX).await.unwrap();
    admin::export(&with_rides().await.farebox, &mut export).await.unwrap();
    admin::import(&served.farebox, std::io::Cursor::new(export)).await.unwrap();
    jobs::refresh_figures(&served.farebox, Timestamp::MAX).await.unwrap();
    assert_eq!(days(&served).await, on("2026-11-02", 60, 3000));
}

#[tokio::test]
async fn a_correction_takes_its_ride_to_another_day_whether_or_not_the_figures_had_it() {
    for ticks_between in [false, true] {
        let served = Served::locally();
        served.report([ride("r-1", "c-1", 24 * 3600)]).await;
        if ticks_between {
            jobs::tick(&served.farebox, Timestamp::MAX).await.unwrap();
            assert_eq!(days(&served).await, on("2026-11-03", 1, 4800));
        }
        commands::take_in(&served.farebox, vec![ride("r-1", "c-1", 60).to_string()]).await.clear();
        let conflict = served.world.quarantined().await.remove(0);
        let reason = Reason::new("The dock reported late").unwrap();
        commands::accept_quarantined(&served.farebox, &conflict.id, &reason).await.unwrap();
        jobs::tick(&served.farebox, Timestamp::MAX).await.unwrap();
        assert_eq!(days(&served).await, on("2026-11-02", 1, 50));
    }
}
