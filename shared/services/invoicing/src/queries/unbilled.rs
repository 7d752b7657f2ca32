//! What a customer's next invoices will have.

use std::collections::HashMap;

use farebox_platform::Fault;

use crate::Invoicing;
use crate::records::invoiced::Invoiced;
use crate::records::lines::{ACCOUNTS, read_lines};

impl Invoicing {
    /// How many of a customer's rides have an amount, or a correction, that no close has taken yet.
    pub async fn unbilled_rides(&self, customer: &str) -> Result<usize, Fault> {
        let invoiced = Invoiced::read(self.store(), customer).await?.value;
        let counts = ACCOUNTS.get(self.store(), ACCOUNTS.key(customer, "")).await?.unwrap_or_default().value;
        let mut amounts: HashMap<String, i128> = HashMap::new();
        for ((month, currency), count) in counts.0 {
            let Some(open) = invoiced.open_lines(month, currency, count.last) else { continue };
            for line in read_lines(self.store(), customer, open).await? {
                *amounts.entry(line.ride.rental_id).or_default() += i128::from(line.amount);
            }
        }
        Ok(amounts.values().filter(|amount| **amount != 0).count())
    }
}
