use farebox_contract::Month;
use farebox_platform::Fault;
use farebox_platform::store::{Store, Versioned};

use crate::aggregate::Covered;
use crate::settled::{SETTLED, Settled};
use crate::usage::{ACCOUNTS, DIRECTORY};

/// A function of 128 MB closes so many well within its time-out.
const CUSTOMERS_IN_A_PAGE: usize = 1000;

/// A customer with lines that no close has taken.
#[derive(Clone)]
pub(super) struct OpenAccount {
    pub customer: String,
    pub settled: Versioned<Settled>,
    pub runs: Vec<OpenRun>,
}

#[derive(Clone, Copy)]
pub(super) struct OpenRun {
    pub lines: Covered,
    pub anything_taxable: bool,
}

pub(super) struct OpenAccounts {
    pub accounts: Vec<OpenAccount>,
    /// The customer after whom the next page starts, if there is one.
    pub next: Option<String>,
}

impl OpenAccount {
    pub(super) fn lines(&self) -> u64 {
        self.runs.iter().map(|run| run.len()).sum()
    }
}

impl OpenRun {
    pub(super) fn len(self) -> u64 {
        self.lines.last - self.lines.first + 1
    }
}

/// The next customers in order, with their open lines up to the end of `month`.
pub(super) async fn open_accounts(store: &dyn Store, month: Month, after: Option<&str>) -> Result<OpenAccounts, Fault> {
    let after = after.map(|customer| DIRECTORY.key("", customer));
    let page = store.range(&DIRECTORY.range(""), after.as_ref(), CUSTOMERS_IN_A_PAGE).await?;
    let customers: Vec<_> = page.records.into_iter().map(|record| record.key.sort).collect();
    let settled_keys: Vec<_> = customers.iter().map(|customer| SETTLED.key(customer, "")).collect();
    let account_keys: Vec<_> = customers.iter().map(|customer| ACCOUNTS.key(customer, "")).collect();
    let (settled, counts) =
        (SETTLED.get_all(store, &settled_keys).await?, ACCOUNTS.get_all(store, &account_keys).await?);
    let accounts = customers.into_iter().zip(settled).zip(counts).filter_map(|((customer, settled), counts)| {
        let settled = settled.unwrap_or_default();
        let runs: Vec<_> = (counts?.value.0.into_iter())
            .take_while(|((of, _), _)| *of <= month)
            .filter_map(|((month, currency), count)| {
                let first = settled.value.next_line(month, currency);
                let lines = Covered { month, currency, first, last: count.last };
                (first <= count.last).then_some(OpenRun { lines, anything_taxable: count.last_taxable >= first })
            })
            .collect();
        (!runs.is_empty()).then_some(OpenAccount { customer, settled, runs })
    });
    Ok(OpenAccounts { accounts: accounts.collect(), next: page.next.map(|key| key.sort) })
}
