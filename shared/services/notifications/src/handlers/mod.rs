//! What the service does with the store and the senders.

pub(crate) mod audit;
mod consumer;
pub(crate) mod enqueue;
pub(crate) mod sending;
