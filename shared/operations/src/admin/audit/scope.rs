//! For each kind of subject: how to check them and mend them.

use farebox_billing::{CHARGES, facts_of, find_charges, rides_of};
use farebox_platform::Error;
use farebox_platform::settings::Applied;
use farebox_platform::store::in_parallel;
use serde::Serialize;

use super::Difference;
use super::messages::{are_in_ledger, facts_at};
use super::prices::check_prices;
use super::unbookable::is_unbookable;
use super::usage::usage;
use crate::{Farebox, events_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// Invoicing has booked a rental's charge as billing has it.
    Charge,
    /// Both count the same rides for a customer.
    Count,
    /// A customer's lines add up to their charges, and each that a close has taken is on one invoice.
    Lines,
    /// An invoice's snapshot, views and items agree with its events.
    Invoice,
    /// A sequence number has its document.
    Number,
    /// Notifications has had a recent fact of billing.
    Receipt,
    /// Notifications has had a recent fact of invoicing.
    Notice,
    /// A version of the settings is stored, and the newest is in force.
    Settings,
    /// A month's close is recorded, with the terms that it pinned.
    Close,
    /// A charge has its tariff's price. It is checked along with [`Scope::Charge`].
    Price,
}

impl Scope {
    /// Everything else needs the settings. Charges come before counts, since mending them mends those too.
    pub(super) const ALL: [Self; 9] = [
        Self::Settings,
        Self::Close,
        Self::Charge,
        Self::Count,
        Self::Lines,
        Self::Invoice,
        Self::Number,
        Self::Receipt,
        Self::Notice,
    ];

    pub(super) fn next(self) -> Option<Self> {
        Self::ALL.into_iter().skip_while(|scope| *scope != self).nth(1)
    }
}

pub(super) async fn check(farebox: &Farebox, scope: Scope, ids: &[String]) -> Result<Vec<Difference>, Error> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let ids: Vec<_> = ids.iter().map(String::as_str).collect();
    let problems: Vec<Vec<String>> = match scope {
        Scope::Settings => {
            let mut problems = Vec::new();
            for version in ids.iter().filter_map(|id| id.parse().ok()) {
                problems.push(Vec::from_iter(Applied::check::<crate::AllSections>(farebox.store(), version).await?));
            }
            problems
        }
        Scope::Close => {
            let mut problems = Vec::new();
            for month in &ids {
                problems.push(farebox.invoicing.check_close(month.parse()?).await?);
            }
            problems
        }
        Scope::Charge | Scope::Price => return check_charges(farebox, &ids).await,
        Scope::Count => {
            let counted = rides_of(farebox.store(), &ids).await?;
            let booked = farebox.invoicing.booked_rides(&ids).await?;
            counted.into_iter().zip(booked).map(|(counted, booked)| count_problems(counted, booked)).collect()
        }
        Scope::Lines => in_parallel(ids.iter().map(|id| check_lines(farebox, id)).collect())
            .await
            .into_iter()
            .collect::<Result<_, _>>()?,
        Scope::Invoice => farebox.invoicing.check_invoices(&ids).await?,
        Scope::Receipt | Scope::Notice => {
            let facts = facts_at(farebox, &ids).await?;
            let problems = |is_in_ledger| if is_in_ledger { vec![] } else { vec!["notifications never got it".into()] };
            are_in_ledger(farebox, &facts).await?.into_iter().map(problems).collect()
        }
        Scope::Number => {
            let sequences: Vec<_> = ids.iter().filter_map(|id| id.parse().ok()).collect();
            farebox.invoicing.check_numbers(&sequences).await?.into_iter().map(Vec::from_iter).collect()
        }
    };
    let differences = ids.into_iter().zip(problems).flat_map(|(id, problems)| {
        problems.into_iter().map(move |problem| Difference { scope, id: id.to_owned(), problem, repaired: false })
    });
    Ok(differences.collect())
}

fn count_problems(counted: i64, booked: i64) -> Vec<String> {
    if counted == booked {
        return Vec::new();
    }
    vec![format!("billing counts {counted} rides, and a close would find {booked}")]
}

async fn check_charges(farebox: &Farebox, rentals: &[&str]) -> Result<Vec<Difference>, Error> {
    let mut charges: Vec<_> = find_charges(farebox.store(), rentals).await?.into_iter().flatten().collect();
    let mut differences = check_prices(farebox, &charges).await?;
    charges.retain(|charge| !is_unbookable(charge));
    let usages: Vec<_> = charges.iter().map(usage).collect();
    let problems = farebox.invoicing.check_bookings(&usages).await?;
    for (usage, problem) in usages.into_iter().zip(problems) {
        if let Some(problem) = problem {
            differences.push(Difference { scope: Scope::Charge, id: usage.rental_id, problem, repaired: false });
        }
    }
    Ok(differences)
}

async fn check_lines(farebox: &Farebox, customer: &str) -> Result<Vec<String>, Error> {
    let (mut problems, rentals) = farebox.invoicing.check_lines(customer).await?;
    let keys: Vec<_> = rentals.iter().map(|rental| CHARGES.key(rental, "")).collect();
    let charges = farebox.store().get(&keys).await?;
    for (rental, charge) in rentals.iter().zip(charges) {
        if charge.is_none() {
            problems.push(format!("rental {rental:?} is booked, and billing has no charge for it"));
        }
    }
    // A count that is lost whole is not among those that billing lists.
    if !rentals.is_empty() && rides_of(farebox.store(), &[customer]).await? == [0] {
        problems.push("billing has no count of their rides".into());
    }
    Ok(problems)
}

#[derive(PartialEq, Eq)]
pub(super) enum Repair {
    Tried,
    /// Such a difference means that records were lost or altered.
    NotPossible,
}

pub(super) async fn repair(farebox: &Farebox, scope: Scope, ids: &[String]) -> Result<Repair, Error> {
    match scope {
        // A stack's schedule may not write settings. The difference is then reported as it was.
        Scope::Settings => {
            _ = Applied::restore_newest(farebox.store()).await;
            farebox.platform.settings.forget();
        }
        Scope::Charge => {
            let facts = in_parallel(ids.iter().map(|rental| facts_of(farebox.store(), rental)).collect()).await;
            let mut facts = facts.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
            // A later revision states the whole charge, so one that has no valid event can be left out.
            facts.retain(|fact| !matches!(events_of(fact), Err(Error::Invalid(_))));
            farebox.dispatcher().publish_again(&facts).await?;
        }
        // One whose events are missing cannot be rebuilt, and is then reported as it was.
        Scope::Invoice => _ = in_parallel(ids.iter().map(|id| farebox.invoicing.rebuild_invoice(id)).collect()).await,
        Scope::Receipt | Scope::Notice => {
            let pointers: Vec<_> = ids.iter().map(String::as_str).collect();
            let facts = facts_at(farebox, &pointers).await?;
            farebox.dispatcher().publish_again(&facts).await?;
        }
        Scope::Close | Scope::Price | Scope::Count | Scope::Lines | Scope::Number => return Ok(Repair::NotPossible),
    }
    Ok(Repair::Tried)
}
