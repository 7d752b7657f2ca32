//! Reads of customers' lines. Lines never change and are numbered without a gap, so a reader can ask for only the new ones.

use std::collections::{HashMap, HashSet};

use farebox_contract::{Currency, Money, Month};
use farebox_platform::Fault;
use farebox_platform::store::Range;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;

use crate::records::lines::{ACCOUNTS, BOOKINGS, DIRECTORY, LINES, Line, LineRange, read_lines};
use crate::{Account, Invoicing};

/// Where a line stands among its customer's.
pub type LinePlace = (Month, Currency, u64);

/// What one line adds to the day on which its ride ended.
pub struct UsageChange {
    pub ended_at: Timestamp,
    pub rides: i64,
    pub amount: Money,
    /// When the ride ended and what it cost before, if this line has given it another end.
    pub moved_from: Option<(Timestamp, i64)>,
}

impl Account {
    /// Whether it has every line that `earlier` has. Only a restore from a backup takes lines away.
    pub fn extends(&self, earlier: &Self) -> bool {
        earlier.0.0.iter().all(|(place, count)| self.last(place) >= count.last)
    }

    pub fn lines(&self) -> u64 {
        self.0.0.values().map(|count| count.last).sum()
    }

    fn last(&self, place: &(Month, Currency)) -> u64 {
        self.0.0.get(place).map_or(0, |count| count.last)
    }
}

impl Invoicing {
    /// Up to `limit` customers who have lines, in order, and the one after whom the next page starts.
    pub async fn directory(
        &self,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<(Vec<String>, Option<String>), Fault> {
        let last = if prefix.is_empty() { None } else { Some(format!("{prefix}{}", char::MAX)) };
        let range = Range { first: prefix.to_owned(), last, ..DIRECTORY.range("") };
        let page = self.store().range(&range, after.map(|after| DIRECTORY.key("", after)).as_ref(), limit).await?;
        Ok((page.records.into_iter().map(|record| record.key.sort).collect(), page.next.map(|key| key.sort)))
    }

    /// One for each customer, in order.
    pub async fn accounts(&self, customers: &[String]) -> Result<Vec<Account>, Fault> {
        let keys: Vec<_> = customers.iter().map(|customer| ACCOUNTS.key(customer, "")).collect();
        let stored = ACCOUNTS.get_all(self.store(), &keys).await?;
        Ok(stored.into_iter().map(|counts| Account(counts.unwrap_or_default().value)).collect())
    }

    /// The lines that `now` has and `earlier` has not.
    pub fn usage_between(
        &self,
        customer: &str,
        earlier: &Account,
        now: &Account,
    ) -> BoxStream<'_, Result<UsageChange, Fault>> {
        let mut ranges = Vec::new();
        for (&(month, currency), count) in &now.0.0 {
            let first = earlier.last(&(month, currency)) + 1;
            if first <= count.last {
                ranges.push(LineRange { month, currency, first, last: count.last });
            }
        }
        let customer = customer.to_owned();
        let of_ranges = stream::iter(ranges).then(move |range| self.usage_in(customer.clone(), range));
        of_ranges.map_ok(|changes| stream::iter(changes).map(Ok)).try_flatten().boxed()
    }

    async fn usage_in(&self, customer: String, range: LineRange) -> Result<Vec<UsageChange>, Fault> {
        let lines = read_lines(self.store(), &customer, range).await?;
        // A new price is booked as a difference. Only the month's earlier lines tell where its ride stood.
        let repriced: HashSet<_> = lines.iter().filter(|line| line.rides == 0).map(|it| &it.ride.rental_id).collect();
        let earlier = if repriced.is_empty() || range.first == 1 {
            Vec::new()
        } else {
            read_lines(self.store(), &customer, LineRange { first: 1, last: range.first - 1, ..range }).await?
        };
        let mut standing = HashMap::<&str, (Timestamp, i64)>::new();
        let mut changes = Vec::with_capacity(earlier.len() + lines.len());
        for Line { ride, rides, amount, .. } in earlier.iter().chain(&lines) {
            let mut moved_from = None;
            if repriced.contains(&ride.rental_id) {
                let (ended_before, cost_before) = standing.remove(ride.rental_id.as_str()).unwrap_or_default();
                if *rides == 0 && ended_before != ride.ended_at {
                    moved_from = Some((ended_before, cost_before));
                }
                standing.insert(&ride.rental_id, (ride.ended_at, cost_before + amount));
            }
            let amount = Money::new(*amount, range.currency);
            changes.push(UsageChange { ended_at: ride.ended_at, rides: (*rides).into(), amount, moved_from });
        }
        Ok(changes.split_off(earlier.len()))
    }

    /// A customer's rentals among the `limit` lines before a place, last month and last booked first, and the place
    /// to go on from. A rental stands where its newest line does.
    pub async fn rentals_before(
        &self,
        customer: &str,
        before: Option<LinePlace>,
        limit: usize,
    ) -> Result<(Vec<String>, Option<LinePlace>), Fault> {
        let Account(counts) = self.accounts(&[customer.to_owned()]).await?.pop().unwrap_or_default();
        let mut lines = Vec::new();
        let mut reached = None;
        let mut next = None;
        for (&(month, currency), count) in counts.0.iter().rev() {
            let last = match before {
                Some(before) if before <= (month, currency, 1) => continue,
                Some(before) if before <= (month, currency, count.last) => before.2 - 1,
                _ => count.last,
            };
            let wanted = last.min((limit - lines.len()) as u64);
            if wanted > 0 {
                let range = LineRange { month, currency, first: last - wanted + 1, last };
                lines.extend(read_lines(self.store(), customer, range).await?.into_iter().rev());
                reached = Some((month, currency, range.first));
            }
            if wanted < last {
                next = reached;
                break;
            }
        }
        let keys: Vec<_> = lines.iter().map(|line| BOOKINGS.key(&line.ride.rental_id, "")).collect();
        let mut rentals = Vec::new();
        for (line, booking) in lines.into_iter().zip(BOOKINGS.get_all(self.store(), &keys).await?) {
            let is_newest = booking.is_some_and(|booking| booking.value.line.revision == line.revision);
            if is_newest && line.rides >= 0 {
                rentals.push(line.ride.rental_id);
            }
        }
        Ok((rentals, next))
    }

    /// Every rental that has been booked to a customer, whether or not it is still theirs.
    pub async fn rentals_of(&self, customer: &str) -> Result<Vec<String>, Fault> {
        let lines = LINES.read(self.store(), LINES.range(customer));
        let mut rentals: Vec<_> = lines.map_ok(|line| line.ride.rental_id).try_collect().await?;
        rentals.sort_unstable();
        rentals.dedup();
        Ok(rentals)
    }
}
