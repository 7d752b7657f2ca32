//! Before a close begins it looks at every account, so that it refuses at once and not halfway.

use farebox_contract::{Code, Month};
use farebox_platform::Error;
use farebox_platform::settings::Policy;
use farebox_platform::store::{Condition, Kind};
use serde::{Deserialize, Serialize};

use super::customers::{OpenAccount, OpenAccounts, OpenRun, open_accounts};
use super::terms::TermsByMonth;
use super::{Close, Stop};
use crate::SERVICE;

/// The survey that a deadline has cut short, if there is one.
const UNFINISHED: Kind<Option<Survey>> = Kind::new(SERVICE, "survey");

/// Of one customer. They take about 2 KB each.
pub const MAX_SCHEDULED_LINES: u64 = 30_000;

#[derive(Clone, Serialize, Deserialize)]
struct Survey {
    /// It holds for this month, newest closed month and version of the settings.
    basis: (Month, Option<Month>, u64),
    /// The last customer who has been looked at.
    after: Option<String>,
    /// The first month that is not closed and has something to invoice.
    earliest: Month,
    has_invoices: bool,
}

impl Close<'_> {
    /// A month with nothing to invoice stays open, so that its rides can still be brought in.
    pub(super) async fn may_begin(
        &mut self,
        terms: &TermsByMonth,
        closed: Option<Month>,
        settings_version: u64,
    ) -> Result<bool, Stop> {
        let (month, basis) = (terms.month, (terms.month, closed, settings_version));
        if self.invoicing.today(&terms.current.zone()?) <= month.last_day() {
            let why = format!("{month} has not ended yet in {}", terms.current.zone);
            return Err(Error::refused(Code::MonthNotEnded, why).into());
        }
        let begun = self.unfinished().await?.filter(|begun| begun.basis == basis);
        let mut survey = begun.clone().unwrap_or(Survey { basis, after: None, earliest: month, has_invoices: false });
        loop {
            let OpenAccounts { accounts, next } = self.open_accounts(terms, survey.after.as_deref()).await?;
            for account in &accounts {
                self.look_at(account, terms, closed, &mut survey).await?;
            }
            survey.after = next;
            if survey.after.is_none() {
                break;
            }
            if self.is_out_of_time() {
                self.report.finished = false;
                return self.keep(Some(survey)).await.map(|()| false);
            }
        }
        if begun.is_some() {
            self.keep(None).await?;
        }
        if survey.earliest < month {
            let why = format!(
                "{} has rides that are not invoiced: close it first, \
                 or make it history with `from` under [invoicing] in the settings",
                survey.earliest
            );
            return Err(Error::refused(Code::EarlierMonthOpen, why).into());
        }
        Ok(survey.has_invoices)
    }

    /// Lines are rated only until the first invoice is found, which is usually the first customer's.
    async fn look_at(
        &self,
        account: &OpenAccount,
        terms: &TermsByMonth,
        closed: Option<Month>,
        survey: &mut Survey,
    ) -> Result<(), Error> {
        for OpenRun { lines, anything_taxable } in runs_to_invoice(account, terms) {
            terms.tax_percent(lines.month, anything_taxable)?;
            let is_skipped = Some(lines.month) > closed && lines.month < survey.earliest;
            if is_skipped && self.would_invoice(account, lines.month, terms).await? {
                survey.earliest = lines.month;
            }
        }
        if !survey.has_invoices && runs_to_invoice(account, terms).next().is_some() {
            survey.has_invoices = self.would_invoice(account, terms.month, terms).await?;
        }
        Ok(())
    }

    /// Whether the account's open lines up to the end of `month` come to anything. Free rides do not.
    async fn would_invoice(&self, account: &OpenAccount, month: Month, terms: &TermsByMonth) -> Result<bool, Error> {
        let mut account = account.clone();
        account.runs.retain(|run| run.lines.month <= month);
        let settlement = self.invoicing.settle(account, None, &self.invoicing.occasion(terms)?).await?;
        Ok(settlement.has_invoices())
    }

    /// How many lines wait for the next close.
    pub(super) async fn late_lines(&self, terms: &TermsByMonth) -> Result<u64, Error> {
        let mut lines = 0;
        let mut after = None;
        loop {
            let OpenAccounts { accounts, next } = self.open_accounts(terms, after.as_deref()).await?;
            lines += accounts.iter().flat_map(|account| runs_to_invoice(account, terms)).map(OpenRun::len).sum::<u64>();
            after = next;
            if after.is_none() {
                return Ok(lines);
            }
        }
    }

    async fn open_accounts(&self, terms: &TermsByMonth, after: Option<&str>) -> Result<OpenAccounts, Error> {
        let open = open_accounts(self.invoicing.store(), terms.month, after).await?;
        open.accounts.iter().try_for_each(|account| self.refuse_too_large(account))?;
        Ok(open)
    }

    /// An invoice is worked out in memory, and only a function has little of that.
    pub(super) fn refuse_too_large(&self, account: &OpenAccount) -> Result<(), Error> {
        let is_local = self.invoicing.platform.settings.policy() == Policy::Local;
        if is_local || !self.is_scheduled() || account.lines() <= MAX_SCHEDULED_LINES {
            return Ok(());
        }
        Err(Error::refused(
            Code::TooLargeForTheSchedule,
            format!(
                "customer {:?} has {} lines to invoice, and a scheduled close takes {MAX_SCHEDULED_LINES} at most: \
             close {} from the command line",
                account.customer,
                account.lines(),
                self.report.month
            ),
        ))
    }

    /// An operator's close looks at everything afresh.
    async fn unfinished(&self) -> Result<Option<Survey>, Error> {
        if !self.is_scheduled() {
            return Ok(None);
        }
        Ok(UNFINISHED.get(self.invoicing.store(), UNFINISHED.key("", "")).await?.and_then(|stored| stored.value))
    }

    async fn keep(&self, survey: Option<Survey>) -> Result<(), Stop> {
        let put = UNFINISHED.put(UNFINISHED.key("", ""), &survey, 1, Condition::Always);
        Ok(self.invoicing.store().commit(&[put]).await?)
    }
}

fn runs_to_invoice(account: &OpenAccount, terms: &TermsByMonth) -> impl Iterator<Item = OpenRun> {
    account.runs.iter().copied().filter(|run| !terms.is_history(run.lines.month))
}
