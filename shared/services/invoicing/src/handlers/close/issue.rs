//! Issues a close's invoices, a batch of customers in each step.

use async_trait::async_trait;
use farebox_platform::Error;
use farebox_platform::job::{Job, Progress};
use farebox_platform::store::{Versioned, commit_each, in_parallel, pack_commits};

use super::open_accounts::{OpenAccount, OpenAccounts, open_accounts};
use super::prepare::{BatchContext, PreparedCustomer, UnnumberedInvoice};
use super::{Close, CloseReport, Stop};
use crate::aggregate::Command;
use crate::handlers::stream::Stream;
use crate::records::counter::{CloseCursor, Counter};
use crate::rules::terms::TermsByMonth;
use crate::views;

/// Bounds a batch's memory.
const LINES_IN_A_BATCH: u64 = 20_000;
/// Its events, snapshot and number. The rows of the views come on top.
const ACTIONS_FOR_AN_INVOICE: usize = 3;

pub(super) struct IssueInvoices<'a> {
    pub close: &'a Close<'a>,
    pub terms: &'a TermsByMonth,
    pub report: &'a mut CloseReport,
}

#[async_trait]
impl Job for IssueInvoices<'_> {
    /// It commits with the invoices, so the job needs no bookmark.
    type Place = Versioned<Counter>;
    type Error = Stop;

    async fn step(&mut self, counter: &mut Versioned<Counter>) -> Result<Progress, Stop> {
        let Some(CloseCursor { month, after }) = counter.value.closing.clone() else { return Ok(Progress::Finished) };
        let invoicing = self.close.invoicing;
        let context = invoicing.batch_context(self.terms)?;
        let batch = self.next_batch(after.as_deref()).await?;
        let mut customers = self.prepare(batch.accounts, &context).await?;

        let pages = customers.iter_mut().flat_map(|customer| std::mem::take(&mut customer.pages)).collect();
        // A rival close writes the same pages.
        commit_each(invoicing.store(), pages).await.map_err(Stop::after)?;

        // One action of each commit is the counter's.
        let mut commits = pack_commits(customers, invoicing.platform.commit_limit() - 1, actions_needed);
        // Even with nobody to invoice, the cursor moves on.
        let last_commit = commits.pop().unwrap_or_default();
        for customers in commits {
            let after = customers.last().map(|last| last.customer.clone());
            let next = Counter { closing: Some(CloseCursor { month, after }), ..counter.value.clone() };
            self.commit(customers, counter, next, &context).await?;
        }
        let mut next = counter.value.clone();
        if batch.next.is_some() {
            next.closing = Some(CloseCursor { month, after: batch.next.clone() });
        } else {
            next.closing = None;
            next.closed = Some(month);
        }
        self.commit(last_commit, counter, next, &context).await?;
        Ok(Progress::with_next_page(&batch.next))
    }
}

impl IssueInvoices<'_> {
    async fn next_batch(&self, after: Option<&str>) -> Result<OpenAccounts, Error> {
        let mut batch = open_accounts(self.close.invoicing.store(), self.close.month, after).await?;
        batch.stop_at(LINES_IN_A_BATCH);
        // The precheck has not seen to this if an operator began the close.
        self.close.refuse_too_large(&batch.accounts)?;
        Ok(batch)
    }

    async fn prepare(
        &self,
        accounts: Vec<OpenAccount>,
        context: &BatchContext<'_>,
    ) -> Result<Vec<PreparedCustomer>, Error> {
        let invoicing = self.close.invoicing;
        let customers: Vec<_> = accounts.iter().map(|account| account.customer.as_str()).collect();
        let contacts = farebox_customers::find(invoicing.store(), &customers).await?;
        let mut work = Vec::new();
        for (account, contact) in accounts.into_iter().zip(contacts) {
            work.push(invoicing.prepare_customer(account, contact, context));
        }
        in_parallel(work).await.into_iter().collect()
    }

    /// Draws the numbers from `next`, and issues each invoice through its aggregate.
    async fn commit(
        &mut self,
        customers: Vec<PreparedCustomer>,
        counter: &mut Versioned<Counter>,
        mut next: Counter,
        context: &BatchContext<'_>,
    ) -> Result<(), Stop> {
        // The report must not count a commit that fails.
        let mut report = self.report.clone();
        let mut actions = Vec::new();
        for PreparedCustomer { customer, mark_invoiced, invoices, .. } in customers {
            actions.push(mark_invoiced);
            for UnnumberedInvoice { id, currency, content, details, earlier } in invoices {
                let number = next.draw_number(&self.terms.current.invoicing);
                let mut stream = Stream::empty(id.clone());
                stream.apply(Command::Draft { id, customer: customer.clone(), currency }, context.today)?;
                stream.apply(Command::Issue { number, content, details, earlier }, context.today)?;
                report.count(currency, stream.existing()?.issued()?)?;
                actions.extend(stream.into_actions(self.close.invoicing.store(), context.now, None).await?);
            }
        }
        self.close.commit(counter, next, actions).await?;
        *self.report = report;
        Ok(())
    }
}

fn actions_needed(customer: &PreparedCustomer) -> usize {
    1 + customer.invoices.len() * (ACTIONS_FOR_AN_INVOICE + views::ALL.len())
}
