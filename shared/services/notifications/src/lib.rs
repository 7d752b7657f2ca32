//! Notifications tells each customer once. A fact is first entered in the ledger, for each channel, and from then on
//! the ledger owes the message: render, connect, claim, send, record.

mod handlers;
pub mod ledger;
mod ports;
mod records;
mod rules;
mod settings;
mod wording;

use std::sync::Arc;

use farebox_contract::Invalid;
use farebox_platform::Platform;

pub use handlers::audit::are_in_ledger;
pub use handlers::enqueue::{Enqueued, Enqueuer};
pub use handlers::sending::Report;
pub use ports::{Attachment, Channel, Documents, Mail, Mailbox, Message, NotSent, Outgoing, Sender, Session, Via};
pub use rules::address::check_email;
pub use rules::notice::{NEWS_FOR, Notice};
pub use settings::{MessageKind, NotificationsSection, Settings};
pub use wording::{BUILT_IN_WORDING, Preview, preview};

/// The name of the service, its descriptor and its table.
pub const SERVICE: &str = "notifications";

/// The whole service. As a consumer it enqueues facts and sends their messages; [`Enqueuer`] does the first half alone.
#[derive(Clone)]
pub struct Notifications {
    platform: Platform,
    sender: Arc<dyn Sender>,
    documents: Arc<dyn Documents>,
}

impl Notifications {
    pub fn new(platform: Platform, sender: Arc<dyn Sender>, documents: Arc<dyn Documents>) -> Self {
        Self { platform, sender, documents }
    }
}

/// Finds what would otherwise fail with the first message. An error's field is a key of the settings.
pub fn check_settings(settings: &Settings) -> Result<(), Invalid> {
    rules::address::from(settings).and_then(|_| wording::check(settings)).map_err(|error| error.within(SERVICE))
}
