//! The list of invoices, and one invoice's page.

use axum::Extension;
use axum::response::{Redirect, Response};
use farebox_contract::{Currency, Invalid, Money};
use farebox_documents::Format;
use farebox_invoicing::{DocumentKind, Instruction, Request, Subject};
use farebox_operations::commands;
use farebox_operations::queries::{self, HistoryOf, LinesOf};
use farebox_operations::{HistoryEntry, InvoiceFilter, InvoiceLine};
use farebox_platform::Actor;
use futures::TryStreamExt;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{Done, Page, Shown};
use super::parts::{
    CustomerColumn, address, day, empty, invoice_table, link, moment, money, pager, reason_and_author_fields,
    reference, status, tile,
};
use super::{Anything, Author, Id};
use crate::api::{attachment, carry_out};
use crate::input::{Form, Paged, Query};
use crate::problem::Problem;
use crate::{App, Token};

const WHOLE: &str = "whole";

#[derive(Deserialize)]
pub struct Credit {
    /// Drawn when the form is shown, so that a double click credits once.
    key: String,
    /// A line's number, or [`WHOLE`].
    what: String,
    reason: String,
    author: Option<String>,
}

pub async fn list(Extension(farebox): App, Paged(_, paging): Paged<Anything>) -> Shown {
    let invoices = queries::page(&farebox, &InvoiceFilter::newest_first(None), &paging).await?;
    let content = html! {
        h1 { "Invoices" }
        div.card { (invoice_table(&invoices.items, CustomerColumn::Shown)) (pager("/invoices", &paging, &invoices)) }
    };
    Ok(Page::new("/invoices", "Invoices", content))
}

pub async fn show(
    Extension(farebox): App,
    Extension(Author(author)): Extension<Author>,
    Paged(Id { id }, paging): Paged<Id>,
) -> Shown {
    let invoice = queries::summary(&farebox, &id).await?;
    let name = reference(&invoice);
    let currency = invoice.currency;
    let zone = farebox.zone().await?;
    let lines = queries::page(&farebox, &LinesOf(name.to_owned()), &paging).await?;
    let history: Vec<_> = queries::all(&farebox, HistoryOf(name.to_owned())).await?.try_collect().await?;
    let content = html! {
        div.heading {
            div {
                p.kind {
                    @match &invoice.credits {
                        Some(credited) => { "Credits " (link("/invoice", credited.as_str())) }, None => "Invoice"
                    }
                    " to " (link("/customer", &invoice.customer_id))
                }
                h1 { bdi { (name) } " " (status(&invoice)) }
            }
            @if invoice.number.is_some() { a.button href=(address("/invoice/pdf", name)) { "Download PDF" } }
        }
        div.tiles {
            (tile("Total", money(invoice.total, currency)))
            @if let Some(issued_on) = invoice.issued_on {
                (tile("Tax in it", money(invoice.tax, currency)))
                @if invoice.discount != 0 { (tile("Loyalty discount", money(invoice.discount, currency))) }
                @if invoice.credits.is_none() { (tile("To pay", money(invoice.due, currency))) }
                div.tile {
                    span { "Dates" }
                    p { "Issued " (day(issued_on)) }
                    @if let Some(due_date) = invoice.due_date { p { "Due " (day(due_date)) } }
                }
            }
        }
        div.with-side {
            section.card {
                h2 { "Lines" }
                (line_table(&lines.items, currency, &zone))
                (pager(&address("/invoice", name), &paging, &lines))
            }
            div {
                section.card { h2 { "History" } (timeline(&history, &zone)) }
                @if invoice.number.is_some() && invoice.kind == DocumentKind::Invoice {
                    (credit_form(name, &lines.items, currency, &author)?)
                }
            }
        }
    };
    Ok(Page::new("/invoices", name, content))
}

pub async fn credit(
    Extension(farebox): App,
    Query(Id { id }): Query<Id>,
    Form(form): Form<Credit>,
) -> Result<Redirect, Problem> {
    let line = match form.what.as_str() {
        WHOLE => None,
        number => Some(number.parse().map_err(|_| Invalid::field("what", "choose a line, or the whole invoice"))?),
    };
    let farebox = match &form.author {
        Some(author) => farebox.acting_as(Actor::new(author)?),
        None => farebox,
    };
    let command = Instruction::Credit { line, reason: form.reason };
    let result = carry_out(&farebox, &Request { command_id: form.key, invoice: id.clone(), command }).await?;
    Ok(Done::Credited.and_go_to(&address("/invoice", &result.number.unwrap_or(id))))
}

pub async fn pdf(Extension(farebox): App, Query(Id { id }): Query<Id>) -> Result<Response, Problem> {
    Ok(attachment(commands::render(&farebox, &id, Format::Pdf).await?, Format::Pdf))
}

fn line_table(lines: &[InvoiceLine], currency: Currency, zone: &TimeZone) -> Markup {
    html! {
        @if lines.is_empty() { (empty("No lines.")) } @else {
            table {
                thead { tr { th { "#" } th { "For" } th { "Ended" } th.number { "Amount" } } }
                @for line in lines { tr {
                    td.muted { (line.line) }
                    @match &line.subject {
                        Subject::Ride(ride) | Subject::Correction(ride) => {
                            td {
                                @if matches!(line.subject, Subject::Correction(_)) { "Correction of " }
                                (link("/ride", &ride.rental_id))
                            }
                            td { (moment(ride.ended_at, zone)) }
                        }
                        Subject::Text(text) => td colspan="2" { (text) },
                    }
                    td.number {
                        @if !line.discount_percent.is_zero() {
                            span.badge { (line.discount_percent.normalize()) " % off" } " "
                        }
                        @if line.taxable { span.badge { "plus tax" } " " }
                        (money(line.amount, currency))
                    }
                } }
            }
        }
    }
}

/// `PaymentRecorded` becomes "Payment recorded".
fn in_words(event: &str) -> String {
    let mut words = String::new();
    for letter in event.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
            words.extend(letter.to_lowercase());
        } else {
            words.push(letter);
        }
    }
    words
}

fn timeline(history: &[HistoryEntry], zone: &TimeZone) -> Markup {
    html! {
        ol.history { @for entry in history { li {
            strong { (in_words(entry.event)) }
            p { (entry.details) }
            p.muted { @if let Some(author) = &entry.author { bdi { (author) } " · " } (moment(entry.at, zone)) }
        } } }
    }
}

fn credit_form(number: &str, lines: &[InvoiceLine], currency: Currency, author: &str) -> Result<Markup, Problem> {
    Ok(html! {
        form.card.stacked method="post" action=(address("/invoice", number)) {
            h2 { "Credit" }
            input type="hidden" name="key" value=(Token::random()?.reveal());
            label {
                "What to give back"
                select name="what" required {
                    option value="" { "Choose…" }
                    option value=(WHOLE) { "All that is not credited yet" }
                    @for line in lines.iter().filter(|line| line.amount > 0) {
                        option value=(line.line) { "Line " (line.line) ", " (Money::new(line.amount, currency)) }
                    }
                }
            }
            (reason_and_author_fields(author))
            p.muted { "A credit note takes the next number and cannot be undone." }
            button.primary { "Issue credit note" }
        }
    })
}
