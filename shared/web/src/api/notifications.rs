//! Messages that may or may not have been sent.

use axum::http::StatusCode;
use axum::{Extension, Json};
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{Listing, NotificationFilter, NotificationView, Paging};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Answer, Entry};
use crate::App;
use crate::input::{NoFilter, Paged, Query};
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_unknown_messages))
        .routes(routes!(resend_message))
        .routes(routes!(confirm_message))
}

/// List the messages that may or may not have been sent
#[utoipa::path(get, path = "/v1/notifications/unknown", params(Paging),
    responses((status = 200, body = Listing<NotificationView>)))]
async fn list_unknown_messages(
    Extension(farebox): App,
    Paged(_, paging): Paged<NoFilter>,
) -> Answer<Listing<NotificationView>> {
    Ok(Json(queries::page(&farebox, &NotificationFilter::unknown(), &paging).await?))
}

/// Send an unknown message again
#[utoipa::path(post, path = "/v1/notifications/resend", params(Entry),
    responses((status = 204, description = "It waits to be sent")))]
async fn resend_message(Extension(farebox): App, Query(entry): Query<Entry>) -> Result<StatusCode, Problem> {
    commands::resend_unknown_message(&farebox, &entry.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Record that an unknown message has arrived
#[utoipa::path(post, path = "/v1/notifications/confirm", params(Entry),
    responses((status = 204, description = "It counts as sent")))]
async fn confirm_message(Extension(farebox): App, Query(entry): Query<Entry>) -> Result<StatusCode, Problem> {
    commands::confirm_unknown_message(&farebox, &entry.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
