//! A view holds at most one row for each invoice, derived from that invoice alone and written in the commit that
//! changes it. So a caller reads its own writes, and a view can be added or rebuilt at any time.

mod by_customer;
mod journal;
mod receivables;
mod revenue;

use farebox_contract::Code;
use farebox_platform::Fault;
use farebox_platform::store::{Action, Condition, Key, Kind, Record, Store, Stored};
use futures::stream::BoxStream;

pub(crate) use by_customer::BY_CUSTOMER;
pub(crate) use journal::JOURNAL;
pub(crate) use receivables::RECEIVABLES;
pub use receivables::{Ageing, Receivable};
pub use revenue::DayRevenue;
pub(crate) use revenue::REVENUE;

use crate::SERVICE;
use crate::aggregate::Invoice;

pub(crate) const ALL: &[&dyn Projection] = &[&BY_CUSTOMER, &RECEIVABLES, &REVENUE, &JOURNAL];

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|view| view.name())
}

pub(crate) struct View<Row> {
    name: &'static str,
    rows: Kind<Row>,
    project: fn(&Invoice) -> Option<PlacedRow<Row>>,
}

/// Where an invoice stands in a view, which must not change once it is set, and what it says there.
pub(crate) struct PlacedRow<Row> {
    /// Rows of one group are read together, ordered by `order` and then by invoice id.
    pub group: String,
    pub order: String,
    /// `None` takes the row out.
    pub row: Option<Row>,
}

impl<Row: Stored> View<Row> {
    const fn new(name: &'static str, project: fn(&Invoice) -> Option<PlacedRow<Row>>) -> Self {
        Self { name, rows: Kind::new(SERVICE, name), project }
    }

    /// For a view that is read whole. All its rows are in the group with the empty name.
    const fn sharded(name: &'static str, project: fn(&Invoice) -> Option<PlacedRow<Row>>) -> Self {
        Self { name, rows: Kind::sharded(SERVICE, name), project }
    }

    pub(crate) fn rows(&self) -> Kind<Row> {
        self.rows
    }

    fn key_at(&self, invoice: &Invoice, placed: &PlacedRow<Row>) -> Key {
        self.rows.key(&placed.group, [placed.order.as_str(), &invoice.id].concat())
    }

    pub(crate) fn group<'a>(&self, store: &'a dyn Store, group: &str) -> BoxStream<'a, Result<Row, Fault>> {
        self.rows.read(store, self.rows.range(group))
    }
}

pub(crate) trait Projection: Sync {
    fn name(&self) -> &'static str;

    /// It has no condition of its own: it always commits with one on the invoice's snapshot.
    fn write(&self, invoice: &Invoice) -> Option<Action>;

    /// `None` for an invoice that has no place in this view yet.
    fn key(&self, invoice: &Invoice) -> Option<Key>;

    /// Whether what is stored under the invoice's key is what the invoice gives. It compares values and not bytes, so a
    /// row that was stored before its type gained a field still agrees. A newer release's row is a fault.
    fn agrees(&self, invoice: &Invoice, stored: Option<&Record>) -> Result<bool, Fault>;

    /// Fails for a row of a newer release. A damaged one may be replaced.
    fn check_replaceable(&self, stored: &Record) -> Result<(), Fault>;
}

impl<Row: Stored> Projection for View<Row> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn write(&self, invoice: &Invoice) -> Option<Action> {
        let placed = (self.project)(invoice)?;
        let key = self.key_at(invoice, &placed);
        Some(match &placed.row {
            Some(row) => self.rows.put(key, row, 1, Condition::Always),
            None => Action::Delete(key, Condition::Always),
        })
    }

    fn key(&self, invoice: &Invoice) -> Option<Key> {
        Some(self.key_at(invoice, &(self.project)(invoice)?))
    }

    fn agrees(&self, invoice: &Invoice, stored: Option<&Record>) -> Result<bool, Fault> {
        let expected = (self.project)(invoice).and_then(|placed| placed.row);
        match (stored, expected) {
            (Some(stored), Some(expected)) => self.rows.holds(stored, &expected),
            (Some(stored), None) => {
                self.check_replaceable(stored)?;
                Ok(false)
            }
            (None, expected) => Ok(expected.is_none()),
        }
    }

    fn check_replaceable(&self, stored: &Record) -> Result<(), Fault> {
        match self.rows.decode(stored) {
            Err(fault) if fault.code == Some(Code::NewerRecord) => Err(fault),
            _ => Ok(()),
        }
    }
}

/// Rows are written whole, so writing one that a newer release has stored would drop what that release has added.
pub(crate) async fn check_replaceable(
    store: &dyn Store,
    views: &[&dyn Projection],
    invoices: &[&Invoice],
) -> Result<(), Fault> {
    let mut keys = Vec::new();
    let mut owners = Vec::new();
    for invoice in invoices {
        for view in views {
            if let Some(key) = view.key(invoice) {
                keys.push(key);
                owners.push(view);
            }
        }
    }
    for (view, stored) in owners.into_iter().zip(store.get(&keys).await?) {
        if let Some(stored) = stored {
            view.check_replaceable(&stored)?;
        }
    }
    Ok(())
}
