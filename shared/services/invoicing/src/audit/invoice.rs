//! Everything that is stored about an invoice must agree with its events.

use farebox_platform::Fault;
use farebox_platform::store::{Versioned, in_parallel};
use futures::TryStreamExt;

use crate::aggregate::{Invoice, Issued, NumberedDocument};
use crate::handlers::stream::replay;
use crate::records::counter::Counter;
use crate::records::invoice::{SNAPSHOTS, snapshot_key};
use crate::records::invoiced::{INVOICED, InvoicedEntry};
use crate::records::items::pages_of_items;
use crate::records::register;
use crate::{Invoicing, Tally, views};

/// An invoice as its events give it, and what has been found wrong with it so far.
struct Case<'a> {
    invoice: Invoice,
    version: u64,
    problems: &'a mut Vec<String>,
}

impl Invoicing {
    /// Holds each invoice's snapshot, views, items and numbers against its events. Each sort of record is read for
    /// all invoices at once.
    pub async fn check_invoices(&self, ids: &[&str]) -> Result<Vec<Vec<String>>, Fault> {
        let mut found = vec![Vec::new(); ids.len()];
        let mut cases = Vec::new();
        let replays = in_parallel(ids.iter().map(|id| replay(self.store(), id)).collect()).await;
        for (replayed, problems) in replays.into_iter().zip(&mut found) {
            match replayed? {
                Some(Versioned { value: invoice, version }) => cases.push(Case { invoice, version, problems }),
                None => problems.push("some of its events are missing".into()),
            }
        }
        self.check_views(&mut cases).await?;
        self.check_snapshots(&mut cases).await?;
        self.check_lines_are_marked(&mut cases).await?;
        self.check_documents(&mut cases).await?;
        Ok(found)
    }

    async fn check_views(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        for view in views::ALL {
            let (cases, keys): (Vec<_>, Vec<_>) =
                cases.iter_mut().filter_map(|case| view.key(&case.invoice).map(|key| (case, key))).unzip();
            for (case, stored) in cases.into_iter().zip(self.store().get(&keys).await?) {
                if !view.agrees(&case.invoice, stored.as_ref())? {
                    case.problems.push(format!("its row in the view {} differs from its events", view.name()));
                }
            }
        }
        Ok(())
    }

    async fn check_snapshots(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        let keys: Vec<_> = cases.iter().map(|case| snapshot_key(&case.invoice.id)).collect();
        for (case, snapshot) in cases.iter_mut().zip(SNAPSHOTS.get_all(self.store(), &keys).await?) {
            if snapshot.is_none_or(|stored| stored.value != case.invoice || stored.version != case.version) {
                case.problems.push("its snapshot differs from its events".into());
            }
        }
        Ok(())
    }

    async fn check_lines_are_marked(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        let keys: Vec<_> = cases.iter().map(|case| INVOICED.key(&case.invoice.customer, "")).collect();
        for (Case { invoice, problems, .. }, invoiced) in
            cases.iter_mut().zip(INVOICED.get_all(self.store(), &keys).await?)
        {
            let Ok(Issued { details, .. }) = invoice.issued() else { continue };
            let took_its_lines = |entry: &InvoicedEntry| {
                entry.invoice_id.as_ref() == Some(&invoice.id) && entry.line_ranges == details.line_ranges
            };
            if details.period.is_some() && !invoiced.unwrap_or_default().value.entries.iter().any(took_its_lines) {
                problems.push("its lines are not marked as invoiced, so a close would take them again".into());
            }
        }
        Ok(())
    }

    async fn check_documents(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        let documents: Vec<_> = cases.iter().flat_map(|case| documents_of(&case.invoice)).collect();
        let sequences: Vec<_> = documents.iter().map(|document| document.number.sequence()).collect();
        let sums = in_parallel(documents.into_iter().map(|document| self.adds_up(document)).collect()).await;
        let mut stored = sums.into_iter().zip(register::get_all(self.store(), &sequences).await?);
        let counter = Counter::read(self.store()).await?.value;
        for Case { invoice, problems, .. } in cases {
            for (NumberedDocument { number, .. }, (adds_up, entry)) in documents_of(invoice).zip(&mut stored) {
                if !adds_up? {
                    problems.push(format!("the items of {number} do not add up to it"));
                }
                if entry.is_none_or(|entry| entry.number() != *number || entry.invoice_id != invoice.id) {
                    problems.push(format!("{number} is not registered to it"));
                }
                if !counter.has_used(number.sequence()) {
                    problems.push(format!("the counter is behind {number}"));
                }
            }
        }
        Ok(())
    }

    async fn adds_up(&self, document: &NumberedDocument) -> Result<bool, Fault> {
        let pages = pages_of_items(self.store(), &document.content.items_id);
        let tallies: Vec<_> = pages.map_ok(|items| Tally::of(&items)).try_collect().await?;
        let tallies = tallies.into_iter().collect::<Result<Vec<_>, _>>();
        Ok(tallies.and_then(|tallies| Tally::sum(&tallies)).as_ref() == Ok(&document.content.tally))
    }
}

fn documents_of(invoice: &Invoice) -> impl Iterator<Item = &NumberedDocument> {
    invoice.issued().into_iter().flat_map(Issued::documents)
}
