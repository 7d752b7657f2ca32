//! Stores new charges and their counts. It reads nothing first: a failed condition brings the stored charge along.

use farebox_platform::clock::MAX_ATTEMPTS;
use farebox_platform::delivery::Outcome;
use farebox_platform::store::{Action, CommitError, Unmet, in_parallel, pack_commits, quick_order};
use farebox_platform::{Fault, Platform};

use super::consumer::compare;
use crate::queries::{charge_key, count_rides};
use crate::{Billed, CHARGES, Charge};

/// A charge for a rental that no other offer has, and its place in the batch.
pub(crate) struct Offer {
    pub input: usize,
    pub charge: Charge,
}

type Answer = (usize, Outcome<Billed>);

pub(crate) struct Recorder<'a> {
    pub platform: &'a Platform,
    /// Fails a commit whose prices come from replaced settings.
    pub guard: Option<Action>,
}

impl Recorder<'_> {
    pub(crate) async fn record(&self, offers: &[Offer]) -> Vec<Answer> {
        let mut offers: Vec<_> = offers.iter().collect();
        sort_by_customer(&mut offers);
        let packs = pack_commits(by_customer(&offers), self.room(), |rides| rides.len() + 1);
        in_parallel(packs.into_iter().map(|pack| self.record_pack(pack.concat())).collect()).await.concat()
    }

    fn room(&self) -> usize {
        self.platform.commit_limit() - usize::from(self.guard.is_some())
    }

    async fn record_pack(&self, offers: Vec<&Offer>) -> Vec<Answer> {
        let mut answers = Vec::with_capacity(offers.len());
        // Only a pack of one customer can be longer than this, and its count takes the last place.
        for offers in offers.chunks(self.room() - 1) {
            let mut pending = offers.to_vec();
            // A large commit is encoded much faster in the order in which its offers lie in memory.
            pending.sort_unstable_by_key(|offer| std::ptr::from_ref(*offer));
            match self.commit(&mut pending, &mut answers).await {
                // One busy customer must not hold up the others.
                Err(CommitError::Contended) => {
                    sort_by_customer(&mut pending);
                    let retries = by_customer(&pending).map(|rides| self.retry(rides.to_vec())).collect();
                    answers.extend(in_parallel(retries).await.concat());
                }
                result => answers.extend(hand_back(&pending, result)),
            }
        }
        answers
    }

    async fn retry(&self, mut pending: Vec<&Offer>) -> Vec<Answer> {
        let mut answers = Vec::new();
        let mut result = Err(CommitError::Contended);
        for attempt in 0..MAX_ATTEMPTS {
            self.platform.clock.back_off(attempt).await;
            result = self.commit(&mut pending, &mut answers).await;
            if result != Err(CommitError::Contended) {
                break;
            }
        }
        answers.extend(hand_back(&pending, result));
        answers
    }

    /// Moves offers from `pending` to `answers`, until none is left or the store fails.
    async fn commit(&self, pending: &mut Vec<&Offer>, answers: &mut Vec<Answer>) -> Result<(), CommitError> {
        while !pending.is_empty() {
            let puts = pending.iter().map(|offer| CHARGES.insert(charge_key(offer.rental()), &offer.charge));
            let mut customers: Vec<_> = pending.iter().map(|offer| quick_order(offer.customer())).collect();
            customers.sort_unstable();
            let counts = customers.chunk_by(PartialEq::eq).map(|rides| count_rides(rides[0].1, rides.len() as i64));
            match self.platform.commit(puts.chain(counts).chain(self.guard.clone()).collect()).await {
                Ok(()) => answers.extend(pending.drain(..).map(Offer::charged)),
                Err(CommitError::Unmet(unmet)) => answer_known(unmet, pending, answers)?,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Answers the offers whose rental is charged already, and takes them out of `pending`.
fn answer_known(unmet: Vec<Unmet>, pending: &mut Vec<&Offer>, answers: &mut Vec<Answer>) -> Result<(), Fault> {
    let mut known = vec![false; pending.len()];
    for Unmet { action, stored } in unmet {
        let offer = pending.get(action).ok_or_else(|| Fault::new("the settings changed while rides were priced"))?;
        let standing = stored.ok_or_else(|| Fault::new("the store refused a charge and showed no other"));
        let standing = standing.and_then(|stored| CHARGES.decode(&stored));
        answers
            .push((offer.input, standing.map_or_else(Outcome::Retry, |charge| compare(&charge, offer.charge.ride()))));
        known[action] = true;
    }
    let mut known = known.into_iter();
    pending.retain(|_| known.next() == Some(false));
    Ok(())
}

fn hand_back(pending: &[&Offer], result: Result<(), CommitError>) -> Vec<Answer> {
    let Err(fault) = result.map_err(Fault::from) else { return Vec::new() };
    pending.iter().map(|offer| (offer.input, Outcome::Retry(fault.clone()))).collect()
}

fn sort_by_customer(offers: &mut [&Offer]) {
    offers.sort_by_cached_key(|offer| quick_order(offer.customer()));
}

fn by_customer<'a, 'b>(offers: &'a [&'b Offer]) -> impl Iterator<Item = &'a [&'b Offer]> {
    offers.chunk_by(|a, b| a.customer() == b.customer())
}

impl Offer {
    fn rental(&self) -> &str {
        &self.charge.ride().rental_id
    }

    fn customer(&self) -> &str {
        &self.charge.ride().customer_id
    }

    fn charged(&self) -> Answer {
        tracing::debug!(rental = self.rental(), correlation = self.charge.cause.correlation(), "charged");
        (self.input, Outcome::Done(Billed::Charged(self.charge.amount())))
    }
}
