//! Whose an entry is. A wrong guess would damage another customer's entry, so there is room for doubt.

use std::collections::HashSet;

use farebox_billing::rides_of;
use farebox_contract::{check_id, visible};
use farebox_platform::Error;
use farebox_platform::outbox::RELAY;

use super::contents::Contents;
use crate::Farebox;

/// More than any row has cells.
const MOST_PIECES_LOOKED_UP: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ownership {
    Theirs,
    /// The text has something of the customer's, which may also be chance: `1` is a customer and a bike.
    Doubtful,
    NotTheirs,
}

/// What a customer is known by.
pub(crate) struct Owner {
    pub(crate) id: String,
    invoice_ids: HashSet<String>,
    /// In small letters, since banks change the case.
    invoice_numbers: HashSet<String>,
    /// In small letters too.
    name_and_email: Vec<String>,
}

impl Owner {
    /// Adds what the same customer is known by under another form of their id.
    pub(crate) fn include(&mut self, other: Self) {
        self.invoice_ids.extend(other.invoice_ids);
        self.invoice_numbers.extend(other.invoice_numbers);
        self.name_and_email.extend(other.name_and_email);
    }

    fn has_id(&self, text: &str) -> bool {
        visible(text).trim() == visible(&self.id).trim()
    }

    pub(crate) fn has_invoice_number(&self, text: &str) -> bool {
        self.invoice_numbers.contains(&visible(text).trim().to_lowercase())
    }
}

pub(crate) async fn owner(farebox: &Farebox, customer: &str) -> Result<Owner, Error> {
    check_id("customer", customer)?;
    let invoices = farebox.invoicing.invoices_of(customer).await?;
    let numbers = invoices.iter().filter_map(|invoice| invoice.number.as_ref());
    let contact = farebox_customers::find(farebox.store(), &[customer]).await?.pop().flatten().unwrap_or_default();
    Ok(Owner {
        id: customer.to_owned(),
        invoice_ids: invoices.iter().map(|invoice| invoice.id.clone()).collect(),
        invoice_numbers: numbers.map(|number| number.as_str().to_lowercase()).collect(),
        name_and_email: [contact.name, contact.email].iter().flatten().map(|text| text.to_lowercase()).collect(),
    })
}

pub(crate) async fn ownership(farebox: &Farebox, contents: &Contents<'_>, owner: &Owner) -> Result<Ownership, Error> {
    let customer = contents.field("customerId");
    let invoice = contents.field("invoiceNumber").or_else(|| contents.field("invoice"));
    let is_their_invoice = |invoice: &str| owner.has_invoice_number(invoice) || owner.invoice_ids.contains(invoice);
    if customer.as_deref().is_some_and(|id| owner.has_id(id)) || invoice.as_deref().is_some_and(is_their_invoice) {
        return Ok(Ownership::Theirs);
    }
    let names_another = customer.is_some() && !contents.may_have_slipped();
    if names_another || contents.entry.consumer == RELAY {
        return Ok(Ownership::NotTheirs);
    }
    let by_text = ownership_by_text(farebox, contents, owner).await?;
    if by_text != Ownership::NotTheirs
        && let Some(invoice) = invoice
        && is_an_invoice(farebox, &invoice).await?
    {
        return Ok(Ownership::NotTheirs);
    }
    Ok(by_text)
}

async fn ownership_by_text(farebox: &Farebox, contents: &Contents<'_>, owner: &Owner) -> Result<Ownership, Error> {
    if let Some(customer) = contents.piece_after("customerId") {
        return Ok(if owner.has_id(customer) { Ownership::Theirs } else { Ownership::NotTheirs });
    }
    let pieces = contents.pieces();
    if pieces.iter().any(|piece| owner.has_invoice_number(piece)) {
        return Ok(Ownership::Theirs);
    }
    let has_id = pieces.iter().any(|piece| owner.has_id(piece));
    let has_name_or_email = pieces.iter().any(|piece| owner.name_and_email.contains(&piece.to_lowercase()));
    Ok(match (has_id, has_name_or_email) {
        (true, true) => Ownership::Theirs,
        (true, false) if has_a_letter(&owner.id) && !has_another_customer(farebox, &pieces, owner).await? => {
            Ownership::Theirs
        }
        (true, false) | (false, true) => Ownership::Doubtful,
        (false, false) => Ownership::NotTheirs,
    })
}

async fn has_another_customer(farebox: &Farebox, pieces: &[&str], owner: &Owner) -> Result<bool, Error> {
    let may_be_another = |piece: &&str| !owner.has_id(piece) && check_id("customerId", piece).is_ok();
    let ids: Vec<_> = pieces.iter().copied().filter(may_be_another).take(MOST_PIECES_LOOKED_UP).collect();
    let has_ridden = rides_of(farebox.store(), &ids).await?.iter().any(|rides| *rides > 0);
    Ok(has_ridden || farebox_customers::find(farebox.store(), &ids).await?.iter().any(Option::is_some))
}

async fn is_an_invoice(farebox: &Farebox, reference: &str) -> Result<bool, Error> {
    match farebox.invoicing.invoice(reference).await {
        Ok(_) => Ok(true),
        Err(Error::Fault(fault)) => Err(fault.into()),
        Err(_) => Ok(false),
    }
}

fn has_a_letter(id: &str) -> bool {
    id.chars().any(char::is_alphabetic)
}
