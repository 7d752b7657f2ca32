//! Commands from the queue take effect in the order in which they were sent.

use farebox_contract::Invalid;
use farebox_customers::{Contact, Update};
use farebox_invoicing::{Commands, Invoicing};
use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::{QuarantineFilter, RetryReport};
use farebox_platform::delivery::{Batch, Consumer, Message, deliver};
use farebox_platform::quarantine::{self, Entry};
use farebox_platform::settings::Hold;
use farebox_testkit::{World, event, utc};
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{farebox, run};

/// No invoice is issued to a stranger.
async fn with_a_customer() -> World {
    let world = World::default();
    let contact = Contact { customer_id: "c-1".into(), ..Contact::default() };
    commands::update_contacts(&farebox(&world), &[Update::new(contact).unwrap()]).await.unwrap();
    world
}

fn command(id: &str, invoice: &str, command: Value) -> Message {
    json!({"commandId": id, "invoice": invoice, "command": command}).to_string().into()
}

fn create() -> Message {
    command("create", "bike", json!({"type": "createDraft", "customerId": "c-1", "currency": "EUR"}))
}

fn add(id: &str, amount: i64) -> Message {
    command(id, "bike", json!({"type": "addLine", "description": "A part", "amount": amount}))
}

fn issue() -> Message {
    command("issue", "bike", json!({"type": "issue"}))
}

/// Only the order in which they were sent gives an invoice of 110.
fn a_whole_invoice() -> Vec<Message> {
    let remove = command("remove", "bike", json!({"type": "removeLine", "line": 1}));
    vec![create(), add("one", 1), add("ten", 10), remove, add("hundred", 100), issue()]
}

/// One batch from the queue, of which the first `dead` are dead letters.
async fn receive(world: &World, dead: usize, messages: Vec<Message>) {
    let mut batch = Batch::default();
    for (index, message) in messages.into_iter().enumerate() {
        if index < dead {
            batch.push_rejected(message, Invalid::whole("it became a dead letter"));
        } else {
            batch.push(message);
        }
    }
    let delivered = deliver(&Commands(Invoicing::new(world.platform.clone())), batch).await;
    assert!(delivered.iter().all(|done| !done.outcome.needs_retry()));
}

async fn retry(world: &World, ids: &[&Entry]) -> (usize, usize) {
    let filter = QuarantineFilter { ids: ids.iter().map(|entry| entry.id.clone()).collect(), ..Default::default() };
    let RetryReport { resolved, rejected } = commands::retry_quarantined(&farebox(world), filter).await.unwrap();
    (resolved, rejected)
}

async fn entry_with(world: &World, text: &str) -> Entry {
    world.quarantined().await.into_iter().find(|entry| entry.body.contains(text)).unwrap()
}

async fn billed(world: &World) -> Option<i64> {
    let invoice = Invoicing::new(world.platform.clone()).invoice("bike").await.ok()?;
    Some(invoice.issued().ok()?.billed())
}

#[tokio::test]
async fn whichever_command_is_a_dead_letter_the_invoice_is_as_it_was_sent() {
    for dead in 0..a_whole_invoice().len() {
        let world = with_a_customer().await;
        let mut before = a_whole_invoice();
        let rest = before.split_off(dead);
        receive(&world, 0, before).await;
        receive(&world, 1, rest.clone()).await;
        assert_eq!(billed(&world).await, None);
        assert_eq!(retry(&world, &[]).await, (rest.len(), 0));
        assert_eq!(billed(&world).await, Some(110));
    }
}

#[tokio::test]
async fn the_order_survives_a_clock_that_goes_back_and_a_retry_of_only_the_last() {
    let world = with_a_customer().await;
    for message in a_whole_invoice() {
        world.clock.set(world.platform.clock.now() - SignedDuration::from_secs(1));
        receive(&world, 1, vec![message]).await;
    }
    assert_eq!(retry(&world, &[&entry_with(&world, "issue").await]).await, (0, 1));
    let first = entry_with(&world, "createDraft").await;
    assert!(entry_with(&world, "issue").await.reason.contains(&first.id));
    assert_eq!(retry(&world, &[]).await, (6, 0));
    assert_eq!(billed(&world).await, Some(110));
}

