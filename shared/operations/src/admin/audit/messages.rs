//! Finds the facts that notifications has never had.

use farebox_platform::Error;
use farebox_platform::job::Cursor;
use farebox_platform::outbox::Pointer;
use farebox_platform::settings::Hold;
use farebox_platform::store::{Key, Record};
use jiff::Timestamp;

use super::subjects::recent_facts;
use super::{Customers, Recent};
use crate::{Farebox, events_of};

/// Pointers to those of a table's next facts that notifications has missed. Only news is due a message.
pub(super) async fn facts_without_message(
    farebox: &Farebox,
    table: &'static str,
    recent: Option<Recent>,
    after: Option<&Cursor>,
    limit: usize,
) -> Result<(Vec<String>, Option<Key>), Error> {
    // A repair would send what a hold left untold on purpose: the store before the restore may have told it.
    let was_held_lately = match Hold::read(farebox.store()).await? {
        Some(Hold::Lifted { at }) => {
            farebox.platform.clock.now().duration_since(at).abs() < farebox_notifications::NEWS_FOR
        }
        hold => hold.is_some(),
    };
    if was_held_lately
        || !farebox.newest_settings::<farebox_notifications::NotificationsSection>().await?.notifications.enabled
    {
        return Ok((Vec::new(), None));
    }
    let since = farebox.platform.clock.now() - farebox_notifications::NEWS_FOR;
    let recent = recent.unwrap_or(Recent { since, until: Timestamp::MAX, customers: Customers::All });
    let (keys, next) = recent_facts(farebox, table, recent, after, limit).await?;
    // An imported record is no fact here: it was the earlier store's to tell.
    let facts: Vec<_> = farebox.store().get(&keys).await?.into_iter().flatten().filter(|record| record.fact).collect();
    let missed = facts.iter().zip(are_in_ledger(farebox, &facts).await?).filter(|(_, is_in_ledger)| !is_in_ledger);
    Ok((missed.map(|(fact, _)| Pointer::to(&fact.key)).collect(), next))
}

pub(super) async fn are_in_ledger(farebox: &Farebox, facts: &[Record]) -> Result<Vec<bool>, Error> {
    let events_or_none = |fact| match events_of(fact) {
        // The relay has quarantined such a fact, so no message is due.
        Err(Error::Invalid(_)) => Ok(Vec::new()),
        events => events,
    };
    let events = facts.iter().map(events_or_none).collect::<Result<Vec<_>, _>>()?;
    let json: Vec<_> = events.iter().flatten().map(|event| event.json()).collect();
    let mut answers = farebox_notifications::are_in_ledger(&farebox.platform, &json).await?.into_iter();
    let mut facts_in_ledger = Vec::new();
    for events_of_fact in &events {
        let answers_for_fact: Vec<bool> = answers.by_ref().take(events_of_fact.len()).collect();
        facts_in_ledger.push(!answers_for_fact.contains(&false));
    }
    Ok(facts_in_ledger)
}

/// A fact is never deleted, so these line up with the pointers.
pub(super) async fn facts_at(farebox: &Farebox, pointers: &[&str]) -> Result<Vec<Record>, Error> {
    let keys = pointers.iter().map(|pointer| Pointer::follow(pointer)).collect::<Result<Vec<_>, _>>()?;
    Ok(farebox.store().get(&keys).await?.into_iter().flatten().collect())
}
