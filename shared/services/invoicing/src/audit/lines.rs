use std::collections::{BTreeMap, BTreeSet};

use farebox_contract::{Currency, Month};
use farebox_platform::Fault;
use futures::TryStreamExt;

use crate::content::read_items;
use crate::settled::{SETTLED, Settled, Statement};
use crate::stream::{SNAPSHOTS, snapshot_key};
use crate::usage::{ACCOUNTS, BOOKINGS, Booking, DIRECTORY, LINES, Line, line_key};
use crate::{Invoicing, Usage};

/// Amounts by rental. Those of zero are left out.
type Sums = BTreeMap<String, i64>;
type Lines = BTreeMap<(Month, Currency), Vec<Line>>;

impl Invoicing {
    /// For each charge, how what is booked differs from it.
    pub async fn check_bookings(&self, charges: &[Usage]) -> Result<Vec<Option<String>>, Fault> {
        let keys: Vec<_> = charges.iter().map(|charge| BOOKINGS.key(&charge.rental_id, "")).collect();
        let problem = |charge: &Usage, booking: Option<Booking>| match booking {
            None => Some("invoicing never got its charge".to_owned()),
            Some(Booking { line, .. }) if line.revision != charge.revision => {
                Some(format!("billing has revision {}, and invoicing revision {}", charge.revision, line.revision))
            }
            Some(booking) => booking.differs_from(charge).then(|| "invoicing has booked something else".to_owned()),
        };
        let bookings = BOOKINGS.get_all(self.store(), &keys).await?.into_iter().map(|found| found.map(|it| it.value));
        Ok(charges.iter().zip(bookings).map(|(charge, booking)| problem(charge, booking)).collect())
    }

    /// For each customer, how many rides are booked where a close finds them.
    pub async fn booked_rides(&self, customers: &[&str]) -> Result<Vec<i64>, Fault> {
        let account_keys: Vec<_> = customers.iter().map(|customer| ACCOUNTS.key(customer, "")).collect();
        let listing_keys: Vec<_> = customers.iter().map(|customer| DIRECTORY.key("", *customer)).collect();
        let accounts = ACCOUNTS.get_all(self.store(), &account_keys).await?.into_iter();
        let listed =
            accounts.zip(self.store().get(&listing_keys).await?).map(|(account, listing)| listing.and(account));
        Ok(listed.map(|account| account.unwrap_or_default().value.0.values().map(|count| count.rides).sum()).collect())
    }

    /// Holds a customer's lines against their account, their bookings and their invoices.
    /// Also gives the rentals that are booked to them.
    pub async fn check_lines(&self, customer: &str) -> Result<(Vec<String>, Vec<String>), Fault> {
        let counts = ACCOUNTS.get(self.store(), ACCOUNTS.key(customer, "")).await?.unwrap_or_default().value;
        let settled = SETTLED.get(self.store(), SETTLED.key(customer, "")).await?.unwrap_or_default().value;
        let (mut problems, mut lines) = (Vec::new(), Lines::new());
        for (&(month, currency), count) in &counts.0 {
            let [first, last] = [1, u64::MAX].map(|number| line_key(customer, month, currency, number).sort);
            let range = farebox_platform::store::Range { first, last: Some(last), ..LINES.range(customer) };
            let found: Vec<_> = LINES.read(self.store(), range).try_collect().await?;
            let rides: i64 = found.iter().map(|line| i64::from(line.rides)).sum();
            if (found.len() as u64, rides) != (count.last, count.rides) {
                problems.push(format!(
                    "{month} should have {} lines in {currency}, and has {}",
                    count.last,
                    found.len()
                ));
            }
            lines.insert((month, currency), found);
        }
        let (rentals, unlike) = self.compare_with_bookings(customer, &lines).await?;
        problems.extend(
            unlike.into_iter().map(|rental| format!("the lines of rental {rental:?} do not add up to its charge")),
        );
        problems.extend(overlaps_and_gaps(&settled));
        for statement in settled.statements.iter().filter(|statement| !statement.covers.is_empty()) {
            problems.extend(self.check_statement(statement, &settled, &lines).await?);
        }
        Ok((problems, rentals))
    }

