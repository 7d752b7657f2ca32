//! Reads of invoices and lines. A read that needs only one view is in that view's file.

pub mod document;
mod invoices;
pub mod report;
mod unbilled;
pub mod usage;
