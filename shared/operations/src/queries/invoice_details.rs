//! One invoice, credit note or draft.

use farebox_invoicing::Summary;
use farebox_invoicing::aggregate::Invoice;
use farebox_platform::Error;
use futures::TryStreamExt;
use serde::Serialize;

pub use super::invoice_history::HistoryEntry;
pub use super::invoice_lines::InvoiceLine;
use super::{LinesOf, all};
use crate::Farebox;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InvoiceDetails {
    #[serde(flatten)]
    pub summary: Summary,
    pub lines: Vec<InvoiceLine>,
}

pub async fn invoice(farebox: &Farebox, reference: &str) -> Result<Invoice, Error> {
    farebox.invoicing.invoice(reference).await
}

/// The invoice or credit note with this number, or the invoice with this id.
pub async fn summary(farebox: &Farebox, reference: &str) -> Result<Summary, Error> {
    let mut summaries = Summary::all_of(&invoice(farebox, reference).await?);
    let named = summaries.iter().position(|summary| summary.number.as_ref().is_some_and(|number| number.is(reference)));
    Ok(summaries.swap_remove(named.unwrap_or(0)).as_of(farebox.today().await?))
}

pub async fn invoice_details(farebox: &Farebox, reference: &str) -> Result<InvoiceDetails, Error> {
    let lines = all(farebox, LinesOf(reference.to_owned())).await?.try_collect().await?;
    Ok(InvoiceDetails { summary: summary(farebox, reference).await?, lines })
}
