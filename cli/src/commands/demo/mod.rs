//! A store with some months of made-up business, to look around in.

mod riders;
mod stand_ins;
mod story;

use std::sync::Arc;

use anyhow::{Result, ensure};
use farebox_operations::Farebox;
use jiff::Timestamp;
use serde_json::json;

use super::Context;
use super::serve::Serve;
use crate::output::note;
use stand_ins::{MailServer, StoryClock};

#[derive(clap::Args)]
#[command(after_help = "The store is farebox-demo, or the new folder that --data names. Remove it to begin afresh.")]
pub struct Demo {
    /// Make the store, and do not serve it
    #[arg(long)]
    no_serve: bool,
    #[command(flatten)]
    serve: Serve,
}

impl Demo {
    pub async fn run(self, context: &Context) -> Result<()> {
        let context = Context { target: context.target.for_demo()?, output: context.output };
        let target = &context.target;
        if target.exists() {
            let is_a_demo = is_a_demo(&target.existing().await?).await?;
            ensure!(
                is_a_demo,
                "{} holds a store that is no finished demo; name a new folder with --data",
                target.label()
            );
        } else {
            note(format_args!("Making up {} months of rides, invoices and payments…", story::MONTHS));
            let clock = Arc::new(StoryClock::default());
            let farebox = target.create_new(clock.clone(), Arc::new(MailServer::default()))?;
            story::play(&farebox, &clock, Timestamp::now()).await?;
        }
        let hint = format!("The demo is in {}. Try `{} invoices`.", target.label(), target.command());
        if self.no_serve {
            return context.output.result(&json!({ "data": target.label() }), hint);
        }
        note(hint);
        self.serve.serve(&context).await
    }
}

/// The story's last step leaves its mark in the settings.
async fn is_a_demo(farebox: &Farebox) -> Result<bool> {
    let newest = farebox.applied_settings(None).await?;
    Ok(newest.is_some_and(|applied| applied.source.toml.starts_with(story::MARK)))
}
