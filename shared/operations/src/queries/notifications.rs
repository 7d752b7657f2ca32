use crate::{Days, Farebox};
use farebox_notifications::ledger::{self, Entry, Status};
use farebox_notifications::{Channel, MessageKind, Via};
use farebox_platform::Error;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, future};
use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct NotificationFilter {
    pub status: Option<Status>,
    pub kind: Option<MessageKind>,
    pub customer: Option<String>,
    /// Days on which the message got its status.
    pub days: Days,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NotificationView {
    pub id: String,
    pub at: Timestamp,
    pub status: Status,
    pub kind: MessageKind,
    /// A rental's id, or the number of an invoice or credit note.
    pub about: String,
    pub customer_id: String,
    pub channel: Channel,
    pub via: Option<Via>,
    pub reason: Option<String>,
}

impl NotificationView {
    pub(crate) fn of(entry: &Entry, now: Timestamp) -> Self {
        Self {
            id: entry.id(),
            at: entry.at,
            status: entry.status(now),
            kind: entry.notice.kind(),
            about: entry.notice.about().to_owned(),
            customer_id: entry.notice.customer().to_owned(),
            channel: entry.channel,
            via: entry.via,
            reason: entry.reason(now).map(str::to_owned),
        }
    }
}

pub async fn notifications(
    farebox: &Farebox,
    filter: NotificationFilter,
) -> Result<BoxStream<'_, Result<NotificationView, Error>>, Error> {
    let (zone, now) = (farebox.zone().await?, farebox.platform.clock.now());
    let matches = move |view: &NotificationView| {
        filter.status.is_none_or(|status| status == view.status)
            && filter.kind.is_none_or(|kind| kind == view.kind)
            && filter.customer.as_ref().is_none_or(|customer| *customer == view.customer_id)
            && filter.days.include_time(view.at, &zone)
    };
    let views = ledger::entries(farebox.store()).map_ok(move |entry| NotificationView::of(&entry, now));
    Ok(views.try_filter(move |view| future::ready(matches(view))).err_into().boxed())
}
