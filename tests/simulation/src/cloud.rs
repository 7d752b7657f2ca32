//! Everything that one seed plays on: a store, the queues that feed it, and a mail server.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use farebox_contract::{Descriptor, Event};
use farebox_notifications::Notifications;
use farebox_operations::{Farebox, Outbox};
use farebox_platform::outbox::Bus;
use farebox_platform::settings::Policy;
use farebox_platform::store::Store;
use farebox_platform::{Error, Fault, Platform};
use farebox_testkit::utc;

use crate::Deployment;
use crate::fate::{Fate, turn};
use crate::local_store::LocalStore;
use crate::mail::{BlankDocuments, MailServer};
use crate::queues::Queue;
use crate::scenario::OPENING;
use crate::store::MemoryStore;

pub struct Cloud {
    pub fate: Arc<Fate>,
    pub backend: Backend,
    pub ingest: Queue<String>,
    pub commands: Queue<String>,
    pub mail: MailServer,
    /// Execution environments. Each has its own cache of the settings, so they disagree for a while after a change.
    warm: [Platform; 3],
}

/// What stores records and carries facts.
pub enum Backend {
    Stack { store: Arc<MemoryStore>, bus: Arc<EventBus> },
    Local(Arc<LocalStore>),
}

/// Routes by the descriptors, as the rules do.
pub struct EventBus {
    fate: Arc<Fate>,
    pub queues: BTreeMap<&'static str, Queue<String>>,
    pub published: Mutex<Vec<Event>>,
}

impl Cloud {
    pub fn new(seed: u64, deployment: Deployment) -> Self {
        let fate = Arc::new(Fate::new(seed, utc(OPENING)));
        let backend = Backend::new(&fate, deployment);
        Self {
            ingest: Queue::new(fate.clone()),
            commands: Queue::fifo(fate.clone()),
            mail: MailServer::new(fate.clone()),
            warm: std::array::from_fn(|_| backend.platform(&fate)),
            fate,
            backend,
        }
    }

    pub fn store(&self) -> &dyn Store {
        &*self.warm[0].store
    }

    pub fn warm_platform(&self) -> Platform {
        self.warm[self.fate.index(self.warm.len())].clone()
    }

    /// What a command of the operator's has.
    pub fn farebox(&self) -> Farebox {
        let outbox = match &self.backend {
            Backend::Stack { bus, .. } => Outbox::Bus(bus.clone()),
            Backend::Local(store) => Outbox::Log(store.clone()),
        };
        Farebox::new(self.backend.platform(&self.fate), outbox)
    }

    pub fn notifications(&self, platform: Platform) -> Notifications {
        Notifications::new(platform, Arc::new(self.mail.clone()), Arc::new(BlankDocuments))
    }

    pub fn is_idle(&self) -> bool {
        self.ingest.is_empty() && self.commands.is_empty() && self.backend.is_idle()
    }
}

impl Backend {
    fn new(fate: &Arc<Fate>, deployment: Deployment) -> Self {
        match deployment {
            Deployment::Stack => {
                let consumers = [farebox_billing::SERVICE, farebox_invoicing::SERVICE, farebox_notifications::SERVICE];
                let queues = consumers.map(|consumer| (consumer, Queue::new(fate.clone()))).into();
                let bus = Arc::new(EventBus { fate: fate.clone(), queues, published: Mutex::default() });
                Self::Stack { store: Arc::new(MemoryStore::new(fate.clone())), bus }
            }
            Deployment::Local => Self::Local(Arc::new(LocalStore::new(fate.clone()))),
        }
    }

    fn platform(&self, fate: &Arc<Fate>) -> Platform {
        match self {
            Self::Stack { store, .. } => {
                Platform::new(store.clone(), fate.clone(), Policy::Stack { use_builtin_tariff: false })
            }
            Self::Local(store) => Platform::new(store.clone(), fate.clone(), Policy::Local),
        }
    }

    pub fn land_late_commits(&self) {
        if let Self::Stack { store, .. } = self {
            store.land_late_commits();
        }
    }

    fn is_idle(&self) -> bool {
        match self {
            Self::Stack { store, bus } => store.is_idle() && bus.queues.values().all(Queue::is_empty),
            Self::Local(store) => !store.has_unread_facts(),
        }
    }
}

#[async_trait]
impl Bus for EventBus {
    async fn publish(&self, events: &[Event]) -> Vec<Result<(), Error>> {
        turn().await;
        let answers = events.iter().map(|event| Ok(self.put(event)?)).collect();
        turn().await;
        answers
    }
}

impl EventBus {
    fn put(&self, event: &Event) -> Result<(), Fault> {
        if self.fate.strikes("the bus fails one entry", 40) {
            return Err(Fault::new("InternalFailure"));
        }
        self.published.lock().unwrap().push(event.clone());
        let subscribed = self.queues.iter().filter(|(consumer, _)| Descriptor::of(consumer).consumes(event.kind()));
        for (_, queue) in subscribed {
            queue.send(event.json().to_owned());
        }
        if self.fate.strikes("the bus's answer is lost", 20) { Err(Fault::new("timed out")) } else { Ok(()) }
    }
}
