use farebox_contract::{Money, Totals};
use farebox_platform::{Error, Fault};
use futures::TryStreamExt;

use super::{Placed, View};
use crate::{Invoicing, Summary};

pub(super) const BY_CUSTOMER: View<Vec<Summary>> = View::new("by-customer", |invoice| {
    Some(Placed { group: invoice.customer.clone(), order: String::new(), row: Some(Summary::all_of(invoice)) })
});

impl Invoicing {
    /// A customer's invoices and credit notes in the order of their numbers, and then the drafts.
    pub async fn invoices_of(&self, customer: &str) -> Result<Vec<Summary>, Fault> {
        let mut summaries = BY_CUSTOMER.group(self.store(), customer).try_concat().await?;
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
