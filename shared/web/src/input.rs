//! Reads queries and bodies. Whatever is wrong with one becomes a problem that names the field.

use std::time::Duration;

use axum::RequestExt;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use farebox_contract::{Invalid, check_limits, parse_json};
use farebox_operations::Paging;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::problem::Problem;

/// Even with every byte escaped, such a body is about the 6 MB that Lambda takes.
pub const MAX_BODY_BYTES: usize = 1000 * 1000;
/// How long a client may take to send the head of a request, and then again its body.
pub const READ_TIMEOUT: Duration = Duration::from_secs(15);
/// More than any request has.
const MAX_FIELDS: usize = 16;

/// The query. Its types deny unknown fields, since a misspelt filter would list everyone's data.
pub struct Query<T>(pub T);

/// The query of a list: its filter, and the page.
pub struct Paged<Filter>(pub Filter, pub Paging);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFilter {}

/// The body, whatever its Content-Type says.
pub struct Text(pub String);

pub struct JsonBody<T>(pub T);

pub struct Form<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(from_pairs(parts.uri.query().unwrap_or_default())?))
    }
}

impl<S: Sync, Filter: DeserializeOwned> FromRequestParts<S> for Paged<Filter> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let (paging, filter): (Vec<_>, Vec<_>) =
            pairs.partition(|pair| pair.starts_with("cursor=") || pair.starts_with("limit="));
        Ok(Self(from_pairs(&filter.join("&"))?, from_pairs(&paging.join("&"))?))
    }
}

impl<S: Send + Sync> FromRequest<S> for Text {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let (parts, body) = request.into_parts();
        let bytes = read_body(&parts.headers, body).await?;
        let text = str::from_utf8(&bytes).map_err(|error| Invalid::whole(format!("the body is not UTF-8: {error}")))?;
        Ok(Self(text.trim_start_matches('\u{FEFF}').to_owned()))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let Text(json) = request.extract().await?;
        check_limits(&json)?;
        let fields: Map<String, Value> = serde_json::from_str(&json)
            .map_err(|error| Invalid::whole(format!("the body is not a JSON object: {error}")))?;
        let parsed = parse_json(&json).map_err(with_quoted_field).map_err(|error| match error.field.as_str() {
            "" => Invalid::field(culprit::<T>(&fields).unwrap_or_default(), error.problem),
            _ => error,
        });
        Ok(Self(parsed?))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Form<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        Ok(Self(from_pairs(&request.extract::<Text, _>().await?.0)?))
    }
}

pub async fn read_body(headers: &HeaderMap, body: Body) -> Result<Bytes, Problem> {
    let too_large = || {
        let detail = format!("the body is larger than the limit of {MAX_BODY_BYTES} bytes; send it in parts");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    };
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    if declared.is_some_and(|length: u64| length > MAX_BODY_BYTES as u64) {
        return Err(too_large());
    }
    let mut request = Request::new(body);
    DefaultBodyLimit::max(MAX_BODY_BYTES).apply(&mut request);
    match tokio::time::timeout(READ_TIMEOUT, Bytes::from_request(request, &())).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(rejection)) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
        Ok(Err(_)) => Err(Invalid::whole("the body broke off").into()),
        Err(_) => {
            let detail = format!("the body did not arrive within {} seconds; send it again", READ_TIMEOUT.as_secs());
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, detail))
        }
    }
}

fn from_pairs<T: DeserializeOwned>(encoded: &str) -> Result<T, Invalid> {
    let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(encoded.as_bytes()));
    serde_path_to_error::deserialize(pairs).map_err(|error| {
        with_quoted_field(Invalid::field(error.path().to_string().trim_matches('.'), error.inner().to_string()))
    })
}

/// serde has no path for a field that is missing, repeated or unknown, but its message quotes the name.
fn with_quoted_field(error: Invalid) -> Invalid {
    let quoted = error.problem.split_once(" field `").and_then(|(_, rest)| rest.split('`').next());
    match quoted {
        Some(field) if error.field.is_empty() => Invalid::field(field, &error.problem),
        _ => error,
    }
}

/// serde has no path inside a tagged enum either. The field at fault is the one without which the error changes.
fn culprit<T: DeserializeOwned>(fields: &Map<String, Value>) -> Option<&str> {
    let error_without = |left_out: &str| {
        let rest =
            fields.iter().filter(|(name, _)| *name != left_out).map(|(name, value)| (name.clone(), value.clone()));
        T::deserialize(Value::Object(rest.collect())).err().map(|error| error.to_string())
    };
    let error = error_without("");
    fields.keys().map(String::as_str).take(MAX_FIELDS).find(|name| *name != "type" && error_without(name) != error)
}
