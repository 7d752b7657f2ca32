//! Charges become lines. Usage stays outside the aggregate, so a ride never waits for an invoice.

mod book;
mod browse;
mod difference;

use std::collections::BTreeMap;

use farebox_contract::{Currency, Month};
use farebox_platform::Fault;
use farebox_platform::store::{Key, Kind, Range, Store, sortable};
use futures::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use book::Expect;
pub use browse::{Account, LinePlace, UsageChange};

use crate::aggregate::Covered;
use crate::{Invoicing, RideDetails, SERVICE};

/// By rental.
pub(crate) const BOOKINGS: Kind<Booking> = Kind::new(SERVICE, "booking");
/// By customer; sorted by month, currency and number.
pub(crate) const LINES: Kind<Line> = Kind::new(SERVICE, "line");
/// By customer.
pub(crate) const ACCOUNTS: Kind<LineCounts> = Kind::new(SERVICE, "account");
/// Every customer who has a line, in order. It is written once for each.
pub(crate) const DIRECTORY: Kind<()> = Kind::sharded(SERVICE, "customer");

/// A charge as ChargeCreated or ChargeAdjusted states it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub rental_id: String,
    pub customer_id: String,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub amount: i64,
    pub currency: Currency,
    pub pricing_plan_id: String,
    pub taxable: bool,
    /// Only ChargeAdjusted has one.
    #[serde(skip)]
    pub revision: u64,
}

/// The highest revision of a rental that has been booked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Booking {
    pub customer: String,
    pub month: Month,
    pub currency: Currency,
    /// With the whole amount.
    pub line: Line,
}

/// A change to what a customer owes for one ride. It is never changed or removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Line {
    pub ride: RideDetails,
    pub revision: u64,
    pub taxable: bool,
    pub amount: i64,
    /// 1 where a ride arrives, -1 where it is taken away, and 0 for a new price.
    pub rides: i8,
}

/// How far a customer's lines run, in each month and currency.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LineCounts(pub BTreeMap<(Month, Currency), LineCount>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LineCount {
    pub last: u64,
    /// The last line on which tax comes on top, or 0.
    pub last_taxable: u64,
    pub rides: i64,
}

pub(crate) fn line_key(customer: &str, month: Month, currency: Currency, number: u64) -> Key {
    LINES.key(customer, format!("{month}{currency}{}", sortable(number)))
}

pub(crate) async fn read_lines(store: &dyn Store, customer: &str, run: Covered) -> Result<Vec<Line>, Fault> {
    let [first, last] = [run.first, run.last].map(|number| line_key(customer, run.month, run.currency, number).sort);
    let lines: Vec<_> =
        LINES.read(store, Range { first, last: Some(last), ..LINES.range(customer) }).try_collect().await?;
    match lines.len() as u64 == run.last - run.first + 1 {
        true => Ok(lines),
        false => Err(Fault::new(format!("lines of customer {customer:?} in {} are missing from the store", run.month))),
    }
}

impl Invoicing {
    /// Every rental that has been booked to a customer, whether or not it is still theirs.
    pub async fn rentals_of(&self, customer: &str) -> Result<Vec<String>, Fault> {
        let lines = LINES.read(self.store(), LINES.range(customer));
        let mut rentals: Vec<_> = lines.map_ok(|line| line.ride.rental_id).try_collect().await?;
        rentals.sort_unstable();
        rentals.dedup();
        Ok(rentals)
    }
}
