//! How messages leave farebox. A server's own words never get into a reason, because they may quote an address.

#[cfg(feature = "aws")]
mod aws;
mod log;
mod mime;
mod server;
mod smtp;

use async_trait::async_trait;
use farebox_notifications::{Sender, Session, Via};
use farebox_platform::Fault;

#[cfg(feature = "aws")]
pub use aws::StackSender;

pub const SMTP_URL_VARIABLE: &str = "FAREBOX_SMTP_URL";

/// The senders of the local program.
pub struct LocalSender {
    pub smtp_url: Option<String>,
}

#[async_trait]
impl Sender for LocalSender {
    async fn connect(&self, via: Via) -> Result<Box<dyn Session>, Fault> {
        match (via, &self.smtp_url) {
            (Via::Log, _) => Ok(Box::new(log::Log)),
            (Via::Smtp, Some(url)) => smtp::connect(url, SMTP_URL_VARIABLE).await,
            (Via::Smtp, None) => {
                Err(Fault::new(format!("set {SMTP_URL_VARIABLE}, such as smtps://USER:PASSWORD@mail.example.com")))
            }
            (Via::Ses | Via::Sns, _) => {
                Err(Fault::new(format!("only a stack sends through {via}: choose another sender in the settings")))
            }
        }
    }

    fn token(&self) -> u64 {
        fastrand::u64(..)
    }
}
