//! Before a close begins it checks every account, so that it refuses at once and not halfway.

use async_trait::async_trait;
use farebox_contract::{Code, Month};
use farebox_platform::Error;
use farebox_platform::job::{self, Job, Progress};
use farebox_platform::store::Condition;

use super::open_accounts::{OpenAccount, OpenLines, open_accounts};
use super::{Close, Stop};
use crate::records::precheck::{Precheck, PrecheckBasis, UNFINISHED_PRECHECK};
use crate::rules::terms::TermsByMonth;

pub(super) enum Readiness {
    Ready,
    /// The month stays open, so that its rides can still be brought in.
    NothingToInvoice,
    /// The next call goes on with the check.
    OutOfTime,
}

impl Close<'_> {
    pub(super) async fn precheck(&self, terms: &TermsByMonth, basis: PrecheckBasis) -> Result<Readiness, Stop> {
        let month = self.month;
        if self.invoicing.today(&terms.current.zone()?) <= month.last_day() {
            let why = format!("{month} has not ended yet in {}", terms.current.zone);
            return Err(Error::refused(Code::MonthNotEnded, why).into());
        }
        let unfinished = self.unfinished_precheck(basis).await?;
        let is_resumed = unfinished.is_some();
        let mut precheck =
            unfinished.unwrap_or(Precheck { valid_for: basis, after: None, earliest_open: month, has_invoices: false });
        let mut check = CheckAccounts { close: self, terms };
        let progress =
            job::take_steps(&*self.invoicing.platform.clock, &mut check, &mut precheck, self.deadline()).await?;
        if progress == Progress::Unfinished {
            self.store_precheck(Some(precheck)).await?;
            return Ok(Readiness::OutOfTime);
        }
        if is_resumed {
            self.store_precheck(None).await?;
        }
        if precheck.earliest_open < month {
            let why = format!(
                "{} has rides that are not invoiced: close it first, \
                 or make it history with `from` under [invoicing] in the settings",
                precheck.earliest_open
            );
            return Err(Error::refused(Code::EarlierMonthOpen, why).into());
        }
        Ok(if precheck.has_invoices { Readiness::Ready } else { Readiness::NothingToInvoice })
    }

    async fn unfinished_precheck(&self, basis: PrecheckBasis) -> Result<Option<Precheck>, Error> {
        // An operator's close checks everything afresh.
        if !self.is_scheduled() {
            return Ok(None);
        }
        let stored = UNFINISHED_PRECHECK.get(self.invoicing.store(), UNFINISHED_PRECHECK.key("", "")).await?;
        match stored.unwrap_or_default().value {
            Some(precheck) if precheck.valid_for == basis => Ok(Some(precheck)),
            _ => Ok(None),
        }
    }

    async fn store_precheck(&self, precheck: Option<Precheck>) -> Result<(), Error> {
        let put = UNFINISHED_PRECHECK.put(UNFINISHED_PRECHECK.key("", ""), &precheck, 1, Condition::Always);
        Ok(self.invoicing.store().commit(&[put]).await?)
    }
}

struct CheckAccounts<'a> {
    close: &'a Close<'a>,
    terms: &'a TermsByMonth,
}

#[async_trait]
impl Job for CheckAccounts<'_> {
    type Place = Precheck;
    type Error = Error;

    async fn step(&mut self, precheck: &mut Precheck) -> Result<Progress, Error> {
        let page = open_accounts(self.close.invoicing.store(), self.close.month, precheck.after.as_deref()).await?;
        self.close.refuse_too_large(&page.accounts)?;
        for account in &page.accounts {
            self.check(account, precheck).await?;
        }
        precheck.after = page.next;
        Ok(Progress::with_next_page(&precheck.after))
    }
}

impl CheckAccounts<'_> {
    /// Lines are rated only until the first invoice is found, which is usually the first customer's.
    async fn check(&self, account: &OpenAccount, precheck: &mut Precheck) -> Result<(), Error> {
        let to_invoice: Vec<_> = account.to_invoice(self.terms).collect();
        for &OpenLines { range, added_tax } in &to_invoice {
            // This refuses a close that would lack a tax rate.
            self.terms.tax_percent(range.month, added_tax)?;
            let is_skipped =
                Some(range.month) > precheck.valid_for.newest_closed && range.month < precheck.earliest_open;
            if is_skipped && self.would_invoice(account, range.month).await? {
                precheck.earliest_open = range.month;
            }
        }
        if !precheck.has_invoices && !to_invoice.is_empty() {
            precheck.has_invoices = self.would_invoice(account, self.close.month).await?;
        }
        Ok(())
    }

    /// Whether the account's open lines up to the end of `month` come to anything. Free rides do not.
    async fn would_invoice(&self, account: &OpenAccount, month: Month) -> Result<bool, Error> {
        let invoicing = self.close.invoicing;
        let mut account = account.clone();
        account.open.retain(|open| open.range.month <= month);
        let prepared = invoicing.prepare_customer(account, None, &invoicing.batch_context(self.terms)?).await?;
        Ok(!prepared.invoices.is_empty())
    }
}
