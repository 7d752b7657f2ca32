//! A month's report, summed from the journal.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Money, Month, Overflow};
use farebox_platform::Error;
use futures::TryStreamExt;
use serde::Serialize;

use crate::records::view_rows::{JournalEntry, JournalRow, Movement};
use crate::views::JOURNAL;
use crate::{Amounts, Invoicing};

/// One month in one currency. Opening, plus invoiced and credited, less payments and write-offs, is closing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MonthReport {
    pub month: Month,
    pub currency: Currency,
    pub opening_receivables: i64,
    pub invoices: usize,
    pub invoiced: Amounts,
    pub credit_notes: usize,
    /// Negative.
    pub credited: Amounts,
    pub payments: i64,
    pub written_off: i64,
    pub closing_receivables: i64,
}

impl Invoicing {
    pub async fn report(&self, month: Month) -> Result<Vec<MonthReport>, Error> {
        let mut reports = BTreeMap::new();
        let mut rows = JOURNAL.group(self.store(), "");
        while let Some(JournalRow { currency, entries }) = rows.try_next().await? {
            for entry in entries.into_iter().filter(|entry| entry.month <= month) {
                reports.entry(currency).or_insert_with(|| MonthReport::new(month, currency)).add(entry)?;
            }
        }
        Ok(reports.into_values().collect())
    }
}

impl MonthReport {
    fn new(month: Month, currency: Currency) -> Self {
        Self {
            month,
            currency,
            opening_receivables: 0,
            invoices: 0,
            invoiced: Amounts::default(),
            credit_notes: 0,
            credited: Amounts::default(),
            payments: 0,
            written_off: 0,
            closing_receivables: 0,
        }
    }

    fn add(&mut self, JournalEntry { month, movement }: JournalEntry) -> Result<(), Overflow> {
        let change = match &movement {
            Movement::Issued(amounts) => amounts.total,
            Movement::Received(amount) | Movement::WrittenOff(amount) => -amount,
        };
        self.closing_receivables = Money::sum([self.closing_receivables, change])?;
        if month < self.month {
            self.opening_receivables = Money::sum([self.opening_receivables, change])?;
            return Ok(());
        }
        match movement {
            Movement::Issued(amounts) if amounts.total < 0 => {
                self.credit_notes += 1;
                self.credited = self.credited.plus(&amounts.into())?;
            }
            Movement::Issued(amounts) => {
                self.invoices += 1;
                self.invoiced = self.invoiced.plus(&amounts.into())?;
            }
            Movement::Received(amount) => self.payments = Money::sum([self.payments, amount])?,
            Movement::WrittenOff(amount) => self.written_off = Money::sum([self.written_off, amount])?,
        }
        Ok(())
    }
}
