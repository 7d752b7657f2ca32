//! Prices a ride that nobody has taken.

use farebox_contract::{Currency, Invalid, PriceLine, Ride};
use farebox_platform::Error;
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::Farebox;

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct QuoteRequest {
    pub seconds: u64,
    pub meters: Option<Decimal>,
    pub reserved_seconds: Option<u64>,
    pub plan: Option<String>,
    /// When the ride starts, which picks the tariff. Without it, the start of this minute.
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Quote {
    pub amount: i64,
    pub currency: Currency,
    pub pricing_plan_id: String,
    pub plan_name: Option<String>,
    pub taxable: bool,
    pub breakdown: Vec<PriceLine>,
}

pub async fn quote(farebox: &Farebox, request: QuoteRequest) -> Result<Quote, Error> {
    let now = farebox.platform.clock.now();
    let started_at = request.at.unwrap_or(now - SignedDuration::new(now.as_second() % 60, now.subsec_nanosecond()));
    let duration = i64::try_from(request.seconds).ok().map(SignedDuration::from_secs);
    let ended_at = duration.and_then(|duration| started_at.checked_add(duration).ok());
    if request.meters.is_some_and(|meters| meters < Decimal::ZERO) {
        return Err(Invalid::field("meters", "cannot be negative").into());
    }
    let ride = Ride {
        rental_id: String::new(),
        customer_id: String::new(),
        started_at,
        ended_at: ended_at.ok_or_else(|| Invalid::field("seconds", "is too large"))?,
        pricing_plan_id: request.plan,
        distance_meters: request.meters,
        reserved_seconds: request.reserved_seconds.map(Decimal::from),
    };
    let settings = farebox.billing().settings().await?;
    let tariffs = &settings.tariffs;
    let price = tariffs.price(&ride).map_err(in_terms_of_the_request)?;
    let plan_name = tariffs.in_force_at(started_at).and_then(|tariff| tariff.plan_name(&price.plan));
    Ok(Quote {
        amount: price.total.amount,
        currency: price.total.currency,
        plan_name: plan_name.map(str::to_owned),
        pricing_plan_id: price.plan,
        taxable: price.taxable,
        breakdown: price.breakdown,
    })
}

fn in_terms_of_the_request(error: Invalid) -> Invalid {
    let field = match error.field.as_str() {
        "startedAt" => "at",
        "endedAt" => "seconds",
        "pricingPlanId" => "plan",
        "distanceMeters" => "meters",
        other => other,
    };
    Invalid::field(field, &error.problem)
}
