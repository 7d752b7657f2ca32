//! The stand-in for streams and the relay: it takes the facts of the local log to every consumer that wants them.

use std::sync::Arc;

use async_trait::async_trait;
use farebox_contract::{Code, Descriptor};
use farebox_platform::outbox::{Dispatcher, FactLog, Pending, Recipients};
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault};

use crate::cursor::{Cursor, Progress};
use crate::router::{Router, Subscriber};

pub struct LogDispatcher<Effect> {
    pub log: Arc<dyn FactLog>,
    pub router: Arc<Router<Effect>>,
}

/// A consumer, and one table whose facts it wants.
struct Route<'a, Effect> {
    subscriber: &'a Subscriber<Effect>,
    table: &'static str,
}

impl<Effect> LogDispatcher<Effect> {
    fn routes(&self, to: Recipients) -> Vec<Route<'_, Effect>> {
        let mut routes = Vec::new();
        for subscriber in self.router.subscribers.iter().filter(|it| to.include(&it.descriptor.name)) {
            for producer in Descriptor::all() {
                if producer.publishes.iter().any(|event| subscriber.descriptor.consumes(event)) {
                    routes.extend(producer.tables().map(|table| Route { subscriber, table }));
                }
            }
        }
        routes
    }

    async fn forward(&self, route: &Route<'_, Effect>) -> Result<Progress, Fault> {
        let Subscriber { descriptor, consumer, switch } = route.subscriber;
        // Where the settings cannot be read, the consumer meets that fault itself, if a fact waits for it.
        if let Some(is_on) = switch
            && is_on(&self.router.platform).await == Ok(false)
        {
            self.log.acknowledge(&descriptor.name, route.table, None).await?;
            return Ok(Progress::Idle);
        }
        let log = self.log.clone();
        consumer.follow(Cursor { log, events_of: self.router.events_of, reader: descriptor, table: route.table }).await
    }
}

#[async_trait]
impl<Effect: Send + 'static> Dispatcher for LogDispatcher<Effect> {
    async fn deliver_pending(&self, to: Recipients) -> Result<Pending, Error> {
        let mut routes = self.routes(to);
        let mut result = Ok(Pending::Nothing);
        // A consumer's work may store new facts, so this repeats until there are none.
        loop {
            let mut progress = Progress::Idle;
            let mut working = Vec::new();
            for route in routes {
                match self.forward(&route).await {
                    Ok(Progress::Idle) => {}
                    Ok(Progress::Delivered) => progress = Progress::Delivered,
                    // One consumer that is stuck does not hold up the others.
                    Err(fault) => {
                        result = Err(is_behind(route.subscriber.descriptor, &fault));
                        continue;
                    }
                }
                working.push(route);
            }
            if progress == Progress::Idle {
                return result;
            }
            routes = working;
        }
    }

    async fn pending(&self, reader: &str, table: &'static str) -> Result<Pending, Fault> {
        let unread = self.log.unread(reader, table, 0, 1).await?;
        Ok(if unread.is_empty() { Pending::Nothing } else { Pending::Facts })
    }

    async fn skip_pending(&self, reader: &str, table: &'static str) -> Result<(), Fault> {
        self.log.acknowledge(reader, table, None).await
    }

    async fn publish_again(&self, facts: &[Record]) -> Result<(), Error> {
        self.router.publish_again(facts).await
    }

    fn has_running_writer(&self) -> bool {
        self.log.has_running_writer()
    }
}

fn is_behind(consumer: &Descriptor, fault: &Fault) -> Error {
    let name = &consumer.name;
    Fault::with_code(Code::ConsumerBehind, format!("the work is stored, but {name} is behind: {fault}")).into()
}
