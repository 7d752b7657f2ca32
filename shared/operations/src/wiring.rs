//! Connects the services to the runtime: who consumes messages, what carries facts, and what sends mail.

use std::sync::Arc;

use async_trait::async_trait;
use farebox_billing::{Billed, Billing};
use farebox_contract::{Descriptor, Event, Money};
use farebox_documents::Format;
use farebox_intake::Intake;
use farebox_invoicing::{Handled, Invoicing};
use farebox_local::{Inbox, LogDispatcher, Router};
use farebox_notifications::{
    Attachment, Documents, Enqueued, Enqueuer, Notifications, NotificationsSection, Report, Sender,
};
use farebox_platform::delivery::Consumer;
use farebox_platform::outbox::{Bus, BusDispatcher, Dispatcher, FactLog, Recipients};
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault, Platform};
use futures::future::BoxFuture;
use jiff::Timestamp;

use crate::{Farebox, commands};

/// How stored facts reach their consumers.
#[derive(Clone)]
pub enum Outbox {
    /// This process delivers them, after each command that writes.
    Log(Arc<dyn FactLog>),
    /// The deployed relay publishes them. The bus is for new input, and for publishing a fact again.
    Bus(Arc<dyn Bus>),
    /// They reach nobody, as in a dry run.
    Closed,
}

impl Outbox {
    pub(crate) fn dispatcher(&self, platform: &Platform, router: &Arc<Router<Effect>>) -> Arc<dyn Dispatcher> {
        match self {
            Self::Log(log) => Arc::new(LogDispatcher { log: log.clone(), router: router.clone() }),
            Self::Bus(bus) => Arc::new(BusDispatcher { platform: platform.clone(), bus: bus.clone(), events_of }),
            Self::Closed => router.clone(),
        }
    }
}

/// The events of any service's fact.
pub fn events_of(fact: &Record) -> Result<Vec<Event>, Error> {
    match fact.key.table {
        farebox_billing::SERVICE => farebox_billing::events_of(fact),
        farebox_invoicing::SERVICE => farebox_invoicing::events_of(fact),
        table => Err(Fault::new(format!("this farebox knows no facts in the table {table}")).into()),
    }
}

/// Every consumer that this program can run.
pub(crate) fn router(platform: &Platform) -> Router<Effect> {
    let mut router = Router::new(platform.clone(), events_of);
    router.subscribe(Billing::new(platform.clone()), None);
    router.subscribe(Invoicing::new(platform.clone()), None);
    router.subscribe(Enqueuer(platform.clone()), Some(are_notifications_on));
    router
}

fn are_notifications_on(platform: &Platform) -> BoxFuture<'_, Result<bool, Fault>> {
    Box::pin(async { Ok(platform.settings_with::<NotificationsSection>().await?.notifications.enabled) })
}

/// What the local program sends with, and whom it tells how that went.
#[derive(Clone)]
pub(crate) struct Mailer {
    sender: Arc<dyn Sender>,
    observer: fn(&Report),
}

impl Farebox {
    /// For input that this process takes to its consumers itself.
    pub(crate) fn inbox(&self) -> Inbox<Effect> {
        Inbox::new(&self.router, Descriptor::of(Intake::NAME))
    }

    /// The service that publishes input, if there is a bus on which other consumers may wait for it.
    pub(crate) fn intake(&self) -> Option<Intake> {
        match &self.outbox {
            Outbox::Bus(bus) => Some(Intake { platform: self.platform.clone(), bus: bus.clone() }),
            Outbox::Log(_) | Outbox::Closed => None,
        }
    }

    /// Makes this process send what waits, each time it catches up. Without a sender, that is left to a stack's function.
    pub fn with_sender(self, sender: Arc<dyn Sender>, observer: fn(&Report)) -> Self {
        Self { mailer: Some(Mailer { sender, observer }), ..self }
    }

    /// Leaves messages waiting, for a caller who must not be held up by a mail server.
    pub fn without_sender(self) -> Self {
        Self { mailer: None, ..self }
    }

    /// The service, with invoicing's documents behind its port.
    pub fn notifier(&self, sender: Arc<dyn Sender>) -> Notifications {
        Notifications::new(self.platform.clone(), sender, Arc::new(self.clone()))
    }

    /// It cannot fail, because the work that led to the messages is stored either way. The report says what is left.
    pub async fn send_waiting(&self) -> Report {
        self.send_waiting_until(Timestamp::MAX).await
    }

    pub async fn send_waiting_until(&self, deadline: Timestamp) -> Report {
        let Some(Mailer { sender, observer }) = &self.mailer else { return Report::default() };
        let sent = self.notifier(sender.clone()).send_waiting(deadline).await;
        let mut report = sent.unwrap_or_else(|fault| Report { delay: Some(fault.to_string()), ..Report::default() });
        // Sending that was making progress when its time ran out is not held up by anything.
        if self.platform.clock.now() >= deadline && report.sent + report.skipped + report.failed > 0 {
            report.delay = None;
        }
        observer(&report);
        report
    }

    /// Comes before new settings, so that switching notifications on sends nothing for facts that a killed command
    /// left unread while they were off.
    pub(crate) async fn drop_unwanted_facts(&self) -> Result<(), Error> {
        // Settings that cannot be read must not keep the operator from replacing them.
        if are_notifications_on(&self.platform).await == Ok(false) {
            self.dispatcher.deliver_pending(Recipients::Only(Enqueuer::NAME)).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Documents for Farebox {
    async fn pdf(&self, number: &str) -> Result<Attachment, Error> {
        // As a download does, this freezes the details that the document shows.
        let file = commands::render(self, number, Format::Pdf).await?;
        Ok(Attachment { file_name: file.name, bytes: file.bytes })
    }
}

/// What a message did, whichever service took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Charged(Money),
    /// It had its effect before.
    Duplicate,
    /// It had an effect other than a charge.
    Applied,
}

impl From<Billed> for Effect {
    fn from(billed: Billed) -> Self {
        match billed {
            Billed::Charged(amount) => Self::Charged(amount),
            Billed::Duplicate => Self::Duplicate,
        }
    }
}

impl From<Handled> for Effect {
    fn from(handled: Handled) -> Self {
        match handled {
            Handled::Applied => Self::Applied,
            Handled::Duplicate => Self::Duplicate,
        }
    }
}

impl From<Enqueued> for Effect {
    fn from(enqueued: Enqueued) -> Self {
        match enqueued {
            Enqueued::New => Self::Applied,
            Enqueued::Duplicate => Self::Duplicate,
        }
    }
}
