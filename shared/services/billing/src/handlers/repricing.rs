//! The mark that a repricing is under way, so that one which is cut short cannot go unnoticed.

use farebox_platform::settings::overtaken;
use farebox_platform::store::{Action, Condition, Key, Store};
use farebox_platform::{Error, Fault};

use crate::records::REPRICING;

fn key() -> Key {
    REPRICING.key("", "")
}

/// For the commit that applies this version of the settings.
pub fn begin(version: u64) -> Action {
    REPRICING.put(key(), &(), version, Condition::Always)
}

pub async fn is_unfinished(store: &dyn Store) -> Result<bool, Fault> {
    Ok(REPRICING.get(store, key()).await?.is_some())
}

/// Records that every charge now has its price under `version`.
pub async fn end(store: &dyn Store, version: u64) -> Result<(), Error> {
    store.commit(&[Action::Delete(key(), Condition::AtMost(version))]).await.map_err(overtaken)
}
