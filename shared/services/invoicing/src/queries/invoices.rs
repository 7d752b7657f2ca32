//! Finds invoices by id or number, and lists them in the order of their numbers.

use farebox_contract::check_id;
use farebox_platform::store::{Key, Store};
use farebox_platform::{Error, Fault};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};

use crate::aggregate::Invoice;
use crate::handlers::stream::Stream;
use crate::records::changes::CHANGES;
use crate::records::invoice::{SNAPSHOTS, snapshot_key};
use crate::records::items::read_some_items;
use crate::records::lines::ACCOUNTS;
use crate::records::register::{self, Registered};
use crate::{Change, Content, Invoicing, Item, Summary};

const NUMBERS_IN_A_BATCH: usize = 500;

impl Invoicing {
    /// The invoice with this id or number, or the one that the credit note with this number belongs to.
    pub async fn invoice(&self, reference: &str) -> Result<Invoice, Error> {
        check_id("invoice", reference)?;
        let id = match register::look_up(self.store(), reference).await? {
            Some(entry) => entry.invoice_id,
            None => reference.to_owned(),
        };
        Stream::by_id(self.store(), &id).await?.existing().cloned()
    }

    pub async fn history(&self, reference: &str) -> Result<Vec<Change>, Error> {
        let invoice = self.invoice(reference).await?;
        Ok(CHANGES.read(self.store(), CHANGES.range(&invoice.id)).try_collect().await?)
    }

    /// Up to `limit` of a document's items, after the first `skip`.
    pub async fn items(&self, content: &Content, skip: usize, limit: usize) -> Result<Vec<Item>, Fault> {
        read_some_items(self.store(), &content.items_id, skip, limit).await
    }

    /// Invoices and credit notes in the order of their numbers, from sequence number `first` on.
    pub fn numbered(&self, first: u64) -> BoxStream<'_, Result<Summary, Fault>> {
        let batches =
            register::read_from(self.store(), first).try_chunks(NUMBERS_IN_A_BATCH).map_err(|failed| failed.1);
        batches.and_then(|entries| summaries(self.store(), entries)).map_ok(stream::iter).try_flatten().boxed()
    }

    /// Up to `limit` invoices and credit notes below sequence number `before`, newest first.
    pub async fn numbered_before(&self, before: u64, limit: usize) -> Result<Vec<Summary>, Fault> {
        let entries = register::newest(self.store(), before, limit).await?;
        summaries(self.store(), entries).await?.into_iter().collect()
    }

    /// Every invoice in any stage, in no promised order.
    pub fn all_invoices(&self) -> BoxStream<'_, Result<Invoice, Fault>> {
        SNAPSHOTS.scan(self.store())
    }

    /// One page of [`Self::all_invoices`], and the key to go on from.
    pub async fn page_of_invoices(
        &self,
        after: Option<&Key>,
        limit: usize,
    ) -> Result<(Vec<Invoice>, Option<Key>), Fault> {
        SNAPSHOTS.scan_page(self.store(), after, limit).await
    }

    /// Whether the customer has contact data, a ride or an issued invoice. Any other id may be a typing error.
    pub async fn knows_customer(&self, customer: &str) -> Result<bool, Error> {
        let has_contact = farebox_customers::find(self.store(), &[customer]).await?.iter().any(Option::is_some);
        if has_contact || ACCOUNTS.get(self.store(), ACCOUNTS.key(customer, "")).await?.is_some() {
            return Ok(true);
        }
        Ok(self.invoices_of(customer).await?.iter().any(|invoice| invoice.number.is_some()))
    }
}

/// One answer for each entry, so that a list shows what stands before a missing document.
async fn summaries(store: &dyn Store, entries: Vec<Registered>) -> Result<Vec<Result<Summary, Fault>>, Fault> {
    let keys: Vec<_> = entries.iter().map(|entry| snapshot_key(&entry.invoice_id)).collect();
    let mut summaries = Vec::new();
    for (entry, invoice) in entries.iter().zip(SNAPSHOTS.get_all(store, &keys).await?) {
        let number = entry.number();
        let documents = invoice.map(|invoice| Summary::all_of(&invoice.value)).unwrap_or_default();
        let found = documents.into_iter().find(|summary| summary.number.as_ref() == Some(&number));
        let missing = || Fault::new(format!("the number {number} is used, but its document is missing from the store"));
        summaries.push(found.ok_or_else(missing));
    }
    Ok(summaries)
}
