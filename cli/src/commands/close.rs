//! `farebox close` and `tick`.

use anyhow::Result;
use farebox_contract::{Month, Totals};
use farebox_invoicing::CloseReport;
use farebox_operations::Closed;
use farebox_operations::commands;
use farebox_operations::jobs;
use jiff::Timestamp;

use super::Context;
use super::options::scratch_store;
use crate::output::counted;
use crate::settings_file;

#[derive(clap::Args)]
pub struct Close {
    #[arg(value_name = "YYYY-MM")]
    month: Month,
    /// Show what would be issued, and issue nothing
    #[arg(long)]
    dry_run: bool,
}

impl Close {
    pub async fn run(self, context: &Context) -> Result<()> {
        let farebox = context.target.open().await?;
        settings_file::refuse_unapplied(&farebox, &context.target).await?;
        let closed = if self.dry_run {
            commands::close_month_dry(&farebox, scratch_store()?, self.month).await?
        } else {
            commands::close_month(&farebox, self.month).await?
        };
        let verb = if self.dry_run { "Would issue" } else { "Issued" };
        let mut lines = vec![outcome(&closed.report, verb)];
        lines.extend(cautions(&closed, &context.target.command()));
        context.output.result(&closed, lines.join("\n"))
    }
}

pub async fn tick(context: &Context) -> Result<()> {
    let farebox = context.target.open().await?;
    settings_file::refuse_unapplied(&farebox, &context.target).await?;
    let report = jobs::tick(&farebox, Timestamp::MAX).await?;
    let mut lines: Vec<_> = report.closes.iter().map(|close| outcome(close, "Issued")).collect();
    lines.push(format!("{} overdue.", counted(report.overdue, "invoice became", "invoices became")));
    if let Some(audit) = &report.audit {
        let left = counted(audit.differences, "difference", "differences");
        lines.push(format!("The daily audit repaired {} and left {left}.", audit.repaired));
    }
    context.output.result(&report, lines.join("\n"))
}

fn outcome(report: &CloseReport, verb: &str) -> String {
    let CloseReport { month, totals, tax, discounts, .. } = report;
    let (Some(first), Some(last)) = (&report.first_number, &report.last_number) else {
        return format!(
            "{month} {}.",
            if report.already_closed { "is already closed" } else { "has nothing to invoice" }
        );
    };
    let invoices = counted(report.issued - report.credit_notes, "invoice", "invoices");
    let credit_notes = match report.credit_notes {
        0 => String::new(),
        count => format!(" and {}", counted(count, "credit note", "credit notes")),
    };
    let numbers = if first == last { first.to_string() } else { format!("{first} to {last}") };

    let rides = counted(report.rides.unsigned_abs() as usize, "ride", "rides");
    let after_discounts =
        if any(discounts) { format!(", after loyalty discounts of {discounts}") } else { String::new() };
    format!(
        "{verb} {invoices}{credit_notes} for {month}: {numbers}.\n\
         {rides} for {totals}, of which {tax} is tax{after_discounts}."
    )
}

fn any(totals: &Totals) -> bool {
    totals.amounts().any(|money| money.amount != 0)
}

fn cautions(Closed { report, quarantined }: &Closed, farebox: &str) -> Vec<String> {
    let mut cautions = Vec::new();
    if report.late_lines > 0 {
        let late =
            counted(report.late_lines as usize, "late ride or correction waits", "late rides and corrections wait");
        cautions.push(format!("{late} for the next close."));
    }
    if *quarantined > 0 {
        let set_aside = counted(*quarantined, "ride is", "rides are");
        cautions.push(format!("{set_aside} in quarantine and on no invoice: see `{farebox} quarantine`."));
    }
    if !report.missing_seller_details.is_empty() {
        let keys = report.missing_seller_details.join(", ");
        cautions.push(format!("Documents will need these keys under [seller] in the settings: {keys}."));
    }
    if report.incomplete_buyers > 0 {
        let buyers = counted(report.incomplete_buyers, "buyer lacks", "buyers lack");
        cautions.push(format!("{buyers} a name or an address: see `{farebox} customers import`."));
    }
    cautions
}
