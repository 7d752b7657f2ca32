pub(crate) mod contents;
pub(crate) mod owner;

use std::sync::Arc;

use farebox_platform::Error;
use farebox_platform::quarantine::{self, Entry};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;

use crate::queries::quarantine::owner::owner;
use crate::queries::quarantine::owner::ownership;
use crate::{Days, Farebox};

pub(crate) use contents::Contents;
pub(crate) use owner::Ownership;

#[derive(Clone, Debug, Default)]
pub struct QuarantineFilter {
    /// With none, every entry.
    pub ids: Vec<String>,
    pub customer: Option<String>,
    pub rental: Option<String>,
    /// Days on which the entry was set aside.
    pub days: Days,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuarantineView {
    pub id: String,
    pub at: Timestamp,
    pub consumer: String,
    pub reason: String,
    /// What the message says of its ride, as far as it can be read.
    pub rental_id: Option<String>,
    pub customer_id: Option<String>,
    pub ended_at: Option<Timestamp>,
    pub file: Option<String>,
    pub line: Option<u64>,
    /// The original text, up to 256 KB.
    pub text: String,
    pub bytes: usize,
    pub sha256: String,
}

impl From<&Entry> for QuarantineView {
    fn from(entry: &Entry) -> Self {
        let contents = Contents::of(entry);
        Self {
            id: entry.id.clone(),
            at: entry.at,
            consumer: entry.consumer.clone(),
            reason: entry.reason.clone(),
            rental_id: contents.field("rentalId"),
            customer_id: contents.field("customerId"),
            ended_at: contents.field("endedAt").and_then(|time| time.parse().ok()),
            file: entry.origin.as_ref().map(|origin| origin.file.to_string()),
            line: entry.origin.as_ref().map(|origin| origin.line),
            text: entry.text().to_owned(),
            bytes: entry.bytes,
            sha256: entry.sha256.clone(),
        }
    }
}

pub async fn quarantine(
    farebox: &Farebox,
    filter: QuarantineFilter,
) -> Result<BoxStream<'_, Result<QuarantineView, Error>>, Error> {
    Ok(quarantined(farebox, filter).await?.map_ok(|entry| QuarantineView::from(&entry)).boxed())
}

pub(crate) async fn quarantined(
    farebox: &Farebox,
    filter: QuarantineFilter,
) -> Result<BoxStream<'_, Result<Entry, Error>>, Error> {
    let (zone, QuarantineFilter { mut ids, customer, rental, days }) = (farebox.zone().await?, filter);
    ids.sort();
    ids.dedup();
    let named = future::try_join_all(ids.iter().map(|id| quarantine::find(farebox.store(), id))).await?;
    let entries = match named.is_empty() {
        true => quarantine::entries(farebox.store()).err_into().boxed(),
        false => stream::iter(named).map(Ok).boxed(),
    };
    let matches = move |entry: &Entry| {
        let is_the_rental = rental.is_none() || rental == Contents::of(entry).field("rentalId");
        is_the_rental && days.include_time(entry.at, &zone)
    };
    let entries = entries.try_filter(move |entry| future::ready(matches(entry)));
    let Some(customer) = customer else { return Ok(entries.boxed()) };
    let owner = Arc::new(owner(farebox, &customer).await?);
    let if_theirs = move |entry: Entry| {
        let owner = owner.clone();
        async move {
            let ownership = ownership(farebox, &Contents::of(&entry), &owner).await?;
            Ok((ownership == Ownership::Theirs).then_some(entry))
        }
    };
    Ok(entries.try_filter_map(if_theirs).boxed())
}
