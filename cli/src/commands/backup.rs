//! `farebox export`, `import` and `resume`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use farebox_contract::Code;
use farebox_files::PrivateFile;
use farebox_operations::admin;
use farebox_platform::{Error, Refusal};
use serde_json::json;

use super::{Context, audit};
use crate::output::{counted, note};

#[derive(clap::Args)]
pub struct Export {
    /// A file that does not exist yet, such as backup.jsonl.gz. It will hold contact data
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Import {
    /// A file that `farebox export` wrote
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Resume {
    /// The newest invoice or credit note that was ever sent out, from any store; `none` if there was none
    #[arg(long, value_name = "NUMBER")]
    last_number: String,
    /// Agree to skip this many numbers for good, whose documents were sent out and are not in this store
    #[arg(long, value_name = "COUNT", default_value_t = 0, hide_default_value = true)]
    skip: u64,
}

impl Export {
    pub async fn run(self, context: &Context) -> Result<()> {
        let unwritten = || format!("cannot write {}", self.file.display());
        anyhow::ensure!(!self.file.exists(), "{} exists already; choose another name", self.file.display());
        let farebox = context.target.snapshot().await?;
        let mut file = PrivateFile::create(&self.file).with_context(unwritten)?;
        let records = admin::export(&farebox, &mut file).await?;
        file.finish_as_new().with_context(unwritten)?;
        let words = format!("Exported {} to {}.", counted(records, "record", "records"), self.file.display());
        context.output.result(&json!({ "records": records }), words)
    }
}

impl Import {
    pub async fn run(self, context: &Context) -> Result<()> {
        let file = File::open(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        let imported = admin::import(&context.target.create().await?, file).await?;
        let last = imported.last_number.as_ref().map_or("none", |number| number.as_str());
        let words = format!(
            "Imported {}. Rides are charged from now on; issuing and mail are on hold.\n\
             Check that no number after this one was ever sent out, and confirm it:\n  \
             {} resume --last-number {last}",
            counted(imported.records, "record", "records"),
            context.target.command()
        );
        context.output.result(&imported, words)
    }
}

impl Resume {
    pub async fn run(self, context: &Context) -> Result<()> {
        let last = if self.last_number == "none" { None } else { Some(self.last_number.as_str()) };
        let mut warn = |difference| {
            note(format_args!("warning: {}", audit::in_words(&difference)));
            Ok(())
        };
        let farebox = context.target.open().await?;
        let lost = match admin::resume_skipping(&farebox, last, self.skip, &mut warn).await {
            // This remedy needs the count, so the code alone does not give it.
            Err(Error::Refused(Refusal { code: code @ Code::NumbersWouldBeSkipped, message })) => {
                let count = admin::numbers_to_skip(&farebox, last).await?;
                return Err(Error::refused(code, format!("{message}: add --skip {count}")).into());
            }
            resumed => resumed?,
        };
        let mut words = "Issuing and mail are on again.".to_owned();
        if lost > 0 {
            let lost = counted(lost as usize, "document that was sent out is", "documents that were sent out are");
            words += &format!(
                "\n{lost} not in this store. Their numbers are skipped, and a close will invoice their rides again."
            );
        }
        context.output.result(&json!({ "lostDocuments": lost }), words)
    }
}