#[tokio::test]
async fn entries_of_the_first_release_go_by_their_time_and_hold_up_new_commands() {
    for seconds_apart in [0, 1] {
        let world = with_a_customer().await;
        for message in [create(), add("one", 1), add("ten", 10)] {
            world.clock.set(world.platform.clock.now() + SignedDuration::from_secs(seconds_apart));
            _ = quarantine::give_up(&world.platform, Commands::NAME, message.body, "a dead letter").await;
        }
        receive(&world, 0, vec![issue()]).await;
        assert_eq!(retry(&world, &[]).await, (4, 0));
        assert_eq!(billed(&world).await, Some(11));
    }
}

#[tokio::test]
async fn a_mended_command_takes_the_place_of_the_one_that_was_not_valid() {
    let world = with_a_customer().await;
    receive(&world, 0, vec![create(), add("one", 1), add("ten", -10), issue()]).await;
    assert_eq!(retry(&world, &[]).await, (0, 2));
    receive(&world, 0, vec![add("ten", 10)]).await;
    assert_eq!(retry(&world, &[]).await, (1, 1));
    assert_eq!(billed(&world).await, Some(11));
}

#[tokio::test]
async fn unreadable_text_holds_up_its_group_until_it_is_dismissed_and_no_other_invoice() {
    let world = with_a_customer().await;
    let unreadable = Message { group: Some("bike".into()), ..String::from("{\"commandId").into() };
    let other = command("other", "lock", json!({"type": "createDraft", "customerId": "c-1", "currency": "EUR"}));
    receive(&world, 0, vec![create(), add("one", 1), unreadable.clone(), issue(), other]).await;
    let entries = world.quarantined().await;
    assert_eq!(entries.len(), 2);
    let ids = entries.into_iter().filter(|entry| entry.body == unreadable.body).map(|entry| entry.id).collect();
    commands::dismiss_quarantined(&farebox(&world), QuarantineFilter { ids, ..Default::default() }).await.unwrap();
    assert_eq!(retry(&world, &[]).await, (1, 0));
    assert_eq!(billed(&world).await, Some(1));
}

#[tokio::test]
async fn a_command_by_number_waits_for_one_by_id() {
    let world = with_a_customer().await;
    receive(&world, 0, a_whole_invoice()).await;
    let credit = command("credit", "bike", json!({"type": "credit", "line": 1, "reason": "Found"}));
    let write_off = command("off", "inv-000001", json!({"type": "writeOff", "reason": "Gone"}));
    receive(&world, 1, vec![credit, write_off]).await;
    assert!(entry_with(&world, "writeOff").await.reason.contains("waits for entry"));
}

#[tokio::test]
async fn a_refused_command_stays_with_the_refusal_and_holds_up_nothing() {
    let world = with_a_customer().await;
    receive(&world, 3, vec![add("early", 5), create(), add("one", 1)]).await;
    assert_eq!(retry(&world, &[]).await, (2, 1));
    assert!(entry_with(&world, "early").await.reason.starts_with("it was refused"));
    receive(&world, 0, vec![issue()]).await;
    assert_eq!(billed(&world).await, Some(1));
}

#[tokio::test]
async fn a_payment_is_retried_after_the_commands_that_issue_its_invoice() {
    let world = with_a_customer().await;
    let payment = json!({"paymentId": "p-1", "invoiceNumber": "INV-000001", "amount": 110, "currency": "EUR",
        "status": "approved"});
    assert_eq!(run(&farebox(&world), &[event("e-1", "PaymentProcessed", payment)]).await.rejected, 1);
    world.clock.set(utc("2026-12-06T12:00:00Z"));
    receive(&world, 1, a_whole_invoice()).await;
    assert_eq!(retry(&world, &[]).await, (7, 0));
}

#[tokio::test]
async fn an_issue_waits_out_the_hold_of_an_imported_store() {
    let world = with_a_customer().await;
    Hold::Unconfirmed.write(&*world.sqlite).await.unwrap();
    receive(&world, 0, a_whole_invoice()).await;
    admin::resume(&farebox(&world), None).await.unwrap();
    assert_eq!(retry(&world, &[]).await, (1, 0));
    assert_eq!(billed(&world).await, Some(110));
}
