//! Long work can outlast a tick, so it keeps its place.

use farebox_platform::Fault;
use farebox_platform::fact_index::MAX_INDEX_LAG;
use farebox_platform::store::{Condition, Key, Kind, Store};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Operations' own table. All that it holds can be worked out again.
pub(crate) const TABLE: &str = "operations";

/// Whether a stored time is from a clock that was ahead, by more than clocks that are right may differ. Going by it
/// would put the work off until that time.
pub(crate) fn is_ahead(time: Timestamp, now: Timestamp) -> bool {
    time.duration_since(now) > MAX_INDEX_LAG
}

/// A key in a table that its reader knows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub partition: String,
    pub sort: String,
}

impl Place {
    pub(crate) fn of(Key { partition, sort, .. }: Key) -> Self {
        Self { partition, sort }
    }

    pub(crate) fn within(self, table: &'static str) -> Key {
        Key { table, partition: self.partition, sort: self.sort }
    }
}

pub(crate) struct Bookmark<T>(Kind<T>);

impl<T: Serialize + DeserializeOwned + Send + 'static> Bookmark<T> {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self(Kind::new(TABLE, name))
    }

    pub(crate) async fn read(&self, store: &dyn Store) -> Result<Option<T>, Fault> {
        Ok(self.0.get(store, self.0.key("", "")).await?.map(|stored| stored.value))
    }

    pub(crate) async fn write(&self, store: &dyn Store, value: &T) -> Result<(), Fault> {
        Ok(store.commit(&[self.0.put(self.0.key("", ""), value, 1, Condition::Always)]).await?)
    }
}
