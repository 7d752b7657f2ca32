//! The list of customers, and one customer's page.

use axum::Extension;
use farebox_contract::Money;
use farebox_customers::Contact;
use farebox_operations::queries::{self, CustomerFilter, Order};
use farebox_operations::{ChargeFilter, ChargeView, CustomerView, InvoiceFilter, Paging};
use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::layout::{Page, Shown};
use super::parts::{
    CustomerColumn, address, customer_table, duration, empty, grouped, invoice_table, link, moment, money, pager, tile,
};
use super::{Anything, Id};
use crate::App;
use crate::input::Paged;

const NEWEST_INVOICES: usize = 6;

pub async fn list(Extension(farebox): App, Paged(_, paging): Paged<Anything>) -> Shown {
    let customers = queries::page(&farebox, &CustomerFilter::Riders { prefix: None }, &paging).await?;
    let content = html! {
        h1 { "Customers" }
        div.card { (customer_table(&customers.items)) (pager("/customers", &paging, &customers)) }
    };
    Ok(Page::new("/customers", "Customers", content))
}

pub async fn show(Extension(farebox): App, Paged(Id { id }, paging): Paged<Id>) -> Shown {
    let CustomerView { contact, rides } = queries::known_customer(&farebox, &id).await?;
    let their_invoices = InvoiceFilter::newest_first(Some(id.clone()));
    let invoices = queries::page(&farebox, &their_invoices, &Paging::first(NEWEST_INVOICES)).await?;
    let their_charges =
        ChargeFilter { customer: Some(id.clone()), order: Order::NewestFirst, ..ChargeFilter::default() };
    let charges = queries::page(&farebox, &their_charges, &paging).await?;
    let balance = queries::balance(&farebox, &id).await?;
    let zone = farebox.zone().await?;
    let content = html! {
        p.kind { "Customer" @if contact.name.is_some() { " " bdi { (id) } } }
        h1 { (contact.name.as_ref().unwrap_or(&id)) }
        div.tiles {
            (tile("Rides", grouped(rides)))
            (tile("To pay", html! {
                @for Money { amount, currency } in balance.amounts() { (money(amount, currency)) " " }
                @if balance.amounts().next().is_none() { "Nothing" }
            }))
            div.tile { span { "Contact" } (details(&contact)) }
        }
        section.card {
            h2 { "Invoices" }
            (invoice_table(&invoices.items, CustomerColumn::Hidden))
            @if invoices.next_cursor.is_some() {
                nav.pager { a.button href=(address("/customer/invoices", &id)) { "All invoices" } }
            }
        }
        section.card {
            h2 { "Rides" } (ride_table(&charges.items, &zone)) (pager(&address("/customer", &id), &paging, &charges))
        }
    };
    Ok(Page::new("/customers", id, content))
}

pub async fn invoices(Extension(farebox): App, Paged(Id { id }, paging): Paged<Id>) -> Shown {
    let invoices = queries::page(&farebox, &InvoiceFilter::newest_first(Some(id.clone())), &paging).await?;
    let content = html! {
        h1 { "Invoices of " (link("/customer", &id)) }
        div.card {
            (invoice_table(&invoices.items, CustomerColumn::Hidden)) (pager(&address("/customer/invoices", &id), &paging, &invoices))
        }
    };
    Ok(Page::new("/customers", id, content))
}

fn details(Contact { email, phone, street, postcode, city, country, .. }: &Contact) -> Markup {
    let joined =
        |parts: &[&Option<String>], by| Vec::from_iter(parts.iter().filter_map(|part| part.as_deref())).join(by);
    let lines = [joined(&[email, phone], " · "), joined(&[street, postcode, city, country], ", ")];
    html! {
        @if lines.iter().all(String::is_empty) { p.muted { "None is stored." } }
        @for line in lines { p { (line) } }
    }
}

pub fn ride_table(charges: &[ChargeView], zone: &TimeZone) -> Markup {
    html! {
        @if charges.is_empty() { (empty("No rides here.")) } @else {
            table {
                thead {
                    tr { th { "Rental" } th { "Ended" } th { "Plan" } th.number { "Duration" } th.number { "Price" } }
                }
                @for charge in charges { tr {
                    td { (link("/ride", &charge.rental_id)) }
                    td { (moment(charge.ended_at, zone)) }
                    td { (charge.pricing_plan_id) }
                    td.number { (duration(charge.started_at, charge.ended_at)) }
                    td.number {
                        @if !charge.adjustments.is_empty() { span.badge { "adjusted" } " " }
                        (money(charge.amount, charge.currency))
                    }
                } }
            }
        }
    }
}
