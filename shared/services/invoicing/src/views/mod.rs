//! A view holds at most one row for each invoice, derived from that invoice alone and written in the commit that
//! changes it. So a caller reads its own writes, and a view can be added or rebuilt at any time.

mod by_customer;
mod journal;
mod rebuild;
mod receivables;
mod revenue;
mod unbilled;

use farebox_platform::Fault;
use farebox_platform::store::{Action, Condition, Key, Kind, Store};
use futures::stream::BoxStream;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use journal::{JOURNAL, Movement};
pub use receivables::{Ageing, Receivable};
pub use revenue::DayRevenue;

use crate::SERVICE;
use crate::aggregate::Invoice;

pub(crate) const ALL: &[&dyn Projection] =
    &[&by_customer::BY_CUSTOMER, &receivables::RECEIVABLES, &revenue::REVENUE, &journal::JOURNAL];

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|view| view.name())
}

pub(crate) struct View<Row> {
    name: &'static str,
    rows: Kind<Row>,
    project: fn(&Invoice) -> Option<Placed<Row>>,
}

/// Where an invoice stands in a view, which must not change once it is set, and what it says there.
pub(crate) struct Placed<Row> {
    /// Rows of one group are read together, ordered by `order` and then by invoice id.
    pub group: String,
    pub order: String,
    /// `None` takes the row out.
    pub row: Option<Row>,
}

impl<Row: Serialize + DeserializeOwned + Send + 'static> View<Row> {
    const fn new(name: &'static str, project: fn(&Invoice) -> Option<Placed<Row>>) -> Self {
        Self { name, rows: Kind::new(SERVICE, name), project }
    }

    /// For a view that is read whole. All its rows are in the group with the empty name.
    const fn sharded(name: &'static str, project: fn(&Invoice) -> Option<Placed<Row>>) -> Self {
        Self { name, rows: Kind::sharded(SERVICE, name), project }
    }

    pub(crate) fn rows(&self) -> Kind<Row> {
        self.rows
    }

    fn key(&self, invoice: &Invoice, placed: &Placed<Row>) -> Key {
        self.rows.key(&placed.group, [placed.order.as_str(), &invoice.id].concat())
    }
}

impl<Row: Serialize + DeserializeOwned + Send + 'static> View<Row> {
    pub(crate) fn group<'a>(&self, store: &'a dyn Store, group: &str) -> BoxStream<'a, Result<Row, Fault>> {
        self.rows.read(store, self.rows.range(group))
    }
}

pub(crate) trait Projection: Sync {
    fn name(&self) -> &'static str;

    /// It has no condition of its own: it always commits with one on the invoice's snapshot.
    fn write(&self, invoice: &Invoice) -> Option<Action>;
}

impl<Row: Serialize + DeserializeOwned + Send + 'static> Projection for View<Row> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn write(&self, invoice: &Invoice) -> Option<Action> {
        let placed = (self.project)(invoice)?;
        let key = self.key(invoice, &placed);
        Some(match &placed.row {
            Some(row) => self.rows.put(key, row, 1, Condition::Always),
            None => Action::Delete(key, Condition::Always),
        })
    }
}
