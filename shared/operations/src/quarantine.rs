mod contents;
mod owner;
mod redaction;
mod retry;

use std::sync::Arc;

use farebox_billing::{Change, Reason, Revision};
use farebox_contract::Code;
use farebox_platform::Error;
use farebox_platform::delivery::Consumer;
use farebox_platform::quarantine::{self, Entry};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;

use crate::plain_rides::PlainRides;
use crate::{Days, Farebox};

pub(crate) use contents::Contents;
pub(crate) use owner::Ownership;
pub(crate) use redaction::redacted;
pub use retry::RetryReport;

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

impl Farebox {
    pub async fn quarantine(
        &self,
        filter: QuarantineFilter,
    ) -> Result<BoxStream<'_, Result<QuarantineView, Error>>, Error> {
        Ok(self.quarantined(filter).await?.map_ok(|entry| QuarantineView::from(&entry)).boxed())
    }

    pub(crate) async fn quarantined(
        &self,
        filter: QuarantineFilter,
    ) -> Result<BoxStream<'_, Result<Entry, Error>>, Error> {
        let (zone, QuarantineFilter { mut ids, customer, rental, days }) = (self.zone().await?, filter);
        ids.sort();
        ids.dedup();
        let named = future::try_join_all(ids.iter().map(|id| quarantine::find(self.store(), id))).await?;
        let entries = match named.is_empty() {
            true => quarantine::entries(self.store()).err_into().boxed(),
            false => stream::iter(named).map(Ok).boxed(),
        };
        let matches = move |entry: &Entry| {
            let is_the_rental = rental.is_none() || rental == Contents::of(entry).field("rentalId");
            is_the_rental && days.include_time(entry.at, &zone)
        };
        let entries = entries.try_filter(move |entry| future::ready(matches(entry)));
        let Some(customer) = customer else { return Ok(entries.boxed()) };
        let owner = Arc::new(self.owner(&customer).await?);
        let if_theirs = move |entry: Entry| {
            let owner = owner.clone();
            async move {
                let ownership = self.ownership(&Contents::of(&entry), &owner).await?;
                Ok((ownership == Ownership::Theirs).then_some(entry))
            }
        };
        Ok(entries.try_filter_map(if_theirs).boxed())
    }

    /// Takes a conflicting ride in place of the one that was charged first.
    pub async fn accept_quarantined(&self, id: &str, reason: &Reason) -> Result<Revision, Error> {
        let entry = quarantine::find(self.store(), id).await?;
        let no_correction = || {
            Error::refused(
                Code::NotACorrection,
                format!("entry {id} does not correct a charged ride; mend its cause and retry it, or dismiss it"),
            )
        };
        let offered = entry.message().and_then(|message| PlainRides::read(&message.body).ok().flatten());
        let mut ride = offered.ok_or_else(no_correction)?.ride;
        self.billing().identify(vec![&mut ride]).await?;
        let settings = self.billing().settings().await?;
        let revision = match self.billing().adjust(&ride.rental_id, Change::Ride(&ride, &settings), reason).await {
            Err(Error::NotFound(_)) => return Err(no_correction()),
            result => result?,
        };
        quarantine::remove(self.store(), &[entry.id]).await?;
        self.catch_up().await?;
        Ok(revision)
    }

    /// Deletes entries for good, and says how many.
    pub async fn dismiss_quarantined(&self, filter: QuarantineFilter) -> Result<usize, Error> {
        let ids: Vec<_> = self.quarantined(filter).await?.map_ok(|entry| entry.id).try_collect().await?;
        quarantine::remove(self.store(), &ids).await?;
        Ok(ids.len())
    }
}
