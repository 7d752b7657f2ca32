//! What someone at a command line can do about a refusal.

use std::fmt::Display;

use farebox_contract::{Code, Invalid};
use farebox_platform::{Error, Fault};

/// A message, and the command that helps. `farebox` is how the same store is reached.
pub fn explain(message: impl Display, code: Option<Code>, farebox: &str) -> String {
    match code.and_then(|code| for_code(code, farebox)) {
        Some(remedy) => format!("{message:#}; {remedy}"),
        None => format!("{message:#}"),
    }
}

/// `None` for an error of the command line's own, such as a file that cannot be opened.
pub fn code_of(error: &anyhow::Error) -> Option<Code> {
    for cause in error.chain() {
        if let Some(error) = cause.downcast_ref::<Error>() {
            return Some(error.code());
        }
        if let Some(invalid) = cause.downcast_ref::<Invalid>() {
            return Some(invalid.code);
        }
        if let Some(fault) = cause.downcast_ref::<Fault>() {
            return Some(fault.code.unwrap_or(Code::Unavailable));
        }
    }
    None
}

/// `None` where the message says it all.
pub fn for_code(code: Code, farebox: &str) -> Option<String> {
    Some(match code {
        Code::AuditFindsDifferences | Code::SettingsLost => format!("run `{farebox} audit --repair`"),
        Code::AuditFindsWrongPrices => format!("run `{farebox} config apply --reprice`, which works during the hold"),
        Code::CloseUnfinished | Code::TooLargeForTheSchedule => format!("`{farebox} close` does so"),
        Code::ConsumerBehind => format!("`{farebox} catch-up` tries again"),
        Code::ContactStillNeeded => "deal with that first, or erase all the same with --force".into(),
        Code::CustomerErased => "to store contact data again, add --revive with their id".into(),
        Code::DetailsMissing => format!("use `{farebox} config apply FILE` or `{farebox} customers import FILE`"),
        Code::ImportUnfinished => format!("run `{farebox} import` again"),
        Code::NoSettings => format!("run `{farebox} config apply`"),

        Code::OnHold => format!("confirm it with `{farebox} resume`"),
        Code::PlanUndecided => format!("then run `{farebox} config apply --reprice` and `{farebox} quarantine retry`"),
        Code::RecordsMissing => format!("see `{farebox} audit`"),
        Code::RepricingUnfinished => format!("run `{farebox} config apply --reprice` again"),
        Code::RideConflict => format!("`{farebox} quarantine accept` does so"),
        Code::SettingsReplaced => format!("see `{farebox} config show`"),
        Code::TariffReachesBack => "--reprice does so, and with --dry-run shows what that would do".into(),
        Code::UnknownEntry => format!("`{farebox} quarantine` lists them"),
        Code::UnknownInvoice => format!("`{farebox} invoices` lists them"),
        Code::UnknownLine => format!("`{farebox} invoice show` numbers them"),
        Code::UnknownMessage => format!("`{farebox} notifications` lists them"),
        _ => return None,
    })
}
