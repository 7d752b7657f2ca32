//! The settings in force, read no more often than the runtime asks.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use farebox_contract::Code;
use jiff::{SignedDuration, Timestamp};

use super::{Applied, Hold, Section, Settings, versions};
use crate::store::{Action, Store};
use crate::{Fault, Runtime};

pub const CACHE_LIFETIME: SignedDuration = SignedDuration::from_secs(60);

/// The wiring's choice of a [`Runtime`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// Reading is cheap, so settings are never stale. With none, the built-in tariff applies.
    Local,
    /// Settings are cached. With none, rides are held, unless the operator has asked for the built-in tariff.
    Stack { use_builtin_tariff: bool },
}

pub struct SettingsCache {
    runtime: Runtime,
    last_read: Mutex<Option<(Timestamp, Arc<InForce>)>>,
}

/// One version of the text, and each section that has been read from it.
struct InForce {
    applied: Option<Applied>,
    on_hold: bool,
    sections: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl InForce {
    fn settings<S: Section>(&self) -> Result<Arc<Settings<S>>, Fault> {
        let mut sections = self.sections.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = sections.iter().find_map(|section| section.clone().downcast().ok()) {
            return Ok(known);
        }
        let settings =
            Arc::new(Settings { on_hold: self.on_hold, ..versions::or_defaults::<S>(self.applied.as_ref())? });
        sections.push(settings.clone());
        Ok(settings)
    }
}

impl SettingsCache {
    pub(crate) fn new(runtime: Runtime) -> Self {
        Self { runtime, last_read: Mutex::default() }
    }

    /// Makes the next read go to the store.
    pub fn forget(&self) {
        *self.slot() = None;
    }

    /// A check that keeps a commit from using settings that have been replaced, if the runtime has one.
    pub fn guard<S>(&self, settings: &Settings<S>) -> Option<Action> {
        if self.runtime.guards_commits { Some(settings.still_newest()) } else { None }
    }

    pub(crate) async fn current<S: Section>(
        &self,
        store: &dyn Store,
        now: Timestamp,
    ) -> Result<Arc<Settings<S>>, Fault> {
        let last_read = self.slot().clone();
        if let Some((at, in_force)) = &last_read
            && (SignedDuration::ZERO..self.runtime.settings_lifetime).contains(&now.duration_since(*at))
        {
            return in_force.settings();
        }
        let (applied, hold) = versions::newest(store).await?;
        if let Some(Hold::Importing { .. }) = hold {
            return Err(Fault::with_code(Code::ImportUnfinished, Hold::UNFINISHED_IMPORT));
        }
        if applied.is_none() && !self.runtime.uses_default_settings {
            return Err(Fault::with_code(Code::NoSettings, "this stack has no settings, so it charges nothing yet"));
        }
        let on_hold = hold == Some(Hold::Unconfirmed);
        let in_force = match last_read {
            Some((_, known)) if known.applied == applied && known.on_hold == on_hold => known,
            _ => Arc::new(InForce { applied, on_hold, sections: Mutex::default() }),
        };
        let settings = in_force.settings()?;
        *self.slot() = Some((now, in_force));
        Ok(settings)
    }

    fn slot(&self) -> std::sync::MutexGuard<'_, Option<(Timestamp, Arc<InForce>)>> {
        self.last_read.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
