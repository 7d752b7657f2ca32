//! Every version of the settings that has been applied.

use farebox_contract::Code;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;

use super::records::{HOLD, VERSIONS};
use super::{Hold, Section, Settings, Source};
use crate::store::{Action, CommitError, Condition, Key, Range, Record, Store, sortable};
use crate::{Error, Fault};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied {
    pub version: u64,
    pub at: Timestamp,
    pub source: Source,
}

impl Applied {
    /// Settings that cannot be read are a fault, and never mean the defaults.
    pub fn settings<S: Section>(&self) -> Result<Settings<S>, Fault> {
        let unreadable =
            |error| Fault::new(format!("version {} of the settings cannot be read: {error}", self.version));
        Ok(Settings { version: self.version, ..self.source.settings().map_err(unreadable)? })
    }

    /// The highest version of which the store has any record, or 0.
    pub async fn highest_version(store: &dyn Store) -> Result<u64, Fault> {
        let versions = VERSIONS.read(store, VERSIONS.range(""));
        versions.try_fold(0, |highest, applied| std::future::ready(Ok(applied.version.max(highest)))).await
    }

    /// What is wrong with the records of a version.
    pub async fn check<S: Section>(store: &dyn Store, version: u64) -> Result<Option<String>, Fault> {
        let Some(numbered) = applied(store, Some(version)).await? else {
            return Ok(Some("this version is missing".into()));
        };
        let is_superseded = applied(store, Some(version + 1)).await?.is_some();
        let problem = match VERSIONS.get(store, key(None)).await?.map(|head| head.value) {
            _ if is_superseded => None,
            Some(head) if head.version > version => None,
            Some(head) if head == numbered => numbered.settings::<S>().err().map(|fault| fault.to_string()),
            Some(_) => Some("it is the newest version, and other settings are in force".into()),
            None => Some("it is the newest version, and the record that puts it in force is missing".into()),
        };
        Ok(problem)
    }

    /// Puts the newest version in force again, from its numbered record.
    pub async fn restore_newest(store: &dyn Store) -> Result<(), Fault> {
        let mut numbered = VERSIONS.read(store, Range { first: sortable(1), ..VERSIONS.range("") });
        let mut newest = None;
        while let Some(applied) = numbered.try_next().await? {
            newest = Some(applied);
        }
        let Some(newest) = newest else { return Ok(()) };
        VERSIONS.check_replaceable(store, &[key(None)]).await?;
        Ok(store.commit(&[VERSIONS.put(key(None), &newest, newest.version, Condition::AtMost(newest.version))]).await?)
    }
}

/// A store to which none have been applied has the defaults.
pub fn or_defaults<S: Section>(applied: Option<&Applied>) -> Result<Settings<S>, Fault> {
    match applied {
        Some(applied) => applied.settings(),
        None => Ok(Settings::default()),
    }
}

fn key(version: Option<u64>) -> Key {
    VERSIONS.key("", version.map(sortable).unwrap_or_default())
}

/// One version, or with `None` the newest.
pub async fn applied(store: &dyn Store, version: Option<u64>) -> Result<Option<Applied>, Fault> {
    if version.is_none() {
        return newest(store).await.map(|(applied, _)| applied);
    }
    Ok(VERSIONS.get(store, key(version)).await?.map(|stored| stored.value))
}

/// Every version, the newest first.
pub fn history(store: &dyn Store) -> BoxStream<'_, Result<Applied, Fault>> {
    let versions = stream::try_unfold(None, move |version| async move {
        Ok(applied(store, version).await?.map(|applied| {
            let earlier = Some(applied.version - 1);
            (applied, earlier)
        }))
    });
    versions.boxed()
}

/// The newest version and the hold, in one call.
pub(super) async fn newest(store: &dyn Store) -> Result<(Option<Applied>, Option<Hold>), Fault> {
    let records = store.get(&[key(None), key(Some(1)), Hold::key()]).await?;
    let [head, first, hold]: [Option<Record>; 3] =
        records.try_into().map_err(|_| Fault::new("the store did not answer for each key"))?;
    let hold = hold.map(|record| HOLD.decode(&record)).transpose()?;
    let is_importing = matches!(hold, Some(Hold::Importing { .. }));
    // Going on with the defaults would give wrong results without a word.
    if head.is_none() && first.is_some() && !is_importing {
        return Err(Fault::with_code(
            Code::SettingsLost,
            "settings were applied to this store, and the record of those in force is missing",
        ));
    }
    Ok((head.map(|record| VERSIONS.decode(&record)).transpose()?, hold))
}

/// Stores the next version, unless someone else has just done so.
pub async fn apply(store: &dyn Store, next: &Applied) -> Result<(), Error> {
    apply_with(store, next, Vec::new()).await
}

/// As [`apply`], with other actions in the same commit.
pub async fn apply_with(store: &dyn Store, next: &Applied, alongside: Vec<Action>) -> Result<(), Error> {
    let mut actions =
        vec![VERSIONS.replace(key(None), next, next.version - 1), VERSIONS.insert(key(Some(next.version)), next)];
    actions.extend(alongside);
    store.commit(&actions).await.map_err(overtaken)
}

/// For a commit whose conditions fail once other settings have been applied.
pub fn overtaken(error: CommitError) -> Error {
    match error {
        CommitError::Unmet(_) => Error::refused(Code::SettingsReplaced, "other settings were applied just now"),
        other => other.into(),
    }
}

pub(super) fn still_newest(version: u64) -> Action {
    Action::Check(key(None), Condition::unchanged(version))
}
