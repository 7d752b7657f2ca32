//! Finds the customers who have lines that no close has taken.

use farebox_contract::Month;
use farebox_platform::Fault;
use farebox_platform::store::{Store, Versioned};

use crate::records::invoiced::{INVOICED, Invoiced};
use crate::records::lines::{ACCOUNTS, DIRECTORY, LineCounts, LineRange};
use crate::rules::terms::{AddedTax, TermsByMonth};

/// A function of 128 MB closes so many well within its time-out.
const CUSTOMERS_IN_A_PAGE: usize = 1000;

#[derive(Clone)]
pub(super) struct OpenAccount {
    pub customer: String,
    pub invoiced: Versioned<Invoiced>,
    /// By month and currency.
    pub open: Vec<OpenLines>,
}

#[derive(Clone, Copy)]
pub(super) struct OpenLines {
    pub range: LineRange,
    pub added_tax: AddedTax,
}

pub(super) struct OpenAccounts {
    pub accounts: Vec<OpenAccount>,
    /// The customer after whom the next page starts, if there is one.
    pub next: Option<String>,
}

impl OpenAccount {
    pub fn lines(&self) -> u64 {
        self.open.iter().map(|open| open.range.count()).sum()
    }

    /// The open lines that are not history.
    pub fn to_invoice(&self, terms: &TermsByMonth) -> impl Iterator<Item = OpenLines> {
        self.open.iter().copied().filter(|open| !terms.is_history(open.range.month))
    }
}

impl OpenAccounts {
    /// Ends the page with the account that brings it to `max_lines`.
    pub fn stop_at(&mut self, max_lines: u64) {
        let mut lines = 0;
        for (index, account) in self.accounts.iter().enumerate() {
            lines += account.lines();
            if lines >= max_lines {
                self.next = Some(account.customer.clone());
                self.accounts.truncate(index + 1);
                return;
            }
        }
    }
}

/// The next customers in order, with their open lines up to the end of `month`.
pub(super) async fn open_accounts(store: &dyn Store, month: Month, after: Option<&str>) -> Result<OpenAccounts, Fault> {
    let after = after.map(|customer| DIRECTORY.key("", customer));
    let page = store.range(&DIRECTORY.range(""), after.as_ref(), CUSTOMERS_IN_A_PAGE).await?;
    let customers: Vec<_> = page.records.into_iter().map(|record| record.key.sort).collect();
    let invoiced_keys: Vec<_> = customers.iter().map(|customer| INVOICED.key(customer, "")).collect();
    let account_keys: Vec<_> = customers.iter().map(|customer| ACCOUNTS.key(customer, "")).collect();
    let all_invoiced = INVOICED.get_all(store, &invoiced_keys).await?;
    let all_counts = ACCOUNTS.get_all(store, &account_keys).await?;
    let mut accounts = Vec::new();
    for ((customer, invoiced), counts) in customers.into_iter().zip(all_invoiced).zip(all_counts) {
        let invoiced = invoiced.unwrap_or_default();
        let open = open_lines(&counts.unwrap_or_default().value, &invoiced.value, month);
        if !open.is_empty() {
            accounts.push(OpenAccount { customer, invoiced, open });
        }
    }
    Ok(OpenAccounts { accounts, next: page.next.map(|key| key.sort) })
}

fn open_lines(counts: &LineCounts, invoiced: &Invoiced, up_to: Month) -> Vec<OpenLines> {
    let mut open = Vec::new();
    for (&(month, currency), count) in &counts.0 {
        if month <= up_to
            && let Some(range) = invoiced.open_lines(month, currency, count.last)
        {
            let added_tax = if count.last_taxable >= range.first { AddedTax::OnSome } else { AddedTax::OnNone };
            open.push(OpenLines { range, added_tax });
        }
    }
    open
}
