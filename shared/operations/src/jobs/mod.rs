//! What the schedule does. Each job keeps its place, so that the next call goes on from there.

pub(crate) mod auto_close;
pub(crate) mod booking;
pub(crate) mod bookmark;
pub(crate) mod figures;
pub(crate) mod overdue;
pub(crate) mod schedule;

pub(crate) use booking::{book_missing_charges, charges_among};
pub use figures::{figures, refresh_figures};
pub use schedule::{tick, tick_if_due};
