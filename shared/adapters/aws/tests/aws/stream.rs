use farebox_aws::lambda::{Invocation, stream};
use farebox_contract::Event;
use farebox_platform::outbox::Pointer;
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault};
use farebox_testkit::{RecordingBus, World, event, ride, utc};
use serde_json::{Value, json};

fn events_of(fact: &Record) -> Result<Vec<Event>, Error> {
    assert_ne!(fact.key.partition, "panic");
    Ok(vec![Event::validate(&event(&fact.key.partition, "RentalEnded", ride("r", "c", 60)).to_string())?])
}

/// The record's sequence number is its key.
fn change(name: &str, key: &str) -> Value {
    json!({"eventID": key, "eventName": name, "eventSource": "aws:dynamodb", "awsRegion": "eu-central-1",
        "eventSourceARN": "arn:aws:dynamodb:eu-central-1:123456789012:table/farebox_demo_billing/stream/2026-11-01",
        "dynamodb": {"ApproximateCreationDateTime": utc("2026-12-05T11:00:00Z").as_second(), "SequenceNumber": key,
            "SizeBytes": 1, "NewImage": {"pk": {"S": key}, "sk": {"S": "#"}, "fact": {"BOOL": true}}}})
}

async fn relay(world: &World, bus: &RecordingBus, changes: &[Value]) -> Result<Vec<String>, Fault> {
    let invocation = serde_json::from_str(&json!({"Records": changes}).to_string()).unwrap();
    let Invocation::Stream(batch) = invocation else { panic!("{invocation:?}") };
    stream::relay(&crate::stack(), &world.platform, bus, events_of, batch).await.map(crate::identifiers)
}

fn published(bus: &RecordingBus) -> Vec<Value> {
    bus.events().iter().map(|event| event["id"].clone()).collect()
}

#[tokio::test]
async fn only_a_newly_stored_fact_is_published() {
    let world = World::default();
    let bus = RecordingBus::default();
    let mut plain = change("INSERT", "count");
    plain["dynamodb"]["NewImage"].as_object_mut().unwrap().remove("fact");
    let changes = [change("MODIFY", "changed"), plain, change("INSERT", "new"), change("REMOVE", "gone")];
    assert_eq!(relay(&world, &bus, &changes).await, Ok(vec![]));
    assert_eq!(published(&bus), ["new"]);
}

#[tokio::test]
async fn a_refused_fact_comes_again_until_it_would_expire_and_is_then_kept_in_quarantine() {
    let world = World::default();
    let bus = RecordingBus::default();
    bus.refuse(Some("refused"));
    let changes = [change("MODIFY", "changed"), change("INSERT", "first"), change("INSERT", "refused")];
    assert_eq!(relay(&world, &bus, &changes).await.unwrap(), ["refused"]);
    assert_eq!(world.quarantined().await, []);

    world.clock.set(utc("2026-12-05T17:01:00Z"));
    assert_eq!(relay(&world, &bus, &changes[2..]).await, Ok(vec![]));
    let [entry] = &world.quarantined().await[..] else { panic!("there should be one entry") };
    assert_eq!((&*entry.consumer, &*Pointer::follow(&entry.body).unwrap().partition), ("relay", "refused"));
}

#[tokio::test]
async fn a_panic_on_one_fact_does_not_stop_the_stream() {
    let world = World::default();
    let bus = RecordingBus::default();
    assert_eq!(relay(&world, &bus, &[change("INSERT", "panic"), change("INSERT", "next")]).await, Ok(vec![]));
    assert_eq!((published(&bus), world.quarantined().await.len()), (vec!["next".into()], 1));
}

#[tokio::test]
async fn a_table_that_the_relay_does_not_know_yet_fails_the_batch() {
    let mut change = change("INSERT", "new");
    change["eventSourceARN"] = "arn:aws:dynamodb:eu-central-1:123456789012:table/farebox_demo_novel/stream/1".into();
    let fault = relay(&World::default(), &RecordingBus::default(), &[change]).await.unwrap_err();
    assert!(fault.to_string().contains("farebox_demo_novel"));
}

#[test]
fn an_invocation_is_never_taken_for_another_kind() {
    let read = serde_json::from_str::<Invocation>;
    assert!(matches!(read(r#"{"schedule": "invoicing"}"#), Ok(Invocation::Schedule)));
    for json in
        ["{}", r#"{"Records": [{"eventSource": "aws:dynamodb"}]}"#, r#"{"Records": [{"eventSource": "aws:s3"}]}"#]
    {
        assert!(read(json).is_err(), "{json}");
    }
}
