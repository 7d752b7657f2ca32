//! Takes in rides and payments.

use axum::http::StatusCode;
use axum::{Extension, Json};
use farebox_contract::{Code, Invalid};
use farebox_operations::commands;
use farebox_platform::delivery::Outcome;
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::input::Text;
use crate::problem::Problem;

/// A hundred calls to the bus, which end well before the gateway gives up.
pub const MAX_EVENTS: usize = 1000;

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(send_events))
}

#[derive(Serialize, ToSchema)]
struct EventResults {
    /// In the order of the request.
    results: Vec<EventResult>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum EventResult {
    /// farebox has it, and it will count once however often it is sent.
    Accepted,
    /// It stands in quarantine. Sending it again as it is will not help.
    Rejected { code: Code, field: Option<String>, detail: String },
    /// farebox may not have it. Send it again.
    Retry,
}

impl From<&Outcome<()>> for EventResult {
    fn from(outcome: &Outcome<()>) -> Self {
        match outcome {
            Outcome::Done(()) | Outcome::Ignored => Self::Accepted,
            Outcome::Rejected(reason) => {
                let Problem { field, detail, .. } = Problem::from(reason.clone());
                Self::Rejected { code: reason.code, field, detail }
            }
            Outcome::Retry(_) => Self::Retry,
        }
    }
}

/// Report rides and payments
///
/// Takes a plain ride, an event, or a list of these. After a 503, send the request again: nothing counts twice.
#[utoipa::path(post, path = "/v1/events", request_body = Object, responses(
    (status = 200, description = "All were accepted", body = EventResults),
    (status = 207, description = "Some were accepted and the others rejected", body = EventResults),
))]
async fn send_events(Extension(farebox): App, Text(json): Text) -> Result<(StatusCode, Json<EventResults>), Problem> {
    let outcomes = commands::take_in(&farebox, split(&json)?).await;
    let results: Vec<_> = outcomes.iter().map(EventResult::from).collect();
    let mut rejected = Vec::new();
    let mut fault = None;
    for outcome in outcomes {
        match outcome {
            Outcome::Rejected(reason) => rejected.push(reason),
            Outcome::Retry(cause) => fault = Some(cause),
            Outcome::Done(()) | Outcome::Ignored => {}
        }
    }
    // A caller that looks only at the status must not lose a ride, so one fault fails the request.
    let problem = match (fault, rejected.first()) {
        (Some(fault), _) => Problem::from(fault),
        (None, Some(first)) if rejected.len() == results.len() => {
            Problem::invalid(StatusCode::UNPROCESSABLE_ENTITY, first)
        }
        (None, Some(_)) => return Ok((StatusCode::MULTI_STATUS, Json(EventResults { results }))),
        (None, None) => return Ok((StatusCode::OK, Json(EventResults { results }))),
    };
    Err(Problem { results: Some(results), ..problem })
}

/// Each keeps its own text, so that quarantine shows what was sent.
fn split(json: &str) -> Result<Vec<String>, Problem> {
    let events: Result<Vec<&RawValue>, _> = if json.trim_start().starts_with('[') {
        serde_json::from_str(json)
    } else {
        serde_json::from_str(json).map(|one| vec![one])
    };
    let events = events.map_err(|error| Invalid::whole(format!("the body is not valid JSON: {error}")))?;
    if events.len() > MAX_EVENTS {
        let detail = format!("a list has at most {MAX_EVENTS} events, not {}; send it in parts", events.len());
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
    }
    Ok(events.into_iter().map(|event| event.get().to_owned()).collect())
}
