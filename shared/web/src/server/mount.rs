//! Serves the console under a path. Its pages and redirects name addresses from the root, so those are moved there.

use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::State;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use farebox_platform::Fault;

use crate::problem::Problem;

pub async fn move_addresses(State(base): State<Arc<str>>, response: Response) -> Result<Response, Problem> {
    let (mut parts, body) = response.into_parts();
    if let Some(location) = parts.headers.get_mut(header::LOCATION) {
        *location = HeaderValue::from_bytes(&[base.as_bytes(), location.as_bytes()].concat()).map_err(Fault::new)?;
    }
    if !parts.headers.get(header::CONTENT_TYPE).is_some_and(|media| media.as_bytes().starts_with(b"text/html")) {
        return Ok(Response::from_parts(parts, body));
    }
    let bytes = to_bytes(body, usize::MAX).await.map_err(Fault::new)?;
    let mut page = String::from_utf8(bytes.into()).map_err(Fault::new)?;
    // Every quotation mark in a value is escaped, so only attributes match.
    for attribute in [" href", " action", " formaction"] {
        page = page.replace(&format!("{attribute}=\"/"), &format!("{attribute}=\"{base}/"));
    }
    parts.headers.remove(header::CONTENT_LENGTH);
    Ok(Response::from_parts(parts, page.into()))
}
