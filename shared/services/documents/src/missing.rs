//! The refusal of a document that lacks details of its seller or buyer.

use farebox_contract::Code;
use farebox_invoicing::Document;
use farebox_platform::Error;

/// Refuses a document that lacks `[seller]` keys or contact columns, and says how to supply them.
pub(crate) fn refuse_missing(format: &str, document: &Document, seller: &[&str], buyer: &[&str]) -> Result<(), Error> {
    let mut needs = Vec::new();
    if !seller.is_empty() {
        let keys = seller.join(", ");
        needs.push(format!("the seller's {keys} (add to [seller] in the settings)"));
    }
    if !buyer.is_empty() {
        let columns = buyer.join(", ");
        let customer = &document.customer_id;
        needs.push(format!("the {columns} of customer {customer:?} (add to their contact data)"));
    }
    if needs.is_empty() {
        return Ok(());
    }
    let why = format!("the {format} of {} needs {}", document.number, needs.join(" and "));
    Err(Error::refused(Code::DetailsMissing, why))
}
