//! What a customer's next invoices will have. It is worked out from the lines, and has no rows of its own.

use std::collections::HashMap;

use farebox_platform::Fault;

use crate::Invoicing;
use crate::aggregate::Covered;
use crate::settled::SETTLED;
use crate::usage::{ACCOUNTS, read_lines};

impl Invoicing {
    /// How many of a customer's rides have an amount, or a correction, that no close has taken yet.
    pub async fn unbilled_rides(&self, customer: &str) -> Result<usize, Fault> {
        let settled = SETTLED.get(self.store(), SETTLED.key(customer, "")).await?.unwrap_or_default().value;
        let counts = ACCOUNTS.get(self.store(), ACCOUNTS.key(customer, "")).await?.unwrap_or_default().value;
        let mut amounts: HashMap<String, i128> = HashMap::new();
        for ((month, currency), count) in counts.0 {
            let first = settled.next_line(month, currency);
            if first > count.last {
                continue;
            }
            let open = Covered { month, currency, first, last: count.last };
            for line in read_lines(self.store(), customer, open).await? {
                *amounts.entry(line.ride.rental_id).or_default() += i128::from(line.amount);
            }
        }
        Ok(amounts.values().filter(|amount| **amount != 0).count())
    }
}
