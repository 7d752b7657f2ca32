//! Invoicing books each charge as a line, closes months into invoices, and follows them until they are paid.
//!
//! - `settings`: the keys that it reads.
//! - `records`: everything that it stores.
//! - `rules`: pure decisions and arithmetic.
//! - `handlers`: what reads records, applies the rules and commits. `consumer` hands events to them.
//! - `views`, `queries` and `audit`: what reads.

mod audit;
mod consumer;
mod handlers;
mod queries;
mod records;
mod rules;
pub mod settings;
pub mod views;

use std::sync::Arc;

use farebox_platform::store::Store;
use farebox_platform::{Fault, Platform};
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub use audit::invoice_of;
pub use consumer::{Handled, Input};
pub use handlers::close::{CloseMode, CloseReport};
pub use handlers::commands::{CommandResult, Commands, Instruction, Request};
pub use handlers::publish::events_of;
pub use handlers::stream::Change;
pub use queries::document::Document;
pub use queries::report::MonthReport;
pub use queries::usage::{LinePlace, UsageChange};
pub use records::content::{Content, Tally, Tax};
pub use records::lines::Account;
pub use records::parties::{Address, Parties, Party};
pub use rules::aggregate;
pub use rules::amounts::{Amounts, Rate};
pub use rules::booking::Usage;
pub use rules::item::{Item, RideDetails, Subject};
pub use rules::number::Number;
pub use rules::rounding::EarlierDocuments;
pub use rules::summary::{DocumentKind, Status, Summary};
pub use settings::{InvoicingSection, Settings};

/// The name of the service, its descriptor and its table.
pub const SERVICE: &str = "invoicing";

#[derive(Clone)]
pub struct Invoicing {
    platform: Platform,
}

impl Invoicing {
    pub fn new(platform: Platform) -> Self {
        Self { platform }
    }

    pub async fn settings(&self) -> Result<Arc<Settings>, Fault> {
        self.platform.settings_with().await
    }

    fn store(&self) -> &dyn Store {
        &*self.platform.store
    }

    fn today(&self, zone: &TimeZone) -> Date {
        zone.to_datetime(self.platform.clock.now()).date()
    }
}
