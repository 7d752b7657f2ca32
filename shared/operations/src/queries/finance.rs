//! The sums that finance reads.

use farebox_contract::Month;
use farebox_invoicing::MonthReport;
use farebox_invoicing::views::{Ageing, DayRevenue, Receivable};
use farebox_platform::Error;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};

use crate::{Days, Farebox};

pub fn receivables(farebox: &Farebox) -> BoxStream<'_, Result<Receivable, Error>> {
    farebox.invoicing.receivables().err_into().boxed()
}

pub async fn ageing(farebox: &Farebox) -> Result<Vec<Ageing>, Error> {
    farebox.invoicing.ageing(farebox.today().await?).await
}

pub async fn revenue(farebox: &Farebox, days: Days) -> Result<Vec<DayRevenue>, Error> {
    Ok(farebox.invoicing.revenue().await?.into_iter().filter(|revenue| days.include(revenue.day)).collect())
}

pub async fn report(farebox: &Farebox, month: Month) -> Result<Vec<MonthReport>, Error> {
    farebox.invoicing.report(month).await
}
