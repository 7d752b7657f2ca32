//! A dry run is the real code on a store whose writes go nowhere.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use farebox_platform::settings::{self, Applied, Policy, Source};
use farebox_platform::store::{Action, CommitError, Condition, Key, Page, Range, Record, Store};
use farebox_platform::{Error, Fault, Platform};

use crate::{Farebox, Outbox};

/// A farebox that sees what this one has stored, and writes only to the empty store `scratch`.
pub fn rehearsal(farebox: &Farebox, scratch: Arc<dyn Store>) -> Farebox {
    let overlay = Arc::new(Overlay { real: farebox.platform.store.clone(), scratch });
    Farebox::new(
        Platform::new(overlay, farebox.platform.clock.clone(), farebox.platform.settings.policy()),
        Outbox::Closed,
    )
}

/// A farebox on the empty store `scratch` with other settings. It knows of no charge, so it prices every ride.
pub async fn trial(farebox: &Farebox, scratch: Arc<dyn Store>, source: Source) -> Result<Farebox, Error> {
    settings::apply(&*scratch, &Applied { version: 1, at: farebox.platform.clock.now(), source }, false).await?;
    Ok(Farebox::new(Platform::new(scratch, farebox.platform.clock.clone(), Policy::Local), Outbox::Closed))
}

/// Copies each record to the scratch store when a commit first depends on it.
struct Overlay {
    real: Arc<dyn Store>,
    scratch: Arc<dyn Store>,
}

#[async_trait]
impl Store for Overlay {
    fn commit_limit(&self) -> usize {
        self.scratch.commit_limit()
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        let (written, real) = (self.scratch.get(keys).await?, self.real.get(keys).await?);
        Ok(written.into_iter().zip(real).map(|(written, real)| written.or(real)).collect())
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        let real = self.real.range(range, after, limit).await?;
        let written = self.scratch.range(range, after, limit).await?;
        // Past the end of either page, the other's records may have gaps between them.
        let mut next = [real.next, written.next].into_iter().flatten().min();
        let mut merged = BTreeMap::new();
        for record in real.records.into_iter().chain(written.records) {
            if next.as_ref().is_none_or(|last| record.key <= *last) {
                merged.insert(record.key.clone(), record);
            }
        }
        let mut records: Vec<_> = merged.into_values().collect();
        if records.len() > limit {
            records.truncate(limit);
            next = records.last().map(|record| record.key.clone());
        }
        Ok(Page { records, next })
    }

    async fn scan(&self, _: &'static str, _: &str, _: Option<&Key>, _: usize) -> Result<Page, Fault> {
        Err(Fault::new("a dry run cannot scan a table"))
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        let conditional = actions.iter().filter(|action| action.condition() != Condition::Always);
        let keys: Vec<_> = conditional.map(|action| action.key().clone()).collect();
        let current = self.get(&keys).await?.into_iter().flatten();
        self.scratch.commit(&current.map(|record| Action::Put(record, Condition::Always)).collect::<Vec<_>>()).await?;
        self.scratch.commit(actions).await
    }
}
