//! What must be true of events, and of the messages to customers.

use std::collections::BTreeMap;

use farebox_notifications::ledger::{self, Status};
use farebox_notifications::{Message, MessageKind};
use farebox_platform::clock::Clock;
use futures::TryStreamExt;
use serde_json::Value;

use super::charges::Charges;
use super::invoices::Documents;
use super::{Verdict, require};
use crate::cloud::{Backend, Cloud};
use crate::scenario::Scenario;

pub fn an_event_id_names_one_event(cloud: &Cloud) -> Verdict {
    let Backend::Stack { bus, .. } = &cloud.backend else { return Ok(()) };
    let published = bus.published.lock().unwrap();
    let mut by_id = BTreeMap::new();
    for event in published.iter() {
        let id = serde_json::from_str::<Value>(event.json()).unwrap()["id"].to_string();
        let first = *by_id.entry(id).or_insert(event);
        require!(first == event, "two events share an id: {first:?} and {event:?}");
    }
    Ok(())
}

pub async fn each_is_sent_once_or_shown(
    cloud: &Cloud,
    scenario: &Scenario,
    charges: &Charges,
    documents: &Documents,
) -> Verdict {
    let delivered = cloud.mail.delivered.lock().unwrap().clone();
    let mut by_words = BTreeMap::new();
    // Every fact of a scenario reads differently, so this does not rest on farebox's own ids.
    for sent in &delivered {
        let Message::Email(mail) = &sent.message else { continue };
        require!(by_words.insert((&sent.to, &mail.subject, &mail.text), ()).is_none(), "sent twice: {}", mail.subject);
    }
    let entries: Vec<_> = ledger::entries(cloud.store()).try_collect().await.unwrap();
    for entry in &entries {
        let status = entry.status(cloud.fate.now());
        let times = delivered.iter().filter(|sent| sent.id == entry.id()).count();
        let is_true = matches!((status, times), (Status::Sent, 1) | (Status::Failed, 0) | (Status::Unknown, 0 | 1));
        require!(is_true, "a message was sent {times} times, and is shown as {status}: {entry:?}");
    }
    let enqueued = |kinds: &[MessageKind]| entries.iter().filter(|entry| kinds.contains(&entry.notice.kind())).count();
    let facts = [
        (&[MessageKind::Receipt][..], charges.len()),
        (&[MessageKind::Adjustment], charges.values().map(|charge| charge.adjustments.len()).sum()),
        (&[MessageKind::Invoice, MessageKind::CreditNote], documents.len()),
    ];
    for (kinds, count) in facts {
        let due = count * (1 + usize::from(scenario.sends_sms));
        require!(enqueued(kinds) == due, "{due} messages of {kinds:?} are due, and the ledger has {}", enqueued(kinds));
    }
    Ok(())
}
