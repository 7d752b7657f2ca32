//! A correction is a new fact: it joins the charge's history and is published as ChargeAdjusted.

use farebox_contract::{ChargeAdjusted, Code, Invalid, Money, Ride, check_id, check_text};
use farebox_platform::settings;
use farebox_platform::store::{Action, Record, sortable};
use farebox_platform::{Error, Platform};
use jiff::Timestamp;

use crate::ledger::{ADJUSTMENTS, Adjusted, charge_key, count_rides, stored_bytes};
use crate::{Adjustment, Bill, Billing, CHARGES, Charge, Grounds, Settings, bill, find_charges};

/// What a charge keeps free of its record, so that it can always be waived. The longest adjustment is smaller.
const BYTES_FOR_A_WAIVER: usize = 40 * 1024;
const MAX_REASON_CHARACTERS: usize = 500;
/// A charge, its adjustment, and the counts of two customers.
const ACTIONS_PER_REVISION: usize = 4;

/// Why a charge is changed. The customer sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(String);

impl Reason {
    pub fn new(text: &str) -> Result<Self, Invalid> {
        check_text("reason", text.trim(), MAX_REASON_CHARACTERS)?;
        Ok(Self(text.trim().into()))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// An amount in whole units of the charge's currency, such as `1.50`.
    Amount(&'a str),
    /// A corrected ride, priced under these settings.
    Ride(&'a Ride, &'a Settings),
    /// The same ride, priced under these settings. An amount that was set by hand stays.
    Tariff(&'a Settings),
}

/// A charge before and after a change. They are equal where there was nothing to change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub before: Charge,
    pub after: Charge,
}

impl Change<'_> {
    /// What the change would make of a charge. Repeating a change has no further effect.
    pub fn apply(self, before: Charge, reason: &Reason, platform: &Platform) -> Result<Revision, Error> {
        let now = platform.clock.now();
        let mut after = before.clone();
        if let Some((bill, amount, grounds)) = self.decide(&before, now)? {
            let reason = reason.0.clone();
            let author = platform.actor.to_string();
            after.adjustments.push(Adjustment { bill, amount, grounds, reason, author, at: now });
            let is_waiver = grounds == Grounds::Manual && amount.amount == 0;
            if !is_waiver && stored_bytes(&after) + BYTES_FOR_A_WAIVER > Record::MAX_BODY_BYTES {
                return Err(Error::refused(
                    Code::TooManyAdjustments,
                    format!(
                        "the charge has {} adjustments, and no room for more: \
                     waive it with an amount of 0, and put what is owed on a manual invoice",
                        before.adjustments.len()
                    ),
                ));
            }
        }
        Ok(Revision { before, after })
    }

    fn decide(self, charge: &Charge, now: Timestamp) -> Result<Option<(Bill, Money, Grounds)>, Invalid> {
        let priced = |bill: Bill, grounds| (bill.clone(), bill.price.total, grounds);
        Ok(match self {
            Self::Amount(text) => {
                let amount = Money::parse(text, charge.amount().currency)?;
                if amount.amount < 0 {
                    return Err(Invalid::field("amount", "is the ride's new price, and cannot be negative"));
                }
                (amount != charge.amount()).then(|| (charge.bill().clone(), amount, Grounds::Manual))
            }
            Self::Ride(ride, _) if ride == charge.ride() => None,
            Self::Ride(ride, settings) => Some(priced(bill(ride, settings, now)?, Grounds::Correction)),
            Self::Tariff(_) if charge.is_set_by_hand() => None,
            Self::Tariff(settings) => {
                let (ride, old) = (charge.ride().clone(), &charge.bill().price);
                let price = settings.tariffs.price(&ride)?;
                let differs = (price.total, price.taxable) != (old.total, old.taxable);
                differs.then(|| priced(Bill { ride, price, tariff_version: settings.version }, Grounds::Repricing))
            }
        })
    }
}

impl Revision {
    pub fn changed(&self) -> bool {
        self.before.revision() != self.after.revision()
    }

