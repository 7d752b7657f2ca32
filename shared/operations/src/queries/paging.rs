//! Lists, a page at a time.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use farebox_contract::{Invalid, fingerprint};
use farebox_platform::Error;
use farebox_platform::store::{Key, Kind, Record, Store};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;
/// No key that a store holds is longer, and DynamoDB refuses a longer one.
const MAX_KEY_BYTES: usize = 1000;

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

/// One page of one list, which starts after a `Place`.
pub(crate) struct Pager<Place> {
    list: String,
    pub after: Option<Place>,
    pub limit: usize,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    /// A cursor's seal tells a mangled one, or another list's. It is no secret, so a place is still a user's input.
    pub(crate) fn of<Place: DeserializeOwned>(&self, list: &[&str]) -> Result<Pager<Place>, Invalid> {
        if !(1..=MAX_LIMIT).contains(&self.limit()) {
            return Err(Invalid::field("limit", format!("must be from 1 to {MAX_LIMIT}")));
        }
        let list = fingerprint(list);
        let open = |cursor: &str| {
            let (seal_given, place) = cursor.split_once('.')?;
            let json = BASE64_URL_SAFE_NO_PAD.decode(place).ok().filter(|_| seal_given == seal(&list, place))?;
            serde_json::from_slice(&json).ok()
        };
        let after = self.cursor.as_deref().map(|cursor| open(cursor).ok_or_else(foreign_cursor)).transpose()?;
        Ok(Pager { list, after, limit: self.limit() })
    }

    /// The records of one kind, in no promised order.
    pub(crate) async fn scan<T>(&self, store: &dyn Store, kind: Kind<T>) -> Result<Listing<T>, Error>
    where
        T: Serialize + DeserializeOwned + Send + 'static,
    {
        let start = kind.key("", "");
        let pager = self.of::<(String, String)>(&[start.table, &start.partition])?;
        // DynamoDB's scan passes over other kinds, and may stop at one. So a place need not be of this kind.
        let after = pager.after.clone().map(|(partition, sort)| Key { partition, sort, ..start });
        if after
            .as_ref()
            .is_some_and(|key| key.partition.is_empty() || key.partition.len().max(key.sort.len()) > MAX_KEY_BYTES)
        {
            return Err(foreign_cursor().into());
        }
        let page = kind.page(store, after.as_ref(), pager.limit).await?;
        let decode = |record: &Record| match kind.id(&record.key) {
            Some(_) => Ok(kind.decode(record)?),
            None => Err(Error::from(foreign_cursor())),
        };
        let items = page.records.iter().map(decode).collect::<Result<_, _>>()?;
        Ok(pager.listing(items, page.next.map(|key| (key.partition, key.sort))))
    }
}

impl<Place: Serialize> Pager<Place> {
    pub(crate) fn listing<T>(&self, items: Vec<T>, next: Option<Place>) -> Listing<T> {
        let cursor = |place| {
            let place = BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!(place).to_string());
            format!("{}.{place}", seal(&self.list, &place))
        };
        Listing { items, next_cursor: next.map(cursor) }
    }

    /// Takes what follows the page before. One item beyond the limit shows that there is a next page.
    pub(crate) fn cut<T>(&self, rest: impl IntoIterator<Item = T>, place: impl Fn(&T) -> Place) -> Listing<T> {
        let mut rest = rest.into_iter();
        let items: Vec<_> = rest.by_ref().take(self.limit).collect();
        let next = rest.next().and(items.last()).map(place);
        self.listing(items, next)
    }
}

impl<T> Listing<T> {
    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Listing<U> {
        Listing { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

fn seal(list: &str, place: &str) -> String {
    fingerprint(&[list, place])[..12].to_owned()
}

pub(crate) fn foreign_cursor() -> Invalid {
    Invalid::field("cursor", "is not one that this list gave; pass nextCursor as it came, with the same filter")
}
