//! What the service needs from outside. No reason or fault that passes through here may quote contact data.

use async_trait::async_trait;
use farebox_platform::{Error, Fault};
use serde::{Deserialize, Serialize};

use crate::MessageKind;
use crate::settings::{EmailSender, Settings, SmsSender};

#[async_trait]
pub trait Sender: Send + Sync {
    /// Gets as far as it can without sending. This comes before the claim, so a failure here leaves no doubt.
    async fn connect(&self, via: Via) -> Result<Box<dyn Session>, Fault>;

    /// A number that no other claim has. It is random, except in a simulation.
    fn token(&self) -> u64;
}

#[async_trait]
pub trait Session: Send {
    /// Makes one attempt, and ends within 30 seconds. After an error the session is not used again.
    async fn send(&mut self, outgoing: &Outgoing) -> Result<(), NotSent>;

    async fn close(&mut self) {}
}

/// Named for what becomes of the message. All but the last are sure that it was not taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotSent {
    /// No message can go this way now. It waits, and so do the others.
    Unavailable(String),
    /// This message is to come again later. The others go on.
    Deferred(String),
    /// This message will never be taken.
    Refused(String),
    /// It may have been taken, so it is never sent again by itself.
    Unknown(String),
}

/// Reads invoices and credit notes.
#[async_trait]
pub trait Documents: Send + Sync {
    /// Only a fault is worth a retry.
    async fn pdf(&self, number: &str) -> Result<Attachment, Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Channel {
    Email,
    Sms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Via {
    Log,
    Smtp,
    Ses,
    Sns,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outgoing {
    /// Of the ledger's entry.
    pub id: String,
    /// Of the claim. It tells a message that is sent again from the first.
    pub token: u64,
    pub kind: MessageKind,
    /// An e-mail address, or a phone number in E.164.
    pub to: String,
    pub message: Message,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Email(Mail),
    Sms(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mail {
    /// Only the log does without.
    pub from: Option<Mailbox>,
    /// One line.
    pub subject: String,
    pub text: String,
    pub html: String,
    pub pdf: Option<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mailbox {
    pub name: Option<String>,
    pub address: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub file_name: String,
    pub bytes: Vec<u8>,
}

impl Channel {
    pub const ALL: [Self; 2] = [Self::Email, Self::Sms];

    /// How this kind of message goes out on the channel, if it does.
    pub(crate) fn via(self, kind: MessageKind, settings: &Settings) -> Option<Via> {
        let settings = &settings.notifications;
        if !settings.sends(kind) {
            return None;
        }
        match (self, settings.email, settings.sms) {
            (Self::Email, EmailSender::Off, _) | (Self::Sms, _, SmsSender::Off) => None,
            (Self::Email, EmailSender::Log, _) | (Self::Sms, _, SmsSender::Log) => Some(Via::Log),
            (Self::Email, EmailSender::Smtp, _) => Some(Via::Smtp),
            (Self::Email, EmailSender::Ses, _) => Some(Via::Ses),
            (Self::Sms, _, SmsSender::Sns) => Some(Via::Sns),
        }
    }
}
