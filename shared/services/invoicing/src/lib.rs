//! Invoicing books each charge as a line, closes months into invoices, and follows them until they are paid.

pub mod aggregate;
mod amounts;
mod audit;
mod billed;
mod books;
mod close;
mod commands;
mod consumer;
mod content;
mod document;
mod item;
mod party;
mod publish;
mod report;
mod revenue;
mod rounding;
pub mod settings;
mod settled;
mod stream;
mod summary;
mod usage;
pub mod views;

use std::sync::Arc;

use farebox_platform::store::Store;
use farebox_platform::{Fault, Platform};
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub use amounts::{Amounts, Rate, Tally};
pub use audit::invoice_of;
pub use books::Number;
pub use close::{CloseMode, CloseReport, MAX_SCHEDULED_LINES};
pub use commands::{CommandResult, Commands, Instruction, Request};
pub use consumer::{Handled, Input};
pub use content::Content;
pub use document::{Document, DocumentKind};
pub use item::{Item, RideDetails, Subject, Tax};
pub use party::{Address, Parties, Party};
pub use publish::events_of;
pub use report::MonthReport;
pub use rounding::EarlierDocuments;
pub use settings::{InvoicingSection, Settings};
pub use stream::Change;
pub use summary::{Status, Summary};
pub use usage::{Account, LinePlace, Usage, UsageChange};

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
