//! A document's items are stored apart from its invoice, which therefore stays small however many rides it has.

use farebox_platform::Fault;
use farebox_platform::store::{Action, Condition, Kind, Range, Store, Stored, sortable};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::items_id::items_id;
use crate::{Item, RideDetails, SERVICE, Subject, Tax};

/// By the hash of all the items, and page. So pages can be written ahead of the commit that refers to them, by
/// any number of writers.
pub(super) const PAGES: Kind<Vec<ItemRecord>> = Kind::new(SERVICE, "items");
/// The longest items still fit a record.
const ITEMS_ON_A_PAGE: usize = 150;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct ItemRecord {
    subject: SubjectRecord,
    amount: i64,
    discount_percent: Decimal,
    tax: Tax,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
#[serde(rename_all = "camelCase")]
enum SubjectRecord {
    Ride(RideRecord),
    Correction(RideRecord),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct RideRecord {
    pub rental_id: String,
    #[serde(with = "farebox_platform::store::compact_time")]
    pub started_at: Timestamp,
    #[serde(with = "farebox_platform::store::compact_time")]
    pub ended_at: Timestamp,
    pub pricing_plan_id: String,
}

/// A document's items, ready to be stored.
pub struct ItemPages {
    pub items_id: String,
    /// They must be committed before anything refers to `items_id`.
    pub writes: Vec<Action>,
}

impl ItemPages {
    pub fn of(items: Vec<Item>) -> Self {
        let items_id = items_id(&items);
        let records: Vec<_> = items.into_iter().map(ItemRecord::from).collect();
        let mut writes = Vec::new();
        for (page, number) in records.chunks(ITEMS_ON_A_PAGE).zip(0..) {
            writes.push(PAGES.put(PAGES.key(&items_id, sortable(number)), &page.to_vec(), 1, Condition::Always));
        }
        Self { items_id, writes }
    }
}

pub async fn read_items(store: &dyn Store, items_id: &str) -> Result<Vec<Item>, Fault> {
    pages_of_items(store, items_id).try_concat().await
}

pub fn pages_of_items<'a>(store: &'a dyn Store, items_id: &str) -> BoxStream<'a, Result<Vec<Item>, Fault>> {
    read_pages(store, PAGES.range(items_id))
}

/// Up to `limit` items, after the first `skip`.
pub async fn read_some_items(store: &dyn Store, items_id: &str, skip: usize, limit: usize) -> Result<Vec<Item>, Fault> {
    let page_of = |item: usize| sortable((item / ITEMS_ON_A_PAGE) as u64);
    let range =
        Range { first: page_of(skip), last: Some(page_of(skip.saturating_add(limit))), ..PAGES.range(items_id) };
    let items = read_pages(store, range).try_concat().await?;
    Ok(items.into_iter().skip(skip % ITEMS_ON_A_PAGE).take(limit).collect())
}

fn read_pages(store: &dyn Store, range: Range) -> BoxStream<'_, Result<Vec<Item>, Fault>> {
    PAGES.read(store, range).map_ok(|page| page.into_iter().map(Item::from).collect()).boxed()
}

impl From<Item> for ItemRecord {
    fn from(Item { subject, amount, discount_percent, tax }: Item) -> Self {
        let subject = match subject {
            Subject::Ride(ride) => SubjectRecord::Ride(ride.into()),
            Subject::Correction(ride) => SubjectRecord::Correction(ride.into()),
            Subject::Text(text) => SubjectRecord::Text(text),
        };
        Self { subject, amount, discount_percent, tax }
    }
}

impl From<ItemRecord> for Item {
    fn from(ItemRecord { subject, amount, discount_percent, tax }: ItemRecord) -> Self {
        let subject = match subject {
            SubjectRecord::Ride(ride) => Subject::Ride(ride.into()),
            SubjectRecord::Correction(ride) => Subject::Correction(ride.into()),
            SubjectRecord::Text(text) => Subject::Text(text),
        };
        Self { subject, amount, discount_percent, tax }
    }
}

impl From<RideDetails> for RideRecord {
    fn from(RideDetails { rental_id, started_at, ended_at, pricing_plan_id }: RideDetails) -> Self {
        Self { rental_id, started_at, ended_at, pricing_plan_id }
    }
}

impl From<RideRecord> for RideDetails {
    fn from(RideRecord { rental_id, started_at, ended_at, pricing_plan_id }: RideRecord) -> Self {
        Self { rental_id, started_at, ended_at, pricing_plan_id }
    }
}
