//! Takes ended rides, and charges each once.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use farebox_contract::{Cause, Invalid, Money, Received, Ride, Submission};
use farebox_platform::delivery::{Answers, Consumer, Outcome};
use farebox_platform::store::Record;
use farebox_platform::{Fault, Platform};

use super::recorder::{Offer, Recorder};
use crate::queries::charge_key;
use crate::rules::{bill, conflict};
use crate::{CHARGES, Charge, SERVICE, Settings, find_charges};

/// More than a queue ever delivers.
const LARGE_BATCH: usize = 500;

#[derive(Clone)]
pub struct Billing {
    pub(crate) platform: Platform,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EndedRide {
    pub ride: Ride,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Billed {
    Charged(Money),
    /// The same ride has been charged before.
    Duplicate,
}

/// A ride that is not offered to the store: it has no price, or the batch has its rental already.
struct Held {
    input: usize,
    ride: Ride,
    unpriced: Option<Invalid>,
}

#[async_trait]
impl Consumer for Billing {
    const NAME: &'static str = SERVICE;
    type Input = EndedRide;
    type Effect = Billed;

    fn read(body: &str) -> Result<Option<EndedRide>, Invalid> {
        // Wrapping each ride of a file in an event, only to unwrap it here, would take most of the time of a run.
        if let Some((ride, cause)) = Submission::plain_ride(body)? {
            return Ok(Some(EndedRide { ride, cause }));
        }
        let Some(received) = Received::by(SERVICE, body)? else { return Ok(None) };
        Ok(Some(EndedRide { ride: received.data()?, cause: received.cause }))
    }

    async fn handle(&self, rides: Vec<EndedRide>) -> Vec<Outcome<Billed>> {
        let mut answers = Answers::new(rides.len());
        let fault = self.charge(rides, &mut answers).await.err();
        answers.or_retry(fault)
    }

    fn platform(&self) -> &Platform {
        &self.platform
    }
}

impl Billing {
    pub fn new(platform: Platform) -> Self {
        Self { platform }
    }

    pub async fn settings(&self) -> Result<Arc<Settings>, Fault> {
        self.platform.settings_with().await
    }

    async fn charge(&self, mut rides: Vec<EndedRide>, answers: &mut Answers<Billed>) -> Result<(), Fault> {
        self.identify(rides.iter_mut().map(|ended| &mut ended.ride).collect()).await?;
        let settings = self.settings().await?;
        let now = self.platform.clock.now();
        let mut standing = self.charges_if_run_again(&rides).await?.into_iter();
        let mut offers = Vec::with_capacity(rides.len());
        let mut held = Vec::new();
        let mut offered = HashSet::with_capacity(rides.len());
        for (input, EndedRide { ride, cause }) in rides.into_iter().enumerate() {
            if let Some(record) = standing.next().flatten()
                && CHARGES.decode(&record).is_ok_and(|charge| charge.covers(&ride))
            {
                answers.set(input, Outcome::Done(Billed::Duplicate));
                continue;
            }
            match bill(&ride, &settings, now) {
                Ok(original) if !offered.contains(&ride.rental_id) => {
                    offered.insert(ride.rental_id);
                    let charge = Charge { original, cause, created_at: now, adjustments: Vec::new() };
                    offers.push(Offer { input, charge });
                }
                priced => held.push(Held { input, ride, unpriced: priced.err() }),
            }
        }
        // The commit needs their memory.
        drop(offered);
        drop(standing);
        let recorder = Recorder { platform: &self.platform, guard: self.platform.settings.guard(&settings) };
        for (input, outcome) in recorder.record(&offers).await {
            answers.set(input, outcome);
        }
        self.judge_held(held, answers).await
    }

    /// A large batch whose first ride is charged is most likely a file that is run again. Reading is then cheaper
    /// than pricing each ride for a commit that fails. Gives nothing for any other batch.
    async fn charges_if_run_again(&self, rides: &[EndedRide]) -> Result<Vec<Option<Record>>, Fault> {
        let read = |rides: &[EndedRide]| {
            let keys: Vec<_> = rides.iter().map(|ended| charge_key(&ended.ride.rental_id)).collect();
            async move { self.platform.store.get(&keys).await }
        };
        if rides.len() < LARGE_BATCH || read(&rides[..1]).await? == [None] { Ok(Vec::new()) } else { read(rides).await }
    }

    /// A held ride is judged by the charge that now stands. So a ride that was charged stays a duplicate, even if
    /// today's settings would refuse it.
    async fn judge_held(&self, held: Vec<Held>, answers: &mut Answers<Billed>) -> Result<(), Fault> {
        if held.is_empty() {
            return Ok(());
        }
        let rentals: Vec<_> = held.iter().map(|held| held.ride.rental_id.as_str()).collect();
        let standing = find_charges(&*self.platform.store, &rentals).await?;
        for (Held { input, ride, unpriced }, standing) in held.into_iter().zip(standing) {
            match (standing, unpriced) {
                (Some(charge), unpriced) if unpriced.is_none() || charge.covers(&ride) => {
                    answers.set(input, compare(&charge, &ride));
                }
                (_, Some(reason)) => answers.set(input, Outcome::Rejected(reason)),
                (_, None) => {}
            }
        }
        Ok(())
    }
}

/// Tells a redelivery from another ride under the same id.
pub(crate) fn compare(standing: &Charge, offered: &Ride) -> Outcome<Billed> {
    if standing.covers(offered) {
        Outcome::Done(Billed::Duplicate)
    } else {
        Outcome::Rejected(conflict(standing.ride(), offered))
    }
}
