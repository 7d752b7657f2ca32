use std::sync::Arc;

use farebox_operations::Outbox;
use farebox_testkit::{Mishap, RecordingBus, World, event, ride};
use serde_json::{Value, json};

use crate::{Reply, Served, encoded};

fn results(reply: &Reply) -> Vec<String> {
    let words =
        |result: &Value| [&result["status"], &result["field"]].map(|part| part.as_str().unwrap_or("")).join(" ");
    reply.json["results"].as_array().unwrap().iter().map(|result| words(result).trim().to_owned()).collect()
}

#[tokio::test]
async fn each_event_gets_its_result_and_the_rejected_stand_in_quarantine() {
    let served = Served::locally();
    let mut sourceless = event("e-2", "RentalEnded", ride("r-3", "c-1", 60));
    sourceless["source"] = json!(7);
    let list = json!([
        ride("r-1", "c-1", 901),
        {"rentalId": "r-9"},
        event("e-1", "RentalEnded", ride("r-2", "c-1", 60)),
        ride("r-1", "c-2", 901),
        sourceless,
        event("e-3", "ChargeCreated", json!({})),
        ride("r-1", "c-1", 901),
    ]);
    for _ in 0..2 {
        let reply = served.send("POST /v1/events", &list).await;
        let expected = [
            "accepted",
            "rejected customerId",
            "accepted",
            "rejected customerId",
            "rejected source",
            "rejected type",
            "accepted",
        ];
        assert_eq!((reply.status, results(&reply)), (207, expected.map(String::from).to_vec()));
        assert_eq!(served.world.quarantined().await.len(), 4);
        assert_eq!(served.all("/v1/charges?customerId=c-1", "amount").await, [100, 50]);
    }
    assert_eq!(served.send("POST /v1/events", ride("r-4", "c-1", -5)).await.problem(), (422, "endedAt"));
}

#[tokio::test]
async fn a_stack_accepts_only_what_the_bus_took() {
    let bus = Arc::new(RecordingBus::default());
    let served = Served::new(World::default(), Outbox::Bus(bus.clone()));
    bus.refuse(Some("r-2"));
    let reply = served.send("POST /v1/events", json!([ride("r-1", "c-1", 60), ride("r-2", "c-1", 60), {}])).await;
    assert_eq!(reply.problem(), (503, ""));
    assert_eq!(results(&reply), ["accepted", "retry", "rejected rentalId"]);
    assert_eq!(bus.events().iter().map(|event| &event["data"]["rentalId"]).collect::<Vec<_>>(), ["r-1"]);
    assert!(!reply.text.contains("bus"), "{}", reply.text);
    assert_eq!(served.get("/v1/charge?rentalId=r-1").await.problem(), (404, ""));
}

#[tokio::test]
async fn a_ride_that_was_not_stored_is_not_accepted() {
    let served = Served::locally();
    served.world.store.script((0..20).map(|_| Mishap::Throttled));
    let reply = served.send("POST /v1/events", ride("r-1", "c-1", 60)).await;
    assert_eq!((reply.problem(), results(&reply)), ((503, ""), vec!["retry".to_owned()]));
}

#[tokio::test]
async fn a_bad_body_is_refused_whole() {
    let served = Served::locally();
    for malformed in ["", "{", "[{}", "{} {}", &"[".repeat(100_000)] {
        assert_eq!(served.send("POST /v1/events", malformed).await.problem(), (400, ""));
    }
    assert_eq!(served.send("POST /v1/events", " ".repeat(1_000_001)).await.problem(), (413, ""));
    assert_eq!(served.with("POST /v1/events", &[("content-length", "1000001")], "").await.problem(), (413, ""));
    assert_eq!(served.send("POST /v1/events", json!(vec![0; 1001])).await.problem(), (413, ""));
    assert!(served.world.quarantined().await.is_empty());
    assert_eq!(served.send("POST /v1/events", format!("\u{FEFF}{}", ride("r-1", "c-1", 60))).await.status, 200);
}

#[tokio::test]
async fn any_text_is_an_id() {
    let served = Served::locally();
    for id in ["a/b", "..", "a+b c&d=e?#%2F", "\0\n", &"🚲".repeat(128)] {
        served.report([ride(id, id, 60)]).await;
        assert_eq!(served.get(&format!("/v1/charge?rentalId={}", encoded(id))).await.json["customerId"], id);
        assert_eq!(served.all(&format!("/v1/charges?customerId={}", encoded(id)), "rentalId").await, [id]);
    }
    assert_eq!(served.get(&format!("/v1/charge?rentalId={}", "a".repeat(129))).await.problem(), (400, "rentalId"));
}
