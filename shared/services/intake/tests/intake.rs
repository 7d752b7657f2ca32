use std::sync::Arc;

use farebox_intake::Intake;
use farebox_platform::delivery::{Outcome, deliver};
use farebox_testkit::{RecordingBus, World, event, ride};
use serde_json::json;

async fn send(world: &World, bus: &Arc<RecordingBus>, bodies: &[impl ToString]) -> Vec<Outcome<()>> {
    let intake = Intake { platform: world.platform.clone(), bus: bus.clone() };
    let delivered = deliver(&intake, bodies.iter().map(ToString::to_string).collect()).await;
    delivered.into_iter().map(|delivered| delivered.outcome).collect()
}

#[tokio::test]
async fn a_plain_ride_always_becomes_the_same_event() {
    let world = World::default();
    let bus = Arc::default();
    let plain = ride("r-1", "c-1", 60);
    assert_eq!(send(&world, &bus, &[&plain, &plain]).await, [Outcome::Done(()), Outcome::Done(())]);
    let events = bus.events();
    assert_eq!((&events[0]["type"], &events[0]["data"]), (&json!("RentalEnded"), &plain));
    assert_eq!(events[0], events[1]);
}

#[tokio::test]
async fn a_whole_event_passes_unchanged_with_its_unknown_fields() {
    let world = World::default();
    let bus = Arc::default();
    let mut started = event("e-1", "RentalStarted", ride("r-1", "c-1", 60));
    started["traceparent"] = json!("00-1");
    started["data"]["helmet"] = json!(true);
    assert_eq!(send(&world, &bus, &[&started]).await, [Outcome::Done(())]);
    assert_eq!(bus.events(), [started]);
}

#[tokio::test]
async fn what_breaks_the_contract_is_quarantined_and_its_neighbours_are_published() {
    let world = World::default();
    let bus = Arc::default();
    let with = |key: &str, value| {
        let mut ended = event("e-1", "RentalEnded", ride("r-1", "c-1", 60));
        *ended.pointer_mut(key).unwrap() = value;
        ended.to_string()
    };
    let mut retyped = ride("r-1", "c-1", 60);
    retyped["bikeId"] = json!(7);
    let cases = [
        ("not JSON".into(), "JSON"),
        (retyped.to_string(), "bikeId"),
        (with("/data/endedAt", json!("soon")), "data.endedAt"),
        (with("/type", json!("RentalEnd")), "intake takes"),
        (with("/type", json!("ChargeCreated")), "intake takes"),
        (with("/dataversion", json!("2.0.0")), "dataversion"),
        (with("/id", json!("x".repeat(256 * 1024))), "256 KB"),
        (format!("{{\"a\":{}{}}}", "[".repeat(32), "]".repeat(32)), "32 levels"),
    ];
    let bodies: Vec<_> =
        cases.iter().map(|(body, _)| body.clone()).chain([ride("r-2", "c-1", 60).to_string()]).collect();
    let outcomes = send(&world, &bus, &bodies).await;
    for ((_, words), outcome) in cases.iter().zip(&outcomes) {
        assert!(matches!(outcome, Outcome::Rejected(reason) if reason.to_string().contains(words)), "{outcome:?}");
    }
    assert_eq!((bus.events().len(), world.quarantined().await.len()), (1, cases.len()));
}

#[tokio::test]
async fn only_what_the_bus_took_is_accepted() {
    let world = World::default();
    let bus = Arc::new(RecordingBus::default());
    bus.refuse(Some("r-2"));
    let outcomes = send(&world, &bus, &["r-1", "r-2", "r-3"].map(|rental| ride(rental, "c-1", 60))).await;
    assert!(matches!(outcomes[..], [Outcome::Done(()), Outcome::Retry(_), Outcome::Done(())]), "{outcomes:?}");
    assert_eq!(world.quarantined().await, []);
}
