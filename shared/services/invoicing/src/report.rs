use std::cmp::Ordering;
use std::collections::BTreeMap;

use farebox_contract::{Currency, Money, Month, Overflow};
use farebox_platform::Error;
use futures::TryStreamExt;
use serde::Serialize;

use crate::views::{JOURNAL, Movement};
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
        let (mut reports, mut rows) = (BTreeMap::new(), JOURNAL.group(self.store(), ""));
        while let Some((currency, movements)) = rows.try_next().await? {
            for (of, movement) in movements.into_iter().filter(|(of, _)| *of <= month) {
                reports.entry(currency).or_insert_with(|| MonthReport::new(month, currency)).add(of, movement)?;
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

    fn add(&mut self, month: Month, movement: Movement) -> Result<(), Overflow> {
        let change = match &movement {
            Movement::Issued(amounts) => amounts.total,
            Movement::Received(amount) | Movement::WrittenOff(amount) => -amount,
        };
        self.closing_receivables = Money::sum([self.closing_receivables, change])?;
        match (month.cmp(&self.month), movement) {
            (Ordering::Less, _) => self.opening_receivables = Money::sum([self.opening_receivables, change])?,
            (_, Movement::Issued(amounts)) if amounts.total < 0 => {
                (self.credit_notes, self.credited) = (self.credit_notes + 1, self.credited.plus(&amounts)?);
            }
            (_, Movement::Issued(amounts)) => {
                (self.invoices, self.invoiced) = (self.invoices + 1, self.invoiced.plus(&amounts)?)
            }
            (_, Movement::Received(amount)) => self.payments = Money::sum([self.payments, amount])?,
            (_, Movement::WrittenOff(amount)) => self.written_off = Money::sum([self.written_off, amount])?,
        }
        Ok(())
    }
}
