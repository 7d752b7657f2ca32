//! `farebox payments`.

use anyhow::Result;
use farebox_files::{InputFile, ReadOptions, StatusMapping};
use farebox_operations::admin;

use super::feed::{Fed, Feed};
use super::options::{Import, scratch_store};
use super::{Context, Status};

#[derive(clap::Subcommand)]
pub enum Payments {
    /// Record payments from a file with the columns paymentId, invoiceNumber, amount, currency and, if you like, status
    #[group(skip)]
    Import {
        #[command(flatten)]
        import: Import,
        /// Leave this column unread: it says nothing about whether money arrived
        #[arg(long = "ignore-column", value_name = "HEADER", allow_hyphen_values = true)]
        ignored_columns: Vec<String>,
        /// What a word in the status column means, such as Gebucht=approved
        #[arg(long = "status", value_name = "WORD=approved|declined|reversed", allow_hyphen_values = true)]
        statuses: Vec<StatusMapping>,
    },
}

impl Payments {
    pub async fn run(self, context: &Context) -> Result<Status> {
        let Self::Import { import: Import { file, form, rejects, dry_run }, ignored_columns, statuses } = self;
        let options = ReadOptions { ignored_columns, statuses, ..form.into() };
        let files = vec![InputFile::payments(&file, &options)?];
        let farebox = if dry_run {
            admin::dry_run(&context.target.open().await?, scratch_store()?)
        } else {
            context.target.create().await?
        };
        Feed { what: Fed::Payments, files, rejects, dry_run }.run(&farebox, context).await
    }
}
