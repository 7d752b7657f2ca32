//! Reading, updating and erasing contacts.

use std::collections::{BTreeMap, HashSet};

use farebox_contract::{Code, Invalid, check_id, visible};
use farebox_platform::store::{Action, Condition, Key, Store};
use farebox_platform::{Error, Fault, Platform};

use crate::records::{CONTACTS, ERASED};
use crate::{Contact, Update};

const WAS_ERASED: &str = "this customer was erased, and stays so unless they are revived on purpose";

fn key(customer: &str) -> Key {
    CONTACTS.key(customer, "")
}

fn erased_key(customer: &str) -> Key {
    ERASED.key(customer, "")
}

/// One answer for each customer, in order.
///
/// Release 0.1.0 kept invisible characters in ids. Every update now goes to the id without them, so that contact comes
/// first, and one under the id as it is given second.
pub async fn find(store: &dyn Store, customers: &[&str]) -> Result<Vec<Option<Contact>>, Fault> {
    let visible_ids: Vec<_> = customers.iter().map(|customer| visible(customer)).collect();
    let mut contacts = find_exactly(store, &visible_ids.iter().map(|id| &**id).collect::<Vec<_>>()).await?;
    for ((&customer, visible_id), found) in customers.iter().zip(&visible_ids).zip(&mut contacts) {
        if visible_id == customer {
            continue;
        }
        match found {
            Some(contact) => contact.customer_id = customer.to_owned(),
            None => *found = find_exactly(store, &[customer]).await?.pop().flatten(),
        }
    }
    Ok(contacts)
}

async fn find_exactly(store: &dyn Store, customers: &[&str]) -> Result<Vec<Option<Contact>>, Fault> {
    let keys: Vec<_> = customers.iter().map(|customer| key(customer)).collect();
    Ok(CONTACTS.get_all(store, &keys).await?.into_iter().map(|found| found.map(|found| found.value)).collect())
}

/// One page of all contacts, in no promised order, and the key to go on from.
pub async fn page(store: &dyn Store, after: Option<&Key>, limit: usize) -> Result<(Vec<Contact>, Option<Key>), Fault> {
    CONTACTS.scan_page(store, after, limit).await
}

/// For each update, in order: why it is refused, if it would bring back an erased customer unasked.
pub async fn refusals(store: &dyn Store, updates: &[Update]) -> Result<Vec<Option<Invalid>>, Fault> {
    let keys: Vec<_> = updates.iter().map(|update| erased_key(update.customer_id())).collect();
    let mut refusals = Vec::new();
    for (update, marker) in updates.iter().zip(store.get(&keys).await?) {
        if marker.is_some() && !update.revives {
            refusals.push(Some(Invalid::field("customerId", WAS_ERASED).with_code(Code::CustomerErased)));
        } else {
            refusals.push(None);
        }
    }
    Ok(refusals)
}

/// Applies updates in order. It stops before any that has one of the [`refusals`].
pub async fn update(platform: &Platform, updates: &[Update]) -> Result<(), Error> {
    // Each takes an action for the contact, and one for the marker.
    for updates in updates.chunks(platform.store.commit_limit() / 2) {
        platform.transact(|| async { Ok(((), plan(&*platform.store, updates).await?)) }).await?;
    }
    Ok(())
}

async fn plan(store: &dyn Store, updates: &[Update]) -> Result<Vec<Action>, Error> {
    if let Some(refusal) = refusals(store, updates).await?.into_iter().flatten().next() {
        return Err(Error::refused(Code::CustomerErased, refusal.problem));
    }
    let keys: Vec<_> = updates.iter().map(|update| key(update.customer_id())).collect();
    let mut contacts = BTreeMap::new();
    for (update, stored) in updates.iter().zip(CONTACTS.get_all(store, &keys).await?) {
        update.apply_to(&mut contacts.entry(update.customer_id()).or_insert(stored.unwrap_or_default()).value);
    }
    let revived: HashSet<_> = updates.iter().filter(|update| update.revives).map(Update::customer_id).collect();
    let mut actions = Vec::new();
    for (customer, contact) in contacts {
        actions.push(CONTACTS.replace(key(customer), &contact.value, contact.version));
        if revived.contains(customer) {
            actions.push(Action::Delete(erased_key(customer), Condition::Always));
        } else if contact.version == 0 {
            // Where there is a contact, erasing it meanwhile fails the commit already.
            actions.push(Action::Check(erased_key(customer), Condition::Absent));
        }
    }
    Ok(actions)
}

/// Says whether there was anything to erase.
pub async fn erase(store: &dyn Store, customer: &str) -> Result<bool, Error> {
    check_id("customerId", customer)?;
    let known = CONTACTS.get(store, key(customer)).await?.is_some();
    let marker = ERASED.put(erased_key(customer), &(), 1, Condition::Always);
    store.commit(&[Action::Delete(key(customer), Condition::Always), marker]).await?;
    store.purge().await?;
    Ok(known)
}
