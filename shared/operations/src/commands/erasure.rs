//! Takes a customer's contact data out of everything but issued invoices.

use std::collections::BTreeSet;

use farebox_contract::{Code, check_id, visible};
use farebox_invoicing::Status;
use farebox_platform::{Error, quarantine};
use futures::TryStreamExt;
use serde::Serialize;

use super::redaction::redacted;
use crate::Farebox;
use crate::queries;
use crate::queries::quarantine::{Contents, Ownership};

/// What to do where farebox still needs the contact data, for an invoice to come or for a debt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfStillNeeded {
    Refuse,
    Erase,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Erasure {
    pub customer_id: String,
    /// Whether there was contact data.
    pub erased: bool,
    /// Entries in quarantine that now have only the fields which farebox bills by.
    pub redacted: usize,
    /// Ids of unreadable entries that may be this customer's or another's. They are left as they are.
    pub doubtful: Vec<String>,
}

pub async fn erase_contact(farebox: &Farebox, given_id: &str, if_needed: IfStillNeeded) -> Result<Erasure, Error> {
    check_id("customerId", given_id)?;
    // A pasted id may have invisible characters, and so may one that release 0.1.0 stored.
    let visible_id = visible(given_id);
    let customer = if visible_id.is_empty() { given_id } else { &visible_id };
    let mut ids = BTreeSet::from([customer.to_owned(), given_id.to_owned()]);
    ids.extend(farebox_customers::old_forms_of_id(farebox.store(), customer).await?);

    let mut owner = queries::owner(farebox, customer).await?;
    for id in ids.iter().filter(|id| *id != customer) {
        owner.include(queries::owner(farebox, id).await?);
    }
    if if_needed == IfStillNeeded::Refuse {
        for id in &ids {
            refuse_while_needed(farebox, id).await?;
        }
    }
    let mut redactions = Vec::new();
    let mut doubtful = Vec::new();
    let mut entries = quarantine::entries(farebox.store());
    while let Some(entry) = entries.try_next().await? {
        let contents = Contents::of(&entry);
        match queries::ownership(farebox, &contents, &owner).await? {
            Ownership::Theirs => {
                if let Some(redacted) = redacted(&contents, &owner)
                    && redacted != entry
                {
                    redactions.push((entry.id.clone(), redacted));
                }
            }
            Ownership::Doubtful => doubtful.push(entry.id.clone()),
            Ownership::NotTheirs => {}
        }
    }
    for (id, redacted) in &redactions {
        quarantine::rewrite(farebox.store(), id, redacted).await?;
    }
    // This comes last: the name helps to find entries if the command must be repeated.
    let mut erased = false;
    for id in &ids {
        erased |= farebox_customers::erase(farebox.store(), id).await?;
    }
    Ok(Erasure { customer_id: customer.to_owned(), erased, redacted: redactions.len(), doubtful })
}

async fn refuse_while_needed(farebox: &Farebox, customer: &str) -> Result<(), Error> {
    if farebox_customers::find(farebox.store(), &[customer]).await?.pop().flatten().is_none() {
        return Ok(());
    }
    farebox.catch_up_invoicing().await?;
    let rides = farebox.invoicing.unbilled_rides(customer).await?;
    let invoices = farebox.invoicing.invoices_of(customer).await?;
    let drafts = invoices.iter().filter(|invoice| invoice.status == Status::Draft).count();
    let mut needs = Vec::new();
    if rides > 0 {
        needs.push(format!("unbilled rides ({rides}), whose invoice would lack a name and an address"));
    }
    if drafts > 0 {
        needs.push(format!("drafts ({drafts}), which would be issued without a name and an address"));
    }
    for debt in queries::balance(farebox, customer).await?.amounts().filter(|due| due.amount > 0) {
        needs.push(format!("a debt of {debt}, of which no message could remind them"));
    }
    if needs.is_empty() {
        return Ok(());
    }
    Err(Error::refused(
        Code::ContactStillNeeded,
        format!("nothing is erased: customer {customer:?} has {}", needs.join(", and ")),
    ))
}
