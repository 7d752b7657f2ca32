//! Keeps the totals over all rides and invoices in one record, so that a page can show them at once.
//!
//! Rides write nothing here. A refresh goes through the customers and adds only the lines that are new since the last,
//! so each line is read once. The sums, the refresh's place and the marks of what is included commit together.

pub(crate) mod record;

use async_trait::async_trait;
use farebox_invoicing::{Account, UsageChange};
use farebox_platform::job::{Job, Progress, Repeat, take_steps};
use farebox_platform::outbox::Pending;
use farebox_platform::store::{Action, CommitError, Condition, Versioned};
use farebox_platform::{Error, Fault, ScanCost};
use futures::TryStreamExt;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::Farebox;
use record::{AgeingRecord, MARKS, Mark, SUMS, Sums, UnfinishedRefresh};

/// The name under which this job follows the facts of [`SOURCES`].
const READER: &str = "figures";
const SOURCES: [&str; 2] = [farebox_billing::SERVICE, farebox_invoicing::SERVICE];
/// Raise it when the same lines give other sums.
const METHOD: u32 = 2;
/// The newest of them are kept: over ten years in one currency, in a record of under 200 KB.
const MAX_DAYS: usize = 4000;
const CUSTOMERS_IN_A_COMMIT: usize = 2000;
/// A refresh reads two records for each customer, which on a stack would cost more each hour than the rides do.
const REPEAT_WHERE_READS_COST: Repeat = Repeat::After(SignedDuration::from_hours(24));
/// How stale the time of figures may get that are known to be still right.
const CONFIRM_AFTER: SignedDuration = SignedDuration::from_mins(1);

pub(super) async fn refresh_figures_if_due(farebox: &Farebox, deadline: Timestamp) -> Result<(), Error> {
    if farebox.platform.runtime.scan_cost == ScanCost::Metered {
        let sums = Sums::read(farebox.store()).await?.value;
        if sums.refresh.is_none()
            && let Some(as_of) = sums.as_of
            && !REPEAT_WHERE_READS_COST.is_due(as_of, farebox.platform.clock.now())
        {
            return Ok(());
        }
    }
    refresh_figures(farebox, deadline).await
}

/// Brings the figures up to date, or stops soon after `deadline`. The next call goes on from there.
pub async fn refresh_figures(farebox: &Farebox, deadline: Timestamp) -> Result<(), Error> {
    let mut job = Refresh { farebox, zone: farebox.zone().await?, has_unsaved_place: false };
    let now = farebox.platform.clock.now();
    let mut sums = Sums::read(farebox.store()).await?;
    let basis = format!("{}, method {METHOD}", job.zone.iana_name().unwrap_or_default());
    if sums.value.basis != basis {
        sums.value.basis = basis;
        sums.value.begin_anew();
    }
    if sums.value.refresh.is_none() {
        if job.are_still_right(&sums.value, now).await? {
            return job.confirm(&mut sums, now).await;
        }
        // The refresh is stored before the facts are marked as seen, so that it outlives a crash.
        sums.value.refresh = Some(UnfinishedRefresh { began: now, after: None });
        if job.save(&mut sums, Vec::new()).await? == Saved::Overtaken {
            return Ok(());
        }
        for table in SOURCES {
            farebox.dispatcher().skip_pending(READER, table).await?;
        }
    }
    farebox.catch_up_invoicing().await?;
    take_steps(&*farebox.platform.clock, &mut job, &mut sums, deadline).await?;
    Ok(())
}

struct Refresh<'a> {
    farebox: &'a Farebox,
    zone: TimeZone,
    has_unsaved_place: bool,
}

#[derive(PartialEq, Eq)]
enum Saved {
    Stored,
    /// Another process is at the same work, and will finish it.
    Overtaken,
}

enum NewLines {
    Added {
        marks: Vec<Action>,
    },
    /// The sums include lines that the store no longer has.
    SumsAreAhead,
}

