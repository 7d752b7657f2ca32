use aws_lambda_events::dynamodb;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::SqsBatch;

/// The event of a function that has more than one kind of trigger.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Box<RawValue>")]
pub enum Invocation {
    Queue(SqsBatch),
    Stream(dynamodb::Event),
    /// The descriptor's `function.schedule` is due.
    Schedule,
}

/// Every field of an SQS record is optional, so trying each form in turn would take any record for one.
#[derive(Deserialize)]
struct Trigger {
    #[serde(default, rename = "Records")]
    records: Vec<Origin>,
    schedule: Option<String>,
}

#[derive(Deserialize)]
struct Origin {
    #[serde(rename = "eventSource")]
    source: String,
}

impl TryFrom<Box<RawValue>> for Invocation {
    type Error = serde_json::Error;

    fn try_from(json: Box<RawValue>) -> serde_json::Result<Self> {
        let Trigger { records, schedule } = serde_json::from_str(json.get())?;
        match records.first().map(|record| record.source.as_str()) {
            Some("aws:sqs") => serde_json::from_str(json.get()).map(Self::Queue),
            Some("aws:dynamodb") => serde_json::from_str(json.get()).map(Self::Stream),
            None if schedule.is_some() => Ok(Self::Schedule),
            _ => Err(serde::de::Error::custom("the event is from neither SQS, a DynamoDB stream nor the schedule")),
        }
    }
}
