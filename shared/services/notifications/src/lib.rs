//! Notifications tells each customer once. A fact is first noted in the ledger, for each channel, and from then on
//! the ledger owes the message: render, connect, claim, send, record.

mod address;
mod audit;
mod consumer;
mod enqueue;
pub mod ledger;
mod notice;
mod ports;
mod sending;
mod settings;
mod wording;

use std::sync::Arc;

use farebox_contract::Invalid;
use farebox_platform::Platform;

pub use address::check_email;
pub use audit::are_in_ledger;
pub use enqueue::{Enqueued, Enqueuer};
pub use notice::{NEWS_FOR, Notice};
pub use ports::{Attachment, Channel, Documents, Mail, Mailbox, Message, NotSent, Outgoing, Sender, Session, Via};
pub use sending::Report;
pub use settings::{MessageKind, NotificationsSection, Settings};
pub use wording::{BUILT_IN_WORDING, Preview, preview};

/// The name of the service, its descriptor and its table.
pub const SERVICE: &str = "notifications";

/// The whole service. As a consumer it notes facts and sends their messages; [`Enqueuer`] does the first half alone.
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
    address::from(settings).and_then(|_| wording::check(settings)).map_err(|error| error.within(SERVICE))
}
