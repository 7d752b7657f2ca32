//! What someone in the console can do about a refusal.

use farebox_contract::Code;

/// `None` where the message says it all. The console changes no settings or contact data, so some remedies are commands.
pub fn remedy(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::CommandIdReused => "This form was sent before with other values. Reload its page and fill it in again.",
        Code::DetailsMissing => {
            "Supply them at the command line, with “farebox config apply FILE” for the seller and \
             “farebox customers import FILE” for the customer."
        }
        Code::ImportUnfinished => "An import has not finished. Run “farebox import” again at the command line.",
        Code::NewerRecord => "A newer release has stored this. Upgrade farebox.",
        Code::NoSettings => "This stack has no settings. Run “farebox config apply” at the command line.",
        Code::OnHold => "Confirm it at the command line, with “farebox resume”.",
        Code::RecordsMissing | Code::SettingsLost => "Run “farebox audit” at the command line.",
        Code::UnknownCharge | Code::UnknownCustomer | Code::UnknownInvoice => {
            "The search at the top finds customers, rides and invoices."
        }
        Code::UnknownEntry | Code::UnknownMessage => "Someone may have dealt with it already. Reload the list.",
        _ => return None,
    })
}
