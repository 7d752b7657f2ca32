//! Quotes, charges and adjustments.

use axum::response::Response;
use axum::{Extension, Json};
use farebox_billing::Reason;
use farebox_contract::{Currency, Invalid, Money};
use farebox_operations::commands;
use farebox_operations::queries::{self, Order};
use farebox_operations::{ChargeFilter, ChargeView, Listing, Paging, Quote, QuoteRequest};
use farebox_platform::Actor;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Answer, OfCustomer, page};
use crate::App;
use crate::input::{JsonBody, Paged, Query};
use crate::problem::Problem;

pub fn routes() -> OpenApiRouter {
    (OpenApiRouter::new().routes(routes!(get_quote)))
        .routes(routes!(list_charges))
        .routes(routes!(get_charge))
        .routes(routes!(adjust_charge))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Rental {
    #[param(min_length = 1, max_length = 128, example = "r-1")]
    rental_id: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAmount {
    /// The ride's new price, in minor units.
    #[schema(minimum = 0)]
    amount: i64,
    currency: Currency,
    /// The customer sees it.
    #[schema(min_length = 1, max_length = 500)]
    reason: String,
    #[schema(min_length = 1, max_length = 128)]
    author: String,
}

/// Price a ride
#[utoipa::path(get, path = "/v1/quote", params(QuoteRequest), responses((status = 200, body = Quote)))]
async fn get_quote(Extension(farebox): App, Query(request): Query<QuoteRequest>) -> Answer<Quote> {
    Ok(Json(queries::quote(&farebox, request).await?))
}

/// List charges
///
/// A customer's come newest month first. Without a customer they come in no promised order.
#[utoipa::path(get, path = "/v1/charges", params(OfCustomer, Paging),
    responses((status = 200, body = Listing<ChargeView>)))]
async fn list_charges(Extension(farebox): App, Paged(filter, paging): Paged<OfCustomer>) -> Result<Response, Problem> {
    let charges = ChargeFilter { customer: filter.customer_id, order: Order::NewestFirst, ..ChargeFilter::default() };
    page(&farebox, &charges, paging).await
}

/// Get a ride's charge, with its breakdown and adjustments
#[utoipa::path(get, path = "/v1/charge", params(Rental), responses((status = 200, body = ChargeView)))]
async fn get_charge(Extension(farebox): App, Query(rental): Query<Rental>) -> Answer<ChargeView> {
    Ok(Json(queries::charge(&farebox, &rental.rental_id).await?))
}

/// Give a charge a new amount
///
/// Giving it the amount that it has changes nothing, so the request can be repeated.
#[utoipa::path(post, path = "/v1/charge/adjustments", params(Rental), request_body = NewAmount,
    responses((status = 200, body = ChargeView)))]
async fn adjust_charge(
    Extension(farebox): App,
    Query(rental): Query<Rental>,
    JsonBody(new): JsonBody<NewAmount>,
) -> Answer<ChargeView> {
    let reason = Reason::new(&new.reason)?;
    let farebox = farebox.acting_as(Actor::new(&new.author)?);
    let currency = queries::charge(&farebox, &rental.rental_id).await?.currency;
    if new.currency != currency {
        return Err(Invalid::field("currency", format!("must be {currency}, as the charge is")).into());
    }
    let units = Money::new(new.amount, currency).units().to_string();
    Ok(Json(commands::adjust(&farebox, &rental.rental_id, &units, &reason).await?.after.into()))
}
