//! The event store. An invoice's events, its snapshot and its rows in the views always commit together.

use farebox_contract::{Cause, Code, InvoiceHeader, check_id};
use farebox_platform::store::{Action, Store, Versioned, sortable};
use farebox_platform::{Actor, Error, Fault};
use futures::TryStreamExt;
use jiff::Timestamp;
use jiff::civil::Date;

use crate::aggregate::{Command, Event, Invoice, Refusal, decide, evolve};
use crate::records::changes::{CHANGES, change_key};
use crate::records::invoice::{SNAPSHOTS, snapshot_key};
use crate::records::register;
use crate::{Handled, Invoicing, views};

/// The events of one commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub at: Timestamp,
    pub cause: Option<Cause>,
    pub events: Vec<Event>,
    /// The issued invoice after these events, so that publishing them needs no other record.
    pub header: Option<InvoiceHeader>,
    /// Who gave the command. farebox's own changes, and those of release 0.1.0, have none.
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
        let Some(entry) = register::look_up(store, reference).await? else {
            return Ok(Self::by_id(store, reference).await?);
        };
        let stream = Self::by_id(store, &entry.invoice_id).await?;
        if stream.existing()?.issued()?.document.number != entry.number() {
            return Err(Refusal::IsCreditNote.into());
        }
        Ok(stream)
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

    pub(crate) fn handled(&self) -> Handled {
        if self.new_events.is_empty() { Handled::Duplicate } else { Handled::Applied }
    }

    /// The commit fails if the invoice has changed since it was read.
    pub(crate) async fn into_actions(
        self,
        store: &dyn Store,
        at: Timestamp,
        cause: Option<Cause>,
    ) -> Result<Vec<Action>, Fault> {
        if self.new_events.is_empty() {
            return Ok(Vec::new());
        }
        let Some(invoice) = self.invoice else { return Ok(Vec::new()) };
        // A new invoice has no rows yet, so a close reads nothing here.
        if self.version > 0 {
            views::check_replaceable(store, views::ALL, &[&invoice]).await?;
        }
        let header = invoice.issued().ok().map(|issued| InvoiceHeader {
            invoice_id: invoice.id.clone(),
            invoice_number: issued.document.number.to_string(),
            customer_id: invoice.customer.clone(),
            currency: invoice.currency,
            due: issued.due(),
            due_date: issued.details.due_on,
            at,
        });
        let actor = if self.actor == Actor::farebox() { None } else { Some(self.actor.to_string()) };
        let change = Change { at, cause, events: self.new_events, header, actor };
        let mut actions = vec![
            CHANGES.insert(change_key(&self.id, self.version + 1), &change),
            SNAPSHOTS.replace(snapshot_key(&self.id), &invoice, self.version),
        ];
        actions.extend(change.events.iter().filter_map(Event::number).map(|number| register::insert(number, &self.id)));
        actions.extend(views::ALL.iter().filter_map(|view| view.write(&invoice)));
        Ok(actions)
    }
}

pub(crate) fn unknown(reference: &str) -> Error {
    Error::not_found(Code::UnknownInvoice, format!("there is no invoice {reference:?}"))
}

/// The invoice as its events alone give it. `None` if they have a gap.
pub(crate) async fn replay(store: &dyn Store, id: &str) -> Result<Option<Versioned<Invoice>>, Fault> {
    let mut invoice = None;
    let mut version = 0;
    let mut records = CHANGES.records_in(store, CHANGES.range(id));
    while let Some(record) = records.try_next().await? {
        version += 1;
        if record.key.sort != sortable(version) {
            return Ok(None);
        }
        invoice = CHANGES.decode(&record)?.events.into_iter().fold(invoice, evolve);
    }
    Ok(invoice.map(|value| Versioned { value, version }))
}

impl Invoicing {
    /// For farebox's own commands, which can be repeated freely and need no result.
    pub(crate) async fn apply(&self, id: &str, command: Command) -> Result<Handled, Error> {
        let today = self.today(&self.settings().await?.zone());
        let plan = || async {
            let mut stream = Stream::by_id(self.store(), id).await?;
            stream.apply(command.clone(), today)?;
            let handled = stream.handled();
            Ok((handled, stream.into_actions(self.store(), self.platform.clock.now(), None).await?))
        };
        self.platform.transact(plan).await
    }
}
