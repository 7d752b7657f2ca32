//! What there is to tell, and where a customer is reached. Nothing here reads the store.

pub(crate) mod address;
pub(crate) mod notice;
