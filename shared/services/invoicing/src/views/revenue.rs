use std::collections::BTreeMap;

use farebox_contract::{Currency, Money};
use farebox_platform::Error;
use futures::TryStreamExt;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Placed, View};
use crate::Invoicing;
use crate::revenue::Revenue;

pub(super) const REVENUE: View<(Currency, Vec<Revenue>)> = View::sharded("revenue", |invoice| {
    let issued = invoice.issued().ok()?;
    let revenue = issued.documents().flat_map(|document| document.content.revenue.clone()).collect();
    Some(Placed { group: String::new(), order: issued.month().to_string(), row: Some((invoice.currency, revenue)) })
});

/// What was invoiced for the rides that ended on one day, as priced and less credits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DayRevenue {
    pub day: Date,
    pub pricing_plan_id: String,
    pub rides: i64,
    pub amount: i64,
    pub currency: Currency,
}

impl Invoicing {
    /// Ordered by day and plan.
    pub async fn revenue(&self) -> Result<Vec<DayRevenue>, Error> {
        let (mut sums, mut rows) = (BTreeMap::<_, (i64, i64)>::new(), REVENUE.group(self.store(), ""));
        while let Some((currency, days)) = rows.try_next().await? {
            for Revenue { day, plan, rides, amount } in days {
                let sum = sums.entry((day, plan, currency)).or_default();
                *sum = (sum.0 + rides, Money::sum([sum.1, amount])?);
            }
        }
        let day = |((day, pricing_plan_id, currency), (rides, amount))| DayRevenue {
            day,
            pricing_plan_id,
            rides,
            amount,
            currency,
        };
        // Corrections have moved every ride away from such a day.
        sums.retain(|_, sum| *sum != (0, 0));
        Ok(sums.into_iter().map(day).collect())
    }
}
