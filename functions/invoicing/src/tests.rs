use std::sync::Arc;

use farebox_customers::{Contact, Update};
use farebox_operations::{Farebox, Outbox, commands, events_of};
use farebox_platform::outbox::FactLog;
use farebox_testkit::{RecordingBus, World};

use super::*;

const CHARGE: &str = include_str!("../../../tests/fixtures/lambda/invoicing.json");
const COMMANDS: &str = include_str!("../../../tests/fixtures/lambda/invoicing-commands.json");
const SCHEDULE: &str = include_str!("../../../tests/fixtures/lambda/jobs.json");

fn farebox(world: &World) -> Farebox {
    Farebox::new(world.platform.clone(), Outbox::Bus(Arc::new(RecordingBus::default())))
}

async fn invoke(world: &World, event: &str) {
    let invoicing = Invoicing::new(world.platform.clone());
    assert_eq!(handle(&invoicing, serde_json::from_str(event).unwrap()).await, Ok(Failures::default()));
}

/// How many events of this type the relay would publish.
async fn announced(world: &World, kind: &str) -> usize {
    let facts = world.sqlite.unread("relay", farebox_invoicing::SERVICE, 0, 100).await.unwrap();
    facts.iter().flat_map(|(_, fact)| events_of(fact).unwrap()).filter(|event| event.kind() == kind).count()
}

#[tokio::test]
async fn a_charge_from_the_bus_is_invoiced() {
    let world = World::default();
    invoke(&world, CHARGE).await;
    assert_eq!(commands::close_month(&farebox(&world), "2026-11".parse().unwrap()).await.unwrap().report.issued, 1);
}

#[tokio::test]
async fn commands_issue_an_invoice() {
    let world = World::default();
    let contact = Contact { customer_id: "c-1".into(), ..Contact::default() };
    commands::update_contacts(&farebox(&world), &[Update::new(contact).unwrap()]).await.unwrap();
    invoke(&world, COMMANDS).await;
    assert_eq!(announced(&world, "InvoiceIssued").await, 1);
}

#[tokio::test]
async fn a_schedule_that_still_calls_it_is_an_error() {
    let invoicing = Invoicing::new(World::default().platform);
    let fault = handle(&invoicing, serde_json::from_str(SCHEDULE).unwrap()).await.unwrap_err();
    assert!(fault.to_string().contains("apply the Terraform module"));
}

#[tokio::test]
async fn dead_commands_are_quarantined_as_commands() {
    let world = World::default();
    invoke(&world, &COMMANDS.replace("commands.fifo", "commands_dead.fifo")).await;
    let consumers: Vec<_> = world.quarantined().await.into_iter().map(|entry| entry.consumer).collect();
    assert_eq!(consumers, ["invoicing-commands"; 3]);
}
