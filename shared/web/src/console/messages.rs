//! Messages that may or may not have been sent.

use axum::Extension;
use axum::response::Redirect;
use farebox_operations::NotificationFilter;
use farebox_operations::commands;
use farebox_operations::queries;
use maud::html;

use super::layout::{Done, Page, Shown};
use super::parts::{address, empty, link, moment, pager};
use super::{Anything, Id};
use crate::App;
use crate::input::{Paged, Query};
use crate::problem::Problem;

pub async fn list(Extension(farebox): App, Paged(_, paging): Paged<Anything>) -> Shown {
    let messages = queries::page(&farebox, &NotificationFilter::unknown(), &paging).await?;
    let zone = farebox.zone().await?;
    let content = html! {
        div.heading { div {
            h1 { "Unknown messages" }
            p.muted { "These may or may not have been sent. farebox never sends one again by itself." }
        } }
        div.card {
            @if messages.items.is_empty() { (empty("No message is in doubt.")) } @else {
                table {
                    thead { tr { th { "Tried" } th { "Message" } th { "Customer" } th { "What happened" } th {} } }
                    @for message in &messages.items { tr {
                        td { (moment(message.at, &zone)) }
                        td { (message.kind) " for " bdi { (message.about) } " " span.badge { (message.channel) } }
                        td { (link("/customer", &message.customer_id)) }
                        td { (message.reason.as_deref().unwrap_or_default()) }
                        td.number { form method="post" {
                            button formaction=(address("/messages/confirm", &message.id)) { "It arrived" } " "
                            button formaction=(address("/messages/resend", &message.id)) { "Send again" }
                        } }
                    } }
                }
            }
            (pager("/messages", &paging, &messages))
        }
    };
    Ok(Page::new("/messages", "Unknown messages", content))
}

pub async fn resend(Extension(farebox): App, Query(Id { id }): Query<Id>) -> Result<Redirect, Problem> {
    commands::resend_unknown_message(&farebox, &id).await?;
    Ok(Done::Resent.and_go_to("/messages"))
}

pub async fn confirm(Extension(farebox): App, Query(Id { id }): Query<Id>) -> Result<Redirect, Problem> {
    commands::confirm_unknown_message(&farebox, &id).await?;
    Ok(Done::Confirmed.and_go_to("/messages"))
}
