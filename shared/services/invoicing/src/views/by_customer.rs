//! Each customer's invoices, credit notes and drafts, and the balance that they come to.

use farebox_contract::{Money, Totals};
use farebox_platform::{Error, Fault};
use futures::TryStreamExt;

use super::{PlacedRow, View};
use crate::records::view_rows::SummaryRecord;
use crate::{Invoicing, Summary};

pub(crate) const BY_CUSTOMER: View<Vec<SummaryRecord>> = View::new("by-customer", |invoice| {
    let row = Summary::all_of(invoice).into_iter().map(SummaryRecord::from).collect();
    Some(PlacedRow { group: invoice.customer.clone(), order: String::new(), row: Some(row) })
});

impl Invoicing {
    /// A customer's invoices and credit notes in the order of their numbers, and then the drafts.
    pub async fn invoices_of(&self, customer: &str) -> Result<Vec<Summary>, Fault> {
        let records = BY_CUSTOMER.group(self.store(), customer).try_concat().await?;
        let mut summaries: Vec<_> = records.into_iter().map(Summary::from).collect();
        summaries.sort_by_key(|summary| summary.number.as_ref().map_or(u64::MAX, |number| number.sequence()));
        Ok(summaries)
    }

    /// What a customer has left to pay on issued invoices. It is negative where they are owed money.
    pub async fn balance(&self, customer: &str) -> Result<Totals, Error> {
        let mut balance = Totals::default();
        for invoice in self.invoices_of(customer).await? {
            if invoice.due != 0 {
                balance.add(Money::new(invoice.due, invoice.currency))?;
            }
        }
        Ok(balance)
    }
}
