//! `farebox adjust`.

use anyhow::Result;
use farebox_billing::{Reason, Revision};
use farebox_operations::ChargeView;
use farebox_operations::commands;

use super::Context;

use crate::output::one_line;

#[derive(clap::Args)]
pub struct Adjust {
    /// The rental's id
    rental: String,
    /// The new price in whole units, such as 1.50
    #[arg(long, allow_negative_numbers = true, required_unless_present = "first_ride")]
    amount: Option<String>,
    /// Go back to the ride as it was first reported, after a correction that was accepted by mistake
    #[arg(long, conflicts_with = "amount")]
    first_ride: bool,
    /// Why. The customer sees it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

impl Adjust {
    pub async fn run(self, context: &Context) -> Result<()> {
        let reason = Reason::new(&self.reason)?;
        let farebox = context.target.open().await?;
        let revision = match &self.amount {
            Some(amount) => commands::adjust(&farebox, &self.rental, amount, &reason).await?,
            None => commands::restore_first_ride(&farebox, &self.rental, &reason).await?,
        };
        farebox.catch_up().await?;
        show(revision, context)
    }
}

pub fn show(revision: Revision, context: &Context) -> Result<()> {
    let ride = revision.after.ride();
    let amount = revision.after.amount();
    let rental = format!("Rental {} of customer {}", ride.rental_id, ride.customer_id);
    let words = if revision.changed() {
        format!("{rental} now costs {amount}; it was {}.", revision.before.amount())
    } else {
        format!("{rental} already costs {amount}.")
    };
    context.output.result(&ChargeView::from(revision.after), one_line(&words))
}
