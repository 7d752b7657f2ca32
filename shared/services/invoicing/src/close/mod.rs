//! The monthly close. Each commit issues a batch of invoices and moves the number sequence and the cursor with them,
//! so a close can be repeated, run twice at once, or resumed.

mod corrections;
mod customers;
mod rating;
mod report;
mod settlement;
mod survey;
mod terms;

use farebox_contract::{Code, Month};
use farebox_platform::store::{Action, CommitError, Versioned, commit_each, in_parallel, pack_commits};
use farebox_platform::{Error, Fault};
use jiff::Timestamp;

use customers::{OpenAccounts, open_accounts};
pub use report::CloseReport;
pub(crate) use settlement::USAGE_PREFIX;
use settlement::{Occasion, Settlement};
pub use survey::MAX_SCHEDULED_LINES;
use terms::TermsByMonth;
pub(crate) use terms::{PINNED, Terms};

use crate::Invoicing;
use crate::books::{Books, Closing, refuse_on_hold};

/// Bounds a batch's memory.
const LINES_IN_A_BATCH: u64 = 20_000;
/// How often in a row a close may lose a commit while nobody moves it forward.
const MAX_STALLS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseMode {
    Whole,
    /// Stops after the first batch that ends past this time.
    Until(Timestamp),
    DryRun,
}

impl Invoicing {
    /// Invoices every open line up to the end of `month`. The caller has made sure that its charges are booked.
    pub async fn close(&self, month: Month, mode: CloseMode) -> Result<CloseReport, Error> {
        let mut close = Close { invoicing: self, mode, report: CloseReport::new(month) };
        let (mut stalls, mut position) = (0, None);
        loop {
            let books = Books::read(self.store()).await?;
            stalls = if position == books.value.closing { stalls + 1 } else { 0 };
            position = books.value.closing.clone();
            match close.proceed(books).await {
                Ok(()) => return Ok(close.report),
                Err(Stop::Overtaken) if close.is_out_of_time() => {
                    return Ok(CloseReport { finished: false, ..close.report });
                }
                Err(Stop::Overtaken) if stalls < MAX_STALLS => self.platform.clock.back_off(stalls).await,
                Err(Stop::Overtaken) => return Err(CommitError::Contended.into()),
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
    }

    /// The newest month that is closed, and the one whose close has begun and not finished.
    pub async fn closed_and_closing(&self) -> Result<(Option<Month>, Option<Month>), Fault> {
        let books = Books::read(self.store()).await?.value;
        Ok((books.closed, books.closing.map(|closing| closing.month)))
    }
}

struct Close<'a> {
    invoicing: &'a Invoicing,
    mode: CloseMode,
    report: CloseReport,
}

enum Stop {
    /// Another writer came first. Read the books again and go on from there.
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
    async fn proceed(&mut self, mut books: Versioned<Books>) -> Result<(), Stop> {
        let (month, settings) = (self.report.month, self.invoicing.settings().await?);
        if self.mode != CloseMode::DryRun {
            refuse_on_hold(&settings)?;
        }
        let terms = TermsByMonth::read(self.invoicing.store(), month, &settings).await?;
        match &books.value.closing {
            _ if books.value.closed >= Some(month) => {
                self.report.already_closed = self.report.issued == 0;
                // Counting them reads every account, and keeps no deadline.
                if !self.is_scheduled() {
                    self.report.late_lines = self.late_lines(&terms).await?;
                }
                return Ok(());
            }
            Some(other) if other.month != month => {
                let why = format!("the close of {0} has not finished: close {0} again first", other.month);
                return Err(Error::refused(Code::CloseUnfinished, why).into());
            }
            Some(_) => {}
            None if !self.may_begin(&terms, books.value.closed, settings.version).await? => return Ok(()),
            None => {
                let begun = Books { closing: Some(Closing { month, after: None }), ..books.value.clone() };
                self.commit(&mut books, begun, vec![terms.current.pin(month)]).await?;
            }
        }
        while let Some(Closing { after, .. }) = books.value.closing.clone() {
            self.issue_batch(&mut books, &terms, after.as_deref()).await?;
            if self.is_out_of_time() {
                break;
            }
        }
        self.report.finished = books.value.closing.is_none();
        Ok(())
    }

