//! The clock and the mail server on which the story plays.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use farebox_notifications::{MessageKind, NotSent, Outgoing, Sender, Session, Via};
use farebox_platform::Fault;
use farebox_platform::clock::Clock;
use jiff::Timestamp;

/// It moves only when it is set, or when something waits.
#[derive(Default)]
pub struct StoryClock(Mutex<Timestamp>);

impl StoryClock {
    pub fn set(&self, now: Timestamp) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = now;
    }
}

#[async_trait]
impl Clock for StoryClock {
    fn now(&self) -> Timestamp {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn sleep(&self, duration: Duration) {
        self.set(self.now() + duration);
    }

    async fn back_off(&self, _attempt: u32) {}
}

/// It sends nothing anywhere. It leaves the first credit note in doubt, so that the console has one to show.
#[derive(Clone, Default)]
pub struct MailServer {
    has_timed_out: Arc<AtomicBool>,
}

#[async_trait]
impl Sender for MailServer {
    async fn connect(&self, _: Via) -> Result<Box<dyn Session>, Fault> {
        Ok(Box::new(self.clone()))
    }

    fn token(&self) -> u64 {
        fastrand::u64(..)
    }
}

#[async_trait]
impl Session for MailServer {
    async fn send(&mut self, outgoing: &Outgoing) -> Result<(), NotSent> {
        if outgoing.kind == MessageKind::CreditNote && !self.has_timed_out.swap(true, Ordering::Relaxed) {
            return Err(NotSent::Unknown("the mail server took it and did not answer".into()));
        }
        Ok(())
    }
}
