//! Errors as RFC 9457 has them.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use farebox_contract::{Code, Invalid, Overflow};
use farebox_platform::{Error, Fault, Refusal};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::EventResult;

pub const MEDIA_TYPE: &str = "application/problem+json";
/// A message may quote its input, and a thousand of them must fit one response.
const MAX_DETAIL_BYTES: usize = 600;

/// An RFC 9457 problem. Its type is always `about:blank`, so the status says what to do.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    pub status: u16,
    pub title: &'static str,
    pub detail: String,
    /// Why farebox did not carry out a request that it could read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The parameter, header or dotted path in the body that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What became of each event, where events were sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<EventResult>>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl AsRef<str>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            status: status.as_u16(),
            title,
            detail: shortened(detail.as_ref()),
            code: None,
            field: None,
            results: None,
        }
    }

    fn refusal(status: StatusCode, Refusal { code, message }: Refusal) -> Self {
        let detail = match code {
            Code::ContactStillNeeded => format!("{message}; to erase all the same, add force=true"),
            Code::CustomerErased => format!("{message}; to store contact data again, add revive=true"),
            _ => message,
        };
        Self { code: Some(code), ..Self::new(status, detail) }
    }

    pub fn invalid(status: StatusCode, invalid: &Invalid) -> Self {
        Self { field: field_of(invalid), ..Self::new(status, invalid.to_string()) }
    }
}

pub fn field_of(invalid: &Invalid) -> Option<String> {
    (!invalid.field.is_empty()).then(|| shortened(&invalid.field))
}

pub fn shortened(text: &str) -> String {
    match text.floor_char_boundary(MAX_DETAIL_BYTES) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        Self::invalid(StatusCode::BAD_REQUEST, &invalid)
    }
}

/// A fault names paths, tables and accounts, so only the log has its text.
impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        tracing::error!(%fault, "a request failed");
        let detail = "farebox cannot finish this now; it is safe to send the same request again. Its log has the cause";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(invalid) => invalid.into(),
            Error::NotFound(refusal) => Self::refusal(StatusCode::NOT_FOUND, refusal),
            Error::Refused(refusal) => Self::refusal(StatusCode::CONFLICT, refusal),
            Error::Fault(fault) => fault.into(),
        }
    }
}

impl From<Overflow> for Problem {
    fn from(overflow: Overflow) -> Self {
        Error::from(overflow).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(&self)).into_response();
        // The console shows it as a page instead.
        response.extensions_mut().insert(self);
        response
    }
}
