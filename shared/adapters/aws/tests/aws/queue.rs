use std::sync::Mutex;

use async_trait::async_trait;
use farebox_aws::lambda::{SqsBatch, queue};
use farebox_contract::Invalid;
use farebox_platform::delivery::{Consumer, Outcome};
use farebox_platform::{Fault, Platform};
use farebox_testkit::{Mishap, World, utc};
use serde_json::json;

/// Does what each message says, and keeps the batches that it got through.
#[derive(Default)]
struct Obedient {
    world: World,
    handled: Mutex<Vec<Vec<String>>>,
}

#[async_trait]
impl Consumer for Obedient {
    const NAME: &'static str = "obedient";
    type Input = String;
    type Effect = ();

    fn read(body: &str) -> Result<Option<String>, Invalid> {
        if body.contains("reject") { Err(Invalid::whole("as told")) } else { Ok(Some(body.into())) }
    }

    async fn handle(&self, inputs: Vec<String>) -> Vec<Outcome<()>> {
        assert!(!inputs.contains(&"panic".into()));
        self.handled.lock().unwrap().push(inputs.clone());
        let obey = |input: &String| match input.ends_with("fail") {
            true => Outcome::Retry(Fault::new("throttled")),
            false => Outcome::Done(()),
        };
        inputs.iter().map(obey).collect()
    }

    fn platform(&self) -> &Platform {
        &self.world.platform
    }
}

impl Obedient {
    async fn failures(&self, queue: &str, bodies: &[&str]) -> Vec<String> {
        crate::identifiers(queue::consume(self, batch(queue, bodies)).await.unwrap())
    }

    fn handled(&self) -> Vec<Vec<String>> {
        self.handled.lock().unwrap().clone()
    }

    async fn quarantined(&self) -> Vec<String> {
        let mut texts: Vec<_> = self.world.quarantined().await.into_iter().map(|entry| entry.body).collect();
        texts.sort();
        texts
    }
}

/// A message's id is its body, and its group the body's first letter.
fn batch(queue: &str, bodies: &[&str]) -> SqsBatch {
    let sent = utc("2026-12-05T11:00:00Z").as_millisecond().to_string();
    let record = |body: &&str| {
        json!({"messageId": body, "body": body, "attributes": {"MessageGroupId": body[..1], "SentTimestamp": sent},
            "eventSourceARN": format!("arn:aws:sqs:eu-central-1:123456789012:farebox_demo_{queue}")})
    };
    serde_json::from_value(json!({"Records": bodies.iter().map(record).collect::<Vec<_>>()})).unwrap()
}

#[tokio::test]
async fn only_the_failed_messages_come_again() {
    let consumer = Obedient::default();
    assert_eq!(consumer.failures("in", &["a fail", "a", "reject", "b"]).await, ["a fail"]);
    assert_eq!(consumer.handled(), [["a fail", "a", "b"]]);
    assert_eq!(consumer.quarantined().await, ["reject"]);
}

#[tokio::test]
async fn only_a_delivery_from_the_bus_is_unwrapped() {
    let consumer = Obedient::default();
    let others = [r#"{"detail": 1}"#, "[1, 2, 3]", r#"{"detail-type": "T", "account": "1", "detail": "#];
    let wrapped = r#"{"detail-type": "T", "account": "1", "detail": {"n":  1.50}}"#;
    consumer.failures("in", &[wrapped, others[0], others[1], others[2]]).await;
    assert_eq!(consumer.handled(), [[r#"{"n":  1.50}"#, others[0], others[1], others[2]]]);
}

#[tokio::test]
async fn on_a_fifo_queue_a_failure_holds_back_the_rest_of_its_group() {
    let consumer = Obedient::default();
    let bodies = ["a1", "a2 fail", "b1", "a3", "b2 reject", "b3", "a4"];
    assert_eq!(consumer.failures("commands.fifo", &bodies).await, ["a2 fail", "a3", "a4"]);
    assert_eq!(consumer.handled(), [&["a1", "b1"][..], &["a2 fail"], &["b3"]]);
}

#[tokio::test]
async fn a_panic_sets_aside_only_its_own_message() {
    let consumer = Obedient::default();
    assert_eq!(consumer.failures("in", &["a", "panic", "b fail"]).await, ["b fail"]);
    assert_eq!(consumer.handled(), [["a"], ["b fail"]]);
    assert_eq!(consumer.quarantined().await, ["panic"]);
}

#[tokio::test]
async fn dead_letters_go_to_quarantine_unread_and_come_again_if_it_fails() {
    for queue in ["in_dead", "commands_dead.fifo"] {
        let consumer = Obedient::default();
        consumer.world.store.script([Mishap::None, Mishap::Throttled]);
        assert_eq!(consumer.failures(queue, &["a", "b"]).await, ["b"]);
        assert_eq!((consumer.handled(), consumer.quarantined().await), (vec![], vec!["a".into()]));
    }
}

#[tokio::test]
async fn a_message_that_still_fails_after_a_week_is_quarantined_before_it_expires() {
    let consumer = Obedient::default();
    consumer.world.clock.set(utc("2026-12-12T10:59:00Z"));
    assert_eq!(consumer.failures("in", &["a fail"]).await, ["a fail"]);
    consumer.world.clock.set(utc("2026-12-12T11:01:00Z"));
    assert_eq!(consumer.failures("in", &["a fail", "b"]).await, [""; 0]);
    assert_eq!(consumer.quarantined().await, ["a fail"]);
}

#[tokio::test]
async fn a_dead_letter_that_cannot_be_kept_holds_back_the_rest_of_its_group() {
    let consumer = Obedient::default();
    consumer.world.store.script([Mishap::Throttled]);
    assert_eq!(consumer.failures("commands_dead.fifo", &["a1", "b1", "a2"]).await, ["a1", "a2"]);
    assert_eq!(consumer.quarantined().await, ["b1"]);
}

#[tokio::test]
async fn on_a_fifo_queue_the_function_gives_up_after_three_days() {
    let consumer = Obedient::default();
    consumer.world.clock.set(utc("2026-12-08T10:59:00Z"));
    assert_eq!(consumer.failures("commands.fifo", &["a fail"]).await, ["a fail"]);
    consumer.world.clock.set(utc("2026-12-08T11:01:00Z"));
    assert_eq!(consumer.failures("commands.fifo", &["a fail"]).await, [""; 0]);
    assert_eq!(consumer.quarantined().await, ["a fail"]);
}

#[test]
fn a_batch_names_its_queue() {
    for queue in ["commands", "commands.fifo", "commands_dead", "commands_dead.fifo"] {
        assert_eq!(queue::name(&batch(queue, &["a"])), "commands");
    }
}
