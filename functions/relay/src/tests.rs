use farebox_testkit::{RecordingBus, World};

use super::*;

const NEW_CHARGE: &str = include_str!("../../../tests/fixtures/lambda/relay.json");
const STREAM_FAILURE: &str = include_str!("../../../tests/fixtures/lambda/relay-failure.json");

async fn invoke(world: &World, bus: &RecordingBus, event: &str) -> Vec<String> {
    let answer = handle(&"local".parse().unwrap(), &world.platform, bus, serde_json::from_str(event).unwrap()).await;
    answer.unwrap().batch_item_failures.into_iter().map(|failure| failure.item_identifier).collect()
}

#[tokio::test]
async fn a_stored_charge_is_always_the_same_event() {
    let world = World::default();
    let bus = RecordingBus::default();
    assert!(invoke(&world, &bus, NEW_CHARGE).await.is_empty() && invoke(&world, &bus, NEW_CHARGE).await.is_empty());
    let [first, again] = &bus.events()[..] else { panic!("{:?}", bus.events()) };
    assert_eq!((&first["type"], &first["data"]["amount"]), (&"ChargeCreated".into(), &100.into()));
    assert_eq!(first, again);
}

#[tokio::test]
async fn the_stream_resumes_at_a_refused_fact() {
    let world = World::default();
    let bus = RecordingBus::default();
    bus.refuse(Some("r-1"));
    assert_eq!(invoke(&world, &bus, NEW_CHARGE).await, ["4421584500000000017450439091"]);
}

#[tokio::test]
async fn what_lambda_gave_up_on_shows_in_quarantine() {
    let world = World::default();
    assert!(invoke(&world, &RecordingBus::default(), STREAM_FAILURE).await.is_empty());
    assert!(world.quarantined().await[0].text().contains("farebox_local_billing"));
}
