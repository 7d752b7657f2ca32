//! What is stored in the quarantine table.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Entry;
use crate::delivery::Origin;
use crate::store::{Kind, Stored};

const TABLE: &str = "quarantine";
/// By the entry's id.
pub const ENTRIES: Kind<Entry> = Kind::<EntryRecord>::new(TABLE, "entry").converted();
/// By consumer and subject, in the order of `since`.
pub(super) const WAITLISTS: Kind<Vec<Place>> = Kind::new(TABLE, "waitlist");
/// By consumer: it says that the entries from before there were lists have their places.
pub(super) const COMPLETE: Kind<()> = Kind::new(TABLE, "waitlists-complete");

/// An entry's place on a waitlist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Place {
    pub entry_id: String,
    pub request_id: Option<String>,
    /// When it was first set aside. It rises within a list, even if the clock does not.
    pub since: Timestamp,
}

#[derive(Serialize, Deserialize, Stored)]
struct EntryRecord {
    id: String,
    consumer: String,
    reason: String,
    at: Timestamp,
    body: String,
    bytes: usize,
    sha256: String,
    origin: Option<OriginRecord>,
}

impl From<&Entry> for EntryRecord {
    fn from(entry: &Entry) -> Self {
        Self {
            id: entry.id.clone(),
            consumer: entry.consumer.clone(),
            reason: entry.reason.clone(),
            at: entry.at,
            body: entry.body.clone(),
            bytes: entry.bytes,
            sha256: entry.sha256.clone(),
            origin: entry.origin.as_ref().map(Into::into),
        }
    }
}

impl From<EntryRecord> for Entry {
    fn from(record: EntryRecord) -> Self {
        Self {
            id: record.id,
            consumer: record.consumer,
            reason: record.reason,
            at: record.at,
            body: record.body,
            bytes: record.bytes,
            sha256: record.sha256,
            origin: record.origin.map(Into::into),
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
struct OriginRecord {
    file: Arc<str>,
    line: u64,
    text: String,
}

impl From<&Origin> for OriginRecord {
    fn from(origin: &Origin) -> Self {
        Self { file: origin.file.clone(), line: origin.line, text: origin.text.clone() }
    }
}

impl From<OriginRecord> for Origin {
    fn from(record: OriginRecord) -> Self {
        Self { file: record.file, line: record.line, text: record.text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_keeps_its_bytes() {
        let entry = Entry {
            id: "q-1".into(),
            consumer: "billing".into(),
            reason: "why".into(),
            at: "2026-11-02T08:00:00Z".parse().unwrap(),
            body: "[]".into(),
            bytes: 3,
            sha256: "f00d".into(),
            origin: Some(Origin { file: "rides.csv".into(), line: 7, text: "a,b".into() }),
        };
        ENTRIES.assert_bytes(
            &entry,
            b"\x01\x98\xa3q-1\xa7billing\xa3why\xb42026-11-02T08:00:00Z\xa2[]\x03\xa4f00d\x93\xa9rides.csv\x07\xa3\
              a,b",
        );
    }

    #[test]
    fn a_waitlist_keeps_its_bytes() {
        let place = Place {
            entry_id: "q-1".into(),
            request_id: Some("k-1".into()),
            since: "2026-11-02T08:00:00Z".parse().unwrap(),
        };
        WAITLISTS.assert_bytes(&vec![place], b"\x01\x91\x93\xa3q-1\xa3k-1\xb42026-11-02T08:00:00Z");
        COMPLETE.assert_bytes(&(), b"\x01\xc0");
    }
}
