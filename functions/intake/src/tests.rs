use std::sync::Arc;

use farebox_testkit::{RecordingBus, World};

use super::*;

const RIDES: &str = include_str!("../../../tests/fixtures/lambda/intake.json");

#[tokio::test]
async fn it_publishes_what_is_valid_and_asks_again_for_what_the_bus_refused() {
    let world = World::default();
    let bus = Arc::new(RecordingBus::default());
    bus.refuse(Some("r-2"));
    let intake = Intake { platform: world.platform.clone(), bus: bus.clone() };
    let answer = queue::consume(&intake, serde_json::from_str(RIDES).unwrap()).await.unwrap();

    let failure =
        serde_json::json!({"batchItemFailures": [{"itemIdentifier": "00000000-0000-4000-8000-000000000002"}]});
    assert_eq!(serde_json::to_value(answer).unwrap(), failure);
    assert_eq!(bus.events().iter().map(|event| &event["data"]["rentalId"]).collect::<Vec<_>>(), ["r-1"]);
    let quarantined = world.quarantined().await;
    assert_eq!(
        quarantined.iter().map(|entry| entry.text()).collect::<Vec<_>>(),
        [r#"{"rentalId":"r-3","customerId":"#]
    );
}
