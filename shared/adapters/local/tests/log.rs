//! Billing's facts, through the local log, to a consumer that only records what it is given.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use farebox_billing::{Billing, events_of};
use farebox_contract::Invalid;
use farebox_local::{LogDispatcher, Router};
use farebox_platform::delivery::{Consumer, Outcome, deliver};
use farebox_platform::outbox::{Dispatcher, FactLog, Logged, Pending, Recipients};
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault, Platform};
use farebox_testkit::{World, ride};
use serde_json::Value;

const SMALL_BATCH: usize = 4;

/// Each batch of rental ids, as the consumer got it.
type Batches = Vec<Vec<String>>;

struct Recorder {
    platform: Platform,
    batches: Arc<Mutex<Batches>>,
    answer: fn(&str) -> Outcome<()>,
}

#[async_trait]
impl Consumer for Recorder {
    const NAME: &'static str = "invoicing";
    type Input = String;
    type Effect = ();

    fn read(body: &str) -> Result<Option<String>, Invalid> {
        let event: Value = serde_json::from_str(body).unwrap();
        Ok(event["data"]["rentalId"].as_str().map(String::from))
    }

    async fn handle(&self, rentals: Vec<String>) -> Vec<Outcome<()>> {
        let outcomes = rentals.iter().map(|rental| (self.answer)(rental)).collect();
        self.batches.lock().unwrap().push(rentals);
        outcomes
    }

    fn platform(&self) -> &Platform {
        &self.platform
    }
}

/// The real log, with batches so small that a few facts fill several.
struct SmallBatches(Arc<dyn FactLog>);

#[async_trait]
impl FactLog for SmallBatches {
    async fn unread(&self, reader: &str, table: &'static str, after: u64, limit: usize) -> Result<Vec<Logged>, Fault> {
        self.0.unread(reader, table, after, limit).await
    }

    fn batch_limit(&self) -> usize {
        SMALL_BATCH
    }

    async fn fact_at(&self, table: &'static str, position: u64) -> Result<Record, Fault> {
        self.0.fact_at(table, position).await
    }

    async fn acknowledge(&self, reader: &str, table: &'static str, position: Option<u64>) -> Result<(), Fault> {
        self.0.acknowledge(reader, table, position).await
    }

    fn has_running_writer(&self) -> bool {
        self.0.has_running_writer()
    }
}

/// Up to ten charges stand in the log in the order of their numbers.
async fn with_charges(count: usize) -> World {
    let world = World::default();
    let platform = Platform { store: world.sqlite.clone(), ..world.platform.clone() };
    let rides = (0..count).map(|n| ride(&format!("r{n}"), "c", 60).to_string());
    deliver(&Billing::new(platform), rides.collect()).await;
    world
}

async fn deliver_pending(
    world: &World,
    log: Arc<dyn FactLog>,
    answer: fn(&str) -> Outcome<()>,
) -> (Result<Pending, Error>, Batches) {
    let batches = Arc::new(Mutex::default());
    let mut router = Router::<()>::new(world.platform.clone(), events_of);
    router.subscribe(Recorder { platform: world.platform.clone(), batches: batches.clone(), answer }, None);
    let result = LogDispatcher { log, router: Arc::new(router) }.deliver_pending(Recipients::All).await;
    let batches = batches.lock().unwrap().clone();
    (result, batches)
}

fn small_batches(world: &World) -> Arc<dyn FactLog> {
    Arc::new(SmallBatches(world.sqlite.clone()))
}

fn sizes(batches: &Batches) -> Vec<usize> {
    batches.iter().map(Vec::len).collect()
}

#[tokio::test]
async fn a_large_backlog_comes_in_one_large_batch() {
    let world = with_charges(12_000).await;
    let (result, batches) = deliver_pending(&world, world.sqlite.clone(), |_| Outcome::Done(())).await;
    assert_eq!(result, Ok(Pending::Nothing));
    assert_eq!(sizes(&batches), [12_000]);
}

#[tokio::test]
async fn every_batch_but_the_last_is_full_and_no_fact_comes_twice() {
    for (facts, expected) in [(8, vec![4, 4]), (10, vec![4, 4, 2])] {
        let world = with_charges(facts).await;
        let (result, batches) = deliver_pending(&world, small_batches(&world), |_| Outcome::Done(())).await;
        assert_eq!(result, Ok(Pending::Nothing));
        assert_eq!(sizes(&batches), expected);
        assert_eq!(batches.concat(), Vec::from_iter((0..facts).map(|n| format!("r{n}"))));
    }
}

#[tokio::test]
async fn an_event_that_is_rejected_in_a_later_batch_stands_whole_in_quarantine() {
    let world = with_charges(10).await;
    let reject_one = |rental: &str| match rental {
        "r6" => Outcome::Rejected(Invalid::whole("not this one")),
        _ => Outcome::Done(()),
    };
    let (result, batches) = deliver_pending(&world, small_batches(&world), reject_one).await;
    assert_eq!(result, Ok(Pending::Nothing));
    assert_eq!(sizes(&batches), [4, 4, 2]);
    let facts = farebox_billing::facts_of(&*world.sqlite, "r6").await.unwrap();
    let bodies: Vec<_> = world.quarantined().await.into_iter().map(|entry| entry.body).collect();
    assert_eq!(bodies, [events_of(&facts[0]).unwrap()[0].json()]);
}

#[tokio::test]
async fn a_fault_in_a_later_batch_is_retried_and_reported_and_delivery_resumes_there() {
    let world = with_charges(10).await;
    let fail_one = |rental: &str| match rental {
        "r6" => Outcome::Retry(Fault::new("the disk is full")),
        _ => Outcome::Done(()),
    };
    let (result, batches) = deliver_pending(&world, small_batches(&world), fail_one).await;
    assert_eq!(result.unwrap_err().to_string(), "the work is stored, but invoicing is behind: the disk is full");
    assert_eq!(batches[2], ["r6"]);
    let (result, batches) = deliver_pending(&world, small_batches(&world), |_| Outcome::Done(())).await;
    assert_eq!(result, Ok(Pending::Nothing));
    assert_eq!(batches, [["r6", "r7", "r8", "r9"]]);
}
