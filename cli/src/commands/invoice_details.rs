//! One invoice, for people.

use anyhow::Result;
use farebox_contract::{Currency, Money};
use farebox_invoicing::{Status, Subject, Summary};
use farebox_operations::queries::{self, HistoryOf};
use farebox_operations::{HistoryEntry, InvoiceLine};

use super::Context;
use crate::output::{Format, Listed, Table, Value, printable};

pub async fn show(reference: &str, context: &Context) -> Result<()> {
    let farebox = context.target.open().await?;
    let details = queries::invoice_details(&farebox, reference).await?;
    let summary = &details.summary;
    let mut table = Table::new(farebox.zone().await?);
    details.lines.iter().for_each(|line| table.row(values(line, summary.currency)));
    let discount = ("Loyalty discount", -summary.discount);
    let sums = [discount, ("Net", summary.net), ("Tax", summary.tax)].into_iter().filter(|(_, amount)| *amount != 0);
    for (label, amount) in sums.chain([("Total", summary.total)]) {
        table.row([Value::text(""), Value::text(label), Value::text(""), Value::amount(amount, summary.currency)]);
    }
    context.output.result(&details, format_args!("{}\n\n{table}", printable(&standing(summary))))
}

fn values(
    InvoiceLine { line, subject, amount, taxable, discount_percent }: &InvoiceLine,
    currency: Currency,
) -> [Value; 5] {
    let (what, when) = match subject {
        Subject::Ride(ride) => (format!("Ride {}", ride.rental_id), Value::Time(ride.started_at)),
        Subject::Correction(ride) => (format!("Correction of {}", ride.rental_id), Value::Time(ride.started_at)),
        Subject::Text(text) => (text.clone(), Value::text("")),
    };
    let mut remarks = Vec::new();
    if !discount_percent.is_zero() {
        remarks.push(format!("{discount_percent}% off"));
    }
    if *taxable {
        remarks.push("plus tax".to_owned());
    }
    [Value::number(line), Value::Text(what), when, Value::amount(*amount, currency), Value::Text(remarks.join(", "))]
}

/// Where an invoice stands, in a sentence.
pub fn standing(summary: &Summary) -> String {
    let money = |amount| Money::new(amount, summary.currency);
    let name = summary.number.as_ref().map_or(summary.id.as_str(), |number| number.as_str());
    let state = match (summary.status, summary.due, summary.due_date, &summary.credits) {
        (_, _, _, Some(invoice)) => format!("credits {invoice}"),
        (Status::Draft, ..) => "is a draft".into(),
        (_, due @ 1.., Some(date), _) => format!("has {} due on {date}", money(due)),
        (_, due @ ..=-1, ..) => format!("leaves {} owed to the customer", money(-due)),
        (status, ..) => format!("is {status}"),
    };
    format!("{name}, for {} to customer {}, {state}.", money(summary.total), summary.customer_id)
}

pub async fn history(reference: &str, context: &Context) -> Result<()> {
    let farebox = context.target.open().await?;
    let entries = queries::all(&farebox, HistoryOf(reference.to_owned())).await?;
    context.output.list(entries, Format::Table, farebox.zone().await?).await
}

impl Listed for HistoryEntry {
    const COLUMNS: &[&str] = &["version", "at", "event", "author", "details"];
    const NONE: &str = "No events.";

    fn values(self) -> Vec<Value> {
        vec![
            Value::number(self.version),
            Value::Time(self.at),
            Value::text(self.event),
            Value::optional(self.author),
            Value::Text(self.details),
        ]
    }
}
