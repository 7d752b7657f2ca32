use std::cmp::Reverse;

use farebox_platform::Error;
use farebox_platform::delivery::Outcome;
use farebox_platform::store::{Action, CommitError, in_parallel, pack_commits, quick_order};
use jiff::tz::TimeZone;

use super::{ACCOUNTS, BOOKINGS, Booking, DIRECTORY, LINES, Usage, line_key};
use crate::{Handled, Invoicing};

/// An account, and its entry in the directory.
const ACTIONS_FOR_A_CUSTOMER: usize = 2;
/// A booking and a line.
const ACTIONS_FOR_A_CHARGE: usize = 2;
/// It may also take a line from another customer's account.
const ACTIONS_FOR_AN_ADJUSTMENT: usize = 4;

/// A charge and its place in the batch.
pub(crate) type Placed = (usize, Usage);
type Answer = (usize, Outcome<Handled>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expect {
    /// As on a queue. A first attempt then reads no booking of a first revision, and its commit fails if there is one.
    New,
    Booked,
}

impl Invoicing {
    pub(crate) async fn book(&self, batch: &[Placed], zone: &TimeZone, expect: Expect) -> Vec<Answer> {
        let mut batch: Vec<_> = batch.iter().collect();
        // A revision states the whole charge, so a rental's highest makes the others needless.
        batch.sort_by_cached_key(|(_, usage)| (quick_order(&usage.rental_id), Reverse(usage.revision)));
        let mut rentals: Vec<_> = batch.chunk_by(|(_, a), (_, b)| a.rental_id == b.rental_id).map(Revisions).collect();
        rentals.sort_by_cached_key(|rental| quick_order(&rental.highest().customer_id));
        let customers = rentals.chunk_by(|a, b| a.highest().customer_id == b.highest().customer_id);
        let packs = pack_commits(customers, self.store().commit_limit(), |rentals| actions_for(rentals));
        in_parallel(packs.into_iter().map(|pack| self.book_pack(pack, zone, expect)).collect()).await.concat()
    }

    async fn book_pack(&self, customers: Vec<&[Revisions<'_>]>, zone: &TimeZone, expect: Expect) -> Vec<Answer> {
        let (limit, rentals) = (self.store().commit_limit(), customers.concat());
        let fits = actions_for(customers[0]) <= limit;
        let per_commit =
            if fits { rentals.len() } else { (limit - ACTIONS_FOR_A_CUSTOMER) / ACTIONS_FOR_AN_ADJUSTMENT };
        let mut answers = Vec::with_capacity(rentals.len());
        let is_new =
            |rentals: &[Revisions]| expect == Expect::New && rentals.iter().all(|it| it.highest().revision == 0);
        let mut work: Vec<_> = rentals.chunks(per_commit).rev().map(|rentals| (rentals, is_new(rentals))).collect();
        while let Some((rentals, all_new)) = work.pop() {
            match self.try_booking(rentals, zone, all_new).await.transpose() {
                Some(booked) => answers.extend(answers_for(rentals, &booked)),
                None if all_new => work.push((rentals, false)),
                // One busy customer must not hold up the others.
                None => work.extend(rentals.chunks(rentals.len().div_ceil(2)).rev().map(|half| (half, false))),
            }
        }
        answers
    }

    /// Gives `None` if another writer came first, and the work is to be read again or split.
    async fn try_booking(
        &self,
        rentals: &[Revisions<'_>],
        zone: &TimeZone,
        all_new: bool,
    ) -> Result<Option<Vec<bool>>, Error> {
        let [first, last] = [rentals.first(), rentals.last()].map(|end| end.map(|it| &it.highest().customer_id));
        if first == last && !all_new {
            return self.platform.transact(|| self.plan_bookings(rentals, zone, false)).await.map(Some);
        }
        let (is_new, actions) = self.plan_bookings(rentals, zone, all_new).await?;
        match self.store().commit(&actions).await {
            Ok(()) => Ok(Some(is_new)),
            Err(CommitError::Unmet(_) | CommitError::Contended) => Ok(None),
            Err(CommitError::Fault(fault)) => Err(fault.into()),
        }
    }

    /// Also says for each rental whether its revision is new.
    async fn plan_bookings(
        &self,
        rentals: &[Revisions<'_>],
        zone: &TimeZone,
        all_new: bool,
    ) -> Result<(Vec<bool>, Vec<Action>), Error> {
        let keys: Vec<_> = rentals.iter().map(|rental| BOOKINGS.key(&rental.highest().rental_id, "")).collect();
        let mut stored = if all_new { Vec::new() } else { BOOKINGS.get_all(self.store(), &keys).await? }.into_iter();
        let (mut is_new, mut actions) = (Vec::with_capacity(keys.len()), Vec::with_capacity(keys.len() * 3));
        let mut entries = Vec::with_capacity(keys.len());
        for (usage, key) in rentals.iter().map(Revisions::highest).zip(keys) {
            let (before, version) = stored.next().flatten().map_or((None, 0), |it| (Some(it.value), it.version));
            is_new.push(before.as_ref().is_none_or(|before| before.line.revision < usage.revision));
            if is_new.ends_with(&[true]) {
                let booking = Booking::new(usage, before.as_ref(), zone);
                actions.push(BOOKINGS.replace(key, &booking, version));
                entries.extend(booking.since(before));
            }
        }
        self.plan_lines(entries, &mut actions).await?;
        Ok((is_new, actions))
    }

    /// Numbers each entry's line in its customer's account.
    async fn plan_lines(&self, mut entries: Vec<Booking>, actions: &mut Vec<Action>) -> Result<(), Error> {
        // Only a ride that was taken from another customer is out of order.
        if !entries.is_sorted_by_key(|entry| &entry.customer) {
            entries.sort_by(|a, b| a.customer.cmp(&b.customer));
        }
        let by_customer = || entries.chunk_by(|a, b| a.customer == b.customer);
        let keys: Vec<_> = by_customer().map(|theirs| ACCOUNTS.key(&theirs[0].customer, "")).collect();
        let accounts = self.store().get(&keys).await?;
        for ((theirs, key), account) in by_customer().zip(keys).zip(accounts) {
            let mut counts = account.as_ref().map(|record| ACCOUNTS.decode(record)).transpose()?.unwrap_or_default();
            for Booking { customer, month, currency, line } in theirs {
                let count = counts.0.entry((*month, *currency)).or_default();
                (count.last, count.rides) = (count.last + 1, count.rides + i64::from(line.rides));
                count.last_taxable = if line.taxable { count.last } else { count.last_taxable };
                actions.push(LINES.insert(line_key(customer, *month, *currency, count.last), line));
            }
            actions.extend(account.is_none().then(|| DIRECTORY.insert(DIRECTORY.key("", &theirs[0].customer), &())));
            actions.push(ACCOUNTS.replace(key, &counts, account.map_or(0, |record| record.version)));
        }
        Ok(())
    }
}

/// What a batch has of one rental, highest revision first.
#[derive(Clone, Copy)]
struct Revisions<'a>(&'a [&'a Placed]);

impl<'a> Revisions<'a> {
    fn highest(&self) -> &'a Usage {
        &self.0[0].1
    }
}

fn answers_for(rentals: &[Revisions], booked: &Result<Vec<bool>, Error>) -> impl Iterator<Item = Answer> {
    rentals.iter().enumerate().flat_map(move |(index, Revisions(revisions))| {
        let outcome = move |is_highest: bool| match booked {
            Ok(is_new) if is_new[index] && is_highest => Outcome::Done(Handled::Applied),
            Ok(_) => Outcome::Done(Handled::Duplicate),
            Err(error) => Err(error.clone()).into(),
        };
        revisions.iter().enumerate().map(move |(rank, (input, _))| (*input, outcome(rank == 0)))
    })
}

fn actions_for(rentals: &[Revisions]) -> usize {
    let actions = |usage: &Usage| if usage.revision == 0 { ACTIONS_FOR_A_CHARGE } else { ACTIONS_FOR_AN_ADJUSTMENT };
    ACTIONS_FOR_A_CUSTOMER + rentals.iter().map(Revisions::highest).map(actions).sum::<usize>()
}
