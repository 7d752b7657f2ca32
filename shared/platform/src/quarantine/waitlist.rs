//! The order of entries that must take effect one after another, such as the commands for one invoice.
//!
//! Each subject has a list, to which an entry is added in the commit that stores it. Removing an entry leaves its
//! place, so whoever reads a list asks which of its entries still stand.

use farebox_contract::fingerprint;
use jiff::{SignedDuration, Timestamp};

use super::records::{COMPLETE, WAITLISTS};
use super::{ENTRIES, Entry};
use crate::store::{Condition, Key, Store};
use crate::{Error, Fault, Platform};

pub use super::records::Place;

const INSTANT: SignedDuration = SignedDuration::from_nanos(1);

/// Which list a message belongs on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub subject: String,
    /// The sender's id for the message. A mended message with the same id takes the same place.
    pub request_id: Option<String>,
}

fn key(consumer: &str, subject: &str) -> Key {
    WAITLISTS.key(&fingerprint(&[consumer, subject]), "")
}

/// The places on the lists of these subjects, earliest first.
pub async fn places(store: &dyn Store, consumer: &str, subjects: &[String]) -> Result<Vec<Place>, Fault> {
    let keys: Vec<_> = subjects.iter().map(|subject| key(consumer, subject)).collect();
    let lists = WAITLISTS.get_all(store, &keys).await?;
    let mut places: Vec<_> = lists.into_iter().flatten().flat_map(|list| list.value).collect();
    places.sort_by_key(|place| place.since);
    Ok(places)
}

/// Those of the places whose entries are still in quarantine.
pub async fn standing<'a>(store: &dyn Store, places: &'a [Place]) -> Result<Vec<&'a Place>, Fault> {
    let keys: Vec<_> = places.iter().map(|place| ENTRIES.key(&place.entry_id, "")).collect();
    let entries = store.get(&keys).await?;
    Ok(places.iter().zip(entries).filter(|(_, entry)| entry.is_some()).map(|(place, _)| place).collect())
}

/// Stores an entry, and puts it at the end of its list unless it has a place there.
pub(super) async fn join(platform: &Platform, entry: &Entry, turn: &Turn) -> Result<(), Error> {
    let key = key(&entry.consumer, &turn.subject);
    let plan = || async {
        let mut list = WAITLISTS.get(&*platform.store, key.clone()).await?.unwrap_or_default();
        if standing(&*platform.store, &list.value).await?.is_empty() {
            list.value.clear();
        }
        let after_the_last = list.value.last().map_or(entry.at, |last| entry.at.max(last.since + INSTANT));
        add(&mut list.value, &entry.id, turn, after_the_last);
        Ok(((), vec![entry.put(), WAITLISTS.replace(key.clone(), &list.value, list.version)]))
    };
    platform.transact(plan).await
}

/// Gives a place to each of these stored entries that has none, by its time and else in the given order.
pub async fn enter_stored(platform: &Platform, entries: &[(&Entry, Turn)]) -> Result<(), Error> {
    let mut previous = Timestamp::MIN;
    for (entry, turn) in entries {
        let since = entry.at.max(previous + INSTANT);
        previous = since;
        let key = key(&entry.consumer, &turn.subject);
        let plan = || async {
            let mut list = WAITLISTS.get(&*platform.store, key.clone()).await?.unwrap_or_default();
            let known = list.value.len();
            add(&mut list.value, &entry.id, turn, since);
            let mut actions = Vec::new();
            if list.value.len() > known {
                actions.push(WAITLISTS.replace(key.clone(), &list.value, list.version));
            }
            Ok(((), actions))
        };
        platform.transact(plan).await?;
    }
    Ok(())
}

fn add(list: &mut Vec<Place>, entry_id: &str, turn: &Turn, since: Timestamp) {
    if list.iter().any(|place| place.entry_id == entry_id) {
        return;
    }
    let mended = list.iter().find(|place| turn.request_id.is_some() && place.request_id == turn.request_id);
    let since = mended.map_or(since, |place| place.since);
    list.push(Place { entry_id: entry_id.to_owned(), request_id: turn.request_id.clone(), since });
    list.sort_by_key(|place| place.since);
}

pub async fn are_complete(store: &dyn Store, consumer: &str) -> Result<bool, Fault> {
    Ok(COMPLETE.get(store, COMPLETE.key(consumer, "")).await?.is_some())
}

pub async fn mark_complete(store: &dyn Store, consumer: &str) -> Result<(), Fault> {
    let mark = COMPLETE.put(COMPLETE.key(consumer, ""), &(), 1, Condition::Always);
    Ok(store.commit(&[mark]).await?)
}
