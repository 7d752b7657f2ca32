//! What was invoiced, by day and plan.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Money};
use farebox_platform::Error;
use futures::TryStreamExt;
use jiff::civil::Date;
use serde::Serialize;

use super::{PlacedRow, View};
use crate::Invoicing;
use crate::records::content::Revenue;
use crate::records::view_rows::RevenueRow;

pub(crate) const REVENUE: View<RevenueRow> = View::sharded("revenue", |invoice| {
    let issued = invoice.issued().ok()?;
    let days = issued.documents().flat_map(|document| document.content.revenue.clone()).collect();
    let row = RevenueRow { currency: invoice.currency, days };
    Some(PlacedRow { group: String::new(), order: issued.month().to_string(), row: Some(row) })
});

/// What was invoiced for the rides that ended on one day, as priced and less credits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
        let mut sums = BTreeMap::new();
        let mut rows = REVENUE.group(self.store(), "");
        while let Some(RevenueRow { currency, days }) = rows.try_next().await? {
            for Revenue { day, plan, rides, amount } in days {
                let nothing = DayRevenue { day, pricing_plan_id: plan.clone(), rides: 0, amount: 0, currency };
                let sum = sums.entry((day, plan, currency)).or_insert(nothing);
                sum.rides += rides;
                sum.amount = Money::sum([sum.amount, amount])?;
            }
        }
        // Corrections may have moved every ride away from a day.
        Ok(sums.into_values().filter(|sum| sum.rides != 0 || sum.amount != 0).collect())
    }
}
