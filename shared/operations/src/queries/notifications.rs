//! The list of messages to customers.

use async_trait::async_trait;
use farebox_contract::check_id;
use farebox_notifications::ledger::{self, Entry, Status};
use farebox_notifications::{Channel, MessageKind, Via};
use farebox_platform::Error;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::list::{List, Page};
use super::paging::foreign_cursor;
use super::scan::{self, ScanPosition};
use crate::{Days, Farebox};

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
    fn of(entry: &Entry, now: Timestamp) -> Self {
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

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Position {
    Id(String),
    Scan(ScanPosition),
}

#[async_trait]
impl List for NotificationFilter {
    type Item = NotificationView;
    type Position = Position;

    fn name(&self) -> Vec<&str> {
        vec![if self.status == Some(Status::Unknown) { "unknown" } else { "notifications" }]
    }

    async fn read(
        &self,
        farebox: &Farebox,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Page<NotificationView, Position>, Error> {
        let is_on_the_days = self.days.test_of_times(farebox).await?;
        let now = farebox.platform.clock.now();
        let entries = if self.status == Some(Status::Unknown) {
            in_doubt(farebox, after, limit).await?
        } else {
            scan_ledger(farebox, after, limit).await?
        };
        let mut page = entries.map(|entry| NotificationView::of(&entry, now));
        page.items.retain(|view| {
            self.status.is_none_or(|status| status == view.status)
                && self.kind.is_none_or(|kind| kind == view.kind)
                && self.customer.as_ref().is_none_or(|customer| *customer == view.customer_id)
                && is_on_the_days(view.at)
        });
        Ok(page)
    }
}

impl NotificationFilter {
    /// Messages that may or may not have been sent.
    pub fn unknown() -> Self {
        Self { status: Some(Status::Unknown), ..Self::default() }
    }
}

/// The ledger has an index of the messages that are unknown or being sent.
async fn in_doubt(farebox: &Farebox, after: Option<Position>, limit: usize) -> Result<Page<Entry, Position>, Error> {
    let after = match after {
        None => None,
        Some(Position::Id(id)) if check_id("", &id).is_ok() => Some(id),
        Some(_) => return Err(foreign_cursor().into()),
    };
    let (items, next) = ledger::in_doubt(farebox.store(), after.as_deref(), limit).await?;
    Ok(Page { items, next: next.map(Position::Id) })
}

async fn scan_ledger(farebox: &Farebox, after: Option<Position>, limit: usize) -> Result<Page<Entry, Position>, Error> {
    let after = match after {
        None => None,
        Some(Position::Scan(position)) => Some(position),
        Some(Position::Id(_)) => return Err(foreign_cursor().into()),
    };
    let after = scan::key_in(farebox_notifications::SERVICE, after)?;
    let (items, next) = ledger::page(farebox.store(), after.as_ref(), limit).await?;
    Ok(Page { items, next: next.map(|key| Position::Scan(key.into())) })
}
