//! Where input waits that could not have its effect.

mod records;
pub mod waitlist;

use farebox_contract::{Code, Invalid, MAX_EVENT_BYTES, fingerprint};
use futures::stream::BoxStream;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::delivery::{Checksum, Delivered, Message, Origin, Outcome, UnreadRow};
use crate::store::{Action, CommitError, Condition, Store, commit_each};
use crate::{Error, Fault, Platform};
use waitlist::Turn;

pub use records::ENTRIES;

const ID_LENGTH: usize = 16;
/// For the body and the row together, so that a record fits the store.
const MAX_TEXT_BYTES: usize = MAX_EVENT_BYTES + 64 * 1024;
const MAX_CELL_BYTES: usize = 1024;
/// The key under which the body of an unread row has its cells.
pub const CELLS: &str = "cells";
const MAX_REASON_BYTES: usize = 4 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Derives from the consumer and the text, so a message that fails again stands here once.
    pub id: String,
    pub consumer: String,
    pub reason: String,
    pub at: Timestamp,
    /// The first 256 KB of the message. A row that could not be read has an object with its [`CELLS`] here, or
    /// nothing.
    pub body: String,
    /// The size and the SHA-256 of the whole original text.
    pub bytes: usize,
    pub sha256: String,
    pub origin: Option<Origin>,
}

impl Entry {
    fn new(consumer: &str, message: &Message, reason: &Invalid, at: Timestamp) -> Self {
        let original = message.origin.as_ref().map_or(&message.body, |origin| &origin.text);
        let whole = message.unread.as_ref().and_then(|row| row.whole).unwrap_or_else(|| checksum(original));
        let body = match &message.unread {
            Some(row) => cells_as_json(row),
            None => start_of(&message.body, MAX_EVENT_BYTES),
        };
        let room_for_the_row = MAX_EVENT_BYTES.min(MAX_TEXT_BYTES - body.len());
        let origin = message.origin.as_ref().map(|origin| Origin {
            text: start_of(&origin.text, room_for_the_row),
            file: origin.file.clone(),
            line: origin.line,
        });
        Self {
            id: Self::id_of(consumer, message),
            consumer: consumer.to_owned(),
            reason: placed_reason(origin.as_ref(), &reason.to_string()),
            at,
            body,
            bytes: whole.bytes,
            sha256: hex::encode(whole.sha256),
            origin,
        }
    }

    fn id_of(consumer: &str, message: &Message) -> String {
        let whole = message.unread.as_ref().and_then(|row| row.whole).map(|whole| hex::encode(whole.sha256));
        let row = match (&whole, &message.origin) {
            (Some(sha256), _) => sha256,
            (None, Some(origin)) if message.body.is_empty() => &origin.text,
            (None, _) => "",
        };
        fingerprint(&[consumer, &message.body, row])[..ID_LENGTH].to_owned()
    }

    /// The text as it arrived, as far as it is kept.
    pub fn text(&self) -> &str {
        match &self.origin {
            Some(origin) if origin.text.len() == self.bytes || self.message().is_none() => &origin.text,
            _ => &self.body,
        }
    }

    /// The message to deliver again. There is none if it was cut short, or never was JSON.
    pub fn message(&self) -> Option<Message> {
        let message = Message { origin: self.origin.clone(), ..self.body.clone().into() };
        let is_whole = !self.body.is_empty() && Self::id_of(&self.consumer, &message) == self.id;
        if is_whole { Some(message) } else { None }
    }

    pub fn with_reason(&self, reason: &str) -> Self {
        Self { reason: placed_reason(self.origin.as_ref(), reason), ..self.clone() }
    }

    /// The reason without its file and line.
    pub fn bare_reason(&self) -> &str {
        self.reason.strip_prefix(&placed_reason(self.origin.as_ref(), "")).unwrap_or(&self.reason)
    }

    /// The entry of another message, as if that had come. Its id differs where the message does.
    pub fn with_message(&self, body: String) -> Self {
        Self { id: Self::id_of(&self.consumer, &body.clone().into()), ..self.with_remains(body) }
    }

    /// The same entry with nothing but `body` for its text. It can no longer be delivered.
    pub fn with_remains(&self, body: String) -> Self {
        let body = start_of(&body, MAX_EVENT_BYTES);
        let row = start_of(&body, MAX_TEXT_BYTES - body.len());
        let origin = self.origin.clone().map(|origin| Origin { text: row, ..origin });
        let Checksum { bytes, sha256 } = checksum(&body);
        Self { body, bytes, sha256: hex::encode(sha256), origin, ..self.clone() }
    }

    fn put(&self) -> Action {
        ENTRIES.put(ENTRIES.key(&self.id, ""), self, 1, Condition::Always)
    }
}

