//! What must be true at the end, worked out from the scenario alone and with arithmetic of its own.

mod charges;
mod invoices;
mod messages;
mod money;

use std::collections::BTreeSet;

use farebox_contract::Descriptor;
use farebox_invoicing::{DocumentKind, Instruction, Request};
use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{AuditOptions, Difference, Farebox, QuarantineFilter, QuarantineView, Scope};
use farebox_platform::store::{Record, scan};
use futures::TryStreamExt;

use crate::cloud::Cloud;
use crate::scenario::Scenario;

type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($violation:tt)*) => {
        if !$holds {
            return Err(format!($($violation)*));
        }
    };
}
use require;

/// Before anyone has mended anything, each ride is charged and booked, or else quarantine or the audit shows it.
pub async fn nothing_is_missing_unseen(cloud: &Cloud, scenario: &Scenario) -> Verdict {
    let farebox = cloud.farebox();
    let charges = charges::read(&farebox).await;
    let quarantined = quarantined(&farebox).await;
    let differences = differences(&farebox).await;
    let mut booked = BTreeSet::new();
    for customer in scenario.customers() {
        booked
            .extend(farebox_invoicing::Invoicing::new(farebox.platform().clone()).rentals_of(&customer).await.unwrap());
    }
    for rental in scenario.rides.iter().map(|ride| &ride.rental) {
        let is_shown = match charges.contains_key(rental) {
            false => quarantined.iter().any(|entry| entry.rental_id.as_ref() == Some(rental)),
            true => {
                booked.contains(rental) || differences.iter().any(|it| it.scope == Scope::Charge && it.id == *rental)
            }
        };
        require!(is_shown, "ride {rental} is lost, and neither quarantine nor the audit shows it");
    }
    // Only the loss of a stream record or a dead letter is an excuse for needing a repair.
    let faults = cloud.fate.faults();
    let struck = |fault| faults.get(fault).is_some_and(|count| *count > 0);
    let is_excused = struck("a stream record expires") || struck("a message becomes a dead letter");
    require!(differences.is_empty() || is_excused, "a fact never reached its consumer: {differences:?}");
    Ok(())
}

pub async fn every_promise_holds(cloud: &Cloud, scenario: &Scenario) -> Verdict {
    let farebox = cloud.farebox();
    let charges = charges::read(&farebox).await;
    let quarantined = quarantined(&farebox).await;
    charges::each_ride_is_charged_once(&farebox, scenario, &charges, &quarantined).await?;
    let documents = invoices::read(&farebox).await;
    invoices::numbers_have_no_gap(&documents)?;
    invoices::each_ride_is_on_one_invoice(scenario, &charges, &documents)?;
    money::each_ride_stands_at_what_is_owed(&charges, &documents)?;
    money::each_document_adds_up(&documents)?;
    invoices::each_payment_counts_once(scenario, &documents, &quarantined)?;
    messages::an_event_id_names_one_event(cloud)?;
    messages::each_is_sent_once_or_shown(cloud, scenario, &charges, &documents).await?;

    let differences = differences(&farebox).await;
    require!(differences.is_empty(), "the audit still finds {differences:?}");
    let before = every_record(cloud).await;
    admin::rebuild_views(&farebox, None).await.unwrap();
    require!(before == every_record(cloud).await, "rebuilding the views changes them");
    Ok(())
}

/// Whatever has happened, crediting every invoice leaves each customer at zero, in total and in tax.
pub async fn crediting_everything_leaves_nothing(cloud: &Cloud) -> Verdict {
    let farebox = cloud.farebox();
    let documents = invoices::read(&farebox).await;
    // An invoice is refused while one of its rides stands in another currency, on a later invoice.
    for attempt in ["first", "second"] {
        for (_, document) in documents.iter().filter(|(_, document)| document.credits.is_none()) {
            let lines = match document.kind {
                DocumentKind::Invoice => vec![None],
                DocumentKind::CreditNote => (1..=document.items.len() as u32).map(Some).collect(),
            };
            for line in lines {
                let command = Instruction::Credit { line, reason: "All is forgiven".into() };
                let command_id = format!("{attempt} {} {line:?}", document.number);
                let request = Request { command_id, invoice: document.number.to_string(), command };
                commands::execute_once(&farebox, &request).await.unwrap();
            }
        }
    }
    let documents = invoices::read(&farebox).await;
    for ((customer, currency), (total, tax)) in money::sums_by_customer(&documents)? {
        require!(
            total == 0 && tax == 0,
            "{customer} is wholly credited, and stands at {total} {currency}, {tax} of tax"
        );
    }
    Ok(())
}

async fn every_record(cloud: &Cloud) -> Vec<Record> {
    let mut records = Vec::new();
    for table in Descriptor::all_tables() {
        records.extend(scan(cloud.store(), table, String::new()).try_collect::<Vec<_>>().await.unwrap());
    }
    records
}

async fn quarantined(farebox: &Farebox) -> Vec<QuarantineView> {
    queries::all(farebox, QuarantineFilter::default()).await.unwrap().try_collect().await.unwrap()
}

async fn differences(farebox: &Farebox) -> Vec<Difference> {
    let mut differences = Vec::new();
    let mut keep = |difference| {
        differences.push(difference);
        Ok(())
    };
    admin::audit(farebox, AuditOptions::default(), &mut keep).await.unwrap();
    differences
}
