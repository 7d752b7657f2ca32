//! The stored form of an entry in the ledger.

use farebox_platform::store::Stored;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::notice::NoticeRecord;
use crate::ledger::{Entry, Status};
use crate::{Channel, Via};

#[derive(Serialize, Deserialize, Stored)]
pub(super) struct EntryRecord {
    notice: NoticeRecord,
    channel: ChannelRecord,
    status: StatusRecord,
    at: Timestamp,
    reason: Option<String>,
    via: Option<ViaRecord>,
    token: u64,
    queued_at: Timestamp,
    setbacks: u32,
}

impl From<&Entry> for EntryRecord {
    fn from(entry: &Entry) -> Self {
        Self {
            notice: NoticeRecord::from(&entry.notice),
            channel: entry.channel.into(),
            status: entry.status.into(),
            at: entry.at,
            reason: entry.reason.clone(),
            via: entry.via.map(Into::into),
            token: entry.token,
            queued_at: entry.queued_at,
            setbacks: entry.setbacks,
        }
    }
}

impl From<EntryRecord> for Entry {
    fn from(record: EntryRecord) -> Self {
        Self {
            notice: record.notice.into(),
            channel: record.channel.into(),
            status: record.status.into(),
            at: record.at,
            reason: record.reason,
            via: record.via.map(Into::into),
            token: record.token,
            queued_at: record.queued_at,
            setbacks: record.setbacks,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
#[serde(rename_all = "lowercase")]
enum ChannelRecord {
    Email,
    Sms,
}

impl From<Channel> for ChannelRecord {
    fn from(channel: Channel) -> Self {
        match channel {
            Channel::Email => Self::Email,
            Channel::Sms => Self::Sms,
        }
    }
}

impl From<ChannelRecord> for Channel {
    fn from(record: ChannelRecord) -> Self {
        match record {
            ChannelRecord::Email => Self::Email,
            ChannelRecord::Sms => Self::Sms,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
#[serde(rename_all = "lowercase")]
enum StatusRecord {
    Waiting,
    Sending,
    Sent,
    Failed,
    Skipped,
    Unknown,
}

impl From<Status> for StatusRecord {
    fn from(status: Status) -> Self {
        match status {
            Status::Waiting => Self::Waiting,
            Status::Sending => Self::Sending,
            Status::Sent => Self::Sent,
            Status::Failed => Self::Failed,
            Status::Skipped => Self::Skipped,
            Status::Unknown => Self::Unknown,
        }
    }
}

impl From<StatusRecord> for Status {
    fn from(record: StatusRecord) -> Self {
        match record {
            StatusRecord::Waiting => Self::Waiting,
            StatusRecord::Sending => Self::Sending,
            StatusRecord::Sent => Self::Sent,
            StatusRecord::Failed => Self::Failed,
            StatusRecord::Skipped => Self::Skipped,
            StatusRecord::Unknown => Self::Unknown,
        }
    }
}

#[derive(Serialize, Deserialize, Stored)]
#[serde(rename_all = "lowercase")]
enum ViaRecord {
    Log,
    Smtp,
    Ses,
    Sns,
}

impl From<Via> for ViaRecord {
    fn from(via: Via) -> Self {
        match via {
            Via::Log => Self::Log,
            Via::Smtp => Self::Smtp,
            Via::Ses => Self::Ses,
            Via::Sns => Self::Sns,
        }
    }
}

impl From<ViaRecord> for Via {
    fn from(record: ViaRecord) -> Self {
        match record {
            ViaRecord::Log => Self::Log,
            ViaRecord::Smtp => Self::Smtp,
            ViaRecord::Ses => Self::Ses,
            ViaRecord::Sns => Self::Sns,
        }
    }
}
