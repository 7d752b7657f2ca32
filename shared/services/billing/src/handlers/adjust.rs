//! A correction is a new fact: it joins the charge's history and is published as ChargeAdjusted.

use farebox_contract::{ChargeAdjusted, Code, check_id};
use farebox_platform::store::{Action, sortable};
use farebox_platform::{Error, settings};

use crate::queries::{charge_key, count_rides};
use crate::records::{ADJUSTMENTS, Adjusted};
use crate::{Billing, CHARGES, Change, Charge, Reason, Revision, Settings, find_charges};

/// A charge, its adjustment, and the counts of two customers.
const ACTIONS_PER_REVISION: usize = 4;

impl Revision {
    fn actions(&self) -> Vec<Action> {
        if !self.changed() {
            return Vec::new();
        }
        let Some(adjustment) = self.after.adjustments.last() else { return Vec::new() };
        let ride = &adjustment.bill.ride;
        let price = &adjustment.bill.price;
        let revision = self.after.revision();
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
