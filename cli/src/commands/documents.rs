//! `farebox invoice pdf`, `invoice ubl` and `invoices export`.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use farebox_contract::Month;
use farebox_documents::Format;
use farebox_files::PrivateFile;
use farebox_operations::commands;
use futures::TryStreamExt;
use indicatif::ProgressBar;
use serde_json::json;

use super::{Context, Status};
use crate::output::{counted, note, printable};
use crate::remedy;

/// On a terminal. A log gets them all.
const REFUSALS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Single {
    /// The number of an invoice or a credit note
    number: String,
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Write all of a month's invoices and credit notes into a folder
    Export {
        #[arg(value_name = "YYYY-MM")]
        month: Month,
        /// It is made if it does not exist
        #[arg(long, value_name = "DIR")]
        output: PathBuf,
        /// Only this kind [default: both]
        #[arg(long, value_parser = PossibleValuesParser::new(["pdf", "ubl"]).try_map(|kind| kind.parse::<Format>()))]
        kind: Option<Format>,
    },
}

impl Single {
    pub async fn write(self, format: Format, context: &Context) -> Result<()> {
        let file = commands::render(&context.target.open().await?, &self.number, format).await?;
        write(&self.output, &file.bytes)?;
        let path = self.output.display().to_string();
        context.output.result(&json!({ "file": path }), printable(&format!("Wrote {path}.")))
    }
}

impl Action {
    pub async fn run(self, context: &Context) -> Result<Status> {
        let Self::Export { month, output, kind } = self;
        let farebox = context.target.open().await?;
        let formats = kind.map_or(Format::ALL.to_vec(), |kind| vec![kind]);
        let mut files = commands::export_documents(&farebox, month, &formats).await?;
        make_private_folder(&output).with_context(|| format!("cannot make the folder {}", output.display()))?;

        let bar = ProgressBar::new_spinner();
        let mut written = 0;
        let mut refused = 0;
        while let Some(made) = files.try_next().await? {
            match made {
                Ok(file) => {
                    write(&output.join(file.name), &file.bytes)?;
                    written += 1;
                }
                Err(why) => {
                    refused += 1;
                    if refused <= REFUSALS_SHOWN || bar.is_hidden() {
                        let why = remedy::explain(&why, Some(why.code()), &context.target.command());
                        bar.suspend(|| note(printable(&why)));
                    }
                }
            }
            bar.set_message(counted(written + refused, "document", "documents"));
        }
        bar.finish_and_clear();
        if refused > REFUSALS_SHOWN && !bar.is_hidden() {
            note("… and more: add `2> FILE` to get them all");
        }

        let wrote = format!("Wrote {} for {month} into {}.", counted(written, "file", "files"), output.display());
        let words = match (written, refused) {
            (0, 0) => format!("{month} has no invoices: see `{} close {month}`.", context.target.command()),
            (_, 0) => wrote,
            _ => format!("{wrote} {} not be made.", counted(refused, "file could", "files could")),
        };
        context.output.result(&json!({ "written": written, "refused": refused }), printable(&words))?;
        Ok(Status::after_rejecting(refused))
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let unwritten = || format!("cannot write {}", path.display());
    let mut file = PrivateFile::create(path).with_context(unwritten)?;
    file.write_all(bytes).with_context(unwritten)?;
    file.finish().with_context(unwritten)
}

fn make_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}
