//! Totals over all rides and invoices, kept in one record so that a page can show them at once.
//!
//! Rides write nothing here. A round goes through the customers and adds only the lines that are new since the last,
//! so each line is read once. The sums and the marks of what they include commit together.

use std::collections::BTreeMap;

use farebox_contract::{Currency, Overflow};
use farebox_invoicing::views::Ageing;
use farebox_invoicing::{Account, UsageChange};
use farebox_platform::store::{Action, CommitError, Condition, Kind, Versioned};
use farebox_platform::{Error, Fault};
use futures::{TryStreamExt, future};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::jobs::bookmark::TABLE;
use crate::queries;
use crate::{Farebox, Outbox};

const SUMS: Kind<Sums> = Kind::new(TABLE, "figures");
/// By customer: how far the sums of an edition include their lines.
const MARKS: Kind<(u64, Account)> = Kind::new(TABLE, "figures-mark");
/// The name under which the local log keeps this reader's cursor.
const READER: &str = "figures";
/// Raise it when the same lines give other sums.
const METHOD: u32 = 2;
/// The newest of them are kept: over ten years in one currency, in a record of under 200 KB.
const MAX_DAYS: usize = 4000;
const CUSTOMERS_IN_A_COMMIT: usize = 2000;
const SCHEDULED_EVERY: SignedDuration = SignedDuration::from_hours(24);
/// How stale the time of figures may get that are known to be still right.
const CONFIRM_AFTER: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// Everything booked before this time is included. Null until the figures have been computed.
    pub as_of: Option<Timestamp>,
    /// Oldest first. Days without rides are left out.
    pub days: Vec<DayFigure>,
    pub receivables: Vec<Ageing>,
}

/// The rides that ended on one day, invoiced or not, as adjusted and before discounts, added tax and credit notes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct DayFigure {
    pub day: Date,
    pub rides: i64,
    pub amount: i64,
    pub currency: Currency,
}

#[derive(Default, Serialize, Deserialize)]
struct Sums {
    /// Counts how often the sums were begun from nothing.
    edition: u64,
    /// The time zone and the method with which they were worked out. Under any other they are begun anew.
    basis: String,
    /// Rides and amount. The amount is wide, so that absurd adjustments cannot stop a round before their reversal.
    days: BTreeMap<(Date, Currency), (i64, i128)>,
    receivables: Vec<Ageing>,
    as_of: Option<Timestamp>,
    round: Option<Round>,
}

#[derive(Serialize, Deserialize)]
struct Round {
    began: Timestamp,
    /// The last customer who has been dealt with.
    after: Option<String>,
}

pub async fn figures(farebox: &Farebox) -> Result<Figures, Error> {
    let Sums { as_of, days, receivables, .. } = sums(farebox).await?.value;
    let days = days.into_iter().filter(|(_, sum)| as_of.is_some() && *sum != (0, 0));
    let days = days.map(|((day, currency), (rides, amount))| {
        Ok(DayFigure { day, rides, amount: i64::try_from(amount).or(Err(Overflow))?, currency })
    });
    Ok(Figures { as_of, days: days.collect::<Result<_, Overflow>>()?, receivables })
}

/// A round reads two records for each customer, which on a stack would cost more each hour than the rides do.
pub(crate) async fn refresh_figures_if_due(farebox: &Farebox, deadline: Timestamp) -> Result<(), Error> {
    let (Sums { as_of, round, .. }, now) = (sums(farebox).await?.value, farebox.platform.clock.now());
    let is_fresh = round.is_none()
        && as_of.is_some_and(|as_of| (SignedDuration::ZERO..SCHEDULED_EVERY).contains(&now.duration_since(as_of)));
    if is_fresh && !matches!(farebox.outbox, Outbox::Log(_)) {
        Ok(())
    } else {
        refresh_figures(farebox, deadline).await
    }
}

/// Brings the figures up to date, or stops soon after `deadline`. The next call goes on from there.
pub async fn refresh_figures(farebox: &Farebox, deadline: Timestamp) -> Result<(), Error> {
    let (zone, now) = (farebox.zone().await?, farebox.platform.clock.now());
    let mut sums = sums(farebox).await?;
    let basis = format!("{}, method {METHOD}", zone.iana_name().unwrap_or_default());
    if sums.value.basis != basis {
        sums.value = Sums { basis, ..sums.value.begun_anew() };
    }
    if sums.value.round.is_none() && !begin_round(farebox, &mut sums, &zone, now).await? {
        return Ok(());
    }
    farebox.catch_up_invoicing().await?;
    while let Some(Round { began, after }) = sums.value.round.take() {
        let limit = CUSTOMERS_IN_A_COMMIT.min(farebox.store().commit_limit() - 1);
        let (customers, next) = farebox.invoicing.directory("", after.as_deref(), limit).await?;
        let marks = add_new_lines(farebox, &mut sums.value, &customers, &zone).await?;
        match (&marks, next) {
            (None, _) => sums.value = Sums { round: Some(Round { began, after: None }), ..sums.value.begun_anew() },
            (_, Some(next)) => sums.value.round = Some(Round { began, after: Some(next) }),
            (_, None) => (sums.value.receivables, sums.value.as_of) = (queries::ageing(farebox).await?, Some(began)),
        }
        let out_of_time = farebox.platform.clock.now() >= deadline;
        let worth_a_write = out_of_time || sums.value.round.is_none() || marks.as_ref().is_none_or(|m| !m.is_empty());
        if (worth_a_write && !save(farebox, &mut sums, marks.unwrap_or_default()).await?) || out_of_time {
            break;
        }
    }
    Ok(())
}

