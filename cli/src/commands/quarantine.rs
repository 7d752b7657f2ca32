//! `farebox quarantine`.

use anyhow::Result;
use farebox_billing::Reason;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{QuarantineFilter, QuarantineView, RetryReport};
use futures::TryStreamExt;
use serde_json::json;

use super::options::{DayRange, Listing};
use super::{Context, Status, adjust};
use crate::output::{Listed, Value, counted, printable};
use crate::settings_file;

#[derive(clap::Args)]
#[command(mut_arg("from", |from| from.global(true)), mut_arg("to", |to| to.global(true)))]
pub struct Quarantine {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show an entry with its original text
    Show {
        /// The entry's id, from the list
        id: String,
    },
    /// Deliver entries again, once their cause is mended; without ids, all of them
    Retry {
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Every entry, which is also the default
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
    /// Take a corrected ride in place of the one that was charged
    Accept {
        /// The entry's id, from the list
        id: String,
        /// Why. The customer sees it
        #[arg(long, value_name = "TEXT", default_value = "The ride's details were corrected")]
        reason: String,
    },
    /// Delete entries for good
    Dismiss {
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<String>,
        /// Every entry that the filters match
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

// Global, so that a filter counts before or after the subcommand, and `dismiss` cannot overlook one.
#[derive(clap::Args)]
struct Filter {
    /// Only entries that name this customer, or one of their invoices
    #[arg(long, global = true, value_name = "ID")]
    customer: Option<String>,
    /// Only entries that name this rental
    #[arg(long, global = true, value_name = "ID")]
    rental: Option<String>,
    #[command(flatten)]
    days: DayRange,
}

impl Filter {
    fn among(self, ids: Vec<String>) -> QuarantineFilter {
        QuarantineFilter { ids, customer: self.customer, rental: self.rental, days: self.days.into() }
    }
}

impl Quarantine {
    pub async fn run(self, context: &Context) -> Result<Status> {
        let farebox = context.target.open().await?;
        let output = context.output;
        match self.action {
            None => {
                let entries = queries::all(&farebox, self.filter.among(Vec::new())).await?;
                output.list(entries, self.listing.format, farebox.zone().await?).await?;
            }
            Some(Action::Show { id }) => {
                let mut entries = queries::all(&farebox, self.filter.among(vec![id])).await?;
                while let Some(entry) = entries.try_next().await? {
                    output.result(&entry, describe(&entry, &context.target.command()))?;
                }
            }
            Some(Action::Retry { ids, .. }) => {
                settings_file::refuse_unapplied(&farebox, &context.target).await?;
                let report = commands::retry_quarantined(&farebox, self.filter.among(ids)).await?;
                output.result(&report, summary(&report, context))?;
                return Ok(Status::after_rejecting(report.rejected));
            }
            Some(Action::Accept { id, reason }) => {
                settings_file::refuse_unapplied(&farebox, &context.target).await?;

                adjust::show(commands::accept_quarantined(&farebox, &id, &Reason::new(&reason)?).await?, context)?;
            }
            Some(Action::Dismiss { ids, .. }) => {
                let dismissed = commands::dismiss_quarantined(&farebox, self.filter.among(ids)).await?;
                let words = format!("Dismissed {}.", counted(dismissed, "entry", "entries"));
                output.result(&json!({ "dismissed": dismissed }), words)?;
            }
        }
        Ok(Status::Done)
    }
}

fn summary(report: &RetryReport, context: &Context) -> String {
    let left = format!("{} left quarantine.", counted(report.resolved, "entry", "entries"));
    match report.rejected {
        0 => left,
        count => format!(
            "{left}\n{} still rejected or refused: `{} quarantine` says why. A row that could not be read must be mended in its file; \
             run that again, and dismiss the entry.",
            counted(count, "is", "are"),
            context.target.command()
        ),
    }
}

fn describe(entry: &QuarantineView, farebox: &str) -> String {
    let QuarantineView { id, consumer, at, bytes, sha256, .. } = entry;
    let mut lines = vec![printable(&entry.reason).into_owned()];
    if entry.acceptable {
        lines.push(format!("`{farebox} quarantine accept {id}` takes this ride in place of the one that was charged."));
    }
    lines.push(format!("Set aside by {consumer} at {at:.0}; {bytes} bytes, SHA-256 {sha256}"));
    format!("{}\n\n{}", lines.join("\n"), printable(&entry.text))
}

impl Listed for QuarantineView {
    const COLUMNS: &[&str] = &["id", "at", "consumer", "rentalId", "reason"];
    const NONE: &str = "Nothing is in quarantine.";

    fn values(self) -> Vec<Value> {
        let mut reason = self.reason;
        if self.acceptable {
            reason.push_str(" (see `quarantine accept`)");
        }
        vec![
            Value::Text(self.id),
            Value::Time(self.at),
            Value::Text(self.consumer),
            Value::optional(self.rental_id),
            Value::Text(reason),
        ]
    }
}
