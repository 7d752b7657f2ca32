use anyhow::Result;
use farebox_contract::{Month, Totals};
use farebox_invoicing::CloseReport;
use farebox_operations::Closed;
use farebox_operations::commands;
use farebox_operations::jobs;
use jiff::Timestamp;

use super::Context;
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
        let closed = commands::close(&farebox, self.month, self.dry_run).await?;
        let mut lines = vec![outcome(&closed.report, self.dry_run)];
        lines.extend(cautions(&closed, &context.target.command()));
        context.output.result(&closed, lines.join("\n"))
    }
}

pub async fn tick(context: &Context) -> Result<()> {
    let farebox = context.target.open().await?;
    settings_file::refuse_unapplied(&farebox, &context.target).await?;
    let report = jobs::tick(&farebox, Timestamp::MAX).await?;
    let mut lines: Vec<_> = report.closes.iter().map(|close| outcome(close, false)).collect();
    lines.push(format!("{} overdue.", counted(report.overdue, "invoice became", "invoices became")));
    lines.extend(report.audit.as_ref().map(|audit| {
        format!(
            "The daily audit repaired {} and left {}.",
            audit.repaired,
            counted(audit.differences, "difference", "differences")
        )
    }));
    context.output.result(&report, lines.join("\n"))
}

fn outcome(report: &CloseReport, dry_run: bool) -> String {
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
    let verb = if dry_run { "Would issue" } else { "Issued" };
    let rides = counted(report.rides.unsigned_abs() as usize, "ride", "rides");
    let after_discounts = match any(discounts) {
        true => format!(", after loyalty discounts of {discounts}"),
        false => String::new(),
    };
    format!(
        "{verb} {invoices}{credit_notes} for {month}: {numbers}.\n\
         {rides} for {totals}, of which {tax} is tax{after_discounts}."
    )
}

fn any(totals: &Totals) -> bool {
    totals.amounts().any(|money| money.amount != 0)
}

fn cautions(Closed { report, quarantined }: &Closed, farebox: &str) -> impl Iterator<Item = String> {
    let late = counted(report.late_lines as usize, "late ride or correction waits", "late rides and corrections wait");
    let seller = report.missing_seller_details.join(", ");
    let buyers = counted(report.incomplete_buyers, "buyer lacks", "buyers lack");
    let set_aside = counted(*quarantined, "ride is", "rides are");
    let cautions = [
        (report.late_lines > 0, format!("{late} for the next close.")),
        (*quarantined > 0, format!("{set_aside} in quarantine and on no invoice: see `{farebox} quarantine`.")),
        (!seller.is_empty(), format!("Documents will need these keys under [seller] in the settings: {seller}.")),
        (report.incomplete_buyers > 0, format!("{buyers} a name or an address: see `{farebox} customers import`.")),
    ];
    cautions.into_iter().filter(|(applies, _)| *applies).map(|(_, caution)| caution)
}
