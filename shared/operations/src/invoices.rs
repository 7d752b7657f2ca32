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

impl Farebox {
    /// Invoices and credit notes, in the order of their numbers.
    pub async fn invoices(&self, filter: InvoiceFilter) -> Result<BoxStream<'_, Result<Summary, Error>>, Error> {
        let today = self.today().await?;
        let candidates = match (&filter.customer, filter.status) {
            (Some(customer), _) => {
                check_id("customer", customer)?;
                stream::iter(self.invoicing.invoices_of(customer).await?).map(Ok).boxed()
            }
            (None, Some(Status::Draft | Status::Discarded)) => {
                let summaries = |invoice| stream::iter(Summary::all_of(&invoice)).map(Ok);
                self.invoicing.all_invoices().map_ok(summaries).try_flatten().boxed()
            }
            (None, _) => self.invoicing.numbered(0),
        };
        let current = candidates.map_ok(move |summary| summary.as_of(today));
        Ok(current.try_filter(move |summary| future::ready(filter.matches(summary))).err_into().boxed())
    }

    pub async fn invoice(&self, reference: &str) -> Result<Invoice, Error> {
        self.invoicing.invoice(reference).await
    }

    pub async fn knows_customer(&self, customer: &str) -> Result<bool, Error> {
        check_id("customerId", customer)?;
        self.invoicing.knows_customer(customer).await
    }

    pub fn receivables(&self) -> BoxStream<'_, Result<Receivable, Error>> {
        self.invoicing.receivables().err_into().boxed()
    }

    pub async fn ageing(&self) -> Result<Vec<Ageing>, Error> {
        self.invoicing.ageing(self.today().await?).await
    }

    pub async fn revenue(&self, days: Days) -> Result<Vec<DayRevenue>, Error> {
        Ok(self.invoicing.revenue().await?.into_iter().filter(|revenue| days.include(revenue.day)).collect())
    }

    pub async fn report(&self, month: Month) -> Result<Vec<MonthReport>, Error> {
        self.invoicing.report(month).await
    }

    /// Says for how many invoices.
    pub async fn rebuild_views(&self, name: Option<&str>) -> Result<usize, Error> {
        self.invoicing.rebuild_views(name).await
    }
}
