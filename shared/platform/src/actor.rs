use std::fmt;
use std::sync::Arc;

use farebox_contract::{Invalid, check_id};

/// Who gives a command: a person, another system, or farebox itself. Histories show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor(Arc<str>);

impl Actor {
    pub fn new(name: &str) -> Result<Self, Invalid> {
        check_id("author", name)?;
        Ok(Self(name.into()))
    }

    /// For what follows from an event or from the schedule.
    pub fn farebox() -> Self {
        Self("farebox".into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
