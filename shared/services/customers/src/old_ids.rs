//! Contacts that release 0.1.0 stored under ids with invisible characters. No new contact gets such an id.

use farebox_contract::visible;
use farebox_platform::Error;
use farebox_platform::store::{Condition, Store};
use futures::TryStreamExt;

use crate::records::{CONTACTS, NO_OLD_IDS};

/// The ids of stored contacts that differ from `visible_id` only by invisible characters.
///
/// Finding them takes a scan. Once a scan has met no such id at all, a mark spares every later one.
pub async fn old_forms_of_id(store: &dyn Store, visible_id: &str) -> Result<Vec<String>, Error> {
    let mark = NO_OLD_IDS.key("", "");
    if NO_OLD_IDS.get(store, mark.clone()).await?.is_some() {
        return Ok(Vec::new());
    }
    let mut old_ids = Vec::new();
    let mut contacts = CONTACTS.scan(store);
    while let Some(contact) = contacts.try_next().await? {
        if visible(&contact.customer_id) != contact.customer_id {
            old_ids.push(contact.customer_id);
        }
    }
    if old_ids.is_empty() {
        store.commit(&[NO_OLD_IDS.put(mark, &(), 1, Condition::Always)]).await?;
    }
    old_ids.retain(|id| visible(id) == visible_id);
    Ok(old_ids)
}
