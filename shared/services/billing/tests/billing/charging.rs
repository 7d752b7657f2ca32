use farebox_platform::delivery::Outcome;
use farebox_platform::settings::Policy;
use farebox_testkit::{World, event, ride};
use serde_json::json;

use crate::{DUPLICATE, charge, charged, ended, published, reason, rides, send};

#[tokio::test]
async fn each_started_quarter_hour_costs_fifty_cents() {
    let batch = [0, 899, 900, 901].map(|seconds| ended(&seconds.to_string(), "c", seconds));
    assert_eq!(send(&World::default(), &batch).await, [0, 50, 50, 100].map(charged));
}

#[tokio::test]
async fn other_types_are_ignored() {
    let world = World::default();
    let batch = ["RentalStarted", "BikeRepaired"].map(|kind| event("e", kind, ride("r", "c", 60)));
    assert_eq!(send(&world, &batch).await, [Outcome::Ignored, Outcome::Ignored]);
    assert_eq!(world.store.take_calls(), 0);
}

#[tokio::test]
async fn a_new_field_and_a_retyped_unread_field_are_tolerated() {
    let mut message = ended("r", "c", 60);
    message["dataversion"] = json!("1.4.0");
    message["data"]["helmet"] = json!({"size": "M"});
    message["data"]["bikeId"] = json!(17);
    assert_eq!(send(&World::default(), &[message]).await, [charged(50)]);
}

#[tokio::test]
async fn one_rental_under_two_event_ids_is_charged_once() {
    let world = World::default();
    let [first, second] = ["e-1", "e-2"].map(|id| event(id, "RentalEnded", ride("r", "c", 60)));
    assert_eq!(send(&world, &[&first, &second]).await, [charged(50), DUPLICATE]);
    assert_eq!(send(&world, &[&second]).await, [DUPLICATE]);
    assert_eq!(rides(&world, "c").await, 1);
    assert_eq!(published(&world).await.len(), 1);
}

#[tokio::test]
async fn a_mixed_batch_answers_for_each_record() {
    let world = World::default();
    send(&world, &[ended("old", "c", 60), ended("clash", "c", 60)]).await;
    let rides_in_order = [("new", "c", 1000), ("old", "c", 60), ("clash", "other", 60), ("new", "c", 2000)];
    let mut batch =
        rides_in_order.map(|(rental, customer, seconds)| ended(rental, customer, seconds).to_string()).to_vec();
    batch.push("{ not json".into());

    let outcomes = send(&world, &batch).await;
    assert_eq!(outcomes[..2], [charged(100), DUPLICATE]);
    assert!(reason(&outcomes[2]).starts_with("customerId: conflict: rental \"clash\" is already charged with \"c\""));
    assert!(reason(&outcomes[3]).starts_with("endedAt: conflict"));
    assert!(reason(&outcomes[4]).starts_with("it is not valid JSON"));
    assert_eq!((rides(&world, "c").await, rides(&world, "other").await), (3, 0));

    send(&world, &batch).await;
    let mut kept: Vec<_> = world.quarantined().await.iter().map(|entry| entry.text().to_owned()).collect();
    kept.sort_by_key(|text| batch.iter().position(|sent| sent == text));
    assert_eq!(kept, batch[2..], "each stands in quarantine once, with its original text");
}

#[tokio::test]
async fn odd_rides_are_set_aside() {
    let world = World::default();
    let mut unknown_plan = ended("plan", "c", 60);
    unknown_plan["data"]["pricingPlanId"] = json!("gold");
    let mut future = ended("future", "c", 60);
    future["data"]["startedAt"] = json!("2026-12-05T12:00:00Z");
    future["data"]["endedAt"] = json!("2026-12-05T13:00:01Z");
    let batch = [ended("back", "c", -1), ended("long", "c", 31 * 86_400 + 1), future, unknown_plan];
    let expected = ["is before the start", "raise max_ride_days", "in the future", "no plan \"gold\""];
    for (outcome, expected) in send(&world, &batch).await.iter().zip(expected) {
        assert!(reason(outcome).contains(expected), "{outcome:?}");
    }
    assert_eq!((rides(&world, "c").await, world.quarantined().await.len()), (0, 4));
}

#[tokio::test]
async fn a_charged_ride_stays_a_duplicate_under_stricter_settings() {
    let world = World::default();
    let long = [ended("r", "c", 3 * 86_400)];
    send(&world, &long).await;
    world.configure("max_ride_days = 1", &[]).await;
    assert_eq!(send(&world, &long).await, [DUPLICATE]);
}

#[tokio::test]
async fn a_batch_larger_than_a_commit_is_counted_right() {
    let world = World::default();
    let customer = |n: i32| if n % 2 == 0 { "busy".to_owned() } else { format!("c-{}", n % 200) };
    let batch: Vec<_> = (0..600).map(|n| ended(&n.to_string(), &customer(n), 60)).collect();
    assert_eq!(send(&world, &batch).await, vec![charged(50); 600]);
    assert_eq!((rides(&world, "busy").await, rides(&world, "c-1").await), (300, 3));

    let again = [&batch[..], &[ended("new", "busy", 60), ended("1", "other", 60)]].concat();
    let outcomes = send(&world, &again).await;
    assert_eq!((&outcomes[..600], &outcomes[600]), (&vec![DUPLICATE; 600][..], &charged(50)));
    assert!(reason(&outcomes[601]).contains("conflict"));
}

#[tokio::test]
async fn a_warm_batch_of_new_rides_is_one_call() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    send(&world, &[ended("first", "c", 60)]).await;
    world.store.take_calls();
    send(&world, &(0..10).map(|n| ended(&n.to_string(), &n.to_string(), 60)).collect::<Vec<_>>()).await;
    assert_eq!(world.store.take_calls(), 1);
}

#[tokio::test]
async fn a_stack_holds_rides_until_it_has_settings() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: false });
    assert!(send(&world, &[ended("r", "c", 60)]).await[0].needs_retry());
    assert_eq!((charge(&world, "r").await, world.quarantined().await), (None, vec![]));
    world.configure("", &[]).await;
    assert_eq!(send(&world, &[ended("r", "c", 60)]).await, [charged(50)]);
}

#[tokio::test]
async fn settings_that_cannot_be_read_never_mean_the_defaults() {
    let world = World::default();
    world.configure("a_key_from_the_future = 1", &[]).await;
    assert!(send(&world, &[ended("r", "c", 60)]).await[0].needs_retry());
}

#[tokio::test]
async fn a_charge_is_published_with_its_cause_and_always_the_same_id() {
    let world = World::default();
    send(&world, &[ended("r", "c", 901)]).await;
    let events = published(&world).await;
    assert_eq!(events, published(&world).await);
    assert_eq!([&events[0]["type"], &events[0]["correlationid"]], ["ChargeCreated", "e-r"]);
    assert_eq!(events[0]["data"]["amount"], 100);
    assert_eq!(
        events[0]["data"]["breakdown"],
        json!([{"item": "time", "start": 0, "interval": 15, "quantity": 2, "rate": "0.50"}])
    );
}
