//! What farebox reads of an SQS event. Decoding the rest is a large part of a function's time.

use farebox_platform::Fault;
use farebox_platform::delivery::Message;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

#[derive(Debug, Deserialize)]
pub struct SqsBatch {
    #[serde(rename = "Records")]
    pub(super) messages: Vec<SqsMessage>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct SqsMessage {
    #[serde(rename = "messageId")]
    pub id: Option<String>,
    body: String,
    #[serde(rename = "eventSourceARN")]
    queue_arn: String,
    attributes: Attributes,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Attributes {
    sent_timestamp: Option<String>,
    message_group_id: Option<String>,
}

impl SqsBatch {
    pub(super) fn queue_arn(&self) -> &str {
        self.messages.first().map_or("", |message| &message.queue_arn)
    }
}

impl SqsMessage {
    /// The event inside EventBridge's wrapping, or else the body as it is.
    pub fn text(&self) -> String {
        #[derive(Deserialize)]
        struct FromBus<'a> {
            #[serde(rename = "detail-type")]
            _kind: IgnoredAny,
            #[serde(rename = "account")]
            _account: IgnoredAny,
            #[serde(borrow)]
            detail: &'a RawValue,
        }
        let body = self.body.as_str();
        // Serde would also read a list of three as this struct.
        let is_object = body.trim_start().starts_with('{');
        match serde_json::from_str::<FromBus>(body) {
            Ok(wrapped) if is_object => wrapped.detail.get().to_owned(),
            _ => body.to_owned(),
        }
    }

    pub fn for_delivery(&self) -> Message {
        Message { group: self.group().map(Into::into), ..self.text().into() }
    }

    pub fn required_id(&self) -> Result<&str, Fault> {
        self.id.as_deref().ok_or_else(|| Fault::new("a message that is to come again has no messageId"))
    }

    pub fn group(&self) -> Option<&str> {
        self.attributes.message_group_id.as_deref()
    }

    pub fn sent_millisecond(&self) -> Option<i64> {
        self.attributes.sent_timestamp.as_ref()?.parse().ok()
    }
}
