//! Books charges as lines, in as few commits as the store allows. Every ride goes through here.

use std::cmp::Reverse;

use farebox_platform::Error;
use farebox_platform::delivery::Outcome;
use farebox_platform::store::{Action, CommitError, in_parallel, pack_commits, quick_order};
use jiff::tz::TimeZone;

use crate::records::lines::{ACCOUNTS, BOOKINGS, Booking, DIRECTORY, LINES, LineCounts, line_key};
use crate::{Handled, Invoicing, Usage};

/// An account, and its entry in the directory.
const ACTIONS_FOR_A_CUSTOMER: usize = 2;
/// A booking and a line.
const ACTIONS_FOR_A_CHARGE: usize = 2;
/// It may also take a line from another customer's account.
const ACTIONS_FOR_AN_ADJUSTMENT: usize = 4;

/// A charge and its place in the batch.
pub(crate) type IndexedUsage = (usize, Usage);
type Answer = (usize, Outcome<Handled>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expect {
    /// As on a queue. A first attempt then reads no booking of a first revision, and its commit fails if there is one.
    New,
    /// Most may be booked already, so their bookings are read first.
    Booked,
}

impl Invoicing {
    pub(crate) async fn book(&self, batch: &[IndexedUsage], zone: &TimeZone, expect: Expect) -> Vec<Answer> {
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
        let limit = self.store().commit_limit();
        let rentals = customers.concat();
        let fits = actions_for(customers[0]) <= limit;
        let per_commit =
            if fits { rentals.len() } else { (limit - ACTIONS_FOR_A_CUSTOMER) / ACTIONS_FOR_AN_ADJUSTMENT };
        let mut answers = Vec::with_capacity(rentals.len());
        // A stack: the next commit is the last.
        let mut work = Vec::new();
        for rentals in rentals.chunks(per_commit).rev() {
            let has_adjustments = rentals.iter().any(|rental| rental.highest().revision > 0);
            work.push((rentals, if has_adjustments { Expect::Booked } else { expect }));
        }
        while let Some((rentals, expect)) = work.pop() {
            match self.try_booking(rentals, zone, expect).await.transpose() {
                Some(booked) => answers.extend(answers_for(rentals, &booked)),
                None if expect == Expect::New => work.push((rentals, Expect::Booked)),
                // One busy customer must not hold up the others.
                None => work.extend(rentals.chunks(rentals.len().div_ceil(2)).rev().map(|half| (half, Expect::Booked))),
            }
        }
        answers
    }

    /// Gives `None` if another writer came first, and the work is to be read again or split.
    async fn try_booking(
        &self,
        rentals: &[Revisions<'_>],
        zone: &TimeZone,
        expect: Expect,
    ) -> Result<Option<Vec<Handled>>, Error> {
        let customer = &rentals[0].highest().customer_id;
        if expect == Expect::Booked && rentals.iter().all(|rental| rental.highest().customer_id == *customer) {
            // Splitting one customer's rides would not end the contention.
            return self.platform.transact(|| self.plan_bookings(rentals, zone, expect)).await.map(Some);
        }
        let (handled, actions) = self.plan_bookings(rentals, zone, expect).await?;
        match self.store().commit(&actions).await {
            Ok(()) => Ok(Some(handled)),
            Err(CommitError::Unmet(_) | CommitError::Contended) => Ok(None),
            Err(CommitError::Fault(fault)) => Err(fault.into()),
        }
    }

    /// Also says what the commit does with each rental's highest revision.
    async fn plan_bookings(
        &self,
        rentals: &[Revisions<'_>],
        zone: &TimeZone,
        expect: Expect,
    ) -> Result<(Vec<Handled>, Vec<Action>), Error> {
        let keys: Vec<_> = rentals.iter().map(|rental| BOOKINGS.key(&rental.highest().rental_id, "")).collect();
        let stored = match expect {
            Expect::New => Vec::new(),
            Expect::Booked => BOOKINGS.get_all(self.store(), &keys).await?,
        };
        let mut stored = stored.into_iter();
        let mut handled = Vec::with_capacity(keys.len());
        let mut actions = Vec::with_capacity(keys.len() * 3);
        let mut entries = Vec::with_capacity(keys.len());
        for (usage, key) in rentals.iter().map(Revisions::highest).zip(keys) {
            let stored = stored.next().flatten();
            let version = stored.as_ref().map_or(0, |stored| stored.version);
            let before = stored.map(|stored| stored.value);
            let is_newer = before.as_ref().is_none_or(|before| before.line.revision < usage.revision);
            if !is_newer {
                handled.push(Handled::Duplicate);
                continue;
            }
            let booking = Booking::new(usage, before.as_ref(), zone);
            actions.push(BOOKINGS.replace(key, &booking, version));
            booking.enter_difference(before, &mut entries);
            handled.push(Handled::Applied);
        }
        self.plan_lines(entries, &mut actions).await?;
        Ok((handled, actions))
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
            let mut counts = match &account {
                Some(record) => ACCOUNTS.decode(record)?,
                None => LineCounts::default(),
            };
            for Booking { customer, month, currency, line } in theirs {
                let number = counts.0.entry((*month, *currency)).or_default().append(line);
                actions.push(LINES.insert(line_key(customer, *month, *currency, number), line));
            }
            if account.is_none() {
                actions.push(DIRECTORY.insert(DIRECTORY.key("", &theirs[0].customer), &()));
            }
            actions.push(ACCOUNTS.replace(key, &counts, account.map_or(0, |record| record.version)));
        }
        Ok(())
    }
}

/// What a batch has of one rental, highest revision first.
#[derive(Clone, Copy)]
struct Revisions<'a>(&'a [&'a IndexedUsage]);

impl<'a> Revisions<'a> {
    fn highest(&self) -> &'a Usage {
        &self.0[0].1
    }
}

fn answers_for(rentals: &[Revisions], booked: &Result<Vec<Handled>, Error>) -> impl Iterator<Item = Answer> {
    rentals.iter().enumerate().flat_map(move |(rental, Revisions(revisions))| {
        revisions.iter().enumerate().map(move |(rank, (input, _))| {
            let outcome = match booked {
                Ok(handled) if rank == 0 => Outcome::Done(handled[rental]),
                Ok(_) => Outcome::Done(Handled::Duplicate),
                Err(error) => Err(error.clone()).into(),
            };
            (*input, outcome)
        })
    })
}

fn actions_for(rentals: &[Revisions]) -> usize {
    let actions = |usage: &Usage| if usage.revision == 0 { ACTIONS_FOR_A_CHARGE } else { ACTIONS_FOR_AN_ADJUSTMENT };
    ACTIONS_FOR_A_CUSTOMER + rentals.iter().map(Revisions::highest).map(actions).sum::<usize>()
}
