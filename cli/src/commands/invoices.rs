//! `farebox invoices`.

use anyhow::Result;
use farebox_contract::Month;
use farebox_invoicing::{Status, Summary};
use farebox_operations::InvoiceFilter;
use farebox_operations::queries;

use super::options::{DayRange, Listing};
use super::{Context, documents};
use crate::output::{Listed, Value};

#[derive(clap::Args)]
pub struct Invoices {
    #[command(subcommand)]
    action: Option<documents::Action>,
    /// Only this customer's
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// Only those of this month
    #[arg(long, value_name = "YYYY-MM")]
    period: Option<Month>,
    /// Only these: issued, overdue, paid, credited, written-off, draft or discarded
    #[arg(long)]
    status: Option<Status>,
    #[command(flatten)]
    days: DayRange,
    #[command(flatten)]
    listing: Listing,
}

impl Invoices {
    pub async fn run(self, context: &Context) -> Result<super::Status> {
        let Self { action, customer, period, status, days, listing } = self;
        if let Some(action) = action {
            return action.run(context).await;
        }
        let farebox = context.target.open().await?;
        let filter = InvoiceFilter { customer, period, status, days: days.into(), ..InvoiceFilter::default() };
        let invoices = queries::all(&farebox, filter).await?;
        context.output.list(invoices, listing.format, farebox.zone().await?).await?;
        Ok(super::Status::Done)
    }
}

impl Listed for Summary {
    const COLUMNS: &[&str] =
        &["number", "kind", "customerId", "period", "issuedOn", "dueDate", "total", "tax", "due", "currency", "status"];
    const NONE: &str = "No invoices.";

    fn values(self) -> Vec<Value> {
        vec![
            // A draft goes by its id.
            Value::Text(self.number.map_or(self.id, |number| number.to_string())),
            Value::text(self.kind),
            Value::Text(self.customer_id),
            Value::optional(self.period),
            Value::optional(self.issued_on),
            Value::optional(self.due_date),
            Value::amount(self.total, self.currency),
            Value::amount(self.tax, self.currency),
            Value::amount(self.due, self.currency),
            Value::text(self.currency),
            Value::text(self.status),
        ]
    }
}