    fn is_scheduled(&self) -> bool {
        matches!(self.mode, CloseMode::Until(_))
    }

    fn is_out_of_time(&self) -> bool {
        matches!(self.mode, CloseMode::Until(deadline) if self.invoicing.platform.clock.now() >= deadline)
    }

    async fn issue_batch(
        &mut self,
        books: &mut Versioned<Books>,
        terms: &TermsByMonth,
        after: Option<&str>,
    ) -> Result<(), Stop> {
        let invoicing = self.invoicing;
        let month = terms.month;
        let occasion = invoicing.occasion(terms)?;
        let (mut settlements, next) = self.settle_batch(&occasion, after).await?;
        let pages = settlements.iter_mut().flat_map(|settlement| std::mem::take(&mut settlement.pages)).collect();
        if self.mode != CloseMode::DryRun {
            // A rival close writes the same pages.
            commit_each(invoicing.store(), pages).await.map_err(Stop::after)?;
        }
        let mut commits = pack_commits(settlements, invoicing.platform.commit_limit() - 1, Settlement::actions_needed);
        // Even with nobody to invoice, the cursor moves on.
        commits.resize_with(commits.len().max(1), Vec::new);
        let mut commits = commits.into_iter().peekable();
        while let Some(settlements) = commits.next() {
            let (mut moved, mut report, mut actions) = (books.value.clone(), self.report.clone(), Vec::new());
            let reached = settlements.last().filter(|_| commits.peek().is_some()).map(|last| last.customer.clone());
            match reached.or(next.clone()) {
                None => (moved.closed, moved.closing) = (Some(month), None),
                after => moved.closing = Some(Closing { month, after }),
            }
            for settlement in settlements {
                actions.extend(settlement.issue(&mut moved, &occasion, &mut report)?);
            }
            self.commit(books, moved, actions).await?;
            self.report = report;
        }
        Ok(())
    }

    /// Also gives the customer after whom the next batch starts, if there is one.
    async fn settle_batch(
        &self,
        occasion: &Occasion<'_>,
        after: Option<&str>,
    ) -> Result<(Vec<Settlement>, Option<String>), Error> {
        let store = self.invoicing.store();
        let OpenAccounts { mut accounts, mut next } = open_accounts(store, occasion.terms.month, after).await?;
        let mut lines = 0;
        let full = accounts.iter().position(|account| {
            lines += account.lines();
            lines >= LINES_IN_A_BATCH
        });
        if let Some(last) = full {
            next = Some(accounts[last].customer.clone());
            accounts.truncate(last + 1);
        }
        // An operator may have begun this close.
        accounts.iter().try_for_each(|account| self.refuse_too_large(account))?;
        let customers: Vec<_> = accounts.iter().map(|account| account.customer.as_str()).collect();
        let contacts = farebox_customers::find(store, &customers).await?;
        let work = accounts
            .into_iter()
            .zip(contacts)
            .map(|(account, contact)| self.invoicing.settle(account, contact, occasion));
        Ok((in_parallel(work.collect()).await.into_iter().collect::<Result<_, _>>()?, next))
    }

    async fn commit(&self, books: &mut Versioned<Books>, moved: Books, mut actions: Vec<Action>) -> Result<(), Stop> {
        actions.push(moved.write(books.version));
        if self.mode != CloseMode::DryRun {
            self.invoicing.platform.commit(actions).await.map_err(Stop::after)?;
        }
        *books = Versioned { value: moved, version: books.version + 1 };
        Ok(())
    }
}
