//! What billing does with the store.

mod adjust;
pub(crate) mod consumer;
mod identity;
mod recorder;
pub mod repricing;
