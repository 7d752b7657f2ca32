//! A bad row is reported and not quarantined: contact data stays in the one table from which it can be erased.

use anyhow::Result;
use farebox_contract::{Invalid, parse_json};
use farebox_customers::Update;
use farebox_files::{InputFile, Row};
use farebox_operations::commands;
use farebox_operations::{Farebox, admin, contact_update};
use serde::Serialize;

use crate::commands::options::{Import, scratch_store};
use crate::commands::watcher::{LeftOut, Watcher};
use crate::commands::{Context, Status};
use crate::output::counted;

const CONTACTS_IN_A_BATCH: usize = 5_000;

#[derive(clap::Args)]
pub struct ImportContacts {
    #[command(flatten)]
    import: Import,
    /// Store contact data for this customer even though they were erased
    #[arg(long, value_name = "ID")]
    revive: Vec<String>,
}

#[derive(Default, Serialize)]
struct Tally {
    read: usize,
    imported: usize,
    rejected: usize,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    tally: &'a Tally,
    #[serde(flatten)]
    left_out: LeftOut,
}

impl ImportContacts {
    pub async fn run(self, context: &Context) -> Result<Status> {
        let Import { file, form, rejects, dry_run, .. } = self.import;
        let mut file = InputFile::contacts(&file, &form.into())?;
        let mut watcher = Watcher::new(std::slice::from_ref(&file), rejects.as_ref())?;
        let farebox = if dry_run {
            admin::dry_run(&context.target.peek().await?, scratch_store()?)
        } else {
            context.target.create().await?
        };
        let mut tally = Tally::default();
        loop {
            let rows = file.by_ref().take(CONTACTS_IN_A_BATCH).collect::<Result<Vec<_>, _>>()?;
            if rows.is_empty() {
                break;
            }
            let mut updates = Vec::new();
            for (row, checked) in rows.iter().zip(check(&farebox, &rows, &self.revive).await?) {
                match checked {
                    Ok(update) => updates.push(update),
                    Err(reason) => watcher.reject(&row.file, row.line, &row.text, &reason)?,
                }
            }
            commands::update_contacts(&farebox, &updates).await?;
            tally.read += rows.len();
            tally.imported += updates.len();
            tally.rejected += rows.len() - updates.len();
            watcher.show(counted(tally.imported, "contact", "contacts"));
        }
        let report = Report { tally: &tally, left_out: watcher.left_out() };
        watcher.finish()?;
        farebox.send_waiting().await;
        let counts = format!("{}; {} rejected.", counted(tally.imported, "contact", "contacts"), tally.rejected);
        if dry_run {
            context.output.result(&report, format!("Would import {counts}\nThis was a dry run: nothing is stored."))?;
        } else {
            context.output.result(&report, format!("Imported {counts}"))?;
        }
        Ok(Status::after_rejecting(tally.rejected))
    }
}

/// For each row, its update or the reason to reject it.
async fn check(farebox: &Farebox, rows: &[Row], revive: &[String]) -> Result<Vec<Result<Update, Invalid>>> {
    let read = |row: &Row| {
        let update = contact_update(parse_json(row.json.as_ref().map_err(Invalid::clone)?)?)?;
        let is_revived = revive.iter().any(|id| id == update.customer_id());
        Ok(if is_revived { update.reviving() } else { update })
    };
    let mut checked: Vec<Result<Update, Invalid>> = rows.iter().map(read).collect();
    let valid: Vec<_> = checked.iter().flatten().cloned().collect();
    let refusals = commands::contact_refusals(farebox, &valid).await?;
    for (update, refusal) in checked.iter_mut().filter(|update| update.is_ok()).zip(refusals) {
        if let Some(refusal) = refusal {
            *update = Err(refusal);
        }
    }
    Ok(checked)
}
