use farebox_billing::{CHARGES, Charge, Grounds, find_charges, ride_count};
use farebox_contract::{Currency, PriceLine, check_id};
use farebox_platform::Error;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;

use crate::{Days, Farebox};

#[derive(Clone, Debug, Default)]
pub struct ChargeFilter {
    pub customer: Option<String>,
    pub rental: Option<String>,
    /// Days on which the ride ended.
    pub days: Days,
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
        let (amount, bill) = (charge.amount(), charge.bill().clone());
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

pub async fn charges(
    farebox: &Farebox,
    filter: ChargeFilter,
) -> Result<BoxStream<'_, Result<ChargeView, Error>>, Error> {
    let zone = farebox.zone().await?;
    let known = match (&filter.rental, &filter.customer) {
        (Some(rental), _) => {
            check_id("rental", rental)?;
            Some(find_charges(farebox.store(), &[rental]).await?.into_iter().flatten().collect())
        }
        (None, Some(customer)) => charges_of(farebox, customer).await?,
        (None, None) => None,
    };
    let candidates = known.map_or_else(|| CHARGES.scan(farebox.store()), |known| stream::iter(known).map(Ok).boxed());
    let matching = candidates.try_filter(move |charge| {
        let ride = charge.ride();
        let customer_matches = filter.customer.as_ref().is_none_or(|customer| *customer == ride.customer_id);
        future::ready(customer_matches && filter.days.include_time(ride.ended_at, &zone))
    });
    Ok(matching.map_ok(ChargeView::from).err_into().boxed())
}

/// Invoicing's lines serve as the index by customer, oldest ride first. Gives `None` while they lag behind billing.
async fn charges_of(farebox: &Farebox, customer: &str) -> Result<Option<Vec<Charge>>, Error> {
    check_id("customer", customer)?;
    let rentals = farebox.invoicing.rentals_of(customer).await?;
    let found = find_charges(farebox.store(), &rentals.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    let mut charges: Vec<_> =
        found.into_iter().flatten().filter(|charge| charge.ride().customer_id == customer).collect();
    charges.sort_by_key(|charge| charge.ride().ended_at);
    Ok((charges.len() as i64 == ride_count(farebox.store(), customer).await?).then_some(charges))
}
