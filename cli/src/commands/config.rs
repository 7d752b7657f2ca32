//! `farebox config`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use farebox_billing::Reason;
use farebox_operations::admin;
use farebox_operations::{ApplyOptions, ApplyReport, Repricing};
use serde_json::json;

use super::Context;
use super::options::scratch_store;
use crate::output::{counted, note, printable};
use crate::settings_file;

#[derive(clap::Subcommand)]
pub enum Config {
    /// Check a settings file and store it, with the files it names, as a new version
    Apply(Apply),
    /// Print the stored settings
    Show(Show),
}

#[derive(clap::Args)]
pub struct Apply {
    /// The settings file
    #[arg(default_value = "farebox.toml")]
    file: PathBuf,
    /// Adjust every charge whose price these settings change
    #[arg(long)]
    reprice: bool,
    /// Show what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Why charges are repriced. Customers see it
    #[arg(long, value_name = "TEXT", default_value = "The tariff was corrected", requires = "reprice")]
    reason: String,
}

#[derive(clap::Args)]
pub struct Show {
    /// An earlier version
    #[arg(long, value_name = "N")]
    version: Option<u64>,
    /// Print this file, which the settings name, in their place
    #[arg(long, value_name = "NAME")]
    file: Option<String>,
}

impl Config {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Apply(apply) => apply.run(context).await,
            Self::Show(show) => show.run(context).await,
        }
    }
}

impl Apply {
    async fn run(self, context: &Context) -> Result<()> {
        let source = settings_file::read(&self.file)?;
        let farebox = if self.dry_run {
            admin::dry_run(&context.target.peek().await?, scratch_store()?)
        } else {
            context.target.create().await?
        };
        let reprice = if self.reprice { Some(Reason::new(&self.reason)?) } else { None };
        let is_real_on_a_stack = !self.dry_run && context.target.is_stack();
        if is_real_on_a_stack && (self.reprice || admin::changes_tariff_in_force(&farebox, &source).await?) {
            note("A change of tariff waits 90 seconds, until no function can still use the old one.");
        }
        let report = admin::apply_settings(&farebox, source, ApplyOptions { reprice }).await?;
        if !report.undecided_plans.is_empty() {
            note(format_args!(
                "note: the price of these plans may be that of a pass, so their rides go to quarantine until you list them \
                 under `flat` or `passes`: {}",
                printable(&report.undecided_plans.join(", "))
            ));
        }
        context.output.result(&report, self.summary(&report)?)
    }

    fn summary(&self, report: &ApplyReport) -> Result<String> {
        let version = report.version;
        let mut text = match (report.changed, self.dry_run) {
            (false, _) => format!("These settings are already in force, as version {version}."),
            (true, true) => format!("These settings are valid, and would become version {version}."),
            (true, false) => format!("These settings are now in force, as version {version}."),
        };
        if report.builtin_tariff {
            write!(text, "\nRides cost the built-in 0.50 EUR for each started quarter of an hour.")?;
        }
        if let Some(Repricing { adjusted, before, after, kept }) = &report.repricing {
            let verb = if self.dry_run { "Would adjust" } else { "Adjusted" };
            match adjusted {
                0 => write!(text, "\nNo charge's price changes.")?,
                _ => write!(text, "\n{verb} {}, from {before} to {after}.", counted(*adjusted, "charge", "charges"))?,
            }
            if *kept > 0 {
                write!(text, "\n{} the amount that was set by hand.", counted(*kept, "charge keeps", "charges keep"))?;
            }
        }
        Ok(text)
    }
}

impl Show {
    async fn run(self, context: &Context) -> Result<()> {
        let Some(applied) = context.target.peek().await?.applied_settings(self.version).await? else {
            if let Some(version) = self.version {
                bail!("there is no version {version} of the settings");
            }
            return context.output.result(&json!({"version": 0}), "# No settings have been applied.");
        };
        let version = applied.version;
        let at = applied.at;
        let source = &applied.source;
        let words = match &self.file {
            Some(name) => source.files.get(name).with_context(|| format!("version {version} names no file {name}"))?,
            None => &format!("# Version {version}, applied at {at:.0}\n{}", source.toml),
        };
        context
            .output
            .result(&json!({"version": version, "appliedAt": at, "toml": source.toml, "files": source.files}), words)
    }
}
