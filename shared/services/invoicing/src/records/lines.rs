//! What is booked for each customer's rides. Lines stay outside the aggregate, so a ride never waits for an invoice.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Month};
use farebox_platform::Fault;
use farebox_platform::store::{Key, Kind, Range, Store, Stored, sortable};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::items::RideRecord;
use crate::SERVICE;

/// By rental.
pub const BOOKINGS: Kind<Booking> = Kind::new(SERVICE, "booking");
/// By customer; sorted by month, currency and number.
pub const LINES: Kind<Line> = Kind::new(SERVICE, "line");
/// By customer.
pub const ACCOUNTS: Kind<LineCounts> = Kind::new(SERVICE, "account");
/// Every customer who has a line, in order. It is written once for each.
pub const DIRECTORY: Kind<()> = Kind::sharded(SERVICE, "customer");

/// The highest revision of a rental that has been booked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Booking {
    pub customer: String,
    pub month: Month,
    pub currency: Currency,
    /// With the whole amount.
    pub line: Line,
}

/// A change to what a customer owes for one ride. It is never changed or removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Line {
    pub ride: RideRecord,
    pub revision: u64,
    pub taxable: bool,
    pub amount: i64,
    /// 1 where a ride arrives, -1 where it is taken away, and 0 for a new price.
    pub rides: i8,
}

/// How many lines a customer has, in each month and currency.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct LineCounts(pub BTreeMap<(Month, Currency), LineCount>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct LineCount {
    /// Lines are numbered from 1 without a gap, so this is also how many there are.
    pub last: u64,
    /// The last line on which tax comes on top, or 0.
    pub last_taxable: u64,
    pub rides: i64,
}

/// A customer's line counts at the time when they were read. A reader may store it, to find the newer lines later.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Account(pub(crate) LineCounts);

/// Consecutive lines of one customer, month and currency, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct LineRange {
    pub month: Month,
    pub currency: Currency,
    pub first: u64,
    pub last: u64,
}

impl LineRange {
    pub fn count(self) -> u64 {
        self.last - self.first + 1
    }
}

pub fn line_key(customer: &str, month: Month, currency: Currency, number: u64) -> Key {
    LINES.key(customer, format!("{month}{currency}{}", sortable(number)))
}

/// Reads whichever of these lines the store has.
pub async fn find_lines(store: &dyn Store, customer: &str, range: LineRange) -> Result<Vec<Line>, Fault> {
    let sort_key = |number| line_key(customer, range.month, range.currency, number).sort;
    let keys = Range { first: sort_key(range.first), last: Some(sort_key(range.last)), ..LINES.range(customer) };
    LINES.read(store, keys).try_collect().await
}

/// Fails if one is missing.
pub async fn read_lines(store: &dyn Store, customer: &str, range: LineRange) -> Result<Vec<Line>, Fault> {
    let lines = find_lines(store, customer, range).await?;
    if lines.len() as u64 != range.count() {
        let month = range.month;
        return Err(Fault::new(format!("lines of customer {customer:?} in {month} are missing from the store")));
    }
    Ok(lines)
}
