//! An audit as a job: one scope after another, a page of subjects at a time.

use std::collections::HashSet;

use async_trait::async_trait;
use farebox_platform::Error;
use farebox_platform::job::{Cursor, Job, Progress};
use jiff::Timestamp;

use super::recheck::{confirm, repair_and_mark};
use super::scope::check;
use super::subjects::subjects;
use super::{AuditReport, Difference, Found, Recent, Scope};
use crate::Farebox;

/// Suspects are checked again together, so that the waits are few and memory is flat.
const SUSPECTS_AT_ONCE: usize = 10_000;

/// How far an audit has come.
pub(crate) struct Position {
    pub scope: Scope,
    pub after: Option<Cursor>,
    pub report: AuditReport,
}

impl Position {
    pub(crate) fn start() -> Self {
        Self { scope: Scope::ALL[0], after: None, report: AuditReport::default() }
    }
}

pub(crate) struct Audit<'a> {
    farebox: &'a Farebox,
    /// `None` checks everything.
    recent: Option<Recent>,
    deadline: Timestamp,
    found: Found<'a>,
    repairs: bool,
    /// Differences in the current scope that have been seen once, and may only be work under way.
    suspects: Vec<Difference>,
    checked_customers: HashSet<(Scope, String)>,
}

impl<'a> Audit<'a> {
    pub(crate) fn new(farebox: &'a Farebox, recent: Option<Recent>, deadline: Timestamp, found: Found<'a>) -> Self {
        Self {
            farebox,
            recent,
            deadline,
            found,
            repairs: false,
            suspects: Vec::new(),
            checked_customers: HashSet::new(),
        }
    }

    pub(crate) fn with_repair(self) -> Self {
        Self { repairs: true, ..self }
    }

    async fn report_suspects(&mut self, position: &mut Position) -> Result<(), Error> {
        let suspects = std::mem::take(&mut self.suspects);
        let mut differences = confirm(self.farebox, position.scope, suspects, self.deadline).await?;
        if self.repairs {
            repair_and_mark(self.farebox, position.scope, &mut differences, self.deadline).await?;
        }
        for difference in differences {
            if difference.repaired {
                position.report.repaired += 1;
            } else {
                position.report.differences += 1;
            }
            (self.found)(difference)?;
        }
        Ok(())
    }
}

#[async_trait]
impl Job for Audit<'_> {
    type Place = Position;
    type Error = Error;

    async fn step(&mut self, position: &mut Position) -> Result<Progress, Error> {
        let scope = position.scope;
        let (mut ids, next) = subjects(self.farebox, scope, self.recent, position.after.as_ref()).await?;
        // Each page of recent charges may name a customer again, and their check reads their whole history.
        if self.recent.is_some() && matches!(scope, Scope::Count | Scope::Lines) {
            ids.retain(|customer| self.checked_customers.insert((scope, customer.clone())));
        }
        position.report.checked += ids.len();
        self.suspects.extend(check(self.farebox, scope, &ids).await?);
        position.after = next;

        let is_end_of_scope = position.after.is_none();
        if is_end_of_scope || self.suspects.len() >= SUSPECTS_AT_ONCE {
            self.report_suspects(position).await?;
        }
        if is_end_of_scope {
            let Some(next_scope) = scope.next() else { return Ok(Progress::Finished) };
            position.scope = next_scope;
        }
        Ok(Progress::Unfinished)
    }

    async fn pause(&mut self, position: &mut Position) -> Result<(), Error> {
        self.report_suspects(position).await
    }
}
