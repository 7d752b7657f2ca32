//! A mail server that refuses, defers and loses answers.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use farebox_notifications::{Attachment, Documents, NotSent, Outgoing, Sender, Session, Via};
use farebox_platform::{Error, Fault};

use crate::fate::{Fate, turn};

/// Takes e-mail and SMS, and keeps what has reached a customer.
#[derive(Clone)]
pub struct MailServer {
    fate: Arc<Fate>,
    pub delivered: Arc<Mutex<Vec<Outgoing>>>,
}

impl MailServer {
    pub fn new(fate: Arc<Fate>) -> Self {
        Self { fate, delivered: Arc::default() }
    }
}

#[async_trait]
impl Sender for MailServer {
    async fn connect(&self, _: Via) -> Result<Box<dyn Session>, Fault> {
        turn().await;
        if self.fate.strikes("the mail server is down", 50) {
            Err(Fault::new("refused"))
        } else {
            Ok(Box::new(self.clone()))
        }
    }

    fn token(&self) -> u64 {
        self.fate.draw(..)
    }
}

#[async_trait]
impl Session for MailServer {
    async fn send(&mut self, outgoing: &Outgoing) -> Result<(), NotSent> {
        turn().await;
        let refusals = [
            ("a mail session is dropped", NotSent::Unavailable as fn(String) -> NotSent),
            ("a mail is deferred", NotSent::Deferred),
            ("a mail is refused", NotSent::Refused),
            ("a send times out before it arrives", NotSent::Unknown),
        ];
        if let Some((fault, refusal)) = refusals.into_iter().find(|(fault, _)| self.fate.strikes(fault, 10)) {
            return Err(refusal(fault.into()));
        }
        self.delivered.lock().unwrap().push(outgoing.clone());
        turn().await;
        if self.fate.strikes("the answer to a send is lost", 15) {
            Err(NotSent::Unknown("reset".into()))
        } else {
            Ok(())
        }
    }
}

/// Drawing a PDF is pure, and would take most of the simulation's time.
pub struct BlankDocuments;

#[async_trait]
impl Documents for BlankDocuments {
    async fn pdf(&self, number: &str) -> Result<Attachment, Error> {
        turn().await;
        Ok(Attachment { file_name: number.into(), bytes: Vec::new() })
    }
}
