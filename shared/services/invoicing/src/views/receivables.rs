//! Invoices on which money is owed either way, by due date, and their ageing.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Money};
use farebox_platform::{Error, Fault};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use jiff::civil::Date;
use serde::Serialize;

use super::{PlacedRow, View};
use crate::records::view_rows::ReceivableRow;
use crate::{Invoicing, Number};

/// Each age, with the most days past the due date that it holds.
const AGES: [(&str, i64); 5] =
    [("not yet due", 0), ("1-30 days", 30), ("31-60 days", 60), ("61-90 days", 90), ("over 90 days", i64::MAX)];
const OWED_TO_CUSTOMERS: &str = "owed to customers";

pub(crate) const RECEIVABLES: View<ReceivableRow> = View::sharded("receivables", |invoice| {
    let issued = invoice.issued().ok()?;
    let row = ReceivableRow {
        number: issued.document.number.to_string(),
        id: invoice.id.clone(),
        customer_id: invoice.customer.clone(),
        due_date: issued.details.due_on,
        due: issued.due(),
        currency: invoice.currency,
        overdue_noticed: issued.overdue_noticed,
    };
    let order = row.due_date.to_string();
    let row = if row.due == 0 { None } else { Some(row) };
    Some(PlacedRow { group: String::new(), order, row })
});

/// An invoice on which something is left to pay, or to pay back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Receivable {
    pub number: Number,
    pub id: String,
    pub customer_id: String,
    pub due_date: Date,
    pub due: i64,
    pub currency: Currency,
    pub overdue_noticed: bool,
}

/// The receivables of one age and currency.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Ageing {
    pub age: String,
    pub invoices: usize,
    pub due: i64,
    pub currency: Currency,
}

impl Invoicing {
    /// Oldest due date first.
    pub fn receivables(&self) -> BoxStream<'_, Result<Receivable, Fault>> {
        RECEIVABLES.group(self.store(), "").map_ok(Receivable::from).boxed()
    }

    pub async fn ageing(&self, today: Date) -> Result<Vec<Ageing>, Error> {
        let mut sums = BTreeMap::new();
        let mut receivables = self.receivables();
        while let Some(Receivable { due_date, due, currency, .. }) = receivables.try_next().await? {
            let days = today.duration_since(due_date).as_hours() / 24;
            let rank = AGES.iter().position(|(_, most)| due > 0 && days <= *most).unwrap_or(AGES.len());
            let age = || AGES.get(rank).map_or(OWED_TO_CUSTOMERS, |(name, _)| name).to_owned();
            let sum =
                sums.entry((currency, rank)).or_insert_with(|| Ageing { age: age(), invoices: 0, due: 0, currency });
            sum.invoices += 1;
            sum.due = Money::sum([sum.due, due])?;
        }
        Ok(sums.into_values().collect())
    }
}
