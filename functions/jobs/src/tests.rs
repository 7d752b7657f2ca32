use std::sync::Arc;

use farebox_operations::{commands, events_of};
use farebox_platform::outbox::FactLog;
use farebox_platform::settings::Policy;
use farebox_testkit::{RecordingBus, World, ride, utc};

use super::*;

const SCHEDULE: &str = include_str!("../../../tests/fixtures/lambda/jobs.json");
const QUEUE: &str = include_str!("../../../tests/fixtures/lambda/invoicing.json");

async fn invoke(world: &World, event: &str) -> Result<Failures, Fault> {
    let farebox = Farebox::new(world.platform.clone(), Outbox::Bus(Arc::new(RecordingBus::default())));
    handle(&farebox, serde_json::from_str(event).unwrap()).await
}

/// How many events of this type the relay would publish.
async fn announced(world: &World, kind: &str) -> usize {
    let facts = world.sqlite.unread("relay", "invoicing", 0, 100).await.unwrap();
    facts.iter().flat_map(|(_, fact)| events_of(fact).unwrap()).filter(|event| event.kind() == kind).count()
}

#[tokio::test]
async fn the_schedule_closes_a_month_and_later_finds_its_invoice_overdue() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    world.clock.set(utc("2026-11-20T00:00:00Z"));
    world.configure("[invoicing]\nauto_close = true", &[]).await;
    let local = Farebox::new(world.platform.clone(), Outbox::Log(world.sqlite.clone()));
    commands::take_in(&local, vec![ride("r-1", "c-1", 60).to_string()]).await.clear();

    world.clock.set(utc("2026-12-06T00:00:00Z"));
    assert_eq!(invoke(&world, SCHEDULE).await, Ok(Failures::default()));
    assert_eq!(announced(&world, "InvoiceIssued").await, 1);
    assert_eq!(announced(&world, "InvoiceOverdue").await, 0);

    world.clock.set(utc("2026-12-25T00:00:00Z"));
    assert_eq!(invoke(&world, SCHEDULE).await, Ok(Failures::default()));
    assert_eq!(announced(&world, "InvoiceOverdue").await, 1);
}

#[tokio::test]
async fn a_queue_that_is_wired_to_it_keeps_its_messages() {
    assert!(invoke(&World::default(), QUEUE).await.is_err());
}
