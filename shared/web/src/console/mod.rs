//! The operator console: pages rendered here, in which every value is escaped, and plain forms.

mod chart;
mod customers;
mod invoice;
mod layout;
mod messages;
mod overview;
mod parts;
mod quarantine;
mod remedy;
mod ride;
mod search;

use axum::Router;
use axum::http::{Uri, header};
use axum::routing::{get, post};
use serde::Deserialize;

pub use layout::{frame, sign_in};

/// Whom a form proposes as the author of a change.
#[derive(Clone)]
pub struct Author(pub String);

/// The query of a page about one thing.
#[derive(Deserialize)]
struct Id {
    id: String,
}

#[derive(Deserialize)]
struct Anything {}

pub fn is_page(uri: &Uri) -> bool {
    !uri.path().starts_with("/v1/")
}

pub fn router() -> Router {
    Router::new()
        .route("/", get(overview::show))
        .route("/figures", post(overview::recompute))
        .route("/search", get(search::show))
        .route("/customers", get(customers::list))
        .route("/customer", get(customers::show))
        .route("/customer/invoices", get(customers::invoices))
        .route("/ride", get(ride::show).post(ride::adjust))
        .route("/invoices", get(invoice::list))
        .route("/invoice", get(invoice::show).post(invoice::credit))
        .route("/invoice/pdf", get(invoice::pdf))
        .route("/quarantine", get(quarantine::list))
        .route("/quarantine/retry", post(quarantine::retry))
        .route("/quarantine/accept", post(quarantine::accept))
        .route("/quarantine/dismiss", post(quarantine::dismiss))
        .route("/messages", get(messages::list))
        .route("/messages/resend", post(messages::resend))
        .route("/messages/confirm", post(messages::confirm))
}

/// They hold nothing of the store, and the sign-in page needs them.
pub fn assets() -> Router {
    let asset =
        |media_type: &'static str, text: &'static str| get(async move || ([(header::CONTENT_TYPE, media_type)], text));
    Router::new()
        .route("/console.css", asset("text/css; charset=utf-8", include_str!("../../assets/console.css")))
        .route("/sign-in.js", asset("text/javascript; charset=utf-8", include_str!("../../assets/sign-in.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../../assets/icon.svg")))
}
