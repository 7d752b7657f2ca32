//! Feeds opened files to farebox, and tells the operator how it goes.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use farebox_files::InputFile;
use farebox_intake::payment_event;
use farebox_operations::commands;
use farebox_operations::{Farebox, RunReport, Submitted};
use farebox_platform::{Error, Fault};
use indicatif::HumanCount;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::submission::submission;
use super::watcher::{LeftOut, Watcher};
use super::{Context, Status};
use crate::output::{Table, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Fed {
    Rides,
    Payments,
}

pub struct Feed {
    pub what: Fed,
    pub files: Vec<InputFile>,
    pub rejects: Option<PathBuf>,
    pub dry_run: bool,
}

#[derive(Serialize)]
struct Reported<'a> {
    #[serde(flatten)]
    report: &'a RunReport,
    #[serde(flatten)]
    left_out: LeftOut,
}

impl Feed {
    pub async fn run(mut self, farebox: &Farebox, context: &Context) -> Result<Status> {
        let mut watcher = Watcher::new(&self.files, self.rejects.as_ref())?.for_target(&context.target);
        let mut report = RunReport::default();
        let what = self.what;
        let input = std::mem::take(&mut self.files).into_iter().flat_map(move |file| messages(file, what));
        let result = commands::run(farebox, input, &mut report, &mut watcher).await;
        let left_out = watcher.left_out();
        let finished = watcher.finish();
        if result.is_ok() || report.read > 0 {
            context.output.result(&Reported { report: &report, left_out }, summary(&report, &self, context)?)?;
        }
        result.context("the run stopped; running it again does what is left, and nothing twice")?;
        finished?;
        Ok(Status::after_rejecting(report.rejected))
    }
}

fn messages(file: InputFile, what: Fed) -> impl Iterator<Item = Result<Submitted, Error>> {
    file.map(move |row| {
        let mut row = row.map_err(Fault::new)?;
        if what == Fed::Payments {
            row.json = row.json.and_then(payment_event);
        }
        Ok(submission(row.file.clone(), row))
    })
}

fn summary(report: &RunReport, feed: &Feed, context: &Context) -> Result<String> {
    let charged = if feed.dry_run { "Would charge" } else { "Charged" };
    let mut table = Table::new(TimeZone::UTC);
    let mut line = |label: &str, count: usize, remark: String| {
        table.row([Value::text(label), Value::number(HumanCount(count as u64)), Value::Text(remark)]);
    };
    line("Read", report.read, String::new());
    if feed.what == Fed::Rides {
        line(
            charged,
            report.charged,
            if report.charged > 0 { format!("for {}", report.totals) } else { String::new() },
        );
    }
    let set_aside = match &feed.rejects {
        Some(path) => format!("written to {}", path.display()),
        None if feed.dry_run => "would go to quarantine".into(),
        None => format!("see `{} quarantine`", context.target.command()),
    };
    let others = [
        (if feed.dry_run { "Would record" } else { "Recorded" }, report.applied, "payments".into()),
        ("Duplicates", report.duplicates, "seen before".into()),
        ("Ignored", report.ignored, "events that farebox does not act on".into()),
        ("Rejected", report.rejected, set_aside),
    ];
    for (label, count, remark) in others {
        if count > 0 {
            line(label, count, remark);
        }
    }
    let mut text = table.to_string();
    if feed.dry_run {
        write!(text, "This was a dry run: nothing is stored.")?;
    }
    Ok(text)
}
