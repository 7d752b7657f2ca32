//! The descriptors and schemas of a checkout.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use farebox_contract::{Descriptor, Queue, Subscription};

use crate::files;
use crate::schema::{Message, Schemas};

pub struct Spec {
    pub services: Vec<Descriptor>,
    pub schemas: Schemas,
}

impl Spec {
    pub fn load(root: &Path) -> Result<Self> {
        let descriptor = |path: &Path| {
            let service: Descriptor = serde_json::from_str(&files::read(path)?)?;
            ensure!(path.ends_with(format!("{}.json", service.name)), "its name is {}", service.name);
            Ok(service)
        };
        let services = (files::list(&root.join("schemas/services"), "json")?.iter())
            .map(|path| descriptor(path).with_context(|| format!("{} is wrong", path.display())))
            .collect::<Result<_>>()?;
        Ok(Self { services, schemas: Schemas::load(&root.join("schemas"))? })
    }

    pub fn producers(&self, event: &Message) -> Vec<&Descriptor> {
        self.services.iter().filter(|service| service.publishes(&event.name)).collect()
    }

    pub fn consumers(&self, event: &Message) -> Vec<(&Descriptor, &Subscription)> {
        self.subscriptions().filter(|(_, to)| to.event == event.name && to.major == event.major).collect()
    }

    pub fn subscriptions(&self) -> impl Iterator<Item = (&Descriptor, &Subscription)> {
        self.services.iter().flat_map(|service| service.consumes.iter().map(move |to| (service, to)))
    }

    pub fn queues(&self) -> impl Iterator<Item = (&Descriptor, &Queue)> {
        self.services.iter().flat_map(|service| service.queues().iter().map(move |queue| (service, queue)))
    }

    /// The service whose queue takes a command.
    pub fn receiver(&self, command: &Message) -> Option<&Descriptor> {
        self.queues().find(|(_, queue)| command.queue() == Some(&queue.name)).map(|(service, _)| service)
    }

    /// Only what the relay publishes, from a service's table, has a thin twin.
    pub fn has_twin(&self, event: &Message) -> bool {
        self.producers(event).iter().any(|service| service.tables().next().is_some())
    }

    /// Fails where descriptors and schemas disagree.
    pub fn check(&self) -> Result<()> {
        let Schemas { events, commands, .. } = &self.schemas;
        let mut problems = Vec::new();
        for Descriptor { name, publishes, .. } in &self.services {
            let unknown = publishes.iter().filter(|published| !events.iter().any(|event| event.name == **published));
            problems.extend(unknown.map(|event| format!("{name} publishes {event}, which has no schema")));
        }
        for (Descriptor { name, .. }, Subscription { event, major, reads, .. }) in self.subscriptions() {
            let Some(Message { schema, .. }) = self.schemas.event(event, *major) else {
                problems.push(format!("{name} consumes {event}.v{major}, which has no schema"));
                continue;
            };
            let unknown = reads.iter().filter(|field| schema["properties"].get(field).is_none());
            problems.extend(unknown.map(|field| format!("{name} reads {field}, which {event}.v{major} does not have")));
        }
        let orphans = events.iter().filter(|event| self.producers(event).is_empty());
        problems.extend(orphans.map(|event| format!("no descriptor publishes {}", event.name)));
        let homeless = commands.iter().filter(|command| self.receiver(command).is_none());
        problems.extend(homeless.map(|command| format!("no descriptor owns the x-queue of {}", command.id())));
        let bare = events.iter().chain(commands).filter(|message| message.examples().is_empty());
        problems.extend(bare.map(|message| format!("{} has no example", message.id())));
        ensure!(problems.is_empty(), "descriptors and schemas disagree:\n  {}", problems.join("\n  "));
        Ok(())
    }
}
