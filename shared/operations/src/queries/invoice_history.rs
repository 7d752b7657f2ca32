//! What has happened to an invoice, oldest first.

use async_trait::async_trait;
use farebox_contract::{Currency, Money, PaymentStatus};
use farebox_invoicing::aggregate::{Credit, Event, Payment, WriteOff};
use farebox_platform::Error;
use jiff::Timestamp;
use serde::Serialize;

use super::list::{List, Page};
use crate::Farebox;

/// Takes a number, or a draft's id.
#[derive(Clone, Debug)]
pub struct HistoryOf(pub String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct HistoryEntry {
    /// Events of one version were committed together.
    pub version: u64,
    pub at: Timestamp,
    pub event: &'static str,
    pub details: String,
    /// Who gave the command. Null for what farebox did by itself, and for what release 0.1.0 stored.
    pub author: Option<String>,
}

#[async_trait]
impl List for HistoryOf {
    type Item = HistoryEntry;
    /// How many entries came before.
    type Position = usize;

    fn name(&self) -> Vec<&str> {
        vec!["history", &self.0]
    }

    async fn read(
        &self,
        farebox: &Farebox,
        after: Option<usize>,
        limit: usize,
    ) -> Result<Page<HistoryEntry, usize>, Error> {
        let Self(reference) = self;
        let currency = farebox.invoicing.invoice(reference).await?.currency;
        let mut entries = Vec::new();
        for (version, change) in (1..).zip(farebox.invoicing.history(reference).await?) {
            for event in change.events {
                let (event, details) = describe(event, currency);
                entries.push(HistoryEntry { version, at: change.at, event, details, author: change.actor.clone() });
            }
        }
        let skipped = after.unwrap_or(0);
        let rest = entries.into_iter().skip(skipped).collect();
        Ok(Page::first_of(rest, limit, |_| skipped + limit))
    }
}

fn describe(event: Event, currency: Currency) -> (&'static str, String) {
    let money = |amount| Money::new(amount, currency);
    match event {
        Event::Drafted { customer, .. } => ("Drafted", format!("for customer {customer}")),
        Event::LineAdded { number, line } => {
            ("LineAdded", format!("line {number}, {}: {}", money(line.amount), line.description))
        }
        Event::LineRemoved { number } => ("LineRemoved", format!("line {number}")),
        Event::Discarded => ("Discarded", String::new()),
        Event::Issued { document, details } => {
            ("Issued", format!("{} for {}, due on {}", document.number, money(document.amounts.total), details.due_on))
        }
        Event::DetailsSupplied(_) => ("DetailsSupplied", "of seller or buyer".into()),
        Event::PaymentReported(Payment { id, status, amount, .. }) => {
            let name = match status {
                PaymentStatus::Approved => "PaymentRecorded",
                PaymentStatus::Declined => "PaymentDeclined",
                PaymentStatus::Reversed => "PaymentReversed",
            };
            (name, format!("{}, payment {id}", money(amount)))
        }
        Event::Paid => ("Paid", String::new()),
        Event::Credited(Credit { document, line, reason }) => {
            let part = line.map(|line| format!(" on line {line}")).unwrap_or_default();
            ("Credited", format!("{} for {}{part}: {reason}", document.number, money(document.amounts.total)))
        }
        Event::WrittenOff(WriteOff { amount, reason, .. }) => ("WrittenOff", format!("{}: {reason}", money(amount))),
        Event::FellOverdue => ("FellOverdue", String::new()),
    }
}
