//! What a caller says to get a page of a list, and the cursors that lead from page to page.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use farebox_contract::{Invalid, fingerprint};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `nextCursor` of the page before.
    pub cursor: Option<String>,
    /// The most items on a page.
    #[param(minimum = 1, maximum = 200, default = 50)]
    pub limit: Option<usize>,
}

/// A page may be short, or even empty, and still have a next one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

impl Paging {
    pub fn first(limit: usize) -> Self {
        Self { cursor: None, limit: Some(limit) }
    }

    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub(super) fn checked_limit(&self) -> Result<usize, Invalid> {
        if !(1..=MAX_LIMIT).contains(&self.limit()) {
            return Err(Invalid::field("limit", format!("must be from 1 to {MAX_LIMIT}")));
        }
        Ok(self.limit())
    }
}

/// The cursors of one list. Each has a checksum, which shows a mangled cursor or another list's. It is no secret.
pub(super) struct Cursors {
    list: String,
}

impl Cursors {
    pub(super) fn of(list: &[&str]) -> Self {
        Self { list: fingerprint(list) }
    }

    pub(super) fn encode(&self, position: &impl Serialize) -> String {
        let position = BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!(position).to_string());
        format!("{}.{position}", self.checksum(&position))
    }

    pub(super) fn decode<Position: DeserializeOwned>(&self, cursor: &str) -> Result<Position, Invalid> {
        let (checksum, position) = cursor.split_once('.').ok_or_else(foreign_cursor)?;
        if checksum != self.checksum(position) {
            return Err(foreign_cursor());
        }
        let json = BASE64_URL_SAFE_NO_PAD.decode(position).map_err(|_| foreign_cursor())?;
        serde_json::from_slice(&json).map_err(|_| foreign_cursor())
    }

    fn checksum(&self, position: &str) -> String {
        fingerprint(&[&self.list, position])[..12].to_owned()
    }
}

pub(crate) fn foreign_cursor() -> Invalid {
    Invalid::field("cursor", "is not one that this list gave; pass nextCursor as it came, with the same filter")
}
