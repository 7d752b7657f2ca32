//! The views, as finance reads them.

use anyhow::Result;
use farebox_contract::Month;
use farebox_invoicing::views::{self, Ageing, DayRevenue, Receivable};
use farebox_invoicing::{Amounts, MonthReport};
use farebox_operations::admin;
use farebox_operations::queries;
use futures::{StreamExt, stream};
use jiff::tz::TimeZone;
use serde_json::json;

use super::Context;
use super::options::{DayRange, Listing};
use crate::output::{Listed, Table, Value, counted, note};

#[derive(clap::Args)]
pub struct Report {
    #[arg(value_name = "YYYY-MM")]
    month: Month,
}

#[derive(clap::Args)]
pub struct Receivables {
    /// List each open invoice, oldest first, in place of the sums
    #[arg(long)]
    each: bool,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Args)]
pub struct Revenue {
    #[command(flatten)]
    days: DayRange,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
pub enum Views {
    /// Write views again from the invoices' events. It is safe under traffic
    Rebuild {
        /// Without it, all of them
        #[arg(value_parser = clap::builder::PossibleValuesParser::new(views::names()))]
        name: Option<String>,
    },
}

impl Report {
    pub async fn run(self, context: &Context) -> Result<()> {
        let reports = queries::report(&context.target.open().await?, self.month).await?;
        if reports.is_empty() {
            note(format_args!("Nothing was invoiced up to the end of {}.", self.month));
        }
        reports.iter().try_for_each(|report| context.output.result(report, describe(report)))
    }
}

fn describe(report: &MonthReport) -> String {
    let mut table = Table::new(TimeZone::UTC);
    let mut line = |label: &str, amount| table.row([Value::text(label), Value::amount(amount, report.currency)]);
    line("Opening receivables", report.opening_receivables);
    let invoices = (counted(report.invoices, "invoice", "invoices"), &report.invoiced);
    let credit_notes = (counted(report.credit_notes, "credit note", "credit notes"), &report.credited);
    for (label, Amounts { total, rates, .. }) in [invoices, credit_notes] {
        line(&label, *total);
        for rate in rates {
            line(&format!("    net at {}%", rate.percent), rate.net);
            line(&format!("    tax at {}%", rate.percent), rate.tax);
        }
    }
    line("Payments", -report.payments);
    line("Written off", -report.written_off);
    line("Closing receivables", report.closing_receivables);
    format!("{} in {}\n{table}", report.month, report.currency)
}

impl Receivables {
    pub async fn run(self, context: &Context) -> Result<()> {
        let farebox = context.target.open().await?;
        let format = self.listing.format;
        if self.each {
            return context.output.list(queries::receivables(&farebox), format, TimeZone::UTC).await;
        }
        let ages = queries::ageing(&farebox).await?;
        context.output.list(stream::iter(ages).map(Ok).boxed(), format, TimeZone::UTC).await
    }
}

impl Revenue {
    pub async fn run(self, context: &Context) -> Result<()> {
        let days = queries::revenue(&context.target.open().await?, self.days.into()).await?;
        context.output.list(stream::iter(days).map(Ok).boxed(), self.listing.format, TimeZone::UTC).await
    }
}

impl Views {
    pub async fn run(self, context: &Context) -> Result<()> {
        let Self::Rebuild { name } = self;
        let invoices = admin::rebuild_views(&context.target.open().await?, name.as_deref()).await?;
        let words = format!("Rebuilt from the events of {}.", counted(invoices, "invoice", "invoices"));
        context.output.result(&json!({ "invoices": invoices }), words)
    }
}

impl Listed for Ageing {
    const COLUMNS: &[&str] = &["age", "invoices", "due", "currency"];
    const NONE: &str = "Nothing is open.";

    fn values(self) -> Vec<Value> {
        let due = Value::amount(self.due, self.currency);
        vec![Value::Text(self.age), Value::number(self.invoices), due, Value::text(self.currency)]
    }
}

impl Listed for Receivable {
    const COLUMNS: &[&str] = &["number", "customerId", "dueDate", "due", "currency"];
    const NONE: &str = Ageing::NONE;

    fn values(self) -> Vec<Value> {
        let due = Value::amount(self.due, self.currency);
        let currency = Value::text(self.currency);
        vec![Value::text(self.number), Value::Text(self.customer_id), Value::text(self.due_date), due, currency]
    }
}

impl Listed for DayRevenue {
    const COLUMNS: &[&str] = &["day", "pricingPlanId", "rides", "amount", "currency"];
    const NONE: &str = "Nothing has been invoiced.";

    fn values(self) -> Vec<Value> {
        let amount = Value::amount(self.amount, self.currency);
        let currency = Value::text(self.currency);
        vec![Value::text(self.day), Value::Text(self.pricing_plan_id), Value::number(self.rides), amount, currency]
    }
}
