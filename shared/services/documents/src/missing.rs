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
        let (columns, customer) = (buyer.join(", "), &document.customer_id);
        needs.push(format!("the {columns} of customer {customer:?} (add to their contact data)"));
    }
    match needs.is_empty() {
        true => Ok(()),
        false => Err(Error::refused(
            Code::DetailsMissing,
            format!("the {format} of {} needs {}", document.number, needs.join(" and ")),
        )),
    }
}
