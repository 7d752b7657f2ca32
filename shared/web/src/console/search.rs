//! The search for a customer, a ride or an invoice.

use axum::Extension;
use axum::response::{IntoResponse, Redirect, Response};
use farebox_operations::Found;
use farebox_operations::queries;
use maud::html;
use serde::Deserialize;

use super::customers::ride_table;
use super::layout::Page;
use super::parts::{CustomerColumn, address, customer_table, empty, invoice_table, reference};
use crate::App;
use crate::input::Query;
use crate::problem::Problem;

#[derive(Deserialize)]
pub struct Asked {
    q: String,
}

/// One match leads straight to its page.
pub async fn show(Extension(farebox): App, Query(Asked { q }): Query<Asked>) -> Result<Response, Problem> {
    let mut found = queries::search(&farebox, &q).await?;
    // An id may end in a space, but a pasted one more often has a space too many.
    if found == Found::default() {
        found = queries::search(&farebox, q.trim()).await?;
    }
    let Found { customers, charge, invoice } = found;
    let only = match (customers.as_slice(), &charge, &invoice) {
        ([customer], None, None) => Some(address("/customer", &customer.contact.customer_id)),
        ([], Some(charge), None) => Some(address("/ride", &charge.rental_id)),
        ([], None, Some(invoice)) => Some(address("/invoice", reference(invoice))),
        _ => None,
    };
    if let Some(page) = only {
        return Ok(Redirect::to(&page).into_response());
    }
    let zone = farebox.zone().await?;
    let content = html! {
        h1 { "Search for “" bdi { (q) } "”" }
        @if customers.is_empty() && charge.is_none() && invoice.is_none() {
            div.card {
                (empty("Nothing found. Give the start of a customer’s id, a whole rental id, or an invoice number."))
            }
        }
        @if let Some(invoice) = invoice { section.card { h2 { "Invoice" } (invoice_table(&[invoice], CustomerColumn::Shown)) } }
        @if let Some(charge) = charge { section.card { h2 { "Ride" } (ride_table(&[charge], &zone)) } }
        @if !customers.is_empty() {
            section.card {
                h2 { "Customers " small { "the first whose id starts like this" } } (customer_table(&customers))
            }
        }
    };
    Ok(Page::new("", "Search", content).into_response())
}
