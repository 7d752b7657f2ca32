//! What only reads. Each list is a filter, which [`page`] and [`all`] take.

pub(crate) mod charges;
pub(crate) mod customers;
pub(crate) mod days;
pub(crate) mod figures;
mod finance;
pub(crate) mod invoice_details;
mod invoice_history;
mod invoice_lines;
pub(crate) mod invoices;
mod list;
pub(crate) mod notifications;
pub(crate) mod paging;
pub(crate) mod quarantine;
pub(crate) mod quote;
mod scan;
pub(crate) mod search;

pub use charges::charge;
pub use customers::{CustomerFilter, balance, customer, known_customer, knows_customer};
pub use figures::figures;
pub use finance::{ageing, receivables, report, revenue};
pub use invoice_details::{invoice, invoice_details, summary};
pub use invoice_history::HistoryOf;
pub use invoice_lines::LinesOf;
pub use list::{List, Order, all, page};
pub(crate) use quarantine::owner::{owner, ownership};
pub(crate) use quarantine::quarantined;
pub use quote::quote;
pub use search::search;
