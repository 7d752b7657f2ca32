//! Who customers are and how to reach them. This never travels on the bus, or into a log or quarantine.

mod handlers;
mod old_ids;
mod records;
mod rules;

pub use handlers::{erase, find, page, refusals, update};
pub use old_ids::old_forms_of_id;
pub use records::TABLE;
pub use rules::{Contact, MAX_FIELD_CHARACTERS, Update};
