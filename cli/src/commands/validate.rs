//! `farebox validate`.

use std::path::PathBuf;

use anyhow::Result;
use farebox_contract::{Event, Invalid, Submission};
use farebox_files::{InputFile, Row, Skipped};
use serde_json::json;

use super::{Context, Status};
use crate::output::{counted, note, printable};

#[derive(clap::Args)]
pub struct Validate {
    /// JSON Lines of events or plain rides, compressed or not; `-` is standard input
    file: PathBuf,
}

impl Validate {
    pub fn run(self, context: &Context) -> Result<Status> {
        let file = InputFile::events(&self.file)?;
        for Skipped { file, reason } in file.skipped() {
            note(printable(&format!("{file} is skipped: {reason}")));
        }
        let mut read = 0;
        let mut invalid = 0;
        for row in file {
            let Row { file: name, line, json, .. } = row?;
            read += 1;
            if let Err(reason) = json.and_then(|json| check(&json)) {
                invalid += 1;
                let found = json!({"line": line, "path": reason.field, "problem": reason.problem});
                context.output.result(&found, printable(&format!("{name}, line {line}: {reason}")))?;
            }
        }
        let summary = format!("Checked {}: {} invalid.", counted(read, "event", "events"), invalid);
        context.output.result(&json!({"read": read, "valid": read - invalid, "invalid": invalid}), summary)?;
        Ok(Status::after_rejecting(invalid))
    }
}

fn check(json: &str) -> Result<(), Invalid> {
    match Submission::read(json)? {
        Submission::Ride(_) => Ok(()),
        Submission::Event { .. } => Event::validate(json).map(drop),
    }
}
