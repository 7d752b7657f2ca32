//! What became of each message. An entry that waits also has a place in its channel's line, and one that is
//! claimed has a place among those in doubt until its fate is known. So finding either never takes a scan.

use std::collections::BTreeSet;

use farebox_contract::{Code, check_id};
use farebox_platform::clock::MAX_ATTEMPTS;
use farebox_platform::store::{Action, CommitError, Condition, Key, Store, Versioned, sortable};
use farebox_platform::{Error, Fault, Platform};
use futures::stream::BoxStream;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::records::{ENTRIES, LINES};
use crate::{Channel, Notice, Via};

/// The line of entries that are being sent, or are unknown.
const IN_DOUBT: &str = "in-doubt";
/// Why a message is skipped during a hold.
pub(crate) const ON_HOLD: &str = "the store was on hold after an import, and it may have been sent before the restore";
/// Twice as long as a send may take.
pub const CLAIM_LIFETIME: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub notice: Notice,
    pub channel: Channel,
    pub(crate) status: Status,
    /// When it got this status.
    pub at: Timestamp,
    pub(crate) reason: Option<String>,
    /// Of the last claim.
    pub via: Option<Via>,
    pub(crate) token: u64,
    /// When it joined the line, and how often it has been put back since.
    pub(crate) queued_at: Timestamp,
    pub(crate) setbacks: u32,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = NotificationStatus)]
pub enum Status {
    /// It is sent as soon as it can be.
    Waiting,
    /// It is claimed.
    Sending,
    Sent,
    /// It was refused for good, or could not be made.
    Failed,
    /// There was nowhere to send it, or the store was on hold.
    Skipped,
    /// It may or may not have been sent.
    Unknown,
}

impl Entry {
    pub(crate) fn waiting(notice: Notice, channel: Channel, now: Timestamp) -> Self {
        let status = Status::Waiting;
        Self { notice, channel, status, at: now, reason: None, via: None, token: 0, queued_at: now, setbacks: 0 }
    }

    pub fn id(&self) -> String {
        self.notice.id(self.channel)
    }

    /// A claim expires with no write, because whoever held it may be dead.
    pub fn status(&self, now: Timestamp) -> Status {
        match self.status {
            Status::Sending if now.duration_since(self.at).abs() > CLAIM_LIFETIME => Status::Unknown,
            status => status,
        }
    }

    pub fn reason(&self, now: Timestamp) -> Option<&str> {
        let has_expired = self.status(now) != self.status;
        if has_expired { Some("the process stopped while it was sending") } else { self.reason.as_deref() }
    }

    pub(crate) fn claimed(&self, via: Via, token: u64, now: Timestamp) -> Self {
        Self { via: Some(via), token, ..self.with(Status::Sending, None, now) }
    }

    pub(crate) fn with(&self, status: Status, reason: Option<String>, now: Timestamp) -> Self {
        let setbacks = self.setbacks.saturating_add((status == Status::Waiting).into());
        Self { status, reason, at: now, setbacks, ..self.clone() }
    }

    /// Setbacks sort first, so a message that keeps failing stands behind every fresh one.
    fn place(&self) -> Option<Key> {
        let sort = || format!("{} {:.9} {}", sortable(self.setbacks.into()), self.notice.happened_at(), self.id());
        match self.status {
            Status::Waiting => Some(LINES.key(&self.channel.to_string(), sort())),
            Status::Sending | Status::Unknown => Some(LINES.key(IN_DOUBT, self.id())),
            Status::Sent | Status::Failed | Status::Skipped => None,
        }
    }

    /// Stores it in place of `before`, unless that has changed.
    pub(crate) fn replacing(&self, before: Option<&Versioned<Self>>) -> Vec<Action> {
        let id = self.id();
        let mut actions = vec![ENTRIES.replace(key(&id), self, before.map_or(0, |before| before.version))];
        let new_place = self.place();
        if let Some(old_place) = before.and_then(|before| before.value.place())
            && Some(&old_place) != new_place.as_ref()
        {
            actions.push(Action::Delete(old_place, Condition::Always));
        }
        if let Some(new_place) = new_place {
            actions.push(LINES.put(new_place, &id, 1, Condition::Always));
        }
        actions
    }
}

pub(crate) fn key(id: &str) -> Key {
    ENTRIES.key(id, "")
}

/// Gives `None` if someone else has changed the entry. A commit whose answer is lost is made again, and then finds
/// its own write: the token tells this claim from a rival's.
pub(crate) async fn advance(
    platform: &Platform,
    before: &Versioned<Entry>,
    next: Entry,
) -> Result<Option<Versioned<Entry>>, Fault> {
    let actions = next.replacing(Some(before));
    let mut attempt = 0;
    loop {
        match platform.store.commit(&actions).await {
            Ok(()) => return Ok(Some(Versioned { value: next, version: before.version + 1 })),
            Err(CommitError::Unmet(_)) => {
                let stored = ENTRIES.get(&*platform.store, key(&next.id())).await?;
                return Ok(stored.filter(|stored| stored.value == next));
            }
            Err(error) if attempt == MAX_ATTEMPTS => return Err(error.into()),
            Err(_) => platform.clock.back_off(attempt).await,
        }
        attempt += 1;
    }
}

