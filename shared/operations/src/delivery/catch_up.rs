//! The local stand-in for streams, relay, bus and queues.

use farebox_contract::{Code, Descriptor};
use farebox_notifications::Report;
use farebox_platform::delivery::Outcome;
use farebox_platform::outbox::{Dispatcher, FactLog, Pending, Pointer, RELAY, Recipients, with_twins};
use farebox_platform::quarantine::give_up;
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault};

use crate::{Farebox, Outbox, events_of};

const FACTS_IN_A_BATCH: usize = 5000;

impl Farebox {
    /// Delivers every stored fact that a local consumer has not had yet, and sends the messages that wait.
    pub async fn catch_up(&self) -> Result<(), Error> {
        self.catch_up_and_report().await.map(drop)
    }

    pub async fn catch_up_and_report(&self) -> Result<Report, Error> {
        let caught_up = self.catch_up_with(|_| true).await;
        let report = self.send_waiting().await;
        caught_up.map(|()| report)
    }

    /// Brings invoicing alone up to date, so that nothing is sent.
    pub(crate) async fn catch_up_invoicing(&self) -> Result<(), Error> {
        self.catch_up_with(|consumer| consumer == farebox_invoicing::SERVICE).await
    }

    pub(crate) async fn catch_up_with(&self, chosen: impl Fn(&str) -> bool) -> Result<(), Error> {
        let Outbox::Log(log) = &self.outbox else { return Ok(()) };
        let (mut routes, mut behind) = (self.routes(), Ok(()));
        routes.retain(|(consumer, _)| chosen(&consumer.name));
        // A consumer's work may give new facts, so go round until there are none.
        let mut progressed = true;
        while std::mem::take(&mut progressed) {
            for (consumer, table) in std::mem::take(&mut routes) {
                match self.forward(&**log, consumer, table).await {
                    Ok(any) => {
                        progressed |= any;
                        routes.push((consumer, table));
                    }
                    // One consumer that is stuck does not hold up the others.
                    Err(fault) => behind = Err(is_behind(consumer, &fault)),
                }
            }
        }
        behind
    }

    /// Each consumer with each table whose facts it wants.
    fn routes(&self) -> Vec<(&'static Descriptor, &'static str)> {
        let sources = |consumer: &'static Descriptor| {
            let wanted = |producer: &&Descriptor| producer.publishes.iter().any(|event| consumer.consumes(event));
            let producers: Vec<_> = Descriptor::all().iter().filter(wanted).collect();
            producers.into_iter().flat_map(Descriptor::tables).map(move |table| (consumer, table))
        };
        self.mailboxes().flat_map(|(consumer, _)| sources(consumer)).collect()
    }

    /// Delivers at least one batch, and says whether there was one.
    async fn forward(
        &self,
        log: &dyn FactLog,
        consumer: &'static Descriptor,
        table: &'static str,
    ) -> Result<bool, Fault> {
        let Some(mut mailbox) = self.mailbox(&consumer.name) else { return Ok(false) };
        if self.is_switched_off(&consumer.name).await {
            return log.acknowledge(&consumer.name, table, None).await.map(|()| false);
        }
        let facts = log.unread(&consumer.name, table, 0, FACTS_IN_A_BATCH).await?;
        let Some(&(last, _)) = facts.last() else { return Ok(false) };
        let (is_backlog, mut positions) = (facts.len() == FACTS_IN_A_BATCH, Vec::with_capacity(facts.len()));
        for (position, fact) in facts {
            match events_of(&fact) {
                Ok(events) => events.into_iter().filter(|event| consumer.consumes(event.kind())).for_each(|event| {
                    mailbox.push(event.into_json().into());
                    positions.push(position);
                }),
                Err(Error::Fault(fault)) => return Err(fault),
                Err(broken) => {
                    let pointer = Pointer::to(&fact.key);
                    if let Outcome::Retry(fault) = give_up(&self.platform, RELAY, pointer, &broken.to_string()).await {
                        return Err(fault);
                    }
                }
            }
        }
        let failed = mailbox.deliver().await.into_iter().enumerate().find_map(|(index, done)| match done.outcome {
            Outcome::Retry(fault) => Some((positions[index], fault)),
            _ => None,
        });
        let Some((stuck_at, fault)) = failed else {
            log.acknowledge(&consumer.name, table, Some(last)).await?;
            if is_backlog {
                self.work_off(log, consumer, table).await;
            }
            return Ok(true);
        };
        if let Some(done) = positions.into_iter().rfind(|position| *position < stuck_at) {
            log.acknowledge(&consumer.name, table, Some(done)).await?;
        }
        Err(fault)
    }

    /// Sends stored facts to their consumers once more. They tolerate repeats.
    pub(crate) async fn publish_again(&self, facts: &[Record]) -> Result<(), Error> {
        let events = facts.iter().map(events_of).collect::<Result<Vec<_>, _>>()?.concat();
        if let Outbox::Bus(bus) = &self.outbox {
            let events = with_twins(events, &*self.platform.settings().await?)?;
            return bus.publish(&events).await.into_iter().collect();
        }
        for (consumer, mut mailbox) in self.mailboxes().collect::<Vec<_>>() {
            let wanted = events.iter().filter(|event| consumer.consumes(event.kind()));
            wanted.for_each(|event| mailbox.push(event.json().to_owned().into()));
            for delivered in mailbox.deliver().await {
                if let Outcome::Retry(fault) = delivered.outcome {
                    return Err(fault.into());
                }
            }
        }
        Ok(())
    }
}

#[async_trait::async_trait]
impl Dispatcher for Farebox {
    async fn deliver_pending(&self, to: Recipients) -> Result<Pending, Error> {
        let Outbox::Log(_) = &self.outbox else { return Ok(Pending::Unknown) };
        self.catch_up_with(|consumer| match to {
            Recipients::All => true,
            Recipients::Only(name) => name == consumer,
        })
        .await?;
        Ok(Pending::Nothing)
    }

    async fn pending(&self, reader: &str, table: &'static str) -> Result<Pending, Fault> {
        let Outbox::Log(log) = &self.outbox else { return Ok(Pending::Unknown) };
        Ok(if log.unread(reader, table, 0, 1).await?.is_empty() { Pending::Nothing } else { Pending::Facts })
    }

    async fn skip_pending(&self, reader: &str, table: &'static str) -> Result<(), Fault> {
        let Outbox::Log(log) = &self.outbox else { return Ok(()) };
        log.acknowledge(reader, table, None).await
    }

    async fn publish_again(&self, facts: &[Record]) -> Result<(), Error> {
        Farebox::publish_again(self, facts).await
    }

    fn has_running_writer(&self) -> bool {
        matches!(&self.outbox, Outbox::Log(log) if log.has_running_writer())
    }
}

fn is_behind(consumer: &Descriptor, fault: &Fault) -> Error {
    let name = &consumer.name;
    Fault::with_code(Code::ConsumerBehind, format!("the work is stored, but {name} is behind: {fault}")).into()
}
