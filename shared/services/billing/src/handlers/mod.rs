//! What billing does with the store.

mod adjust;
mod identity;
pub mod repricing;