/// The ids of the entries that wait, in the order in which they are to be tried.
pub(crate) fn line(store: &dyn Store, channel: Channel) -> BoxStream<'_, Result<String, Fault>> {
    LINES.read(store, LINES.range(&channel.to_string()))
}

pub fn entries(store: &dyn Store) -> BoxStream<'_, Result<Entry, Fault>> {
    ENTRIES.scan(store)
}

/// One page of all entries, in no promised order, and the key to go on from.
pub async fn page(store: &dyn Store, after: Option<&Key>, limit: usize) -> Result<(Vec<Entry>, Option<Key>), Fault> {
    ENTRIES.scan_page(store, after, limit).await
}

/// Up to `limit` entries that are being sent or are unknown, in the order of their ids, and the id to go on from.
pub async fn in_doubt(
    store: &dyn Store,
    after: Option<&str>,
    limit: usize,
) -> Result<(Vec<Entry>, Option<String>), Fault> {
    let page = store.range(&LINES.range(IN_DOUBT), after.map(|id| LINES.key(IN_DOUBT, id)).as_ref(), limit).await?;
    let keys: Vec<_> = page.records.iter().map(|place| key(&place.key.sort)).collect();
    let entries = ENTRIES.get_all(store, &keys).await?.into_iter().flatten().map(|entry| entry.value);
    Ok((entries.collect(), page.next.map(|key| key.sort)))
}

/// Takes an operator's word that an unknown message has arrived.
pub async fn confirm_arrival(platform: &Platform, id: &str) -> Result<(), Error> {
    let stored = find_unknown(platform, id).await?;
    let reason = "an operator confirmed that it arrived".to_owned();
    let sent = stored.value.with(Status::Sent, Some(reason), platform.clock.now());
    advance(platform, &stored, sent).await?;
    Ok(())
}

/// As [`resend`], but only while the message is still unknown.
pub async fn resend_unknown(platform: &Platform, id: &str) -> Result<(), Error> {
    find_unknown(platform, id).await?;
    resend(platform, &[id.to_owned()]).await
}

async fn find_unknown(platform: &Platform, id: &str) -> Result<Versioned<Entry>, Error> {
    check_id("id", id)?;
    let stored = ENTRIES.get(&*platform.store, key(id)).await?.ok_or_else(|| missing(id))?;
    match stored.value.status(platform.clock.now()) {
        Status::Unknown => Ok(stored),
        status => Err(Error::refused(
            Code::MessageNotInDoubt,
            format!("the status of message {id} is {status}, and no longer unknown"),
        )),
    }
}

fn missing(id: &str) -> Error {
    Error::not_found(Code::UnknownMessage, format!("there is no message {id:?}"))
}

/// Makes messages wait again, whatever became of them. Only an operator can decide this.
/// One that cannot be resent stops all, so that the mended command sends nobody a third.
pub async fn resend(platform: &Platform, ids: &[String]) -> Result<(), Error> {
    ids.iter().try_for_each(|id| check_id("id", id))?;
    let ids: BTreeSet<_> = ids.iter().collect();
    let keys: Vec<_> = ids.iter().map(|id| key(id)).collect();
    let settings = platform.settings_with::<crate::NotificationsSection>().await?;
    let now = platform.clock.now();
    if settings.on_hold {
        return Err(Error::refused(
            Code::OnHold,
            "this store was imported, and sends nothing until its last number is confirmed",
        ));
    }
    let mut due = Vec::new();
    for (id, stored) in ids.into_iter().zip(ENTRIES.get_all(&*platform.store, &keys).await?) {
        let stored = stored.ok_or_else(|| missing(id))?;
        let kind = stored.value.notice.kind();
        let channel = stored.value.channel;
        if channel.via(kind, &settings).is_none() {
            return Err(Error::refused(Code::MessageSwitchedOff, format!("the settings send no {kind} by {channel}")));
        }
        match stored.value.status(now) {
            Status::Waiting => {}
            Status::Sending => {
                return Err(Error::refused(
                    Code::MessageBeingSent,
                    format!("message {id} is being sent; wait a minute"),
                ));
            }
            Status::Sent | Status::Failed | Status::Skipped | Status::Unknown => due.push(stored),
        }
    }
    for stored in &due {
        advance(platform, stored, Entry::waiting(stored.value.notice.clone(), stored.value.channel, now)).await?;
    }
    Ok(())
}
