//! Lists what an audit checks: everything by a scan, or what is recent from the index of facts.

use farebox_billing::{CHARGES, RIDES};
use farebox_invoicing::invoice_of;
use farebox_platform::job::Cursor;
use farebox_platform::settings::Applied;
use farebox_platform::store::{Key, Page};
use farebox_platform::{Error, Fault, fact_index};
use jiff::Timestamp;

use super::Scope;
use super::messages::facts_without_message;
use super::usage::charges_among;
use crate::Farebox;

const SUBJECTS_IN_A_PAGE: usize = 2000;
/// Checking an invoice or a customer takes several calls. A function of 128 MB has the time for so many.
const COSTLY_SUBJECTS_IN_A_PAGE: usize = 200;
const LINES_IN_A_SAMPLE: u64 = 2000;

/// Limits an audit to what was written between two times.
#[derive(Clone, Copy)]
pub(crate) struct Recent {
    pub since: Timestamp,
    pub until: Timestamp,
    pub customers: Customers,
}

/// Which of the customers with a recent charge are checked.
#[derive(Clone, Copy)]
pub(crate) enum Customers {
    All,
    /// A customer's check reads their whole history, and finds no lost event.
    Sample,
}

type Subjects = (Vec<String>, Option<Cursor>);

pub(super) async fn subjects(
    farebox: &Farebox,
    scope: Scope,
    recent: Option<Recent>,
    after: Option<&Cursor>,
) -> Result<Subjects, Error> {
    let billing = farebox_billing::SERVICE;
    let invoicing = farebox_invoicing::SERVICE;
    let within = |table| after.map(|after| after.key_in(table));
    let store = farebox.store();
    let limit = SUBJECTS_IN_A_PAGE;
    let (mut ids, next) = match (scope, recent) {
        (Scope::Settings, _) => {
            let versions = 1..=Applied::highest_version(store).await?;
            (versions.map(|version| version.to_string()).collect(), None)
        }
        (Scope::Close, _) => {
            let mut months = farebox.invoicing.months_with_a_close().await?;
            if recent.is_none() {
                months.extend(farebox.invoicing.invoiced_months().await?);
            }
            (months.iter().map(ToString::to_string).collect(), None)
        }
        (Scope::Charge | Scope::Price, None) => {
            ids_on(CHARGES.page(store, within(billing).as_ref(), limit).await?, rental_of)
        }
        (Scope::Charge | Scope::Price, Some(recent)) => {
            let (facts, next) = recent_facts(farebox, billing, recent, after, limit).await?;
            (facts.iter().filter_map(rental_of).map(str::to_owned).collect(), next)
        }
        (Scope::Count, None) => ids_on(RIDES.page(store, within(billing).as_ref(), limit).await?, |key| RIDES.id(key)),
        (Scope::Lines, None) => farebox.invoicing.customer_ids(within(invoicing).as_ref(), limit).await?,
        // Which customers have had a ride lately shows only in the charges.
        (Scope::Count | Scope::Lines, Some(recent)) => {
            let (facts, next) = recent_facts(farebox, billing, recent, after, COSTLY_SUBJECTS_IN_A_PAGE).await?;
            let charges = charges_among(store, facts).await?;
            let customers = charges.iter().map(|charge| charge.ride().customer_id.clone()).collect();
            match recent.customers {
                Customers::All => (customers, next),
                Customers::Sample => (sample_of(farebox, customers).await?, None),
            }
        }
        (Scope::Invoice, None) => farebox.invoicing.invoice_ids(within(invoicing).as_ref(), limit).await?,
        (Scope::Invoice, Some(recent)) => {
            let (facts, next) = recent_facts(farebox, invoicing, recent, after, COSTLY_SUBJECTS_IN_A_PAGE).await?;
            (facts.iter().filter_map(invoice_of).map(str::to_owned).collect(), next)
        }
        (Scope::Number, _) => return sequence_numbers(farebox, recent, after).await,
        (Scope::Receipt, _) => facts_without_message(farebox, billing, recent, after, limit).await?,
        (Scope::Notice, _) => facts_without_message(farebox, invoicing, recent, after, limit).await?,
    };
    ids.sort_unstable();
    ids.dedup();
    Ok((ids, next.map(Cursor::from)))
}

pub(super) async fn recent_facts(
    farebox: &Farebox,
    table: &'static str,
    Recent { since, until, .. }: Recent,
    after: Option<&Cursor>,
    limit: usize,
) -> Result<(Vec<Key>, Option<Key>), Fault> {
    let after = after.map(|after| after.key_in(table));
    fact_index::page(farebox.store(), table, since..=until, after.as_ref(), limit).await
}

/// As many of these customers as have a fixed number of lines between them.
async fn sample_of(farebox: &Farebox, mut customers: Vec<String>) -> Result<Vec<String>, Fault> {
    customers.sort_unstable();
    customers.dedup();
    let accounts = farebox.invoicing.accounts(&customers).await?;
    let mut room = LINES_IN_A_SAMPLE;
    let mut sample = Vec::new();
    for (customer, account) in customers.into_iter().zip(accounts) {
        if account.lines() <= room {
            room -= account.lines();
            sample.push(customer);
        }
    }
    Ok(sample)
}

/// Counting, and not listing what is stored, is what finds a gap.
async fn sequence_numbers(
    farebox: &Farebox,
    recent: Option<Recent>,
    after: Option<&Cursor>,
) -> Result<Subjects, Error> {
    let Some(sequence) = farebox.invoicing.sequence().await? else { return Ok((Vec::new(), None)) };
    let mut start = *sequence.start();
    if let Some(last_checked) = after.and_then(|after| after.sort.parse::<u64>().ok()) {
        start = last_checked + 1;
    } else if recent.is_some() {
        // An audit of recent writes checks only the newest numbers.
        start = start.max(sequence.end().saturating_sub(COSTLY_SUBJECTS_IN_A_PAGE as u64));
    }
    let ids: Vec<_> = (start..=*sequence.end()).take(SUBJECTS_IN_A_PAGE).map(|number| number.to_string()).collect();
    let next = ids.last().map(|last| Cursor { partition: String::new(), sort: last.clone() });
    Ok((ids, next))
}

fn rental_of(fact: &Key) -> Option<&str> {
    CHARGES.id(fact)
}

fn ids_on(page: Page, id: fn(&Key) -> Option<&str>) -> (Vec<String>, Option<Key>) {
    (page.records.iter().filter_map(|record| id(&record.key)).map(str::to_owned).collect(), page.next)
}
