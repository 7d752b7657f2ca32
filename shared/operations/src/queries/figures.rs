//! Totals over all rides and invoices, as the figures job last stored them.

use farebox_contract::{Currency, Overflow};
use farebox_invoicing::views::Ageing;
use farebox_platform::Error;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::Farebox;
use crate::jobs::figures::record::{DaySum, Sums};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// Everything booked before this time is included. Null until the figures have been computed.
    pub as_of: Option<Timestamp>,
    /// Oldest first. Days without rides are left out.
    pub days: Vec<DayFigure>,
    pub receivables: Vec<Ageing>,
}

/// The rides that ended on one day, invoiced or not, as adjusted and before discounts, added tax and credit notes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct DayFigure {
    pub day: Date,
    pub rides: i64,
    pub amount: i64,
    pub currency: Currency,
}

pub async fn figures(farebox: &Farebox) -> Result<Figures, Error> {
    let sums = Sums::read(farebox.store()).await?.value;
    // Until the first refresh has finished, the sums have only some of the customers.
    if sums.as_of.is_none() {
        return Ok(Figures::default());
    }
    let mut days = Vec::new();
    for ((day, currency), DaySum { rides, amount }) in sums.days {
        if rides != 0 || amount != 0 {
            days.push(DayFigure { day, rides, amount: i64::try_from(amount).or(Err(Overflow))?, currency });
        }
    }
    Ok(Figures { as_of: sums.as_of, days, receivables: sums.receivables.into_iter().map(Ageing::from).collect() })
}
