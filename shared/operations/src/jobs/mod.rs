//! What the schedule does. Each job keeps its place, so that the next call goes on from there.

mod auto_close;
mod booking;
pub(crate) mod bookmark;
mod daily_audit;
pub(crate) mod figures;
mod overdue;
pub(crate) mod schedule;
#[cfg(test)]
mod stored_tests;

pub(crate) use booking::book_missing_charges;
pub use figures::refresh_figures;
pub use schedule::{tick, tick_if_due};
