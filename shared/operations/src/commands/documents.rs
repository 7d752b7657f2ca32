//! Renders invoices and credit notes as files. The first rendering may store details of the buyer.

use std::num::NonZero;

use farebox_contract::Month;
use farebox_documents::Format;
use farebox_invoicing::{Document, Summary};
use farebox_platform::{Error, Fault};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};

use crate::queries;
use crate::{Farebox, InvoiceFilter};

/// Hides a stack's latency.
const REQUESTS_AT_ONCE: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocumentFile {
    /// Safe as a file name.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file, or the reason why that one cannot be made.
type Made = Result<DocumentFile, Error>;

/// Details that were supplied after issue become part of the invoice before anyone sees them on a document.
pub async fn render(farebox: &Farebox, number: &str, format: Format) -> Result<DocumentFile, Error> {
    let document = farebox.invoicing.document(number).await?;
    let file = make(&document, format)?;
    farebox.invoicing.freeze_details(&document).await?;
    Ok(file)
}

/// Renders a month's invoices and credit notes on all cores, in the order of their numbers.
/// The outer error is the store's and ends the export. The inner one concerns one file.
pub async fn export_documents<'a>(
    farebox: &'a Farebox,
    month: Month,
    formats: &'a [Format],
) -> Result<BoxStream<'a, Result<Made, Error>>, Error> {
    let read = move |number: String| async move { farebox.invoicing.document(&number).await };
    let render = move |document: Document| async move {
        let formats = formats.to_vec();
        let work = move || (formats.into_iter().map(|format| make(&document, format)).collect(), document);
        Ok(tokio::task::spawn_blocking(work).await.map_err(Fault::new)?)
    };
    let freeze = move |(files, document): (Vec<Made>, Document)| async move {
        if files.iter().any(Result::is_ok) {
            farebox.invoicing.freeze_details(&document).await?;
        }
        Ok::<_, Error>(stream::iter(files).map(Ok))
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let summaries = queries::all(farebox, InvoiceFilter { period: Some(month), ..InvoiceFilter::default() }).await?;
    let number = |summary: Summary| future::ok(summary.number.map(|number| number.to_string()));
    let documents = summaries.try_filter_map(number).map_ok(read).try_buffered(REQUESTS_AT_ONCE);
    let rendered = documents.map_ok(render).try_buffered(2 * cores);
    Ok(rendered.map_ok(freeze).try_buffered(REQUESTS_AT_ONCE).try_flatten().boxed())
}

fn make(document: &Document, format: Format) -> Made {
    Ok(DocumentFile { name: format.file_name(document), bytes: format.render(document)? })
}
