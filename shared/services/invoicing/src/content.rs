//! A document's items are stored apart from its invoice, which therefore stays small however many rides it has.

use farebox_contract::{Overflow, fingerprint};
use farebox_platform::Fault;
use farebox_platform::store::{Action, Condition, Kind, Range, Store, sortable};
use futures::TryStreamExt;
use futures::stream::BoxStream;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::revenue::{self, Placements, Revenue};
use crate::{Invoicing, Item, SERVICE, Tally};

/// By the hash of all the items, and page. So pages can be written ahead of the commit that refers to them, by
/// any number of writers.
const PAGES: Kind<Vec<Item>> = Kind::new(SERVICE, "items");
/// The longest items still fit a record.
const ITEMS_ON_A_PAGE: usize = 150;

/// What an invoice needs to know of its items.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub items_id: String,
    pub tally: Tally,
    pub revenue: Vec<Revenue>,
}

impl Content {
    /// Also gives the pages, which must be stored before anything refers to them.
    pub(crate) fn of(
        items: &[Item],
        earlier: Option<&Placements>,
        zone: &TimeZone,
        today: Date,
    ) -> Result<(Self, Vec<Action>), Overflow> {
        let items_id = fingerprint(&[&serde_json::to_string(items).expect("items are plain data")]);
        let page = |(items, number): (&[Item], u64)| {
            PAGES.put(PAGES.key(&items_id, sortable(number)), &items.to_vec(), 1, Condition::Always)
        };
        let pages = items.chunks(ITEMS_ON_A_PAGE).zip(0..).map(page).collect();
        let revenue = revenue::of_items(items, earlier, zone, today)?;
        Ok((Self { items_id, tally: Tally::of(items)?, revenue }, pages))
    }
}

pub(crate) async fn read_items(store: &dyn Store, items_id: &str) -> Result<Vec<Item>, Fault> {
    pages_of_items(store, items_id).try_concat().await
}

pub(crate) fn pages_of_items<'a>(store: &'a dyn Store, items_id: &str) -> BoxStream<'a, Result<Vec<Item>, Fault>> {
    PAGES.read(store, PAGES.range(items_id))
}

impl Invoicing {
    /// Up to `limit` of a document's items, after the first `skip`.
    pub async fn items(&self, content: &Content, skip: usize, limit: usize) -> Result<Vec<Item>, Fault> {
        let [first, last] = [skip, skip.saturating_add(limit)].map(|item| sortable((item / ITEMS_ON_A_PAGE) as u64));
        let pages = PAGES.read(self.store(), Range { first, last: Some(last), ..PAGES.range(&content.items_id) });
        Ok(pages.try_concat().await?.into_iter().skip(skip % ITEMS_ON_A_PAGE).take(limit).collect())
    }
}
