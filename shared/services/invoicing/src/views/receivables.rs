use std::collections::BTreeMap;

use farebox_contract::{Currency, Money};
use farebox_platform::store::{Key, Range, in_parallel};
use farebox_platform::{Error, Fault};
use futures::TryStreamExt;
use futures::stream::BoxStream;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Placed, View};
use crate::aggregate::Command;
use crate::{Invoicing, Number};

/// Each age, with the most days past the due date that it holds.
const AGES: [(&str, i64); 5] =
    [("not yet due", 0), ("1-30 days", 30), ("31-60 days", 60), ("61-90 days", 90), ("over 90 days", i64::MAX)];
const OWED_TO_CUSTOMERS: &str = "owed to customers";
const RECEIVABLES_IN_A_PAGE: usize = 500;

pub(super) const RECEIVABLES: View<Receivable> = View::sharded("receivables", |invoice| {
    let issued = invoice.issued().ok()?;
    let row = Receivable {
        number: issued.document.number.clone(),
        id: invoice.id.clone(),
        customer_id: invoice.customer.clone(),
        due_date: issued.heading.due_on,
        due: issued.due(),
        currency: invoice.currency,
        overdue_noticed: issued.overdue_noticed,
    };
    Some(Placed { group: String::new(), order: row.due_date.to_string(), row: Some(row).filter(|row| row.due != 0) })
});

/// An invoice that is not settled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Ageing {
    pub age: String,
    pub invoices: usize,
    pub due: i64,
    pub currency: Currency,
}

impl Invoicing {
    /// Oldest due date first.
    pub fn receivables(&self) -> BoxStream<'_, Result<Receivable, Fault>> {
        RECEIVABLES.group(self.store(), "")
    }

    pub async fn ageing(&self, today: Date) -> Result<Vec<Ageing>, Error> {
        let (mut sums, mut receivables) = (BTreeMap::new(), self.receivables());
        while let Some(Receivable { due_date, due, currency, .. }) = receivables.try_next().await? {
            let days = today.duration_since(due_date).as_hours() / 24;
            let rank = AGES.iter().position(|(_, most)| due > 0 && days <= *most).unwrap_or(AGES.len());
            let age = || AGES.get(rank).map_or(OWED_TO_CUSTOMERS, |(name, _)| name).to_owned();
            let sum =
                sums.entry((currency, rank)).or_insert_with(|| Ageing { age: age(), invoices: 0, due: 0, currency });
            (sum.invoices, sum.due) = (sum.invoices + 1, Money::sum([sum.due, due])?);
        }
        Ok(sums.into_values().collect())
    }

    /// Announces each invoice on the next page of receivables that is unpaid after its due date, once. Says how many
    /// that were, and gives the key to go on from.
    pub async fn notice_overdue(&self, today: Date, after: Option<&Key>) -> Result<(usize, Option<Key>), Error> {
        // Keys start with the due date, and those of today sort after the date alone.
        let past_due = Range { last: Some(today.to_string()), ..RECEIVABLES.rows().range("") };
        let page = self.store().range(&past_due, after, RECEIVABLES_IN_A_PAGE).await?;
        let mut notices = Vec::new();
        for record in &page.records {
            let receivable = RECEIVABLES.rows().decode(record)?;
            if receivable.due > 0 && !receivable.overdue_noticed {
                notices.push(self.notice_if_owed(receivable));
            }
        }
        let noticed = in_parallel(notices).await.into_iter().map(|noticed| noticed.map(usize::from));
        Ok((noticed.sum::<Result<_, _>>()?, page.next))
    }

    /// A credit note from a later close, or too much paid on another invoice, may have left nothing to ask for.
    async fn notice_if_owed(&self, receivable: Receivable) -> Result<bool, Error> {
        let balance = self.balance(&receivable.customer_id).await?;
        if !balance.amounts().any(|due| due.currency == receivable.currency && due.amount > 0) {
            return Ok(false);
        }
        self.apply(&receivable.id, Command::NoticeOverdue).await
    }
}
