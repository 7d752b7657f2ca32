//! What only reads.

pub(crate) mod charges;
pub(crate) mod customers;
pub(crate) mod days;
pub(crate) mod invoice_details;
pub(crate) mod invoices;
pub(crate) mod lists;
pub(crate) mod notifications;
pub(crate) mod paging;
pub(crate) mod quarantine;
pub(crate) mod quote;
pub(crate) mod search;

pub use charges::charges;
pub use customers::{customer, customers};
pub use invoice_details::{invoice_details, invoice_history, summary};
pub use invoices::{ageing, invoice, invoices, knows_customer, receivables, report, revenue};
pub use lists::{
    balance, charge, known_customer, page_of_charges, page_of_customers, page_of_history, page_of_invoices,
    page_of_lines, page_of_quarantine, page_of_unknown_messages,
};
pub use notifications::notifications;
pub(crate) use quarantine::owner::{owner, ownership};
pub use quarantine::quarantine;
pub(crate) use quarantine::quarantined;
pub use quote::quote;
pub use search::search;