    /// Gives the rentals that are the customer's now, and those whose lines disagree with their booking.
    async fn compare_with_bookings(&self, customer: &str, lines: &Lines) -> Result<(Vec<String>, Vec<String>), Fault> {
        let mut nets = BTreeMap::<&str, (i64, i64)>::new();
        for line in lines.values().flatten() {
            let (amount, rides) = nets.entry(&line.ride.rental_id).or_default();
            (*amount, *rides) = (amount.saturating_add(line.amount), *rides + i64::from(line.rides));
        }
        let keys: Vec<_> = nets.keys().map(|rental| BOOKINGS.key(rental, "")).collect();
        let (mut rentals, mut unlike) = (Vec::new(), Vec::new());
        for ((rental, net), booking) in nets.into_iter().zip(BOOKINGS.get_all(self.store(), &keys).await?) {
            let theirs = booking.filter(|booking| booking.value.customer == customer).map(|it| it.value.line.amount);
            rentals.extend(theirs.map(|_| rental.to_owned()));
            unlike.extend((net != theirs.map_or((0, 0), |amount| (amount, 1))).then(|| rental.to_owned()));
        }
        Ok((rentals, unlike))
    }

    async fn check_statement(
        &self,
        statement: &Statement,
        settled: &Settled,
        lines: &Lines,
    ) -> Result<Vec<String>, Fault> {
        let (month, mut problems) = (statement.covers[0].month, Vec::new());
        let Some(items_id) = &statement.items_id else { return Ok(problems) };
        let covered = statement.covers.iter().flat_map(|run| {
            let of_month = lines.get(&(run.month, run.currency)).into_iter().flatten();
            of_month.take(run.last as usize).skip(run.first as usize - 1)
        });
        let owed = sums(covered.map(|line| (&line.ride.rental_id, line.amount)));
        let items = read_items(self.store(), items_id).await?;
        let billed = sums(items.iter().filter_map(|item| Some((&item.ride()?.rental_id, item.amount))));
        for rental in owed.keys().chain(billed.keys()).collect::<BTreeSet<_>>() {
            let [owed, billed] = [&owed, &billed].map(|sums| sums.get(rental).copied().unwrap_or(0));
            // What a credit note has returned, a close does not return again.
            let withheld = settled.has_credits() && (owed.min(0)..=owed.max(0)).contains(&billed);
            if owed != billed && !withheld {
                problems
                    .push(format!("rental {rental:?} has lines over {owed} in {month}, and is invoiced at {billed}"));
            }
        }
        if let Some(id) = &statement.invoice_id {
            let invoice = SNAPSHOTS.get(self.store(), snapshot_key(id)).await?;
            let has_the_items = |it: &crate::aggregate::Issued| it.document.content.items_id == *items_id;
            if !invoice.is_some_and(|invoice| invoice.value.issued().is_ok_and(has_the_items)) {
                problems.push(format!("the lines of {month} are on invoice {id:?}, which is missing or has others"));
            }
        }
        Ok(problems)
    }
}

fn sums<'a>(amounts: impl Iterator<Item = (&'a String, i64)>) -> Sums {
    let mut sums = Sums::new();
    for (rental, amount) in amounts {
        let sum = sums.entry(rental.clone()).or_default();
        *sum = sum.saturating_add(amount);
    }
    sums.retain(|_, sum| *sum != 0);
    sums
}

/// Each close must take up a month's lines exactly where the last one stopped.
fn overlaps_and_gaps(settled: &Settled) -> Vec<String> {
    let mut taken = BTreeMap::new();
    let runs = settled.statements.iter().flat_map(|statement| &statement.covers);
    let misfits = runs.filter(|run| taken.insert((run.month, run.currency), run.last).unwrap_or(0) + 1 != run.first);
    misfits
        .map(|run| format!("lines of {} around line {} are invoiced twice or not at all", run.month, run.first))
        .collect()
}
