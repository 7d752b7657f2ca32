//! The monthly close. It first checks every account (`precheck`), and then issues the invoices (`issue`).
//!
//! Each commit issues a batch of invoices and moves the number sequence and the cursor with them, so a close can be
//! repeated, run twice at once, or resumed.

mod issue;
mod open_accounts;
mod precheck;
mod prepare;
mod report;

use farebox_contract::{Code, Month};
use farebox_platform::job::{self, Progress};
use farebox_platform::store::{Action, CommitError, Versioned};
use farebox_platform::{Error, Fault};
use jiff::Timestamp;

use issue::IssueInvoices;
use open_accounts::{OpenAccount, open_accounts};
use precheck::Readiness;
pub use report::CloseReport;

use super::resume_numbering::refuse_on_hold;
use crate::Invoicing;
use crate::records::counter::{CloseCursor, Counter};
use crate::records::precheck::PrecheckBasis;
use crate::records::terms::PinnedTerms;
use crate::rules::terms::TermsByMonth;

/// How often in a row a close may lose a commit while nobody moves it forward.
const MAX_STALLS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseMode {
    Whole,
    /// The schedule's close. It stops after the first batch that ends past this time.
    Until(Timestamp),
}

impl Invoicing {
    /// Invoices every open line up to the end of `month`. The caller has made sure that its charges are booked.
    pub async fn close(&self, month: Month, mode: CloseMode) -> Result<CloseReport, Error> {
        let close = Close { invoicing: self, month, mode };
        let mut report = CloseReport::new(month);
        let mut stalls = 0;
        let mut last_cursor = None;
        loop {
            let counter = Counter::read(self.store()).await?;
            stalls = if last_cursor == counter.value.closing { stalls + 1 } else { 0 };
            last_cursor.clone_from(&counter.value.closing);
            match close.proceed(counter, &mut report).await {
                Ok(progress) => return Ok(CloseReport { finished: progress == Progress::Finished, ..report }),
                Err(Stop::Overtaken) if self.platform.clock.now() >= close.deadline() => {
                    return Ok(CloseReport { finished: false, ..report });
                }
                Err(Stop::Overtaken) if stalls < MAX_STALLS => self.platform.clock.back_off(stalls).await,
                Err(Stop::Overtaken) => return Err(CommitError::Contended.into()),
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
    }

    /// The newest month that is closed, and the one whose close has begun and not finished.
    pub async fn closed_and_closing(&self) -> Result<(Option<Month>, Option<Month>), Fault> {
        let counter = Counter::read(self.store()).await?.value;
        Ok((counter.closed, counter.closing.map(|cursor| cursor.month)))
    }

    /// The month before which closes have taken rides as history, for good.
    pub async fn history_ends(&self) -> Result<Option<Month>, Fault> {
        let pinned = PinnedTerms::read_all(self.store()).await?;
        Ok(pinned.iter().filter_map(|pinned| pinned.terms.invoicing.from).max())
    }
}

struct Close<'a> {
    invoicing: &'a Invoicing,
    month: Month,
    mode: CloseMode,
}

enum Stop {
    /// Another writer came first. Read the counter again and go on from there.
    Overtaken,
    Failed(Error),
}

impl Stop {
    fn after(failed: CommitError) -> Self {
        match failed {
            CommitError::Fault(fault) => fault.into(),
            CommitError::Unmet(_) | CommitError::Contended => Self::Overtaken,
        }
    }
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Close<'_> {
    async fn proceed(&self, mut counter: Versioned<Counter>, report: &mut CloseReport) -> Result<Progress, Stop> {
        let month = self.month;
        let settings = self.invoicing.settings().await?;
        refuse_on_hold(&settings)?;
        let terms = TermsByMonth::new(month, PinnedTerms::read_all(self.invoicing.store()).await?, &settings);
        let newest_closed = counter.value.closed;
        if newest_closed >= Some(month) {
            report.already_closed = report.issued == 0;
            // Counting them reads every account, and keeps no deadline.
            if !self.is_scheduled() {
                report.late_lines = self.late_lines(&terms).await?;
            }
            return Ok(Progress::Finished);
        }
        match &counter.value.closing {
            Some(other) if other.month != month => {
                let why = format!("the close of {0} has not finished: close {0} again first", other.month);
                return Err(Error::refused(Code::CloseUnfinished, why).into());
            }
            Some(_) => {}
            None => {
                let basis = PrecheckBasis { month, newest_closed, settings_version: settings.version };
                match self.precheck(&terms, basis).await? {
                    Readiness::Ready => self.begin(&mut counter, &terms).await?,
                    Readiness::NothingToInvoice => return Ok(Progress::Finished),
                    Readiness::OutOfTime => return Ok(Progress::Unfinished),
                }
            }
        }
        let mut issue = IssueInvoices { close: self, terms: &terms, report };
        job::take_steps(&*self.invoicing.platform.clock, &mut issue, &mut counter, self.deadline()).await
    }

    /// Sets the cursor and pins the terms.
    async fn begin(&self, counter: &mut Versioned<Counter>, terms: &TermsByMonth) -> Result<(), Stop> {
        let begun = Counter { closing: Some(CloseCursor { month: self.month, after: None }), ..counter.value.clone() };
        let pinned = PinnedTerms { month: self.month, terms: terms.current.clone() };
        self.commit(counter, begun, vec![pinned.insert()]).await
    }

    /// How many lines wait for the next close.
    async fn late_lines(&self, terms: &TermsByMonth) -> Result<u64, Error> {
        let mut lines = 0;
        let mut after = None;
        loop {
            let page = open_accounts(self.invoicing.store(), self.month, after.as_deref()).await?;
            for account in &page.accounts {
                lines += account.to_invoice(terms).map(|open| open.range.count()).sum::<u64>();
            }
            after = page.next;
            if after.is_none() {
                return Ok(lines);
            }
        }
    }

    /// An invoice is worked out in memory, of which scheduled work may have little.
    fn refuse_too_large(&self, accounts: &[OpenAccount]) -> Result<(), Error> {
        if self.is_scheduled()
            && let Some(limit) = self.invoicing.platform.runtime.max_lines_in_memory
            && let Some(account) = accounts.iter().find(|account| account.lines() > limit)
        {
            let why = format!(
                "customer {:?} has {} lines to invoice, and a scheduled close takes {limit} at most: \
                 close {} by hand",
                account.customer,
                account.lines(),
                self.month
            );
            return Err(Error::refused(Code::TooLargeForTheSchedule, why));
        }
        Ok(())
    }

    fn is_scheduled(&self) -> bool {
        matches!(self.mode, CloseMode::Until(_))
    }

    fn deadline(&self) -> Timestamp {
        match self.mode {
            CloseMode::Until(deadline) => deadline,
            CloseMode::Whole => Timestamp::MAX,
        }
    }

    /// Commits `actions` together with the counter's next value.
    async fn commit(
        &self,
        counter: &mut Versioned<Counter>,
        next: Counter,
        mut actions: Vec<Action>,
    ) -> Result<(), Stop> {
        actions.push(next.write(counter.version));
        self.invoicing.platform.commit(actions).await.map_err(Stop::after)?;
        *counter = Versioned { value: next, version: counter.version + 1 };
        Ok(())
    }
}