    fn actions(&self) -> Vec<Action> {
        let Some(adjustment) = self.after.adjustments.last().filter(|_| self.changed()) else { return Vec::new() };
        let (ride, price, revision) = (&adjustment.bill.ride, &adjustment.bill.price, self.after.revision());
        let data = ChargeAdjusted {
            rental_id: ride.rental_id.clone(),
            customer_id: ride.customer_id.clone(),
            started_at: ride.started_at,
            ended_at: ride.ended_at,
            amount: adjustment.amount.amount,
            currency: adjustment.amount.currency,
            pricing_plan_id: price.plan.clone(),
            taxable: price.taxable,
            revision,
            previous_amount: self.before.amount().amount,
            previous_currency: self.before.amount().currency,
            reason: adjustment.reason.clone(),
            author: adjustment.author.clone(),
            adjusted_at: adjustment.at,
        };
        let fact = Adjusted { data, cause: self.after.cause.clone() };
        // A charge's record starts at version 1, so its version is one ahead of its revision.
        let mut actions = vec![
            CHARGES.replace(charge_key(&ride.rental_id), &self.after, revision),
            ADJUSTMENTS.insert(ADJUSTMENTS.key(&ride.rental_id, sortable(revision)), &fact),
        ];
        let former_customer = &self.before.ride().customer_id;
        if *former_customer != ride.customer_id {
            actions.extend([count_rides(former_customer, -1), count_rides(&ride.customer_id, 1)]);
        }
        actions
    }
}

impl Billing {
    pub async fn charge_of(&self, rental: &str) -> Result<Charge, Error> {
        check_id("rentalId", rental)?;
        let charge = find_charges(&*self.platform.store, &[rental]).await?.pop().flatten();
        charge.ok_or_else(|| Error::not_found(Code::UnknownCharge, format!("rental {rental:?} has no charge")))
    }

    pub async fn adjust(&self, rental: &str, change: Change<'_>, reason: &Reason) -> Result<Revision, Error> {
        let plan = || async {
            let charge = self.charge_of(rental).await?;
            let revision = change.apply(charge, reason, &self.platform)?;
            let mut actions = revision.actions();
            if let Change::Ride(_, settings) | Change::Tariff(settings) = change
                && revision.changed()
            {
                self.refuse_replaced(settings).await?;
                actions.push(settings.still_newest());
            }
            Ok((revision, actions))
        };
        self.platform.transact(plan).await
    }

    /// Stores many revisions that a new tariff has brought about, in few commits.
    ///
    /// Each commit holds only while `settings` are the newest, so a slow repricing cannot undo a later one. The commits
    /// take turns, since DynamoDB cancels transactions that check one record at the same time.
    pub async fn reprice(&self, revisions: &[Revision], settings: &Settings, reason: &Reason) -> Result<(), Error> {
        for revisions in revisions.chunks((self.platform.commit_limit() - 1) / ACTIONS_PER_REVISION) {
            let actions = revisions.iter().flat_map(Revision::actions).chain([settings.still_newest()]);
            if self.platform.commit(actions.collect()).await.is_ok() {
                continue;
            }
            // Whatever spoilt the commit, each charge is now read again and mended by itself.
            for revision in revisions {
                self.adjust(&revision.before.ride().rental_id, Change::Tariff(settings), reason).await?;
            }
        }
        Ok(())
    }

    async fn refuse_replaced(&self, settings: &Settings) -> Result<(), Error> {
        let newest = settings::applied(&*self.platform.store, None).await?.map_or(0, |applied| applied.version);
        if newest == settings.version {
            return Ok(());
        }
        self.platform.settings.forget();
        Err(Error::refused(
            Code::SettingsReplaced,
            format!(
                "version {newest} of the settings has just replaced version {}, under which this was priced: \
             check that it is the one you want, and try again",
                settings.version
            ),
        ))
    }
}
