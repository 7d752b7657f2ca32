use anyhow::Result;
use farebox_files::InputFile;

use super::feed::{Fed, Feed};
use super::options::Import;
use super::{Context, Status};

#[derive(clap::Subcommand)]
pub enum Payments {
    /// Record payments from a file with the columns paymentId, invoiceNumber, amount, currency and, if you like, status
    Import(Import),
}

impl Payments {
    pub async fn run(self, context: &Context) -> Result<Status> {
        let Self::Import(Import { file, form, rejects, .. }) = self;
        let files = vec![InputFile::payments(&file, &form.into())?];
        Feed { what: Fed::Payments, files, rejects, dry_run: false }.run(&context.target.create().await?, context).await
    }
}