fn checksum(text: &str) -> Checksum {
    Checksum { bytes: text.len(), sha256: Sha256::digest(text).into() }
}

fn cells_as_json(row: &UnreadRow) -> String {
    if row.cells.is_empty() {
        return String::new();
    }
    let cells = row.cells.iter().map(|(field, text)| (*field, start_of(text, MAX_CELL_BYTES)));
    serde_json::json!({ CELLS: serde_json::Value::from_iter(cells) }).to_string()
}

fn placed_reason(origin: Option<&Origin>, reason: &str) -> String {
    match origin {
        Some(Origin { file, line, .. }) => start_of(&format!("{file}, line {line}: {reason}"), MAX_REASON_BYTES),
        None => start_of(reason, MAX_REASON_BYTES),
    }
}

fn start_of(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

/// Stores every rejected message. One that cannot be stored becomes a retry, so that it is not lost.
pub async fn set_aside<Effect>(platform: &Platform, consumer: &str, delivered: &mut [Delivered<Effect>]) {
    let mut rejected = Vec::new();
    let mut puts = Vec::new();
    for Delivered { message, outcome } in delivered {
        if let Outcome::Rejected(reason) = outcome {
            let entry = Entry::new(consumer, message, reason, platform.clock.now());
            puts.push(entry.put());
            rejected.push((entry.id, outcome));
        }
    }
    let stored = commit_each(&*platform.store, puts).await.map_err(Fault::from);
    for (entry, outcome) in rejected {
        match &stored {
            Ok(()) => log(consumer, &entry),
            Err(fault) => *outcome = Outcome::Retry(fault.clone()),
        }
    }
}

/// Stores one message, behind the others of its subject if it has a turn.
pub async fn keep(
    platform: &Platform,
    consumer: &str,
    message: &Message,
    reason: &Invalid,
    turn: Option<Turn>,
) -> Result<(), Fault> {
    let entry = Entry::new(consumer, message, reason, platform.clock.now());
    match turn {
        Some(turn) => waitlist::join(platform, &entry, &turn).await.map_err(|error| match error {
            Error::Fault(fault) => fault,
            other => Fault::new(other),
        })?,
        None => commit_each(&*platform.store, vec![entry.put()]).await?,
    }
    log(consumer, &entry.id);
    Ok(())
}

/// Sets one text aside. The outcome is a retry if that fails.
pub async fn give_up(platform: &Platform, consumer: &str, text: String, reason: &str) -> Outcome<()> {
    let reason = Invalid::whole(reason);
    match keep(platform, consumer, &text.into(), &reason, None).await {
        Ok(()) => Outcome::Rejected(reason),
        Err(fault) => Outcome::Retry(fault),
    }
}

/// The reason may quote the input, so it stays out of the log.
fn log(consumer: &str, entry: &str) {
    tracing::warn!(metric = "Quarantined", consumer, entry, "quarantined");
}

pub fn entries(store: &dyn Store) -> BoxStream<'_, Result<Entry, Fault>> {
    ENTRIES.scan(store)
}

pub async fn find(store: &dyn Store, id: &str) -> Result<Entry, Error> {
    farebox_contract::check_id("id", id)?;
    let found = ENTRIES.get(store, ENTRIES.key(id, "")).await?;
    let missing = || Error::not_found(Code::UnknownEntry, format!("quarantine has no entry {id:?}"));
    found.map(|entry| entry.value).ok_or_else(missing)
}

/// Those of these entries that are still there, in order.
pub async fn find_remaining(store: &dyn Store, ids: &[&str]) -> Result<Vec<Entry>, Fault> {
    let keys: Vec<_> = ids.iter().map(|id| ENTRIES.key(id, "")).collect();
    Ok(ENTRIES.get_all(store, &keys).await?.into_iter().flatten().map(|entry| entry.value).collect())
}

/// Puts `entry` in the place of the entry `id`. One that has left quarantine meanwhile does not come back.
pub async fn rewrite(store: &dyn Store, id: &str, entry: &Entry) -> Result<(), Fault> {
    let still_there = Condition::Version(1);
    let actions = if entry.id == id {
        vec![ENTRIES.put(ENTRIES.key(id, ""), entry, 1, still_there)]
    } else {
        vec![Action::Delete(ENTRIES.key(id, ""), still_there), entry.put()]
    };
    match store.commit(&actions).await {
        Err(CommitError::Unmet(_)) => Ok(()),
        result => Ok(result?),
    }
}

pub async fn remove(store: &dyn Store, ids: &[String]) -> Result<(), Fault> {
    let deletes = ids.iter().map(|id| Action::Delete(ENTRIES.key(id, ""), Condition::Always));
    Ok(commit_each(store, deletes.collect()).await?)
}
