//! Errors as RFC 9457 has them.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use farebox_contract::{Code, Invalid, Overflow};
use farebox_platform::{Error, Fault, Refusal};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::{self, EventResult};

pub const MEDIA_TYPE: &str = "application/problem+json";
/// A message may quote its input, and a thousand of them must fit one response.
const MAX_DETAIL_BYTES: usize = 600;

/// An RFC 9457 problem. Its type is always `about:blank`, so the status says what to do.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    pub status: u16,
    pub title: &'static str,
    pub detail: String,
    /// Why the request was not carried out. Go by this, and not by the words of `detail`. It is missing where the
    /// trouble is with HTTP itself: the route, the method, the token, or a body that is too large or too slow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The parameter, header or dotted path in the body that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What became of each event, where events were sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<EventResult>>,
    /// `detail` without the remedy for a caller of the API, so that the console can give its own.
    #[serde(skip)]
    pub message: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl AsRef<str>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            status: status.as_u16(),
            title,
            detail: shortened(detail.as_ref()),
            message: shortened(detail.as_ref()),
            code: None,
            field: None,
            results: None,
        }
    }

    pub fn with_code(status: StatusCode, code: Code, message: impl AsRef<str>) -> Self {
        let mut problem = Self { code: Some(code), ..Self::new(status, message) };
        if let Some(remedy) = api::remedy(code) {
            problem.detail = format!("{}; {remedy}", problem.message);
        }
        problem
    }

    pub fn invalid(status: StatusCode, invalid: &Invalid) -> Self {
        Self { field: field_of(invalid), ..Self::with_code(status, invalid.code, invalid.to_string()) }
    }
}

fn field_of(invalid: &Invalid) -> Option<String> {
    if invalid.field.is_empty() { None } else { Some(shortened(&invalid.field)) }
}

fn shortened(text: &str) -> String {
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
        Self::with_code(StatusCode::SERVICE_UNAVAILABLE, fault.code.unwrap_or(Code::Unavailable), detail)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(invalid) => invalid.into(),
            Error::NotFound(Refusal { code, message }) => Self::with_code(StatusCode::NOT_FOUND, code, message),
            Error::Refused(Refusal { code, message }) => Self::with_code(StatusCode::CONFLICT, code, message),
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
