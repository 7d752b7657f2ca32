//! Invoicing on a temporary store, driven as its producers and an operator would.

use std::sync::atomic::{AtomicUsize, Ordering};

use farebox_contract::{InvoiceCommandCompleted, parse_json};
use farebox_invoicing::{CloseMode, CloseReport, Handled, Invoicing, Summary};
use farebox_platform::Error;
use farebox_platform::delivery::{Outcome, deliver};
use farebox_platform::outbox::FactLog;
use farebox_testkit::{World, event, utc};
use futures::TryStreamExt;
use serde_json::{Value, json};

pub struct Office {
    pub world: World,
    pub invoicing: Invoicing,
    commands: AtomicUsize,
}

/// ChargeCreated for a ride that ends on 2026-11-02.
pub fn charge(rental: &str, customer: &str, cents: i64) -> Value {
    let data = json!({"rentalId": rental, "customerId": customer, "startedAt": "2026-11-02T08:00:00Z",
        "endedAt": "2026-11-02T08:20:00Z", "amount": cents, "currency": "EUR", "pricingPlanId": "standard", "taxable": false});
    event(rental, "ChargeCreated", data)
}

pub trait Vary {
    fn with(self, field: &str, value: impl Into<Value>) -> Value;
    fn ending(self, time: &str) -> Value;
    fn revised(self, revision: u64, cents: i64) -> Value;
}

impl Vary for Value {
    fn with(mut self, field: &str, value: impl Into<Value>) -> Value {
        self["data"][field] = value.into();
        self
    }

    fn ending(self, time: &str) -> Value {
        self.with("startedAt", time).with("endedAt", time)
    }

    fn revised(mut self, revision: u64, cents: i64) -> Value {
        self["type"] = json!("ChargeAdjusted");
        self.with("revision", revision).with("amount", cents)
    }
}

pub fn payment(id: &str, number: &str, cents: i64, status: &str) -> Value {
    let data = json!({"paymentId": id, "invoiceNumber": number, "amount": cents, "currency": "EUR", "status": status});
    event(id, "PaymentProcessed", data)
}

impl Office {
    pub async fn new(settings: &str) -> Self {
        let world = World::default();
        if !settings.is_empty() {
            world.configure(settings, &[]).await;
        }
        Self { invoicing: Invoicing::new(world.platform.clone()), world, commands: AtomicUsize::new(0) }
    }

    /// One invoice, INV-000001, with these rides of customer `c`.
    pub async fn with_invoice(settings: &str, cents: &[i64]) -> Self {
        let office = Self::new(settings).await;
        office.send(cents.iter().enumerate().map(|(n, cents)| charge(&format!("r{n}"), "c", *cents))).await;
        office.close("2026-11").await.unwrap();
        office
    }

    pub fn travel_to(&self, time: &str) {
        self.world.clock.set(utc(time));
    }

    pub async fn send(&self, events: impl IntoIterator<Item = Value>) -> Vec<Outcome<Handled>> {
        let batch = events.into_iter().map(|event| event.to_string()).collect();
        deliver(&self.invoicing, batch).await.into_iter().map(|delivered| delivered.outcome).collect()
    }

    pub async fn close(&self, month: &str) -> Result<CloseReport, Error> {
        self.invoicing.close(month.parse().unwrap(), CloseMode::Whole).await
    }

    pub async fn close_december(&self) -> CloseReport {
        self.travel_to("2027-01-05T12:00:00Z");
        self.close("2026-12").await.unwrap()
    }

    pub async fn close_january(&self) -> CloseReport {
        self.travel_to("2027-02-05T12:00:00Z");
        self.close("2027-01").await.unwrap()
    }

    pub async fn command(&self, invoice: &str, command: Value) -> InvoiceCommandCompleted {
        let id = format!("cmd-{}", self.commands.fetch_add(1, Ordering::Relaxed));
        self.command_as(&id, invoice, command).await.unwrap()
    }

    pub async fn command_as(&self, id: &str, invoice: &str, command: Value) -> Result<InvoiceCommandCompleted, Error> {
        let request = json!({"commandId": id, "invoice": invoice, "command": command});
        Ok(self.invoicing.submit(&parse_json(&request.to_string())?).await?.completed)
    }

    pub async fn credit(&self, invoice: &str, line: Option<u32>) -> InvoiceCommandCompleted {
        self.command(invoice, json!({"type": "credit", "line": line, "reason": "goodwill"})).await
    }

    /// Every invoice and credit note, once their numbers are seen to have no gap.
    pub async fn documents(&self) -> Vec<Summary> {
        let all: Vec<_> = self.invoicing.numbered(0).try_collect().await.unwrap();
        let numbers: Vec<_> = all.iter().map(|summary| summary.number.as_ref().unwrap().sequence()).collect();
        assert!(numbers.windows(2).all(|pair| pair[1] == pair[0] + 1), "{numbers:?}");
        all
    }

    pub async fn totals(&self) -> Vec<i64> {
        self.documents().await.iter().map(|summary| summary.total).collect()
    }

    /// The events that the relay would publish, each of which has passed its schema.
    pub async fn published(&self) -> Vec<Value> {
        let facts = self.world.sqlite.unread("test", "invoicing", 0, 100_000).await.unwrap();
        let events = facts.iter().flat_map(|(_, fact)| farebox_invoicing::events_of(fact).unwrap());
        events.map(|event| serde_json::from_str(event.json()).unwrap()).collect()
    }

    pub async fn published_types(&self) -> Vec<String> {
        self.published().await.iter().map(|event| event["type"].as_str().unwrap().to_owned()).collect()
    }
}
