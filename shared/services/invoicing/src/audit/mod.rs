//! Checks invoicing's records against each other. Each check only reads, and says in words what it found.

mod closes;
mod invoice;
mod lines;
mod numbers;

use farebox_platform::Fault;
use farebox_platform::store::Key;

use crate::Invoicing;
use crate::records::changes::{CHANGES, is_first_change};
use crate::records::lines::{BOOKINGS, DIRECTORY};

/// Some ids, and the key to go on from if there are more.
pub type Ids = (Vec<String>, Option<Key>);

impl Invoicing {
    /// Customers who have lines.
    pub async fn customer_ids(&self, after: Option<&Key>, limit: usize) -> Result<Ids, Fault> {
        let page = self.store().range(&DIRECTORY.range(""), after, limit).await?;
        Ok((page.records.into_iter().map(|record| record.key.sort).collect(), page.next))
    }

    pub async fn is_booked(&self, rental: &str) -> Result<bool, Fault> {
        Ok(BOOKINGS.get(self.store(), BOOKINGS.key(rental, "")).await?.is_some())
    }

    /// Invoices that have events.
    pub async fn invoice_ids(&self, after: Option<&Key>, limit: usize) -> Result<Ids, Fault> {
        let page = CHANGES.page(self.store(), after, limit).await?;
        let firsts = page.records.iter().map(|record| &record.key).filter(|key| is_first_change(key));
        Ok((firsts.filter_map(invoice_of).map(str::to_owned).collect(), page.next))
    }
}

/// The invoice whose events a fact holds, if it holds any.
pub fn invoice_of(fact: &Key) -> Option<&str> {
    CHANGES.id(fact)
}
