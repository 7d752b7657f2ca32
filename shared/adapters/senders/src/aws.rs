//! SES, SNS, and SMTP with its URL in Parameter Store.

use std::error::Error;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_sdk_sesv2::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_sesv2::types::{Destination, EmailContent, RawMessage};
use aws_sdk_sns::types::MessageAttributeValue;
use farebox_notifications::{Message, NotSent, Outgoing, Sender, Session, Via};
use farebox_platform::Fault;

use crate::mime::Mime;
use crate::{log, smtp};

/// What SES and SNS say of one message or its address. Any other refusal is about the account.
const REFUSALS: [&str; 5] =
    ["MessageRejected", "BadRequestException", "InvalidParameter", "ParameterValueInvalid", "ValidationException"];

/// The senders of a stack's function.
pub struct StackSender {
    ses: aws_sdk_sesv2::Client,
    sns: aws_sdk_sns::Client,
    ssm: aws_sdk_ssm::Client,
    parameter: String,
}

impl StackSender {
    pub fn new(config: &SdkConfig, stack: &str) -> Self {
        // Neither service can tell a repeat, so the SDK's own retry could send twice.
        let once = config.to_builder().retry_config(RetryConfig::disabled()).build();
        Self {
            ses: aws_sdk_sesv2::Client::new(&once),
            sns: aws_sdk_sns::Client::new(&once),
            ssm: aws_sdk_ssm::Client::new(config),
            parameter: format!("/farebox/{stack}/smtp-url"),
        }
    }

    /// It is read for each session, so a new password counts at once.
    async fn smtp_url(&self) -> Result<String, Fault> {
        let answer = self.ssm.get_parameter().name(&self.parameter).with_decryption(true).send().await;
        let answer = answer.map_err(|error| {
            let cause = error.code().unwrap_or("no answer");
            Fault::new(format!("cannot read the mail server's URL from the parameter {}: {cause}", self.parameter))
        })?;
        Ok(answer.parameter.and_then(|parameter| parameter.value).unwrap_or_default())
    }
}

#[async_trait]
impl Sender for StackSender {
    async fn connect(&self, via: Via) -> Result<Box<dyn Session>, Fault> {
        match via {
            Via::Log => Ok(Box::new(log::Log)),
            Via::Smtp => smtp::connect(&self.smtp_url().await?, &self.parameter).await,
            Via::Ses => Ok(Box::new(Ses(self.ses.clone()))),
            Via::Sns => Ok(Box::new(Sns(self.sns.clone()))),
        }
    }

    fn token(&self) -> u64 {
        fastrand::u64(..)
    }
}

struct Ses(aws_sdk_sesv2::Client);

#[async_trait]
impl Session for Ses {
    async fn send(&mut self, outgoing: &Outgoing) -> Result<(), NotSent> {
        let Mime { to, from_header, bytes, .. } = Mime::of(outgoing)?;
        let raw = RawMessage::builder().data(bytes.into()).build().expect("its one field is set");
        let request = (self.0.send_email())
            .from_email_address(from_header)
            .destination(Destination::builder().to_addresses(to.to_string()).build())
            .content(EmailContent::builder().raw(raw).build());
        request.send().await.map(drop).map_err(|error| judge("SES", &error))
    }
}

struct Sns(aws_sdk_sns::Client);

#[async_trait]
impl Session for Sns {
    async fn send(&mut self, Outgoing { to, message, .. }: &Outgoing) -> Result<(), NotSent> {
        let Message::Sms(text) = message else { return Err(NotSent::Refused("it is not an SMS".into())) };
        let kind = MessageAttributeValue::builder().data_type("String").string_value("Transactional").build();
        let request = (self.0.publish().phone_number(to).message(text))
            .message_attributes("AWS.SNS.SMS.SMSType", kind.expect("its type is set"));
        request.send().await.map(drop).map_err(|error| judge("SNS", &error))
    }
}

fn judge<E: ProvideErrorMetadata + Error + 'static>(service: &str, error: &SdkError<E>) -> NotSent {
    let status = error.raw_response().map(|response| response.status().as_u16());
    let code = error.code().unwrap_or("with no code");
    match status {
        Some(status @ 400..500) => {
            let verdict = if REFUSALS.contains(&code) { NotSent::Refused } else { NotSent::Unavailable };
            verdict(format!("{service} answered {status} {code}"))
        }
        Some(status) => NotSent::Unknown(format!("{service} answered {status} {code}")),
        None if never_connected(error) => NotSent::Unavailable(format!("cannot connect to {service}")),
        None => NotSent::Unknown(format!("{service} gave no answer")),
    }
}

/// The SDK reports a connection that was never made like one that broke. The HTTP client under it knows which.
fn never_connected(error: &(dyn Error + 'static)) -> bool {
    let mut causes = std::iter::successors(Some(error), |&error| error.source());
    causes.any(|cause| cause.downcast_ref().is_some_and(hyper_util::client::legacy::Error::is_connect))
}
