//! What the terminal shows while files are read.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use farebox_contract::Invalid;
use farebox_files::{InputFile, Progress, Rejects, Skipped, Unread};
use farebox_operations::{RunObserver, RunReport};
use farebox_platform::delivery::{Message, Origin};
use farebox_platform::{Error, Fault};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::output::{counted, note, one_line, printable};
use crate::remedy;
use crate::target::Target;

/// The rest are in quarantine and in the rejects file.
const REJECTS_SHOWN: usize = 10;

/// Shows progress on a terminal, and reports what is not read and what is rejected.
pub struct Watcher {
    bar: ProgressBar,
    inputs: Vec<Progress>,
    rejects: Option<Rejects>,
    rejected: usize,
    unread: Vec<UnreadColumns>,
    skipped: Vec<Skipped>,
    /// The command that reaches this store, for remedies.
    command: String,
}

/// What an import has not read, for `--json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LeftOut {
    pub unread_columns: Vec<String>,
    pub skipped_files: Vec<Skipped>,
}

struct UnreadColumns {
    file: String,
    columns: Unread,
    already_named: usize,
}

impl UnreadColumns {
    fn name_new_ones(&mut self) {
        let names = self.columns.names();
        let new: Vec<_> = names[self.already_named..].iter().map(|name| format!("{name:?}")).collect();
        if !new.is_empty() {
            note(one_line(&format!("{}: columns that are not read: {}", self.file, new.join(", "))));
        }
        self.already_named = names.len();
    }
}

impl Watcher {
    pub fn new(files: &[InputFile], rejects: Option<&PathBuf>) -> Result<Self> {
        let create = |path: &PathBuf| {
            let mut layouts = files.iter().flat_map(InputFile::layouts);
            let layout = layouts.next().context("--rejects needs a file to read")?;
            ensure!(
                layouts.all(|other| other == layout),
                "--rejects needs files of one form: run them one by one, unpacking any archive or workbook first"
            );
            Rejects::create(path, &layout).with_context(|| format!("cannot write {}", path.display()))
        };
        let rejects = rejects.map(create).transpose()?;
        let inputs: Vec<_> = files.iter().map(InputFile::progress).collect();
        let bar = match inputs.iter().map(Progress::total).sum() {
            Some(bytes) => {
                ProgressBar::new(bytes).with_style(ProgressStyle::with_template("{bar:30} {percent}%  {msg}")?)
            }
            None => ProgressBar::new_spinner(),
        };
        let skipped: Vec<_> = files.iter().flat_map(InputFile::skipped).cloned().collect();
        for Skipped { file, reason } in &skipped {
            note(one_line(&format!("{file} is skipped: {reason}")));
        }
        let unread_of =
            |file: &InputFile| UnreadColumns { file: file.name().into(), columns: file.unread(), already_named: 0 };
        let mut unread: Vec<_> = files.iter().map(unread_of).collect();
        unread.iter_mut().for_each(UnreadColumns::name_new_ones);
        Ok(Self { bar, inputs, rejects, rejected: 0, unread, skipped, command: "farebox".into() })
    }

    /// Makes remedies name the command that reaches this target.
    pub fn for_target(self, target: &Target) -> Self {
        Self { command: target.command(), ..self }
    }

    pub fn left_out(&self) -> LeftOut {
        let mut unread_columns = Vec::new();
        for name in self.unread.iter().flat_map(|unread| unread.columns.names()) {
            if !unread_columns.contains(&name) {
                unread_columns.push(name);
            }
        }
        LeftOut { unread_columns, skipped_files: self.skipped.clone() }
    }

    pub fn finish(mut self) -> Result<()> {
        self.bar.finish_and_clear();
        // JSON Lines from a pipe show their keys only as they arrive.
        self.unread.iter_mut().for_each(UnreadColumns::name_new_ones);
        if self.rejected > REJECTS_SHOWN {
            note(format_args!("… and {}", counted(self.rejected - REJECTS_SHOWN, "more row", "more rows")));
        }
        self.rejects.map_or(Ok(()), Rejects::finish).context("cannot write the rejects file")
    }

    pub fn reject(&mut self, file: &str, line: u64, text: &str, reason: &Invalid) -> Result<(), Fault> {
        self.rejected += 1;
        if self.rejected <= REJECTS_SHOWN {
            let shown = remedy::explain(format!("{file}, line {line}: {reason}"), Some(reason.code), &self.command);
            self.bar.suspend(|| note(printable(&shown)));
        }
        let Some(rejects) = &mut self.rejects else { return Ok(()) };
        let written = rejects.write(text, &reason.to_string());
        written.map_err(|error| Fault::new(format!("cannot write the rejects file: {error}")))
    }

    pub fn show(&self, done: String) {
        self.bar.set_position(self.inputs.iter().map(Progress::read).sum());
        self.bar.set_message(done);
    }
}

impl RunObserver for Watcher {
    fn rejected(&mut self, message: &Message, reason: &Invalid) -> Result<(), Error> {
        let Some(Origin { file, line, text }) = &message.origin else { return Ok(()) };
        Ok(self.reject(file, *line, text, reason)?)
    }

    fn progressed(&mut self, report: &RunReport) {
        self.show(counted(report.read, "row", "rows"));
    }

    fn catching_up(&mut self) {
        self.show(format!("{}; booking them", self.bar.message()));
    }
}
