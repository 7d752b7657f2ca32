//! The routes under `/v1`.
//!
//! Ids travel in the query and never in the path: an id may hold a slash, a question mark or only dots, and clients
//! and API Gateway rewrite those in a path.

mod charges;
mod customers;
mod events;
mod invoices;
mod notifications;
mod openapi;
mod quarantine;
mod remedy;

use std::sync::LazyLock;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use farebox_operations::queries::{self, List};
use farebox_operations::{Farebox, Figures, Paging};
use farebox_platform::Fault;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use events::EventResult;
pub use invoices::{attachment, carry_out};
pub use remedy::remedy;

use crate::App;
use crate::problem::Problem;

/// Lambda gives back 6 MB. It escapes a JSON body once more, which at most doubles it.
const MAX_PAGE_BYTES: usize = 2_500_000;

type Answer<T> = Result<Json<T>, Problem>;

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OfCustomer {
    /// Only this customer's.
    #[param(min_length = 1, max_length = 128)]
    customer_id: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Entry {
    #[param(min_length = 1, max_length = 128)]
    id: String,
}

fn documented() -> OpenApiRouter {
    let parts = [
        events::routes(),
        charges::routes(),
        customers::routes(),
        invoices::routes(),
        quarantine::routes(),
        notifications::routes(),
    ];
    parts.into_iter().fold(OpenApiRouter::new().routes(routes!(get_figures)), OpenApiRouter::merge)
}

pub fn router() -> Router {
    static DOCUMENT: LazyLock<serde_json::Value> = LazyLock::new(|| openapi::complete(&documented().into_openapi()));
    Router::from(documented())
        .route("/v1/openapi.json", get(async || Json(&*DOCUMENT)))
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "there is no such route; /v1/openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes only the methods in the Allow header")
        })
}

/// Rides and revenue by day, and receivables by age
#[utoipa::path(get, path = "/v1/figures", responses((status = 200, description = "As last computed", body = Figures)))]
async fn get_figures(Extension(farebox): App) -> Answer<Figures> {
    Ok(Json(queries::figures(&farebox).await?))
}

/// Reads a page, and a shorter one if its items are too large for one response.
async fn page(farebox: &Farebox, list: &impl List<Item: Serialize>, mut paging: Paging) -> Result<Response, Problem> {
    loop {
        let json = serde_json::to_vec(&queries::page(farebox, list, &paging).await?).map_err(Fault::new)?;
        if json.len() <= MAX_PAGE_BYTES || paging.limit() == 1 {
            return Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response());
        }
        paging.limit = Some((paging.limit() / 4).max(1));
    }
}
