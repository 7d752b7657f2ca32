//! What the API and the console list. A page costs the same however large the store is.

use std::cmp::Reverse;

use farebox_billing::{CHARGES, RideCount, find_charges, rides_of};
use farebox_contract::{Code, Money, Totals, check_id};
use farebox_customers::Contact;
use farebox_invoicing::aggregate::Stage;
use farebox_invoicing::{Number, Summary};
use farebox_notifications::ledger;
use farebox_platform::{Error, quarantine};

use crate::queries;
use crate::queries::customers::with_contacts;
use crate::queries::paging::foreign_cursor;
use crate::{
    ChargeView, CustomerView, Farebox, HistoryEntry, InvoiceLine, Listing, NotificationView, Paging, QuarantineView,
};

pub async fn charge(farebox: &Farebox, rental: &str) -> Result<ChargeView, Error> {
    farebox.billing().charge_of(rental).await.map(ChargeView::from)
}

/// A customer's charges, newest month first, as far as invoicing has booked them. Or all, in no promised order.
pub async fn page_of_charges(
    farebox: &Farebox,
    customer: Option<&str>,
    paging: &Paging,
) -> Result<Listing<ChargeView>, Error> {
    let Some(customer) = customer else {
        return Ok(paging.scan(farebox.store(), CHARGES).await?.map(ChargeView::from));
    };
    check_id("customerId", customer)?;
    let pager = paging.of(&["charges", customer])?;
    let (rentals, next) = farebox.invoicing.rentals_before(customer, pager.after, pager.limit).await?;
    let charges = find_charges(farebox.store(), &Vec::from_iter(rentals.iter().map(String::as_str))).await?;
    let theirs = charges.into_iter().flatten().filter(|charge| charge.ride().customer_id == customer);
    let mut views: Vec<_> = theirs.map(ChargeView::from).collect();
    views.sort_by_key(|view| Reverse(view.ended_at));
    Ok(pager.listing(views, next))
}

pub async fn known_customer(farebox: &Farebox, id: &str) -> Result<CustomerView, Error> {
    check_id("customerId", id)?;
    match queries::customer(farebox, id).await? {
        Some(customer) => Ok(customer),
        None if farebox.invoicing.invoices_of(id).await?.is_empty() => Err(Error::not_found(
            Code::UnknownCustomer,
            format!("customer {id:?} has no rides, invoices or contact data"),
        )),
        None => Ok(CustomerView { contact: Contact { customer_id: id.to_owned(), ..Contact::default() }, rides: 0 }),
    }
}

/// Customers who have ridden and whose id starts with `prefix`, in the order of their ids.
pub async fn page_of_customers(
    farebox: &Farebox,
    prefix: Option<&str>,
    paging: &Paging,
) -> Result<Listing<CustomerView>, Error> {
    prefix.map(|prefix| check_id("prefix", prefix)).transpose()?;
    let prefix = prefix.unwrap_or_default();
    let pager = paging.of::<String>(&["customers", prefix])?;
    if pager.after.as_ref().is_some_and(|after| !after.starts_with(prefix) || check_id("", after).is_err()) {
        return Err(foreign_cursor().into());
    }
    let (ids, next) = farebox.invoicing.directory(prefix, pager.after.as_deref(), pager.limit).await?;
    let rides = rides_of(farebox.store(), &Vec::from_iter(ids.iter().map(String::as_str))).await?;
    let counts = ids.into_iter().zip(rides).map(|(customer_id, rides)| RideCount { customer_id, rides });
    Ok(pager.listing(with_contacts(farebox, counts.filter(|count| count.rides > 0).collect()).await?, next))
}

/// Invoices and credit notes, newest first. A customer's list starts with the drafts.
pub async fn page_of_invoices(
    farebox: &Farebox,
    customer: Option<&str>,
    paging: &Paging,
) -> Result<Listing<Summary>, Error> {
    let place = |summary: &Summary| (summary.number.as_ref().map_or(u64::MAX, Number::sequence), summary.id.clone());
    let pager = paging.of::<(u64, String)>(&["invoices", customer.unwrap_or_default()])?;
    let rest = match customer {
        Some(customer) => {
            check_id("customerId", customer)?;
            let mut all = farebox.invoicing.invoices_of(customer).await?;
            all.retain(|summary| pager.after.as_ref().is_none_or(|after| place(summary) < *after));
            all.sort_by_cached_key(|summary| Reverse(place(summary)));
            all
        }
        None => {
            let before = pager.after.as_ref().map_or(u64::MAX, |(sequence, _)| *sequence);
            farebox.invoicing.numbered_before(before, pager.limit + 1).await?
        }
    };
    let today = farebox.today().await?;
    Ok(pager.cut(rest, place).map(|summary| summary.as_of(today)))
}

/// What a customer has left to pay on issued invoices.
pub async fn balance(farebox: &Farebox, customer: &str) -> Result<Totals, Error> {
    let mut balance = Totals::default();
    for invoice in farebox.invoicing.invoices_of(customer).await?.iter().filter(|invoice| invoice.due != 0) {
        balance.add(Money::new(invoice.due, invoice.currency))?;
    }
    Ok(balance)
}

pub async fn page_of_lines(farebox: &Farebox, reference: &str, paging: &Paging) -> Result<Listing<InvoiceLine>, Error> {
    let pager = paging.of::<u32>(&["lines", reference])?;
    let after = pager.after.unwrap_or(0);
    let rest: Vec<_> = match queries::invoice(farebox, reference).await?.stage {
        Stage::Issued(issued) => {
            let document =
                issued.documents().find(|document| document.number.is(reference)).unwrap_or(&issued.document);
            let items = farebox.invoicing.items(&document.content, after as usize, pager.limit + 1).await?;
            items.into_iter().zip(after.saturating_add(1)..u32::MAX).map(InvoiceLine::from).collect()
        }
        _ => queries::invoice_details(farebox, reference)
            .await?
            .lines
            .into_iter()
            .filter(|line| line.line > after)
            .collect(),
    };
    Ok(pager.cut(rest, |line| line.line))
}

/// Oldest first.
pub async fn page_of_history(
    farebox: &Farebox,
    reference: &str,
    paging: &Paging,
) -> Result<Listing<HistoryEntry>, Error> {
    let pager = paging.of::<usize>(&["history", reference])?;
    let rest = queries::invoice_history(farebox, reference).await?.into_iter().zip(1..).skip(pager.after.unwrap_or(0));
    Ok(pager.cut(rest, |(_, count)| *count).map(|(entry, _)| entry))
}

/// Messages that may or may not have been sent.
pub async fn page_of_unknown_messages(farebox: &Farebox, paging: &Paging) -> Result<Listing<NotificationView>, Error> {
    let (pager, now) = (paging.of::<String>(&["unknown"])?, farebox.platform.clock.now());
    if pager.after.as_ref().is_some_and(|after| check_id("", after).is_err()) {
        return Err(foreign_cursor().into());
    }
    let (entries, next) = ledger::in_doubt(farebox.store(), pager.after.as_deref(), pager.limit).await?;
    let views = entries.iter().map(|entry| NotificationView::of(entry, now));
    Ok(pager.listing(views.filter(|view| view.status == ledger::Status::Unknown).collect(), next))
}

/// In no promised order.
pub async fn page_of_quarantine(farebox: &Farebox, paging: &Paging) -> Result<Listing<QuarantineView>, Error> {
    Ok(paging.scan(farebox.store(), quarantine::ENTRIES).await?.map(|entry| QuarantineView::from(&entry)))
}
