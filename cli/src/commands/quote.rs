//! `farebox quote`.

use anyhow::Result;
use farebox_contract::Money;
use farebox_operations::QuoteRequest;
use farebox_operations::queries;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rust_decimal::Decimal;

use super::Context;
use crate::output::{Table, Value, note, one_line, printable};
use crate::settings_file;

#[derive(clap::Args)]
pub struct Quote {
    /// How long the ride lasts
    #[arg(long, value_name = "N")]
    seconds: u64,
    /// How far it goes
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    meters: Option<Decimal>,
    /// How long the vehicle was reserved before it
    #[arg(long, value_name = "N")]
    reserved_seconds: Option<u64>,
    /// The plan_id [default: the tariff's default plan]
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    /// When it starts, such as 2026-11-02T08:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = instant)]
    at: Option<Timestamp>,
}

fn instant(text: &str) -> Result<Timestamp, &'static str> {
    text.parse().map_err(|_| "write a time with its offset, such as 2026-11-02T08:00:00+01:00")
}

impl Quote {
    pub async fn run(self, context: &Context) -> Result<()> {
        let farebox = context.target.peek().await?;
        if let Err(unapplied) = settings_file::refuse_unapplied(&farebox, &context.target).await {
            note(format_args!("note: {}", printable(&unapplied.to_string())));
        }
        let Self { seconds, meters, reserved_seconds, plan, at } = self;
        let quote = queries::quote(&farebox, QuoteRequest { seconds, meters, reserved_seconds, plan, at }).await?;
        let units = |amount: Decimal| {
            let mut amount = amount.normalize();
            amount.rescale(amount.scale().max(quote.currency.decimals()));
            amount
        };
        let mut table = Table::new(TimeZone::UTC);
        for line in &quote.breakdown {
            let factors = format!("{} × {}", line.quantity, units(line.rate));
            table.row([Value::text(line.label()), Value::number(factors), Value::number(units(line.amount()?))]);
        }
        let total = Money::new(quote.amount, quote.currency);
        let tax = if quote.taxable { ", plus tax" } else { "" };
        let currency = Value::text(format!("{}{tax}", total.currency));
        table.row([Value::text("Total"), Value::text(""), Value::number(total.units()), currency]);
        let name = quote.plan_name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let plan = format!("Plan {}{name}", quote.pricing_plan_id);
        context.output.result(&quote, format_args!("{}\n{table}", one_line(&plan)))
    }
}
