use farebox_platform::Fault;
use farebox_platform::store::{Action, Key, Versioned, in_parallel};
use futures::TryStreamExt;

use crate::aggregate::{Invoice, Issued, NumberedDocument};
use crate::books::Books;
use crate::content::pages_of_items;
use crate::settled::{SETTLED, Statement};
use crate::stream::{SNAPSHOTS, replay, snapshot_key};
use crate::{Invoicing, Tally, books, views};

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
        let (mut found, mut cases) = (vec![Vec::new(); ids.len()], Vec::new());
        let replays = in_parallel(ids.iter().map(|id| replay(self.store(), id)).collect()).await;
        for (replayed, problems) in replays.into_iter().zip(&mut found) {
            match replayed? {
                Some(Versioned { value: invoice, version }) => cases.push(Case { invoice, version, problems }),
                None => problems.push("some of its events are missing".into()),
            }
        }
        self.check_views(&mut cases).await?;
        self.check_snapshots(&mut cases).await?;
        self.check_settled(&mut cases).await?;
        self.check_documents(&mut cases).await?;
        Ok(found)
    }

    async fn check_views(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        for view in views::ALL {
            let (cases, writes): (Vec<_>, Vec<_>) =
                cases.iter_mut().filter_map(|case| view.write(&case.invoice).map(|write| (case, write))).unzip();
            let keys: Vec<_> = writes.iter().map(Action::key).map(Key::clone).collect();
            for ((case, write), stored) in cases.into_iter().zip(writes).zip(self.store().get(&keys).await?) {
                let row = if let Action::Put(row, _) = write { Some(row.body) } else { None };
                if row != stored.map(|stored| stored.body) {
                    case.problems.push(format!("its row in the view {} differs from its events", view.name()));
                }
            }
        }
        Ok(())
    }

    async fn check_snapshots(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        let keys: Vec<_> = cases.iter().map(|case| snapshot_key(&case.invoice.id)).collect();
        for (case, snapshot) in cases.iter_mut().zip(SNAPSHOTS.get_all(self.store(), &keys).await?) {
            if snapshot.is_none_or(|it| (&it.value, it.version) != (&case.invoice, case.version)) {
                case.problems.push("its snapshot differs from its events".into());
            }
        }
        Ok(())
    }

    async fn check_settled(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        let keys: Vec<_> = cases.iter().map(|case| SETTLED.key(&case.invoice.customer, "")).collect();
        for (Case { invoice, problems, .. }, settled) in
            cases.iter_mut().zip(SETTLED.get_all(self.store(), &keys).await?)
        {
            let Ok(Issued { heading, .. }) = invoice.issued() else { continue };
            let took_its_lines =
                |it: &Statement| it.invoice_id.as_ref() == Some(&invoice.id) && it.covers == heading.covers;
            if heading.period.is_some() && !settled.unwrap_or_default().value.statements.iter().any(took_its_lines) {
                problems.push("its lines are not marked as invoiced, so a close would take them again".into());
            }
        }
        Ok(())
    }

    async fn check_documents(&self, cases: &mut [Case<'_>]) -> Result<(), Fault> {
        let documents: Vec<_> = cases.iter().flat_map(|case| documents_of(&case.invoice)).collect();
        let sequences: Vec<_> = documents.iter().map(|document| document.number.sequence()).collect();
        let sums = in_parallel(documents.into_iter().map(|document| self.adds_up(document)).collect()).await;
        let mut stored = sums.into_iter().zip(books::registered(self.store(), &sequences).await?);
        let used = Books::read(self.store()).await?.value.used;
        for Case { invoice, problems, .. } in cases {
            for (NumberedDocument { number, .. }, (adds_up, entry)) in documents_of(invoice).zip(&mut stored) {
                if !adds_up? {
                    problems.push(format!("the items of {number} do not add up to it"));
                }
                if entry.is_none_or(|entry| (&entry.number, &entry.invoice_id) != (number, &invoice.id)) {
                    problems.push(format!("{number} is not registered to it"));
                }
                if used.as_ref().is_none_or(|used| !used.contains(&number.sequence())) {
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
