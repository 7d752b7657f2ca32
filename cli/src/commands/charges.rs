//! `farebox charges`.

use anyhow::Result;
use farebox_contract::Money;
use farebox_operations::queries::{self, Order};
use farebox_operations::{AdjustmentView, ChargeFilter, ChargeView};

use super::Context;
use super::options::{DayRange, Listing};
use crate::output::{Listed, Value};

#[derive(clap::Args)]
#[command(after_help = "A ride counts for the day on which it ended.")]
pub struct Charges {
    /// Only this customer's
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// Only this rental's
    #[arg(long, value_name = "ID")]
    rental: Option<String>,
    #[command(flatten)]
    days: DayRange,
    #[command(flatten)]
    listing: Listing,
}

impl Charges {
    pub async fn run(self, context: &Context) -> Result<()> {
        let farebox = context.target.open().await?;
        let filter = ChargeFilter {
            customer: self.customer,
            rental: self.rental,
            days: self.days.into(),
            order: Order::OldestFirst,
        };
        context.output.list(queries::all(&farebox, filter).await?, self.listing.format, farebox.zone().await?).await
    }
}

impl Listed for ChargeView {
    const COLUMNS: &[&str] =
        &["rentalId", "customerId", "startedAt", "endedAt", "pricingPlanId", "amount", "currency", "adjustments"];
    const NONE: &str = "No charges.";

    fn values(self) -> Vec<Value> {
        let history: Vec<_> = self.adjustments.iter().map(describe).collect();
        vec![
            Value::Text(self.rental_id),
            Value::Text(self.customer_id),
            Value::Time(self.started_at),
            Value::Time(self.ended_at),
            Value::Text(self.pricing_plan_id),
            Value::amount(self.amount, self.currency),
            Value::text(self.currency),
            Value::Text(history.join("; ")),
        ]
    }
}

fn describe(adjustment: &AdjustmentView) -> String {
    let AdjustmentView { reason, author, at, .. } = adjustment;
    let before = Money::new(adjustment.previous_amount, adjustment.previous_currency);
    let after = Money::new(adjustment.amount, adjustment.currency);
    format!("{before} → {after}: {reason} ({author}, {})", at.strftime("%F"))
}
