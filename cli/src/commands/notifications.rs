//! `farebox notifications` and `catch-up`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use farebox_notifications::ledger::Status;
use farebox_notifications::{BUILT_IN_WORDING, MessageKind, Preview, Report};
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{NotificationFilter, NotificationView};
use futures::TryStreamExt;
use serde_json::json;
use strum::VariantNames;

use super::Context;
use super::options::{DayRange, Listing};
use crate::output::{Listed, Value, counted, note, printable};
use crate::settings_file;

#[derive(clap::Args)]
pub struct Notifications {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send messages again, by id or all that have a status. A customer who got one gets it twice
    Resend {
        #[arg(value_name = "ID", required_unless_present = "status", conflicts_with_all = ["status", "kind", "customer", "from", "to"])]
        ids: Vec<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show a message with sample data, and send nothing
    Preview {
        #[arg(default_value = "receipt", value_parser = kinds())]
        kind: MessageKind,
        /// As for a customer with this language, such as de
        #[arg(long, value_name = "TAG")]
        language: Option<String>,
        /// Print the e-mail's HTML alone
        #[arg(long)]
        html: bool,
        /// Use these settings instead of the stored ones
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Print the built-in wording, to start your own from
    Wording,
}

#[derive(clap::Args)]
struct Filter {
    /// Only messages with this status
    #[arg(long, value_parser = PossibleValuesParser::new(Status::VARIANTS).try_map(|name| name.parse::<Status>()))]
    status: Option<Status>,
    /// Only messages of this kind
    #[arg(long, value_parser = kinds())]
    kind: Option<MessageKind>,
    /// Only this customer's
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    #[command(flatten)]
    days: DayRange,
}

fn kinds() -> impl TypedValueParser<Value = MessageKind> {
    PossibleValuesParser::new(MessageKind::VARIANTS).try_map(|name| name.parse())
}

impl From<Filter> for NotificationFilter {
    fn from(Filter { status, kind, customer, days }: Filter) -> Self {
        Self { status, kind, customer, days: days.into() }
    }
}

impl Notifications {
    pub async fn run(self, context: &Context) -> Result<()> {
        let Context { target, output } = context;
        match self.action {
            None => {
                let farebox = target.open().await?;
                let messages = queries::all(&farebox, NotificationFilter::from(self.filter)).await?;
                output.list(messages, self.listing.format, farebox.zone().await?).await
            }
            Some(Action::Resend { ids, filter }) => resend(ids, filter, context).await,
            Some(Action::Preview { kind, language, html, config }) => {
                let settings = match config {
                    Some(file) => settings_file::read(&file)?.settings()?,
                    None => target.peek().await?.newest_settings().await?,
                };
                farebox_notifications::check_settings(&settings)?;
                let preview = farebox_notifications::preview(&settings, kind, language)?;
                let Preview { subject, text, sms, .. } = &preview;
                let words = format!("Subject: {subject}\n\n{text}\n\nSMS: {sms}");
                output.result(&preview, if html { &preview.html } else { &words })
            }
            Some(Action::Wording) => output.result(&json!({ "toml": BUILT_IN_WORDING }), BUILT_IN_WORDING),
        }
    }
}

async fn resend(mut ids: Vec<String>, filter: Filter, context: &Context) -> Result<()> {
    let farebox = context.target.open().await?;
    if ids.is_empty() {
        ids = queries::all(&farebox, NotificationFilter::from(filter))
            .await?
            .map_ok(|view| view.id)
            .try_collect()
            .await?;
    }
    let Report { sent, skipped, .. } = commands::resend(&farebox, &ids).await?;
    let queued = counted(ids.len(), "message", "messages");
    let words = if context.target.is_stack() {
        format!("Queued {queued}, which the stack sends within five minutes.")
    } else {
        format!("Queued {queued}; {sent} sent, {skipped} skipped.")
    };
    context.output.result(&json!({"queued": ids.len(), "sent": sent, "skipped": skipped}), words)
}

/// Unlike other commands it has no work of its own, so messages that still wait are its failure.
pub async fn catch_up(context: &Context) -> Result<()> {
    if context.target.open().await?.catch_up_and_report().await?.delay.is_some() {
        bail!("messages still wait: `{} notifications --status waiting` lists them", context.target.command());
    }
    Ok(())
}

/// Tells the operator of messages that did not go out. A long command meets one delay again and again.
pub fn warn(report: &Report) {
    static LAST_DELAY: Mutex<Option<String>> = Mutex::new(None);
    let last = std::mem::replace(&mut *LAST_DELAY.lock().unwrap_or_else(PoisonError::into_inner), report.delay.clone());
    if let Some(delay) = &report.delay
        && last != report.delay
    {
        let delay = printable(delay);
        note(format_args!("note: the work is stored, but messages wait: {delay}; `farebox catch-up` tries again"));
    }
    for (count, what, status) in [(report.failed, "failed", "failed"), (report.unknown, "may be lost", "unknown")] {
        if count > 0 {
            let messages = counted(count, "message", "messages");
            note(format_args!("note: {messages} {what}: `farebox notifications --status {status}` says why"));
        }
    }
}

impl Listed for NotificationView {
    const COLUMNS: &[&str] = &["id", "at", "status", "kind", "about", "customerId", "channel", "via", "reason"];
    const NONE: &str = "No messages.";

    fn values(self) -> Vec<Value> {
        vec![
            Value::Text(self.id),
            Value::Time(self.at),
            Value::text(self.status),
            Value::text(self.kind),
            Value::Text(self.about),
            Value::Text(self.customer_id),
            Value::text(self.channel),
            Value::optional(self.via),
            Value::optional(self.reason),
        ]
    }
}