#[async_trait]
impl Job for Refresh<'_> {
    type Place = Versioned<Sums>;
    type Error = Error;

    async fn step(&mut self, sums: &mut Versioned<Sums>) -> Result<Progress, Error> {
        let Some(UnfinishedRefresh { began, after }) = sums.value.refresh.clone() else {
            return Ok(Progress::Finished);
        };
        let limit = CUSTOMERS_IN_A_COMMIT.min(self.farebox.store().commit_limit() - 1);
        let (customers, next) = self.farebox.invoicing.directory("", after.as_deref(), limit).await?;
        let marks = match self.add_new_lines(&mut sums.value, &customers).await? {
            NewLines::SumsAreAhead => {
                sums.value.begin_anew();
                sums.value.refresh = Some(UnfinishedRefresh { began, after: None });
                Vec::new()
            }
            NewLines::Added { marks } if next.is_some() => {
                sums.value.refresh = Some(UnfinishedRefresh { began, after: next });
                marks
            }
            NewLines::Added { marks } => {
                let ageing = self.farebox.invoicing.ageing(self.farebox.today().await?).await?;
                sums.value.receivables = ageing.into_iter().map(AgeingRecord::from).collect();
                sums.value.as_of = Some(began);
                sums.value.refresh = None;
                marks
            }
        };
        let progress = Progress::with_next_page(&sums.value.refresh);
        // Most customers have no new line, and the record is large.
        if marks.is_empty() && progress == Progress::Unfinished {
            self.has_unsaved_place = true;
            return Ok(progress);
        }
        Ok(match self.save(sums, marks).await? {
            Saved::Stored => progress,
            Saved::Overtaken => Progress::Finished,
        })
    }

    async fn pause(&mut self, sums: &mut Versioned<Sums>) -> Result<(), Error> {
        if self.has_unsaved_place {
            self.save(sums, Vec::new()).await?;
        }
        Ok(())
    }
}

impl Refresh<'_> {
    /// Whether nothing can have changed since the last refresh. Streams and queues cannot tell that.
    async fn are_still_right(&self, sums: &Sums, now: Timestamp) -> Result<bool, Fault> {
        for table in SOURCES {
            if self.farebox.dispatcher().pending(READER, table).await? != Pending::Nothing {
                return Ok(false);
            }
        }
        // An import leaves no pending facts. It starts from an empty store, and puts that on hold.
        let may_be_imported = sums.days.is_empty() || self.farebox.platform.settings().await?.on_hold;
        // Receivables grow older at midnight.
        let today = self.zone.to_datetime(now).date();
        let are_of_today = sums.as_of.is_some_and(|as_of| self.zone.to_datetime(as_of).date() == today);
        Ok(are_of_today && !may_be_imported)
    }

    /// Moves the time of figures that are still right.
    async fn confirm(&mut self, sums: &mut Versioned<Sums>, now: Timestamp) -> Result<(), Error> {
        let is_recent = |as_of| (SignedDuration::ZERO..CONFIRM_AFTER).contains(&now.duration_since(as_of));
        if !sums.value.as_of.is_some_and(is_recent) {
            sums.value.as_of = Some(now);
            self.save(sums, Vec::new()).await?;
        }
        Ok(())
    }

    async fn add_new_lines(&self, sums: &mut Sums, customers: &[String]) -> Result<NewLines, Error> {
        let keys: Vec<_> = customers.iter().map(|customer| MARKS.key(customer, "")).collect();
        // Marks come first: accounts only grow, so one that is read later cannot be behind its mark.
        let old_marks = MARKS.get_all(self.farebox.store(), &keys).await?;
        let accounts = self.farebox.invoicing.accounts(customers).await?;
        let mut marks = Vec::new();
        for ((customer, old_mark), account) in customers.iter().zip(old_marks).zip(accounts) {
            let counted = match old_mark {
                Some(mark) if mark.value.edition == sums.edition => mark.value.counted,
                _ => Account::default(),
            };
            if !account.extends(&counted) {
                return Ok(NewLines::SumsAreAhead);
            }
            if account != counted {
                self.add_lines(sums, customer, &counted, &account).await?;
                let mark = Mark { edition: sums.edition, counted: account };
                marks.push(MARKS.put(MARKS.key(customer, ""), &mark, 1, Condition::Always));
            }
        }
        while sums.days.len() > MAX_DAYS {
            sums.days.pop_first();
        }
        Ok(NewLines::Added { marks })
    }

    async fn add_lines(&self, sums: &mut Sums, customer: &str, from: &Account, to: &Account) -> Result<(), Error> {
        let mut changes = self.farebox.invoicing.usage_between(customer, from, to);
        while let Some(UsageChange { ended_at, rides, amount, moved_from }) = changes.try_next().await? {
            let day_of = |time| (self.zone.to_datetime(time).date(), amount.currency);
            sums.add(day_of(ended_at), rides, amount.amount);
            if let Some((ended_before, cost_before)) = moved_from {
                sums.add(day_of(ended_before), -1, -cost_before);
                sums.add(day_of(ended_at), 1, cost_before);
            }
        }
        Ok(())
    }

    async fn save(&mut self, sums: &mut Versioned<Sums>, mut marks: Vec<Action>) -> Result<Saved, Fault> {
        marks.push(SUMS.replace(SUMS.key("", ""), &sums.value, sums.version));
        sums.version += 1;
        self.has_unsaved_place = false;
        match self.farebox.store().commit(&marks).await {
            Ok(()) => Ok(Saved::Stored),
            Err(CommitError::Unmet(_) | CommitError::Contended) => Ok(Saved::Overtaken),
            Err(CommitError::Fault(fault)) => Err(fault),
        }
    }
}
