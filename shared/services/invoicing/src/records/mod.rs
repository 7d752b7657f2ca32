//! Everything in invoicing's table. No type here is also a setting, an event or an answer of the API.
//!
//! Fields are stored by position. A type may gain a field at its end, with `#[serde(default)]` and
//! `skip_serializing_if`, so that a value without it keeps its bytes. `tests` pins those bytes.

pub mod amounts;
pub mod changes;
pub mod content;
pub mod counter;
pub mod invoice;
pub mod invoiced;
pub mod items;
mod items_id;
pub mod lines;
pub mod parties;
pub mod precheck;
pub mod register;
pub mod results;
pub mod terms;
#[cfg(test)]
mod tests;
pub mod view_rows;
