//! What changes the store: rides, adjustments, closes, invoice commands, contact data and quarantine.

pub(crate) mod adjust;
pub(crate) mod close;
pub(crate) mod contacts;
pub(crate) mod documents;
pub(crate) mod erasure;
pub(crate) mod intake;
pub(crate) mod invoice;
pub(crate) mod messages;
pub(crate) mod quarantine;
pub(crate) mod read_ahead;
pub(crate) mod redaction;
pub(crate) mod retry;
pub(crate) mod run;

pub use adjust::{adjust, restore_first_ride};
pub use close::{close_month, close_month_dry};
pub use contacts::{contact_refusals, update_contacts};
pub use documents::{export_documents, render};
pub use erasure::erase_contact;
pub use intake::take_in;
pub use invoice::{CommandOutcome, execute_once};
pub use messages::{confirm_unknown_message, resend, resend_unknown_message};
pub use quarantine::{accept_quarantined, dismiss_quarantined};
pub use retry::retry_quarantined;
pub use run::run;
