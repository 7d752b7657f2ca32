//! What a close and a command share when they make a document.

use std::collections::{BTreeSet, HashSet};

use farebox_contract::{Code, Overflow};
use farebox_platform::store::{Action, Store};
use farebox_platform::{Error, Fault};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::aggregate::USAGE_PREFIX;
use crate::records::invoice::{SNAPSHOTS, snapshot_key};
use crate::records::invoiced::{Invoiced, InvoicedEntry};
use crate::records::items::{ItemPages, read_items};
use crate::rules::billed_rides::BilledRides;
use crate::rules::revenue::{self, Placements};
use crate::{Content, Item, Tally};

/// Also gives the pages of items, which must be stored before anything refers to them.
pub fn content_of(
    items: Vec<Item>,
    earlier: Option<&Placements>,
    zone: &TimeZone,
    today: Date,
) -> Result<(Content, Vec<Action>), Overflow> {
    let revenue = revenue::of_items(&items, earlier, zone, today)?;
    let tally = Tally::of(&items)?;
    let ItemPages { items_id, writes } = ItemPages::of(items);
    Ok((Content { items_id, tally, revenue }, writes))
}

/// Reads all the customer's items, which only a correction or a credit needs, and keeps those of `rentals`.
pub async fn read_billed_rides(
    store: &dyn Store,
    invoiced: &Invoiced,
    rentals: &HashSet<&str>,
) -> Result<BilledRides, Error> {
    let mut billed = BilledRides::default();
    if rentals.is_empty() {
        return Ok(billed);
    }
    let mut invoice_ids = BTreeSet::new();
    for entry in &invoiced.entries {
        if !is_for_rides(entry) {
            continue;
        }
        if let Some(items_id) = &entry.items_id {
            billed.add_entry(entry, read_items(store, items_id).await?, rentals)?;
        }
        if let Some(id) = &entry.invoice_id {
            invoice_ids.insert(id.as_str());
        }
    }
    let keys: Vec<_> = invoice_ids.iter().map(|id| snapshot_key(id)).collect();
    for (id, invoice) in invoice_ids.into_iter().zip(SNAPSHOTS.get_all(store, &keys).await?) {
        let missing = || Fault::with_code(Code::RecordsMissing, format!("invoice {id:?} is missing from the store"));
        let invoice = invoice.ok_or_else(missing)?.value;
        for document in invoice.issued()?.documents() {
            billed.add_amounts(invoice.currency, &document.amounts)?;
        }
    }
    Ok(billed)
}

/// The credit of a manual invoice has an entry too.
fn is_for_rides(entry: &InvoicedEntry) -> bool {
    entry.invoice_id.as_ref().is_none_or(|id| id.starts_with(USAGE_PREFIX))
}
