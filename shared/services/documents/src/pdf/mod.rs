//! The order of the parts of a PDF.

mod file;
mod font;
mod heading;
mod lines;
mod sheets;
mod text;
mod totals;

use farebox_contract::Money;
use farebox_invoicing::{Document, DocumentKind};
use farebox_platform::Error;

use crate::missing::refuse_missing;
use sheets::Sheets;

/// It needs the seller's name and address. A buyer without contact data is shown by customer id.
pub fn pdf(document: &Document) -> Result<Vec<u8>, Error> {
    let seller = &document.parties.seller;
    refuse_missing("PDF", document, &seller.missing(), &[])?;
    let mut sheets = Sheets::new();
    for row in heading::rows(document) {
        sheets.add(&[row], &[]);
    }
    lines::add(&mut sheets, document);
    sheets.add(&totals::sums(document)?, &[]);
    sheets.add(&totals::tax_by_rate(document), &[]);
    let title = format!("{} {}", kind(document), document.number);
    Ok(sheets.finish(&title, &format!("{title} · {}", seller.name.as_deref().unwrap_or_default()))?)
}

fn kind(document: &Document) -> &'static str {
    match document.kind {
        DocumentKind::Invoice => "Invoice",
        DocumentKind::CreditNote => "Credit note",
    }
}

fn tax_name(document: &Document) -> &'static str {
    if document.parties.seller.vat_id.is_some() { "VAT" } else { "Tax" }
}

fn money(document: &Document, amount: i64) -> Money {
    Money::new(amount, document.currency)
}
