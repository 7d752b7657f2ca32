use std::sync::Arc;

use async_trait::async_trait;
use farebox_documents::Format;
use farebox_notifications::{Attachment, Documents, Notifications, Report, Sender};
use farebox_platform::Error;
use jiff::Timestamp;

use crate::Farebox;
use crate::commands;

/// What the local program sends with, and whom it tells how that went.
#[derive(Clone)]
pub(crate) struct Post {
    sender: Arc<dyn Sender>,
    observer: fn(&Report),
}

impl Farebox {
    /// Makes this process send what waits, each time it catches up. Without a sender, that is left to a stack's function.
    pub fn with_sender(self, sender: Arc<dyn Sender>, observer: fn(&Report)) -> Self {
        Self { post: Some(Post { sender, observer }), ..self }
    }

    /// Leaves messages waiting, for a caller who must not be held up by a mail server.
    pub fn without_sender(self) -> Self {
        Self { post: None, ..self }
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
        let Some(Post { sender, observer }) = &self.post else { return Report::default() };
        let sent = self.notifier(sender.clone()).send_waiting(deadline).await;
        let mut report = sent.unwrap_or_else(|fault| Report { delay: Some(fault.to_string()), ..Report::default() });
        // A round that was getting on when its time ran out is not held up by anything.
        if self.platform.clock.now() >= deadline && report.sent + report.skipped + report.failed > 0 {
            report.delay = None;
        }
        observer(&report);
        report
    }

    /// Whether this consumer has no use for any fact, so that none needs to be read for it.
    pub(crate) async fn is_switched_off(&self, consumer: &str) -> bool {
        let is_off = async || {
            self.platform
                .settings_with::<farebox_notifications::NotificationsSection>()
                .await
                .is_ok_and(|settings| !settings.notifications.enabled)
        };
        consumer == farebox_notifications::SERVICE && is_off().await
    }

    /// Comes before new settings, so that facts which a killed command left unread are no backlog for them.
    pub(crate) async fn drop_unwanted_facts(&self) -> Result<(), Error> {
        match self.is_switched_off(farebox_notifications::SERVICE).await {
            true => self.catch_up_with(|consumer| consumer == farebox_notifications::SERVICE).await,
            false => Ok(()),
        }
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
