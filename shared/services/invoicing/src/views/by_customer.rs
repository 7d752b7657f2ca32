use farebox_platform::Fault;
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
}
