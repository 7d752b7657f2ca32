//! What a caller of the API can do about a refusal.

use farebox_contract::Code;

/// `None` where the message says it all.
pub fn remedy(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::ContactStillNeeded => "deal with that first, or erase all the same with force=true",
        Code::CustomerErased => "to store contact data again, add revive=true",
        Code::DetailsMissing => "PATCH /v1/customer/contact sets a customer's details, and an operator the seller's",
        Code::DocumentTooLarge => "an operator can get it in the console or at the command line",
        Code::ImportUnfinished => "an operator must finish the import of this store",
        Code::NewerRecord => {
            "a newer release has stored a record that this one cannot change, so an operator must upgrade"
        }
        Code::NoSettings => "an operator must apply settings first",
        Code::OnHold => "an operator must confirm it",
        Code::RideConflict => "GET /v1/quarantine has its entry, and POST /v1/quarantine/accept accepts it",
        Code::UnknownEntry => "GET /v1/quarantine lists them",
        Code::UnknownInvoice => "GET /v1/invoices lists them",
        Code::UnknownLine => "GET /v1/invoice/lines numbers them",
        Code::UnknownMessage => "GET /v1/notifications/unknown lists those in doubt",
        _ => return None,
    })
}
