//! The list of charges, and one ride's charge.

use std::cmp::Reverse;

use async_trait::async_trait;
use farebox_billing::{CHARGES, Charge, Grounds, find_charges, ride_count};
use farebox_contract::{Currency, PriceLine, check_id};
use farebox_invoicing::LinePlace;
use farebox_platform::Error;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::list::{List, Order, Page};
use super::paging::foreign_cursor;
use super::scan::{self, ScanPosition};
use crate::{Days, Farebox};

#[derive(Clone, Debug, Default)]
pub struct ChargeFilter {
    pub customer: Option<String>,
    pub rental: Option<String>,
    /// Days on which the ride ended.
    pub days: Days,
    /// Of one customer's charges. Newest first goes by month, and has only those that invoicing has booked. Without a
    /// customer there is no promised order.
    pub order: Order,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Position {
    Line(LinePlace),
    Scan(ScanPosition),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChargeView {
    pub rental_id: String,
    pub customer_id: String,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    /// As adjusted.
    pub amount: i64,
    pub currency: Currency,
    pub pricing_plan_id: String,
    pub taxable: bool,
    pub tariff_version: u64,
    /// What the tariff asks, which an adjustment by hand does not change.
    pub breakdown: Vec<PriceLine>,
    pub adjustments: Vec<AdjustmentView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AdjustmentView {
    pub revision: u64,
    pub previous_amount: i64,
    pub previous_currency: Currency,
    pub amount: i64,
    pub currency: Currency,
    pub grounds: Grounds,
    pub reason: String,
    pub author: String,
    pub at: Timestamp,
}

impl From<Charge> for ChargeView {
    fn from(charge: Charge) -> Self {
        let amount = charge.amount();
        let bill = charge.bill().clone();
        let mut previous = charge.original.price.total;
        let adjustments = charge.adjustments.into_iter().zip(1..).map(|(adjustment, revision)| {
            let before = std::mem::replace(&mut previous, adjustment.amount);
            AdjustmentView {
                revision,
                previous_amount: before.amount,
                previous_currency: before.currency,
                amount: adjustment.amount.amount,
                currency: adjustment.amount.currency,
                grounds: adjustment.grounds,
                reason: adjustment.reason,
                author: adjustment.author,
                at: adjustment.at,
            }
        });
        Self {
            rental_id: bill.ride.rental_id,
            customer_id: bill.ride.customer_id,
            started_at: bill.ride.started_at,
            ended_at: bill.ride.ended_at,
            amount: amount.amount,
            currency: amount.currency,
            pricing_plan_id: bill.price.plan,
            taxable: bill.price.taxable,
            tariff_version: bill.tariff_version,
            breakdown: bill.price.breakdown,
            adjustments: adjustments.collect(),
        }
    }
}

pub async fn charge(farebox: &Farebox, rental: &str) -> Result<ChargeView, Error> {
    farebox.billing().charge_of(rental).await.map(ChargeView::from)
}

#[async_trait]
impl List for ChargeFilter {
    type Item = ChargeView;
    type Position = Position;

    fn name(&self) -> Vec<&str> {
        match &self.customer {
            Some(customer) => vec!["charges", customer],
            None => vec![farebox_billing::SERVICE, "charge#"],
        }
    }

    async fn read(
        &self,
        farebox: &Farebox,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Page<ChargeView, Position>, Error> {
        let is_on_the_days = self.days.test_of_times(farebox).await?;
        let mut page = self.candidates(farebox, after, limit).await?;
        page.items.retain(|charge| {
            let ride = charge.ride();
            self.customer.as_ref().is_none_or(|customer| *customer == ride.customer_id) && is_on_the_days(ride.ended_at)
        });
        Ok(page.map(ChargeView::from))
    }
}

impl ChargeFilter {
    /// Invoicing's lines serve as the index by customer.
    async fn candidates(
        &self,
        farebox: &Farebox,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Page<Charge, Position>, Error> {
        if let Some(rental) = &self.rental {
            check_id("rental", rental)?;
            return Ok(Page::last(charges_of_rentals(farebox, std::slice::from_ref(rental)).await?));
        }
        if let Some(customer) = &self.customer {
            check_id("customerId", customer)?;
            if self.order == Order::NewestFirst {
                return newest_of(farebox, customer, after, limit).await;
            }
            if after.is_none()
                && let Some(charges) = all_of(farebox, customer).await?
            {
                return Ok(Page::last(charges));
            }
        }
        scan_charges(farebox, after, limit).await
    }
}

async fn newest_of(
    farebox: &Farebox,
    customer: &str,
    after: Option<Position>,
    limit: usize,
) -> Result<Page<Charge, Position>, Error> {
    let before = match after {
        None => None,
        Some(Position::Line(line)) => Some(line),
        Some(Position::Scan(_)) => return Err(foreign_cursor().into()),
    };
    let (rentals, next) = farebox.invoicing.rentals_before(customer, before, limit).await?;
    let mut items = charges_of_rentals(farebox, &rentals).await?;
    items.sort_by_key(|charge| Reverse(charge.ride().ended_at));
    Ok(Page { items, next: next.map(Position::Line) })
}

/// Oldest ride first. Gives `None` while invoicing's lines lag behind billing.
async fn all_of(farebox: &Farebox, customer: &str) -> Result<Option<Vec<Charge>>, Error> {
    let rentals = farebox.invoicing.rentals_of(customer).await?;
    let mut charges = charges_of_rentals(farebox, &rentals).await?;
    charges.retain(|charge| charge.ride().customer_id == customer);
    if charges.len() as i64 != ride_count(farebox.store(), customer).await? {
        return Ok(None);
    }
    charges.sort_by_key(|charge| charge.ride().ended_at);
    Ok(Some(charges))
}

async fn scan_charges(
    farebox: &Farebox,
    after: Option<Position>,
    limit: usize,
) -> Result<Page<Charge, Position>, Error> {
    let after = match after {
        None => None,
        Some(Position::Scan(position)) => Some(position),
        Some(Position::Line(_)) => return Err(foreign_cursor().into()),
    };
    let page = scan::records(farebox.store(), CHARGES, after, limit).await?;
    let items = page.items.iter().map(|record| CHARGES.decode(record)).collect::<Result<_, _>>()?;
    Ok(Page { items, next: page.next.map(Position::Scan) })
}

async fn charges_of_rentals(farebox: &Farebox, rentals: &[String]) -> Result<Vec<Charge>, Error> {
    let rentals: Vec<_> = rentals.iter().map(String::as_str).collect();
    Ok(find_charges(farebox.store(), &rentals).await?.into_iter().flatten().collect())
}
