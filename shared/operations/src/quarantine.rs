mod retry;

use farebox_billing::{Billing, Change, Revision, Signature};
use farebox_platform::Error;
use farebox_platform::delivery::Consumer;
use farebox_platform::intake::Intake;
use farebox_platform::quarantine::{self, Entry};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::plain_rides::PlainRides;
use crate::{Days, Farebox};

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

impl QuarantineView {
    pub(crate) fn may_be_a_ride(&self) -> bool {
        [Intake::NAME, Billing::NAME].contains(&self.consumer.as_str())
    }
}

impl From<&Entry> for QuarantineView {
    fn from(entry: &Entry) -> Self {
        let message: Value = serde_json::from_str(&entry.body).unwrap_or_default();
        let field = |name: &str| message["data"][name].as_str().or(message[name].as_str());
        Self {
            id: entry.id.clone(),
            at: entry.at,
            consumer: entry.consumer.clone(),
            reason: entry.reason.clone(),
            rental_id: field("rentalId").map(str::to_owned),
            customer_id: field("customerId").map(str::to_owned),
            ended_at: field("endedAt").and_then(|time| time.parse().ok()),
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
            let view = QuarantineView::from(entry);
            let is = |wanted: &Option<String>, found| wanted.is_none() || *wanted == found;
            is(&customer, view.customer_id) && is(&rental, view.rental_id) && days.include_time(entry.at, &zone)
        };
        Ok(entries.try_filter(move |entry| future::ready(matches(entry))).boxed())
    }

    /// Takes a conflicting ride in place of the one that was charged first.
    pub async fn accept_quarantined(&self, id: &str, signature: &Signature) -> Result<Revision, Error> {
        let entry = quarantine::find(self.store(), id).await?;
        let no_correction = || {
            Error::Refused(format!(
                "entry {id} does not correct a charged ride; mend its cause and retry it, or dismiss it"
            ))
        };
        let offered = entry.message().and_then(|message| PlainRides::read(&message.body).ok().flatten());
        let ride = offered.ok_or_else(no_correction)?.ride;
        let settings = self.platform.settings().await?;
        let revision = match self.billing().adjust(&ride.rental_id, Change::Ride(&ride, &settings), signature).await {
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
