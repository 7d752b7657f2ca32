//! What was set aside, with a form for each thing that can be done with it.

use axum::Extension;
use axum::response::Redirect;
use farebox_billing::Reason;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{QuarantineFilter, QuarantineView};
use farebox_platform::Actor;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{Done, Page, Shown};
use super::parts::{address, empty, grouped, link, moment, pager, reason_and_author_fields};
use super::{Anything, Author, Id};
use crate::App;
use crate::input::{Form, Paged, Query};
use crate::problem::Problem;

const ENTRIES_ON_A_PAGE: usize = 20;
const SHOWN_BYTES: usize = 2000;

#[derive(Deserialize)]
pub struct Which {
    /// Without it, all.
    id: Option<String>,
}

#[derive(Deserialize)]
pub struct Approval {
    reason: String,
    author: String,
}

pub async fn list(
    Extension(farebox): App,
    Extension(Author(author)): Extension<Author>,
    Paged(_, mut paging): Paged<Anything>,
) -> Shown {
    paging.limit.get_or_insert(ENTRIES_ON_A_PAGE);
    let entries = queries::page(&farebox, &QuarantineFilter::default(), &paging).await?;
    let zone = farebox.zone().await?;
    let content = html! {
        div.heading {
            div {
                h1 { "Quarantine" } p.muted {
                    "Input that could not have its effect. Mend the cause, such as a missing plan, and retry."
                }
            }
            @if !entries.items.is_empty() { form method="post" action="/quarantine/retry" { button { "Retry all" } } }
        }
        @if entries.items.is_empty() { div.card { (empty("Nothing is set aside.")) } }
        @for entry in &entries.items { (card(entry, &author, &zone)) }
        (pager("/quarantine", &paging, &entries))
    };
    Ok(Page::new("/quarantine", "Quarantine", content))
}

fn card(entry: &QuarantineView, author: &str, zone: &TimeZone) -> Markup {
    let action = |verb| address(&format!("/quarantine/{verb}"), &entry.id);
    let shown = &entry.text[..entry.text.floor_char_boundary(SHOWN_BYTES)];

    html! {
        article.card.entry {
            h2 { (entry.reason) }
            p.muted { "Set aside by " (entry.consumer) " on " (moment(entry.at, zone)) " · " code { (entry.id) } }
            pre { (shown) @if shown.len() < entry.bytes { "… (" (grouped(entry.bytes)) " bytes in all)" } }
            div.actions {
                form method="post" action=(action("retry")) { button { "Retry" } }
                @if entry.acceptable {
                    details {
                        summary.button { "Accept…" }
                        form.stacked method="post" action=(action("accept")) {
                            @if let Some(rental) = &entry.rental_id {
                                p { "This takes the place of the ride that was charged as " (link("/ride", rental)) "." }
                            }
                            (reason_and_author_fields(author))
                            button.primary { "Accept the correction" }
                        }
                    }
                }
                details {
                    summary.button { "Dismiss…" }
                    form.stacked method="post" action=(action("dismiss")) {
                        p { "It will never have its effect, and farebox keeps no copy." }
                        button.danger { "Delete for good" }
                    }
                }
            }
        }
    }
}

pub async fn retry(Extension(farebox): App, Query(Which { id }): Query<Which>) -> Result<Redirect, Problem> {
    let report =
        commands::retry_quarantined(&farebox, QuarantineFilter { ids: Vec::from_iter(id), ..Default::default() })
            .await?;
    Ok(if report.rejected == 0 { Done::Resolved } else { Done::StillRejected }.and_go_to("/quarantine"))
}

pub async fn accept(
    Extension(farebox): App,
    Query(Id { id }): Query<Id>,
    Form(approval): Form<Approval>,
) -> Result<Redirect, Problem> {
    let farebox = farebox.acting_as(Actor::new(&approval.author)?);
    let revision = commands::accept_quarantined(&farebox, &id, &Reason::new(&approval.reason)?).await?;
    Ok(Done::Adjusted.and_go_to(&address("/ride", &revision.after.ride().rental_id)))
}

pub async fn dismiss(Extension(farebox): App, Query(Id { id }): Query<Id>) -> Result<Redirect, Problem> {
    commands::dismiss_quarantined(&farebox, QuarantineFilter { ids: vec![id], ..Default::default() }).await?;
    Ok(Done::Dismissed.and_go_to("/quarantine"))
}
