//! Customers and their contact data.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use farebox_customers::Contact;
use farebox_operations::commands;
use farebox_operations::queries::{self, CustomerFilter};
use farebox_operations::{CustomerView, Erasure, IfStillNeeded, Listing, Paging, contact_update};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Answer;
use crate::App;
use crate::input::{JsonBody, Paged, Query};
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter {
    (OpenApiRouter::new().routes(routes!(list_customers)))
        .routes(routes!(get_customer))
        .routes(routes!(update_contact, erase_contact))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Customer {
    #[param(min_length = 1, max_length = 128, example = "c-1")]
    customer_id: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Prefix {
    /// Only customers whose id starts with this.
    #[param(min_length = 1, max_length = 128)]
    prefix: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Revival {
    /// Store it even though the customer was erased.
    #[serde(default)]
    revive: bool,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Erasing {
    #[param(min_length = 1, max_length = 128, example = "c-1")]
    customer_id: String,
    /// Erase even though the customer has unbilled rides, drafts or debt.
    #[serde(default)]
    force: bool,
}

/// List the customers who have ridden, in the order of their ids
#[utoipa::path(get, path = "/v1/customers", params(Prefix, Paging),
    responses((status = 200, body = Listing<CustomerView>)))]
async fn list_customers(
    Extension(farebox): App,
    Paged(filter, paging): Paged<Prefix>,
) -> Answer<Listing<CustomerView>> {
    Ok(Json(queries::page(&farebox, &CustomerFilter::Riders { prefix: filter.prefix }, &paging).await?))
}

/// Get a customer's contact data and ride count
#[utoipa::path(get, path = "/v1/customer", params(Customer), responses((status = 200, body = CustomerView)))]
async fn get_customer(Extension(farebox): App, Query(customer): Query<Customer>) -> Answer<CustomerView> {
    Ok(Json(queries::known_customer(&farebox, &customer.customer_id).await?))
}

/// Set contact data
///
/// A field that is left out or null stays as it is, and empty text clears it. An erased customer is a conflict.
#[utoipa::path(patch, path = "/v1/customer/contact", params(Revival), request_body = Contact,
    responses((status = 200, body = CustomerView)))]
async fn update_contact(
    Extension(farebox): App,
    Query(revival): Query<Revival>,
    JsonBody(contact): JsonBody<Contact>,
) -> Answer<CustomerView> {
    let id = contact.customer_id.clone();
    let update = contact_update(contact)?;
    commands::update_contacts(&farebox, &[if revival.revive { update.reviving() } else { update }]).await?;
    Ok(Json(queries::known_customer(&farebox, &id).await?))
}

/// Erase contact data
///
/// Only issued invoices keep a name and an address. Unbilled rides, drafts and debt are a conflict.
#[utoipa::path(delete, path = "/v1/customer/contact", params(Erasing), responses(
    (status = 204, description = "There is none any more"),
    (status = 200, body = Erasure, description = "It is erased, but entries in quarantine may still be the customer's"),
))]
async fn erase_contact(Extension(farebox): App, Query(erasing): Query<Erasing>) -> Result<Response, Problem> {
    let if_needed = if erasing.force { IfStillNeeded::Erase } else { IfStillNeeded::Refuse };
    let erasure = commands::erase_contact(&farebox, &erasing.customer_id, if_needed).await?;
    if erasure.doubtful.is_empty() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(Json(erasure).into_response())
}
