//! Every rule of invoicing, as pure functions: nothing here reads the store or the clock.

pub mod aggregate;
pub mod amounts;
pub mod billed_rides;
pub mod booking;
pub mod corrections;
pub mod credit;
pub mod item;
pub mod number;
pub mod parties;
pub mod rating;
pub mod revenue;
pub mod rounding;
pub mod summary;
pub mod terms;
