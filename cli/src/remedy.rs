//! What someone at a command line can do about a refusal.

use farebox_contract::Code;
use farebox_platform::{Error, Fault};

/// An error's message, and the command that helps. `farebox` is how the same store is reached.
pub fn explain(error: &anyhow::Error, farebox: &str) -> String {
    match error.chain().find_map(code_of).and_then(|code| for_code(code, farebox)) {
        Some(remedy) => format!("{error:#}; {remedy}"),
        None => format!("{error:#}"),
    }
}

fn code_of(error: &(dyn std::error::Error + 'static)) -> Option<Code> {
    match error.downcast_ref::<Error>() {
        Some(error) => Some(error.code()),
        None => error.downcast_ref::<Fault>()?.code,
    }
}

/// `None` where the message says it all.
pub fn for_code(code: Code, farebox: &str) -> Option<String> {
    Some(match code {
        Code::AuditFindsDifferences | Code::SettingsLost => format!("run `{farebox} audit --repair`"),
        Code::AuditFindsWrongPrices => format!("run `{farebox} config apply --reprice`, which works during the hold"),
        Code::ConsumerBehind => format!("`{farebox} catch-up` tries again"),
        Code::ContactStillNeeded => "deal with that first, or erase all the same with --force".into(),
        Code::CustomerErased => "to store contact data again, add --revive with their id".into(),
        Code::DetailsMissing => format!("use `{farebox} config apply FILE` or `{farebox} customers import FILE`"),
        Code::ImportUnfinished => format!("run `{farebox} import` again"),
        Code::NoSettings => format!("run `{farebox} config apply`"),
        Code::NumbersWouldBeSkipped => "add --skip with that count".into(),
        Code::OnHold => format!("confirm it with `{farebox} resume`"),
        Code::RecordsMissing => format!("see `{farebox} audit`"),
        Code::RepricingUnfinished => format!("run `{farebox} config apply --reprice` again"),
        Code::SettingsReplaced => format!("see `{farebox} config show`"),
        Code::TariffReachesBack => "--reprice does so, and with --dry-run shows what that would do".into(),
        Code::UnknownEntry => format!("`{farebox} quarantine` lists them"),
        Code::UnknownInvoice => format!("`{farebox} invoices` lists them"),
        Code::UnknownLine => format!("`{farebox} invoice show` numbers them"),
        Code::UnknownMessage => format!("`{farebox} notifications` lists them"),
        _ => return None,
    })
}
