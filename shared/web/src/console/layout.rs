//! What is around every page.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;
use strum::{EnumString, IntoStaticStr};

use super::is_page;
use super::remedy::remedy;
use crate::problem::Problem;

const SECTIONS: [(&str, &str); 5] = [
    ("/", "Overview"),
    ("/customers", "Customers"),
    ("/invoices", "Invoices"),
    ("/quarantine", "Quarantine"),
    ("/messages", "Messages"),
];

#[derive(Clone)]
pub struct Page {
    title: String,
    /// The path of the section that it belongs to.
    section: &'static str,
    content: Markup,
}

pub type Shown = Result<Page, Problem>;

/// What a form has done. Only its name travels in the address, so a link cannot put words on a page.
#[derive(Clone, Copy, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Done {
    Adjusted,
    Credited,
    Resolved,
    StillRejected,
    Dismissed,
    Resent,
    Confirmed,
}

#[derive(Default, Deserialize)]
struct Asked {
    done: Option<String>,
    q: Option<String>,
}

impl Page {
    pub fn new(section: &'static str, title: impl Into<String>, content: Markup) -> Self {
        Self { title: title.into(), section, content }
    }
}

/// [`frame`] renders it.
impl IntoResponse for Page {
    fn into_response(self) -> Response {
        axum::Extension(self).into_response()
    }
}

impl Done {
    /// A reload of the next page does not send the form again.
    pub fn and_go_to(self, page: &str) -> Redirect {
        let separator = if page.contains('?') { '&' } else { '?' };
        Redirect::to(&format!("{page}{separator}done={}", <&str>::from(self)))
    }

    fn notice(self) -> Markup {
        let (tone, words) = match self {
            Self::Adjusted => ("good", "The ride has its new price."),
            Self::Credited => ("good", "The credit note is issued."),
            Self::Resolved => ("good", "Delivered."),
            Self::StillRejected => ("warn", "Delivered again, and still rejected. Mend the cause first."),
            Self::Dismissed => ("good", "The entry is deleted."),
            Self::Resent => ("good", "The message will be sent again."),
            Self::Confirmed => ("good", "The message counts as sent."),
        };
        html! { p.notice.(tone) role="status" { (words) } }
    }
}

/// Puts a page, or the problem that took its place, into the layout.
pub async fn frame(State(store): State<Arc<str>>, request: Request, next: Next) -> Response {
    if !is_page(request.uri()) {
        return next.run(request).await;
    }
    let asked: Asked = serde_urlencoded::from_str(request.uri().query().unwrap_or_default()).unwrap_or_default();
    let (mut parts, body) = next.run(request).await.into_parts();
    let page = match (parts.extensions.remove::<Page>(), parts.extensions.remove::<Problem>()) {
        (Some(page), _) => page,
        (_, Some(problem)) => trouble(&problem),
        _ => return Response::from_parts(parts, body),
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.remove(header::CONTENT_TYPE);
    let body = html! {
        header.top {
            a.brand href="/" { img src="/icon.svg" alt=""; "farebox" }
            nav aria-label="Sections" {
                @for (path, name) in SECTIONS {
                    a href=(path) aria-current=[(path == page.section).then_some("page")] { (name) }
                }
            }
            form action="/search" role="search" {
                input type="search" name="q" value=[asked.q]
                    placeholder="Customer, rental or invoice" aria-label="Search" required;
            }
            span.store title=(store) { (store) }
        }
        main {
            @if let Some(done) = asked.done.and_then(|done| done.parse::<Done>().ok()) { (done.notice()) }
            (page.content)
        }
    };
    (parts, document(&page.title, &body)).into_response()
}

fn trouble(problem: &Problem) -> Page {
    let title = if problem.status == 404 { "Not found" } else { "That did not work" };
    let content = html! {
        h1 { (title) }
        p.notice.bad role="alert" { (problem.message) }
        @if let Some(remedy) = problem.code.and_then(remedy) { p { (remedy) } }
        p.muted { "Your browser’s Back button returns to where you were." }
    };
    Page::new("", title, content)
}

pub fn sign_in(complaint: Option<&str>) -> Markup {
    let body = html! {
        main.entrance {
            form.card.stacked method="post" action="/sign-in" {
                h1.brand { img src="/icon.svg" alt=""; "farebox" }
                @if let Some(complaint) = complaint { p.notice.bad role="alert" { (complaint) } }
                label { "Token" input #token type="password" name="token" autocomplete="off" required autofocus; }
                p.muted { code { "farebox serve" } " prints it when it starts." }
                button.primary { "Sign in" }
            }
        }
        script type="module" src="/sign-in.js" {}
    };
    document("Sign in", &body)
}

fn document(title: &str, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · farebox" }
                link rel="stylesheet" href="/console.css";
                link rel="icon" href="/icon.svg";
            }
            body { (body) }
        }
    }
}
