//! A customer's lines must agree with billing's charges, with their counts, and with the invoices that took them.

use std::collections::{BTreeMap, BTreeSet};

use farebox_contract::{Currency, Month};
use farebox_platform::Fault;

use crate::aggregate::Issued;
use crate::records::invoice::{SNAPSHOTS, snapshot_key};
use crate::records::invoiced::{Invoiced, InvoicedEntry};
use crate::records::items::read_items;
use crate::records::lines::{ACCOUNTS, BOOKINGS, Booking, DIRECTORY, Line, LineRange, find_lines};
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
            Some(booking) if booking.differs_from(charge) => Some("invoicing has booked something else".to_owned()),
            Some(_) => None,
        };
        let bookings = BOOKINGS.get_all(self.store(), &keys).await?.into_iter().map(|found| found.map(|it| it.value));
        Ok(charges.iter().zip(bookings).map(|(charge, booking)| problem(charge, booking)).collect())
    }

    /// For each customer, how many rides are booked where a close finds them.
    pub async fn booked_rides(&self, customers: &[&str]) -> Result<Vec<i64>, Fault> {
        let account_keys: Vec<_> = customers.iter().map(|customer| ACCOUNTS.key(customer, "")).collect();
        let listing_keys: Vec<_> = customers.iter().map(|customer| DIRECTORY.key("", *customer)).collect();
        let accounts = ACCOUNTS.get_all(self.store(), &account_keys).await?;
        let listings = self.store().get(&listing_keys).await?;
        let rides = accounts.into_iter().zip(listings).map(|stored| match stored {
            (Some(account), Some(_)) => account.value.0.values().map(|count| count.rides).sum(),
            _ => 0,
        });
        Ok(rides.collect())
    }

    /// Holds a customer's lines against their account, their bookings and their invoices.
    /// Also gives the rentals that are booked to them.
    pub async fn check_lines(&self, customer: &str) -> Result<(Vec<String>, Vec<String>), Fault> {
        let counts = ACCOUNTS.get(self.store(), ACCOUNTS.key(customer, "")).await?.unwrap_or_default().value;
        let invoiced = Invoiced::read(self.store(), customer).await?.value;
        let mut problems = Vec::new();
        let mut lines = Lines::new();
        for (&(month, currency), count) in &counts.0 {
            let all = LineRange { month, currency, first: 1, last: u64::MAX };
            let found = find_lines(self.store(), customer, all).await?;
            let rides: i64 = found.iter().map(|line| i64::from(line.rides)).sum();
            if found.len() as u64 != count.last || rides != count.rides {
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
        problems.extend(overlaps_and_gaps(&invoiced));
        for entry in invoiced.entries.iter().filter(|entry| !entry.is_credit()) {
            problems.extend(self.check_entry(entry, &invoiced, &lines).await?);
        }
        Ok((problems, rentals))
    }

    /// Gives the rentals that are the customer's now, and those whose lines disagree with their booking.
    async fn compare_with_bookings(&self, customer: &str, lines: &Lines) -> Result<(Vec<String>, Vec<String>), Fault> {
        let mut nets = BTreeMap::<&str, (i64, i64)>::new();
        for line in lines.values().flatten() {
            let (amount, rides) = nets.entry(&line.ride.rental_id).or_default();
            *amount = amount.saturating_add(line.amount);
            *rides += i64::from(line.rides);
        }
        let keys: Vec<_> = nets.keys().map(|rental| BOOKINGS.key(rental, "")).collect();
        let mut rentals = Vec::new();
        let mut unlike = Vec::new();
        for ((rental, (amount, rides)), booking) in nets.into_iter().zip(BOOKINGS.get_all(self.store(), &keys).await?) {
            let agrees = match booking {
                Some(booking) if booking.value.customer == customer => {
                    rentals.push(rental.to_owned());
                    amount == booking.value.line.amount && rides == 1
                }
                // The ride has gone to another customer, so its lines here cancel out.
                _ => amount == 0 && rides == 0,
            };
            if !agrees {
                unlike.push(rental.to_owned());
            }
        }
        Ok((rentals, unlike))
    }

    async fn check_entry(
        &self,
        entry: &InvoicedEntry,
        invoiced: &Invoiced,
        lines: &Lines,
    ) -> Result<Vec<String>, Fault> {
        let month = entry.line_ranges[0].month;
        let mut problems = Vec::new();
        let Some(items_id) = &entry.items_id else { return Ok(problems) };
        let covered = entry.line_ranges.iter().flat_map(|range| {
            let of_month = lines.get(&(range.month, range.currency)).into_iter().flatten();
            of_month.take(range.last as usize).skip(range.first as usize - 1)
        });
        let owed = sums(covered.map(|line| (&line.ride.rental_id, line.amount)));
        let items = read_items(self.store(), items_id).await?;
        let billed = sums(items.iter().filter_map(|item| Some((&item.ride()?.rental_id, item.amount))));
        for rental in owed.keys().chain(billed.keys()).collect::<BTreeSet<_>>() {
            let owed = owed.get(rental).copied().unwrap_or(0);
            let billed = billed.get(rental).copied().unwrap_or(0);
            // What a credit note has returned, a close does not return again.
            let withheld = invoiced.has_credits() && (owed.min(0)..=owed.max(0)).contains(&billed);
            if owed != billed && !withheld {
                problems
                    .push(format!("rental {rental:?} has lines over {owed} in {month}, and is invoiced at {billed}"));
            }
        }
        if let Some(id) = &entry.invoice_id {
            let invoice = SNAPSHOTS.get(self.store(), snapshot_key(id)).await?;
            let has_the_items = |issued: &Issued| issued.document.content.items_id == *items_id;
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
fn overlaps_and_gaps(invoiced: &Invoiced) -> Vec<String> {
    let mut problems = Vec::new();
    let mut last_taken = BTreeMap::new();
    for &LineRange { month, currency, first, last } in invoiced.line_ranges() {
        let last_before = last_taken.insert((month, currency), last).unwrap_or(0);
        if first != last_before + 1 {
            problems.push(format!("lines of {month} around line {first} are invoiced twice or not at all"));
        }
    }
    problems
}
