mod faults;
mod telling;
mod wording;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use farebox_customers::{Contact, Update};
use farebox_notifications::ledger::{self, Entry, Status};
use farebox_notifications::{
    Attachment, Documents, Enqueued, Mail, Message, NotSent, Notifications, Outgoing, Sender, Session, Via,
};
use farebox_platform::clock::Clock;
use farebox_platform::delivery::{Outcome, deliver};
use farebox_platform::{Error, Fault};
use farebox_testkit::{World, event};
use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const MAIL: &str = "[notifications]\nenabled = true\nemail = 'smtp'\nfrom = 'billing@example.com'\n";
const NEW: Outcome<Enqueued> = Outcome::Done(Enqueued::New);
const DUPLICATE: Outcome<Enqueued> = Outcome::Done(Enqueued::Duplicate);

#[derive(Default)]
struct Post {
    down: Vec<Via>,
    /// The answers to the next sends. After them, every message is taken.
    answers: VecDeque<Result<(), NotSent>>,
    deferred_address: Option<&'static str>,
    /// A send never ends, as when its process dies.
    hangs: bool,
    taken: Vec<Outgoing>,
    connections: usize,
    document_error: Option<Error>,
}

#[derive(Clone, Default)]
struct Fake(Arc<Mutex<Post>>, Arc<AtomicU64>);

#[async_trait]
impl Sender for Fake {
    async fn connect(&self, via: Via) -> Result<Box<dyn Session>, Fault> {
        let mut post = self.0.lock().unwrap();
        post.connections += 1;
        if post.down.contains(&via) { Err(Fault::new("no connection")) } else { Ok(Box::new(self.clone())) }
    }

    fn token(&self) -> u64 {
        self.1.fetch_add(1, Ordering::Relaxed)
    }
}

#[async_trait]
impl Session for Fake {
    async fn send(&mut self, outgoing: &Outgoing) -> Result<(), NotSent> {
        if self.0.lock().unwrap().hangs {
            std::future::pending::<()>().await;
        }
        let mut post = self.0.lock().unwrap();
        if post.deferred_address == Some(&outgoing.to) {
            return Err(NotSent::Deferred("452".into()));
        }
        post.answers.pop_front().unwrap_or(Ok(())).map(|()| post.taken.push(outgoing.clone()))
    }
}

#[async_trait]
impl Documents for Fake {
    async fn pdf(&self, number: &str) -> Result<Attachment, Error> {
        self.0.lock().unwrap().document_error.clone().map_or(Ok(pdf(number)), Err)
    }
}

/// The service with fakes, and the customer c-1, who has an address and a phone.
struct Office {
    world: World,
    fake: Fake,
    service: Notifications,
}

impl Office {
    async fn with(settings: &str) -> Self {
        let world = World::default();
        let fake = Fake::default();
        world.configure(settings, &[]).await;
        let service = Notifications::new(world.platform.clone(), Arc::new(fake.clone()), Arc::new(fake.clone()));
        let office = Self { world, fake, service };
        office.contact(json!({"customerId": "c-1", "name": "Ada", "email": "ada@example.com"})).await;
        office.contact(json!({"customerId": "c-1", "phone": "+49 (0)221 555-0100"})).await;
        office
    }

    async fn contact(&self, fields: Value) {
        let update = Update::new(serde_json::from_value::<Contact>(fields).unwrap()).unwrap();
        farebox_customers::update(&self.world.platform, &[update]).await.unwrap();
    }

    async fn deliver(&self, events: &[Value]) -> Vec<Outcome<Enqueued>> {
        let delivered = deliver(&self.service, events.iter().map(Value::to_string).collect()).await;
        delivered.into_iter().map(|delivered| delivered.outcome).collect()
    }

    async fn send_waiting(&self) -> farebox_notifications::Report {
        self.service.send_waiting(Timestamp::MAX).await.unwrap()
    }

    fn post(&self) -> std::sync::MutexGuard<'_, Post> {
        self.fake.0.lock().unwrap()
    }

    fn mails(&self) -> Vec<Mail> {
        let mail = |outgoing: &Outgoing| match &outgoing.message {
            Message::Email(mail) => Some(mail.clone()),
            Message::Sms(_) => None,
        };
        self.post().taken.iter().filter_map(mail).collect()
    }

    /// By what they are about, and e-mail first.
    async fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = ledger::entries(&*self.world.sqlite).try_collect().await.unwrap();
        entries.sort_by_key(|entry| (entry.notice.about().to_owned(), entry.channel.to_string()));
        entries
    }

    async fn statuses(&self) -> Vec<Status> {
        self.entries().await.iter().map(|entry| entry.status(self.world.clock.now())).collect()
    }

    async fn resend_first(&self) -> Result<(), Error> {
        ledger::resend(&self.world.platform, &[self.entries().await[0].id()]).await
    }

    fn wait_hours(&self, hours: i64) {
        self.world.clock.set(self.world.clock.now() + SignedDuration::from_hours(hours));
    }
}

fn pdf(number: &str) -> Attachment {
    Attachment { file_name: format!("{number}.pdf"), bytes: b"%PDF".into() }
}

/// It ended at 08:20 UTC, on the day of the world's clock.
fn charged(rental: &str, customer: &str) -> Value {
    let data = json!({"rentalId": rental, "customerId": customer, "amount": 150, "currency": "EUR", "taxable": false,
        "startedAt": "2026-12-05T08:00:00Z", "endedAt": "2026-12-05T08:20:00Z"});
    event(&format!("e-{rental}"), "ChargeCreated", data)
}

fn of_invoice(kind: &str, fields: Value) -> Value {
    let data = json!({"invoiceNumber": "2026/000001", "customerId": "c-1", "currency": "EUR", "due": 1190,
        "dueDate": "2026-12-19", "at": "2026-12-05T09:00:00Z", "tax": 190, "total": 1190});
    changed(event("e-1", kind, data), fields)
}

fn changed(mut event: Value, fields: Value) -> Value {
    event["data"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}
