//! What was set aside, and what can be done with it.

use axum::http::StatusCode;
use axum::response::Response;
use axum::{Extension, Json};
use farebox_billing::Reason;
use farebox_operations::commands;

use farebox_operations::{ChargeView, Listing, Paging, QuarantineFilter, QuarantineView, RetryReport};
use farebox_platform::Actor;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Answer, Entry, page};
use crate::App;
use crate::input::{JsonBody, NoFilter, Paged, Query};
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter {
    (OpenApiRouter::new().routes(routes!(list_quarantine)))
        .routes(routes!(retry_entry))
        .routes(routes!(accept_entry))
        .routes(routes!(dismiss_entry))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Approval {
    #[schema(min_length = 1, max_length = 500)]
    reason: String,
    #[schema(min_length = 1, max_length = 128)]
    author: String,
}

impl From<Entry> for QuarantineFilter {
    fn from(entry: Entry) -> Self {
        Self { ids: vec![entry.id], ..Self::default() }
    }
}

/// List what was set aside, in no promised order
#[utoipa::path(get, path = "/v1/quarantine", params(Paging), responses((status = 200, body = Listing<QuarantineView>)))]
async fn list_quarantine(Extension(farebox): App, Paged(_, paging): Paged<NoFilter>) -> Result<Response, Problem> {
    page(&farebox, &QuarantineFilter::default(), paging).await
}

/// Deliver an entry again
#[utoipa::path(post, path = "/v1/quarantine/retry", params(Entry), responses((status = 200, body = RetryReport)))]
async fn retry_entry(Extension(farebox): App, Query(entry): Query<Entry>) -> Answer<RetryReport> {
    Ok(Json(commands::retry_quarantined(&farebox, entry.into()).await?))
}

/// Take a conflicting ride in place of the one that was charged first
#[utoipa::path(post, path = "/v1/quarantine/accept", params(Entry), request_body = Approval,
    responses((status = 200, body = ChargeView)))]
async fn accept_entry(
    Extension(farebox): App,
    Query(entry): Query<Entry>,
    JsonBody(approval): JsonBody<Approval>,
) -> Answer<ChargeView> {
    let reason = Reason::new(&approval.reason)?;
    let farebox = farebox.acting_as(Actor::new(&approval.author)?);
    Ok(Json(commands::accept_quarantined(&farebox, &entry.id, &reason).await?.after.into()))
}

/// Delete an entry for good
#[utoipa::path(post, path = "/v1/quarantine/dismiss", params(Entry),
    responses((status = 204, description = "It is gone")))]
async fn dismiss_entry(Extension(farebox): App, Query(entry): Query<Entry>) -> Result<StatusCode, Problem> {
    commands::dismiss_quarantined(&farebox, entry.into()).await?;
    Ok(StatusCode::NO_CONTENT)
}
