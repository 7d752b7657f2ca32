//! One pass over messages of one channel. Only here is anything sent.

use std::collections::HashSet;

use farebox_platform::store::Versioned;
use farebox_platform::{Error, Fault};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::ledger::{self, Entry, ON_HOLD, Status};
use crate::records::ENTRIES;
use crate::rules::address;
use crate::settings::Settings;
use crate::wording::Letter;
use crate::{Channel, Mail, Message, NotSent, Notifications, Outgoing, Session, Via};

/// After so many, the server is deferring everything, and more attempts would only keep a command waiting.
const MAX_DEFERRED: usize = 10;
/// A message fails once it has been deferred for this long, and this often. An outage never fails one.
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(14 * 24);
const GIVE_UP_AFTER_SETBACKS: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    pub sent: usize,
    pub failed: usize,
    pub skipped: usize,
    pub unknown: usize,
    /// Why some messages still wait.
    pub delay: Option<String>,
}

pub(crate) struct SendingPass<'a> {
    service: &'a Notifications,
    settings: &'a Settings,
    deadline: Timestamp,
    report: &'a mut Report,
    /// A session that has sent its last message well.
    session: Option<Box<dyn Session>>,
    set_back: HashSet<String>,
    halted: Option<Fault>,
}

/// An entry's next status, and why.
type Verdict = (Status, String);

#[derive(PartialEq)]
enum Attempt {
    /// The message has its final status.
    Finished,
    /// It waits again, or another process has changed its entry. The ledger says which.
    ReadAgain,
}

impl<'a> SendingPass<'a> {
    pub fn new(
        service: &'a Notifications,
        settings: &'a Settings,
        deadline: Timestamp,
        report: &'a mut Report,
    ) -> Self {
        Self { service, settings, deadline, report, session: None, set_back: HashSet::new(), halted: None }
    }

    pub fn has_halted(&self) -> bool {
        self.halted.is_some()
    }

    pub async fn close(self) {
        if let Some(mut session) = self.session {
            session.close().await;
        }
    }

    /// Sends a message if it waits. An error says why it is still open.
    pub async fn send_if_waiting(&mut self, id: &str) -> Result<(), Fault> {
        loop {
            let stored = ENTRIES.get(&*self.service.platform.store, ledger::key(id)).await;
            let Some(entry) = stored.map_err(|fault| self.halt(fault))? else { return Ok(()) };
            match entry.value.status(self.now()) {
                Status::Waiting => {}
                Status::Sending => return Err(Fault::new("another delivery is sending this message")),
                Status::Sent | Status::Failed | Status::Skipped | Status::Unknown => return Ok(()),
            }
            if let Some(fault) = self.obstacle(id, &entry.value) {
                self.report.delay = Some(fault.to_string());
                return Err(fault);
            }
            if self.attempt(entry).await.map_err(|fault| self.halt(fault))? == Attempt::Finished {
                return Ok(());
            }
        }
    }

    fn obstacle(&mut self, id: &str, entry: &Entry) -> Option<Fault> {
        if self.now() >= self.deadline {
            self.halted.get_or_insert_with(|| Fault::new("time ran out before their turn"));
        }
        if let Some(fault) = &self.halted {
            return Some(fault.clone());
        }
        if self.set_back.contains(id) {
            return Some(Fault::new(entry.reason(self.now()).unwrap_or("it was put back")));
        }
        None
    }

