//! The id under which a document's items are stored: a hash of all that they say.
//!
//! Ids are stored, so the JSON that is hashed here must stay as it is for any items that an earlier release made. A new
//! field is left out of it where an item does not use that field.

use farebox_contract::fingerprint;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::{Item, RideDetails, Subject, Tax};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HashedItem<'a> {
    subject: HashedSubject<'a>,
    amount: i64,
    discount_percent: Decimal,
    tax: HashedTax,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum HashedSubject<'a> {
    Ride(HashedRide<'a>),
    Correction(HashedRide<'a>),
    Text(&'a str),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HashedRide<'a> {
    rental_id: &'a str,
    started_at: Timestamp,
    ended_at: Timestamp,
    pricing_plan_id: &'a str,
}

#[derive(Serialize)]
struct HashedTax {
    percent: Decimal,
    added: bool,
}

pub fn items_id(items: &[Item]) -> String {
    let hashed: Vec<_> = items.iter().map(hashed_item).collect();
    fingerprint(&[&serde_json::to_string(&hashed).expect("items are plain data")])
}

// No pattern here has `..`. Items that differed only in a forgotten field would overwrite each other's pages.
fn hashed_item(item: &Item) -> HashedItem<'_> {
    let Item { ref subject, amount, discount_percent, tax: Tax { percent, added } } = *item;
    let subject = match subject {
        Subject::Ride(ride) => HashedSubject::Ride(hashed_ride(ride)),
        Subject::Correction(ride) => HashedSubject::Correction(hashed_ride(ride)),
        Subject::Text(text) => HashedSubject::Text(text),
    };
    HashedItem { subject, amount, discount_percent, tax: HashedTax { percent, added } }
}

fn hashed_ride(ride: &RideDetails) -> HashedRide<'_> {
    let RideDetails { ref rental_id, started_at, ended_at, ref pricing_plan_id } = *ride;
    HashedRide { rental_id, started_at, ended_at, pricing_plan_id }
}
