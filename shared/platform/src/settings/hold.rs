//! A restore can rewind invoice numbers and the record of what was mailed, so an imported store starts on hold.

use super::records::{HOLD, Hold};
use crate::Fault;
use crate::store::{Condition, Key, Store};

impl Hold {
    pub const UNFINISHED_IMPORT: &str = "an import into this store has not finished";

    pub fn key() -> Key {
        HOLD.key("", "")
    }

    /// `None` in a store that was never imported.
    pub async fn read(store: &dyn Store) -> Result<Option<Self>, Fault> {
        Ok(HOLD.get(store, Self::key()).await?.map(|stored| stored.value))
    }

    pub async fn write(&self, store: &dyn Store) -> Result<(), Fault> {
        Ok(store.commit(&[HOLD.put(Self::key(), self, 1, Condition::Always)]).await?)
    }
}
