//! What must be true of invoices and their payments.

use std::collections::BTreeMap;

use farebox_contract::Month;
use farebox_invoicing::{Document, DocumentKind, Invoicing, Subject, Summary};
use farebox_operations::{Farebox, QuarantineView};
use futures::TryStreamExt;
use jiff::tz::TimeZone;

use super::charges::Charges;
use super::{Verdict, require};
use crate::scenario::{MANUAL_CENTS, Scenario};

/// In the order of their numbers.
pub type Documents = Vec<(Summary, Document)>;

/// From the invoices themselves, so that one which the register lacks is still seen.
pub async fn read(farebox: &Farebox) -> Documents {
    let invoicing = Invoicing::new(farebox.platform().clone());
    let mut documents = Documents::new();
    for invoice in invoicing.all_invoices().try_collect::<Vec<_>>().await.unwrap() {
        for summary in Summary::all_of(&invoice) {
            let reference =
                summary.credits.as_ref().and(summary.number.as_ref()).map_or(invoice.id.as_str(), |it| it.as_str());
            documents.push((summary.clone(), invoicing.document(reference).await.unwrap()));
        }
    }
    documents.sort_by_key(|(_, document)| document.number.sequence());
    documents
}

pub fn numbers_have_no_gap(documents: &Documents) -> Verdict {
    let numbers: Vec<_> = documents.iter().map(|(_, document)| document.number.sequence()).collect();
    require!(numbers.iter().copied().eq(1..=numbers.len() as u64), "the numbers are {numbers:?}");
    Ok(())
}

pub fn each_ride_is_on_one_invoice(scenario: &Scenario, charges: &Charges, documents: &Documents) -> Verdict {
    let mut times_billed = BTreeMap::<&str, usize>::new();
    let mut ranks = BTreeMap::new();
    let mut rates = BTreeMap::new();
    let mut manual = Vec::new();
    for (_, document) in documents.iter().filter(|(_, document)| document.credits.is_none()) {
        let number = &document.number;
        for item in &document.items {
            let Some(ride) = item.ride() else {
                manual.push(item.amount);
                continue;
            };
            require!(charges[&ride.rental_id].customer_id == document.customer_id, "{number} has another's ride");
            let rate = *rates.entry(Month::at(ride.ended_at, &TimeZone::UTC)).or_insert(item.tax.percent);
            require!(rate == item.tax.percent, "{number} taxes {} at another rate than its month's", ride.rental_id);
            if matches!(item.subject, Subject::Ride(_)) {
                *times_billed.entry(&ride.rental_id).or_default() += 1;
                let rank = *ranks.entry(&document.customer_id).and_modify(|rank| *rank += 1).or_insert(1);
                let is_loyal = rank > scenario.loyal_after;
                // A close ranks the rides of all currencies together, and issues one invoice for each.
                let has_two_currencies = documents.iter().any(|(_, other)| other.currency != document.currency);
                require!(
                    item.discount_percent.is_zero() != is_loyal || has_two_currencies,
                    "{number} misjudges ride {rank}"
                );
            }
        }
    }
    require!(manual == [MANUAL_CENTS], "the lost bike is billed as {manual:?}");
    for rental in charges.keys() {
        let times = times_billed.get(rental.as_str());
        require!(times == Some(&1), "{rental} is billed {times:?} times");
    }
    Ok(())
}

pub fn each_payment_counts_once(scenario: &Scenario, documents: &Documents, quarantined: &[QuarantineView]) -> Verdict {
    let mut due = BTreeMap::<String, i64>::new();
    for (summary, document) in documents {
        *due.entry(summary.credits.as_ref().unwrap_or(&document.number).to_string()).or_default() += summary.total;
    }
    for payment in &scenario.payments {
        let is_payable = |it: &Document| {
            it.number.is(&payment.number) && it.kind == DocumentKind::Invoice && it.currency.code() == "EUR"
        };
        let is_payable = documents.iter().any(|(_, document)| is_payable(document));
        let is_set_aside = quarantined.iter().any(|entry| entry.text.contains(&format!("\"{}\"", payment.id)));
        require!(is_payable != is_set_aside, "{payment:?} is payable: {is_payable}; in quarantine: {is_set_aside}");
        due.entry(payment.number.clone())
            .and_modify(|due| *due -= if is_payable && !payment.is_reversed { payment.cents } else { 0 });
    }
    for (summary, document) in documents.iter().filter(|(summary, _)| summary.credits.is_none()) {
        let expected = due[document.number.as_str()];
        require!(summary.due == expected, "{} should have {expected} due, and has {}", document.number, summary.due);
    }
    Ok(())
}
