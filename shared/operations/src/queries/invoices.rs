use farebox_contract::{Month, check_id};
use farebox_invoicing::aggregate::Invoice;
use farebox_invoicing::views::{Ageing, DayRevenue, Receivable};
use farebox_invoicing::{MonthReport, Status, Summary};
use farebox_platform::Error;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};

use crate::{Days, Farebox};

#[derive(Clone, Debug, Default)]
pub struct InvoiceFilter {
    pub customer: Option<String>,
    pub period: Option<Month>,
    /// Without it, everything that has a number.
    pub status: Option<Status>,
    /// Days of issue.
    pub days: Days,
}

impl InvoiceFilter {
    fn matches(&self, summary: &Summary) -> bool {
        self.status.map_or(summary.number.is_some(), |status| status == summary.status)
            && self.period.is_none_or(|period| Some(period) == summary.period)
            && summary.issued_on.is_none_or(|day| self.days.include(day))
    }
}

/// Invoices and credit notes, in the order of their numbers.
pub async fn invoices(
    farebox: &Farebox,
    filter: InvoiceFilter,
) -> Result<BoxStream<'_, Result<Summary, Error>>, Error> {
    let today = farebox.today().await?;
    let candidates = match (&filter.customer, filter.status) {
        (Some(customer), _) => {
            check_id("customer", customer)?;
            stream::iter(farebox.invoicing.invoices_of(customer).await?).map(Ok).boxed()
        }
        (None, Some(Status::Draft | Status::Discarded)) => {
            let summaries = |invoice| stream::iter(Summary::all_of(&invoice)).map(Ok);
            farebox.invoicing.all_invoices().map_ok(summaries).try_flatten().boxed()
        }
        (None, _) => farebox.invoicing.numbered(0),
    };
    let current = candidates.map_ok(move |summary| summary.as_of(today));
    Ok(current.try_filter(move |summary| future::ready(filter.matches(summary))).err_into().boxed())
}

pub async fn invoice(farebox: &Farebox, reference: &str) -> Result<Invoice, Error> {
    farebox.invoicing.invoice(reference).await
}

pub async fn knows_customer(farebox: &Farebox, customer: &str) -> Result<bool, Error> {
    check_id("customerId", customer)?;
    farebox.invoicing.knows_customer(customer).await
}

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
