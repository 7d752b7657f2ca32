//! The list of what was set aside.

pub(crate) mod contents;
pub(crate) mod correction;
pub(crate) mod owner;

use async_trait::async_trait;
use farebox_platform::Error;
use farebox_platform::quarantine::{self, ENTRIES, Entry};
use futures::future;
use futures::stream::BoxStream;
use jiff::Timestamp;
use serde::Serialize;

use super::list::{List, Page, all};
use super::scan::{self, ScanPosition};
use crate::{Days, Farebox};
use owner::{owner, ownership};

pub(crate) use contents::Contents;
pub(crate) use owner::Ownership;

#[derive(Clone, Debug, Default)]
pub struct QuarantineFilter {
    /// With none, every entry.
    pub ids: Vec<String>,
    pub customer: Option<String>,
    pub rental: Option<String>,
    /// Days on which the entry was set aside.
    pub days: Days,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuarantineView {
    pub id: String,
    pub at: Timestamp,
    pub consumer: String,
    pub reason: String,
    /// What the message says of its ride, as far as it can be read.
    pub rental_id: Option<String>,
    pub customer_id: Option<String>,
    pub ended_at: Option<Timestamp>,
    pub file: Option<String>,
    pub line: Option<u64>,
    /// The original text, up to 256 KB.
    pub text: String,
    pub bytes: usize,
    pub sha256: String,
    /// It is a ride that conflicts with a charged one, and can be accepted in its place.
    pub acceptable: bool,
}

impl QuarantineView {
    fn of(entry: &Entry) -> Self {
        let contents = Contents::of(entry);
        Self {
            id: entry.id.clone(),
            at: entry.at,
            consumer: entry.consumer.clone(),
            reason: entry.reason.clone(),
            rental_id: contents.field("rentalId"),
            customer_id: contents.field("customerId"),
            ended_at: contents.ended_at(),
            file: entry.origin.as_ref().map(|origin| origin.file.to_string()),
            line: entry.origin.as_ref().map(|origin| origin.line),
            text: entry.text().to_owned(),
            bytes: entry.bytes,
            sha256: entry.sha256.clone(),
            acceptable: false,
        }
    }
}

#[async_trait]
impl List for QuarantineFilter {
    type Item = QuarantineView;
    type Position = ScanPosition;

    fn name(&self) -> Vec<&str> {
        vec!["quarantine", "entry#"]
    }

    async fn read(
        &self,
        farebox: &Farebox,
        after: Option<ScanPosition>,
        limit: usize,
    ) -> Result<Page<QuarantineView, ScanPosition>, Error> {
        let entries = self.entries(farebox, after, limit).await?;
        let acceptable = correction::acceptable_among(farebox, &entries.items).await?;
        Ok(entries
            .map(|entry| QuarantineView { acceptable: acceptable.contains(&entry.id), ..QuarantineView::of(&entry) }))
    }
}

impl QuarantineFilter {
    async fn entries(
        &self,
        farebox: &Farebox,
        after: Option<ScanPosition>,
        limit: usize,
    ) -> Result<Page<Entry, ScanPosition>, Error> {
        let is_on_the_days = self.days.test_of_times(farebox).await?;
        let mut page = self.candidates(farebox, after, limit).await?;
        page.items.retain(|entry| {
            let is_the_rental = self.rental.is_none() || self.rental == Contents::of(entry).field("rentalId");
            is_the_rental && is_on_the_days(entry.at)
        });
        if let Some(customer) = &self.customer {
            page.items = only_those_of(farebox, customer, page.items).await?;
        }
        Ok(page)
    }

    async fn candidates(
        &self,
        farebox: &Farebox,
        after: Option<ScanPosition>,
        limit: usize,
    ) -> Result<Page<Entry, ScanPosition>, Error> {
        if self.ids.is_empty() {
            let page = scan::records(farebox.store(), ENTRIES, after, limit).await?;
            let items = page.items.into_iter().map(|record| ENTRIES.decode(&record)).collect::<Result<_, _>>()?;
            return Ok(Page { items, next: page.next });
        }
        let mut ids = self.ids.clone();
        ids.sort();
        ids.dedup();
        Ok(Page::last(future::try_join_all(ids.iter().map(|id| quarantine::find(farebox.store(), id))).await?))
    }
}

async fn only_those_of(farebox: &Farebox, customer: &str, entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
    let owner = owner(farebox, customer).await?;
    let mut theirs = Vec::new();
    for entry in entries {
        if ownership(farebox, &Contents::of(&entry), &owner).await? == Ownership::Theirs {
            theirs.push(entry);
        }
    }
    Ok(theirs)
}

/// The same list with the entries as they are stored, for the commands that act on them.
struct StoredEntries(QuarantineFilter);

#[async_trait]
impl List for StoredEntries {
    type Item = Entry;
    type Position = ScanPosition;

    fn name(&self) -> Vec<&str> {
        self.0.name()
    }

    async fn read(
        &self,
        farebox: &Farebox,
        after: Option<ScanPosition>,
        limit: usize,
    ) -> Result<Page<Entry, ScanPosition>, Error> {
        self.0.entries(farebox, after, limit).await
    }
}

pub(crate) async fn quarantined(
    farebox: &Farebox,
    filter: QuarantineFilter,
) -> Result<BoxStream<'_, Result<Entry, Error>>, Error> {
    all(farebox, StoredEntries(filter)).await
}
