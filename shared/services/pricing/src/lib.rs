//! What a ride costs. Everything here is pure: a price depends only on the ride and the tariff.

mod feed;
mod misspelling;
mod passes;
mod plan;
mod schedule;
mod tariff;

pub use schedule::Schedule;
pub use tariff::{Boundary, Clock, MAX_RIDE_DAYS, Tariff, Terms};
