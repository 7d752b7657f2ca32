//! Applies new settings, and reprices the charges that they reach.

use std::collections::BTreeSet;
use std::time::Duration;

use farebox_billing::{CHARGES, Change, Charge, Reason, Revision, Settings};
use farebox_contract::{Code, Totals};
use farebox_platform::settings::{self, Applied, Source};
use farebox_platform::{Error, Fault};
use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::Farebox;

/// Rides are charged up to an hour ahead of the clock, and caches and clocks lag; two hours covers both.
const NOTICE: SignedDuration = SignedDuration::from_hours(2);
/// How long a function may still be at work on a batch that it priced from its cache.
const BATCH_UNDER_WAY: Duration = Duration::from_secs(30);
const CHARGES_IN_A_BATCH: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct ApplyOptions {
    /// Adjust every charge whose price changes, under this reason.
    pub reprice: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApplyReport {
    pub version: u64,
    /// False when the same settings were in force already.
    pub changed: bool,
    /// The settings price rides as the built-in tariff does, which is what naming no tariff means.
    pub builtin_tariff: bool,
    /// Plans that bill no ride until they are listed under `flat` or `passes`.
    pub undecided_plans: Vec<String>,
    #[serde(flatten)]
    pub repricing: Option<Repricing>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Repricing {
    pub adjusted: usize,
    /// What the adjusted charges came to before and after.
    pub before: Totals,
    pub after: Totals,
    /// Charges whose amount an operator has set, and which keep it.
    pub kept: usize,
}

pub async fn apply_settings(farebox: &Farebox, source: Source, options: ApplyOptions) -> Result<ApplyReport, Error> {
    let current = farebox.applied_settings(None).await?;
    let changed = current.as_ref().is_none_or(|current| current.source != source);
    let version = current.as_ref().map_or(0, |current| current.version) + u64::from(changed);
    let next = Settings { version, ..source.settings()? };
    let invoicing: farebox_invoicing::Settings = source.settings()?;
    farebox_notifications::check_settings(&source.settings()?)?;
    refuse_to_reopen_history(farebox, &invoicing).await?;
    if changed && let Some(seller) = &invoicing.seller {
        seller.check_identifiers()?;
    }
    let reason = match &options.reprice {
        Some(reason) => {
            refuse_unless_all_can_be_repriced(farebox, &next, reason).await?;
            Some(reason.clone())
        }
        None => refuse_to_reach_back(farebox, current, &next).await?,
    };
    if changed {
        let applied = Applied { version, at: farebox.platform.clock.now(), source };
        farebox.drop_unwanted_facts().await?;
        let mut alongside = Vec::new();
        if reason.is_some() {
            alongside.push(farebox_billing::repricing::begin(version));
        }
        settings::apply_with(farebox.store(), &applied, alongside).await?;
        farebox.platform.settings.forget();
        farebox.send_waiting().await;
    }
    let mut repricing = None;
    if let Some(reason) = reason {
        let finished = finish_repricing(farebox, &next, &reason).await;
        let caught_up = farebox.catch_up().await;
        let finished = finished?;
        caught_up?;
        if options.reprice.is_some() || finished.adjusted > 0 {
            repricing = Some(finished);
        }
    }
    let undecided = next.tariffs.tariffs().iter().flat_map(|tariff| tariff.undecided_plans());
    let undecided_plans = undecided.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect();
    let builtin = Settings::default().section.tariffs;
    let builtin_tariff = next.tariffs.difference_before(&builtin, Timestamp::MAX).is_none();
    Ok(ApplyReport { version, changed, builtin_tariff, undecided_plans, repricing })
}

async fn refuse_to_reopen_history(farebox: &Farebox, next: &farebox_invoicing::Settings) -> Result<(), Error> {
    if let Some(month) = farebox.invoicing.history_ends().await?
        && next.invoicing.from < Some(month)
    {
        let message = format!(
            "a close has made the rides before {month} history, and they cannot be invoiced any more: \
             keep from = \"{month}\" under [invoicing]"
        );
        return Err(Error::refused(Code::HistoryIsFinal, message));
    }
    Ok(())
}

/// Whether applying these settings makes a stack wait until no function can still use the old tariff.
pub async fn changes_tariff_in_force(farebox: &Farebox, source: &Source) -> Result<bool, Error> {
    let current = farebox.applied_settings(None).await?;
    Ok(change_of_tariff(farebox, current, &source.settings()?).is_some())
}

/// How `next` would change the price of a ride that may be charged before every process has it.
fn change_of_tariff(farebox: &Farebox, current: Option<Applied>, next: &Settings) -> Option<String> {
    let old = match current.map(|current| current.settings()) {
        Some(Ok(old)) => old,
        Some(Err(unreadable)) => return Some(unreadable.to_string()),
        None if !farebox.platform.runtime.uses_default_settings => return None,
        None => Settings::default(),
    };
    old.tariffs.difference_before(&next.tariffs, farebox.platform.clock.now() + NOTICE)
}

/// Refuses a tariff that would give a charged ride another price. If it changes only what no ride has met so far,
/// this gives a reason for the rides that may be charged while the change is under way.
async fn refuse_to_reach_back(
    farebox: &Farebox,
    current: Option<Applied>,
    next: &Settings,
) -> Result<Option<Reason>, Error> {
    refuse_during_repricing(farebox).await?;
    let Some(change) = change_of_tariff(farebox, current, next) else { return Ok(None) };
    let reason = Reason::new("A new tariff had taken effect")?;
    let mut charges = CHARGES.scan(farebox.store());
    while let Some(charge) = charges.try_next().await? {
        let rental = charge.ride().rental_id.clone();
        let revision = Change::Tariff(next).apply(charge, &reason, &farebox.platform);
        if !revision.is_ok_and(|revision| !revision.changed()) {
            return Err(Error::refused(
                Code::TariffReachesBack,
                format!(
                    "these settings change the tariff under which rides such as {rental:?} were charged ({change}). \
                 Keep that tariff and add the new one with a `from` after the last charged ride, or reprice them"
                ),
            ));
        }
    }
    Ok(Some(reason))
}

pub(crate) async fn refuse_during_repricing(farebox: &Farebox) -> Result<(), Error> {
    if farebox_billing::repricing::is_unfinished(farebox.store()).await? {
        return Err(Error::refused(Code::RepricingUnfinished, "a repricing has not finished"));
    }
    Ok(())
}

async fn finish_repricing(farebox: &Farebox, settings: &Settings, reason: &Reason) -> Result<Repricing, Error> {
    let runtime = farebox.platform.runtime;
    if !runtime.guards_commits {
        farebox.platform.clock.sleep(runtime.settings_lifetime.unsigned_abs() + BATCH_UNDER_WAY).await;
    }
    let finish = async {
        let repricing = reprice(farebox, settings, reason).await?;
        farebox_billing::repricing::end(farebox.store(), settings.version).await?;
        Ok::<_, Error>(repricing)
    };
    let error = match finish.await {
        Ok(repricing) => return Ok(repricing),
        Err(error) => error,
    };
    // Advice to run this again would bring back settings that someone has just replaced.
    if let Ok(Some(newest)) = farebox.applied_settings(None).await
        && newest.version > settings.version
    {
        return Err(Error::refused(
            Code::SettingsReplaced,
            format!(
                "version {} of the settings was applied during this repricing, and has taken its place",
                newest.version
            ),
        ));
    }
    Err(Fault::with_code(
        Code::RepricingUnfinished,
        format!("{error}; the settings are in force, and the repricing has not finished"),
    )
    .into())
}

/// Comes before anything is stored, so that a tariff which cannot price some charge changes nothing.
async fn refuse_unless_all_can_be_repriced(farebox: &Farebox, next: &Settings, reason: &Reason) -> Result<(), Error> {
    // Counting also finds a sum that is too large.
    let mut report = Repricing::default();
    let mut charges = CHARGES.scan(farebox.store());
    while let Some(charge) = charges.try_next().await? {
        report.count(&revise(farebox, charge, next, reason)?)?;
    }
    Ok(())
}

async fn reprice(farebox: &Farebox, settings: &Settings, reason: &Reason) -> Result<Repricing, Error> {
    let mut report = Repricing::default();
    let mut batches = CHARGES.scan(farebox.store()).try_chunks(CHARGES_IN_A_BATCH);
    while let Some(charges) = batches.try_next().await.map_err(|failed| failed.1)? {
        let mut revisions = Vec::new();
        for charge in charges {
            let revision = revise(farebox, charge, settings, reason)?;
            report.count(&revision)?;
            if revision.changed() {
                revisions.push(revision);
            }
        }
        farebox.billing().reprice(&revisions, settings, reason).await?;
    }
    Ok(report)
}

fn revise(farebox: &Farebox, charge: Charge, settings: &Settings, reason: &Reason) -> Result<Revision, Error> {
    let rental = charge.ride().rental_id.clone();
    Change::Tariff(settings).apply(charge, reason, &farebox.platform).map_err(|error| {
        Error::refused(Code::RideCannotBeRepriced, format!("rental {rental:?} cannot be repriced: {error}"))
    })
}

impl Repricing {
    fn count(&mut self, revision: &Revision) -> Result<(), Error> {
        self.kept += usize::from(revision.before.is_set_by_hand());
        if revision.changed() {
            self.adjusted += 1;
            self.before.add(revision.before.amount())?;
            self.after.add(revision.after.amount())?;
        }
        Ok(())
    }
}
