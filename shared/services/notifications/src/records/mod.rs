//! What the service stores.

mod entry;
mod notice;
#[cfg(test)]
mod tests;

use farebox_platform::store::Kind;

use crate::SERVICE;
use crate::ledger::Entry;
use entry::EntryRecord;

/// By the message's id.
pub(crate) const ENTRIES: Kind<Entry> = Kind::<EntryRecord>::new(SERVICE, "message").converted();
/// The ids of the messages that wait, by channel, and of those in doubt.
pub(crate) const LINES: Kind<String> = Kind::sharded(SERVICE, "waiting");