/// Says whether there is a round to go. Only the local log can tell that nothing has happened.
async fn begin_round(
    farebox: &Farebox,
    sums: &mut Versioned<Sums>,
    zone: &TimeZone,
    now: Timestamp,
) -> Result<bool, Fault> {
    let round = Some(Round { began: now, after: None });
    let Outbox::Log(log) = &farebox.outbox else {
        sums.value.round = round;
        return Ok(true);
    };
    let tables = [farebox_billing::SERVICE, farebox_invoicing::SERVICE];
    let unread = future::try_join_all(tables.map(|table| log.unread(READER, table, 0, 1))).await?;
    // An import leaves nothing in the log. It starts from an empty store, and puts that on hold.
    let may_be_imported = sums.value.days.is_empty() || farebox.platform.settings().await?.on_hold;
    let is_quiet = unread.iter().all(Vec::is_empty) && !may_be_imported;
    // Receivables grow older at midnight.
    let of_today = sums.value.as_of.filter(|as_of| zone.to_datetime(*as_of).date() == zone.to_datetime(now).date());
    if let Some(as_of) = of_today.filter(|_| is_quiet) {
        if !(SignedDuration::ZERO..CONFIRM_AFTER).contains(&now.duration_since(as_of)) {
            sums.value.as_of = Some(now);
            save(farebox, sums, Vec::new()).await?;
        }
        return Ok(false);
    }
    // The round is stored before the cursors move, so that it outlives a crash.
    sums.value.round = round;
    if !save(farebox, sums, Vec::new()).await? {
        return Ok(false);
    }
    future::try_join_all(tables.map(|table| log.acknowledge(READER, table, None))).await.map(|_| true)
}

/// Gives the new marks, or `None` if the sums include lines that the store no longer has.
async fn add_new_lines(
    farebox: &Farebox,
    sums: &mut Sums,
    customers: &[String],
    zone: &TimeZone,
) -> Result<Option<Vec<Action>>, Error> {
    let keys: Vec<_> = customers.iter().map(|customer| MARKS.key(customer, "")).collect();
    // Marks come first: accounts only grow, so one that is read later cannot be behind its mark.
    let marks = MARKS.get_all(farebox.store(), &keys).await?;
    let accounts = farebox.invoicing.accounts(customers).await?;
    let mut puts = Vec::new();
    for (((customer, key), mark), account) in customers.iter().zip(keys).zip(marks).zip(accounts) {
        let (_, counted) = mark.map(|mark| mark.value).filter(|mark| mark.0 == sums.edition).unwrap_or_default();
        if !account.extends(&counted) {
            return Ok(None);
        }
        let mut changes = farebox.invoicing.usage_between(customer, &counted, &account);
        while let Some(UsageChange { ended_at, rides, amount, moved_from }) = changes.try_next().await? {
            let day = (zone.to_datetime(ended_at).date(), amount.currency);
            sums.add(day, rides, amount.amount);
            if let Some((ended_before, cost_before)) = moved_from {
                sums.add((zone.to_datetime(ended_before).date(), amount.currency), -1, -cost_before);
                sums.add(day, 1, cost_before);
            }
        }
        puts.extend((account != counted).then(|| MARKS.put(key, &(sums.edition, account), 1, Condition::Always)));
    }
    while sums.days.len() > MAX_DAYS {
        sums.days.pop_first();
    }
    Ok(Some(puts))
}

async fn sums(farebox: &Farebox) -> Result<Versioned<Sums>, Fault> {
    Ok(SUMS.get(farebox.store(), SUMS.key("", "")).await?.unwrap_or_default())
}

/// Gives false if another process is at the same work. That one finishes it.
async fn save(farebox: &Farebox, sums: &mut Versioned<Sums>, mut marks: Vec<Action>) -> Result<bool, Fault> {
    marks.push(SUMS.replace(SUMS.key("", ""), &sums.value, sums.version));
    sums.version += 1;
    match farebox.store().commit(&marks).await {
        Err(CommitError::Fault(fault)) => Err(fault),
        result => Ok(result.is_ok()),
    }
}

impl Sums {
    fn add(&mut self, day: (Date, Currency), rides: i64, amount: i64) {
        let sum = self.days.entry(day).or_default();
        sum.0 += rides;
        sum.1 += i128::from(amount);
    }

    fn begun_anew(&self) -> Self {
        Self { edition: self.edition + 1, basis: self.basis.clone(), ..Self::default() }
    }
}
