//! The event store. An invoice's events, its snapshot and its rows in the views always commit together.

use farebox_contract::{Cause, Code, InvoiceHeader, check_id};
use farebox_platform::store::{Action, Key, Kind, Store, Versioned, sortable};
use farebox_platform::{Actor, Error, Fault};
use futures::TryStreamExt;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::aggregate::{Command, Event, Invoice, Refusal, decide, evolve};
use crate::{Invoicing, SERVICE, books, views};

/// By invoice and version.
pub(crate) const CHANGES: Kind<Change> = Kind::of_facts(SERVICE, "events");
pub(crate) const SNAPSHOTS: Kind<Invoice> = Kind::new(SERVICE, "invoice");

/// The events of one commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub at: Timestamp,
    pub cause: Option<Cause>,
    pub events: Vec<Event>,
    /// The issued invoice after these events, so that publishing them needs no other record.
    pub header: Option<InvoiceHeader>,
    /// Who gave the command. farebox's own changes, and those of release 0.1.0, have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
}

/// One invoice as it was read, and the events that have been decided since.
pub(crate) struct Stream {
    pub id: String,
    pub invoice: Option<Invoice>,
    version: u64,
    pub new_events: Vec<Event>,
    /// Who has caused the new events.
    pub actor: Actor,
}

pub(crate) fn snapshot_key(id: &str) -> Key {
    SNAPSHOTS.key(id, "")
}

impl Stream {
    pub(crate) fn empty(id: String) -> Self {
        Self { id, invoice: None, version: 0, new_events: Vec::new(), actor: Actor::farebox() }
    }

    pub(crate) async fn by_id(store: &dyn Store, id: &str) -> Result<Self, Fault> {
        let empty = Self::empty(id.to_owned());
        Ok(match SNAPSHOTS.get(store, snapshot_key(id)).await? {
            Some(Versioned { value, version }) => Self { invoice: Some(value), version, ..empty },
            None => empty,
        })
    }

    /// Takes the number of an invoice, or its id. A credit note's number is refused: it is not what the caller meant.
    pub(crate) async fn find(store: &dyn Store, reference: &str) -> Result<Self, Error> {
        check_id("invoice", reference)?;
        let Some(entry) = books::look_up(store, reference).await? else {
            return Ok(Self::by_id(store, reference).await?);
        };
        let stream = Self::by_id(store, &entry.invoice_id).await?;
        match stream.existing()?.issued()?.document.number == entry.number {
            true => Ok(stream),
            false => Err(Refusal::IsCreditNote.into()),
        }
    }

    pub(crate) fn existing(&self) -> Result<&Invoice, Error> {
        self.invoice.as_ref().ok_or_else(|| unknown(&self.id))
    }

    pub(crate) fn apply(&mut self, command: Command, today: Date) -> Result<(), Refusal> {
        for event in decide(self.invoice.as_ref(), command, today)? {
            self.invoice = evolve(self.invoice.take(), event.clone());
            self.new_events.push(event);
        }
        Ok(())
    }

    /// The commit fails if the invoice has changed since it was read.
    pub(crate) fn into_actions(self, at: Timestamp, cause: Option<Cause>) -> Vec<Action> {
        let Some(invoice) = self.invoice.filter(|_| !self.new_events.is_empty()) else { return Vec::new() };
        let header = invoice.issued().ok().map(|issued| InvoiceHeader {
            invoice_id: invoice.id.clone(),
            invoice_number: issued.document.number.to_string(),
            customer_id: invoice.customer.clone(),
            currency: invoice.currency,
            due: issued.due(),
            due_date: issued.heading.due_on,
            at,
        });
        let actor = if self.actor == Actor::farebox() { None } else { Some(self.actor.to_string()) };
        let change = Change { at, cause, events: self.new_events, header, actor };
        let mut actions = vec![
            CHANGES.insert(CHANGES.key(&self.id, sortable(self.version + 1)), &change),
            SNAPSHOTS.replace(snapshot_key(&self.id), &invoice, self.version),
        ];
        actions.extend(change.events.iter().filter_map(Event::number).map(|number| number.register(&self.id)));
        actions.extend(views::ALL.iter().filter_map(|view| view.write(&invoice)));
        actions
    }
}

impl Event {
    /// The number that this event has used up.
    pub fn number(&self) -> Option<&crate::Number> {
        match self {
            Self::Issued { document, .. } => Some(&document.number),
            Self::Credited(credit) => Some(&credit.document.number),
            _ => None,
        }
    }
}

pub(crate) fn unknown(reference: &str) -> Error {
    Error::not_found(Code::UnknownInvoice, format!("there is no invoice {reference:?}"))
}

/// The invoice as its events alone give it. `None` if they have a gap.
pub(crate) async fn replay(store: &dyn Store, id: &str) -> Result<Option<Versioned<Invoice>>, Fault> {
    let (mut invoice, mut version, mut records) = (None, 0, CHANGES.records_in(store, CHANGES.range(id)));
    while let Some(record) = records.try_next().await? {
        version += 1;
        if record.key.sort != sortable(version) {
            return Ok(None);
        }
        invoice = CHANGES.decode(&record)?.events.into_iter().fold(invoice, evolve);
    }
    Ok(invoice.map(|value| Versioned { value, version }))
}

pub(crate) fn first_change_key(id: &str) -> Key {
    CHANGES.key(id, sortable(1))
}

pub(crate) fn is_first_change(key: &Key) -> bool {
    key.sort == sortable(1)
}

impl Invoicing {
    /// The invoice with this id or number, or the one that the credit note with this number belongs to.
    pub async fn invoice(&self, reference: &str) -> Result<Invoice, Error> {
        check_id("invoice", reference)?;
        let id = books::look_up(self.store(), reference)
            .await?
            .map_or_else(|| reference.to_owned(), |entry| entry.invoice_id);
        Stream::by_id(self.store(), &id).await?.existing().cloned()
    }

    pub async fn history(&self, reference: &str) -> Result<Vec<Change>, Error> {
        Ok(CHANGES.read(self.store(), CHANGES.range(&self.invoice(reference).await?.id)).try_collect().await?)
    }
}