    async fn attempt(&mut self, entry: Versioned<Entry>) -> Result<Attempt, Fault> {
        let (via, to, message) = match self.prepare(&entry.value).await? {
            Ok(prepared) => prepared,
            Err((status, reason)) => return self.record(&entry, status, Some(reason)).await,
        };
        let is_fresh = self.session.is_none();
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.service.sender.connect(via).await?,
        };
        let token = self.service.sender.token();
        let claim = entry.value.claimed(via, token, self.now());
        let Some(claim) = ledger::advance(&self.service.platform, &entry, claim).await? else {
            self.session = Some(session);
            return Ok(Attempt::ReadAgain);
        };
        let outgoing = Outgoing { id: entry.value.id(), token, kind: entry.value.notice.kind(), to, message };
        let Err(not_sent) = session.send(&outgoing).await else {
            self.session = Some(session);
            return self.record(&claim, Status::Sent, None).await;
        };
        session.close().await;
        let (status, reason) = match not_sent {
            // Servers end a session after so many messages, or an idle while. A fresh one shows whether it is more.
            NotSent::Unavailable(reason) if !is_fresh => (Status::Waiting, reason),
            NotSent::Unavailable(reason) => (Status::Waiting, self.halt(Fault::new(reason)).to_string()),
            // Going on could leave every message in doubt.
            NotSent::Unknown(reason) => (Status::Unknown, self.halt(Fault::new(reason)).to_string()),
            NotSent::Deferred(reason) => self.defer(&entry.value, reason),
            NotSent::Refused(reason) => (Status::Failed, reason),
        };
        self.record(&claim, status, Some(reason)).await
    }

    /// Contact data is read last thing, so that an erased customer gets nothing more.
    async fn prepare(&mut self, entry: &Entry) -> Result<Result<(Via, String, Message), Verdict>, Fault> {
        let Entry { notice, channel, .. } = entry;
        if self.settings.on_hold {
            return Ok(Err((Status::Skipped, ON_HOLD.into())));
        }
        let Some(via) = channel.via(notice.kind(), self.settings) else {
            return Ok(Err((Status::Skipped, "it was switched off while it waited".into())));
        };
        let contact =
            farebox_customers::find(&*self.service.platform.store, &[notice.customer()]).await?.pop().flatten();
        let to = match address::to(contact.as_ref(), *channel) {
            Ok(to) => to,
            Err(reason) => return Ok(Err((Status::Skipped, reason.into()))),
        };
        let letter = Letter::new(self.settings, notice, contact.as_ref());
        let message = match channel {
            Channel::Email => self.mail(entry, &letter).await.map(Message::Email),
            Channel::Sms => letter.sms().map(Message::Sms).map_err(Error::from),
        };
        Ok(match message {
            Ok(message) => Ok((via, to, message)),
            Err(Error::Fault(fault)) => Err(self.defer(entry, fault.to_string())),
            Err(error) => Err((Status::Failed, error.to_string())),
        })
    }

    async fn mail(&mut self, Entry { notice, .. }: &Entry, letter: &Letter<'_>) -> Result<Mail, Error> {
        let mut mail = letter.mail()?;
        if notice.has_document() {
            mail.pdf = Some(self.service.documents.pdf(notice.about()).await?);
        }
        Ok(mail)
    }

    fn defer(&mut self, entry: &Entry, reason: String) -> Verdict {
        if self.now().duration_since(entry.queued_at) > GIVE_UP_AFTER && entry.setbacks >= GIVE_UP_AFTER_SETBACKS {
            return (Status::Failed, format!("it was put off for two weeks: {reason}"));
        }
        self.set_back.insert(entry.id());
        if self.set_back.len() >= MAX_DEFERRED {
            self.halt(Fault::new(&reason));
        }
        (Status::Waiting, reason)
    }

    async fn record(
        &mut self,
        entry: &Versioned<Entry>,
        status: Status,
        reason: Option<String>,
    ) -> Result<Attempt, Fault> {
        let next = entry.value.with(status, reason, self.now());
        let Some(Versioned { value: next, .. }) = ledger::advance(&self.service.platform, entry, next).await? else {
            return Ok(Attempt::ReadAgain);
        };
        match status {
            Status::Waiting | Status::Sending => return Ok(Attempt::ReadAgain),
            Status::Sent => self.report.sent += 1,
            Status::Skipped => self.report.skipped += 1,
            Status::Failed => self.report.failed += 1,
            Status::Unknown => self.report.unknown += 1,
        }
        if matches!(status, Status::Failed | Status::Unknown) {
            let reason = next.reason(self.now());
            tracing::warn!(metric = "UndeliveredMessages", entry = next.id(), %status, reason, "a message needs attention");
        }
        Ok(Attempt::Finished)
    }

    /// Nothing more is tried in this pass.
    fn halt(&mut self, fault: Fault) -> Fault {
        self.report.delay = Some(fault.to_string());
        self.halted.insert(fault).clone()
    }

    fn now(&self) -> Timestamp {
        self.service.platform.clock.now()
    }
}
