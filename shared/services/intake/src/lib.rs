//! The producer: it publishes what an operator's systems report, once it has passed the whole contract.

mod payments;

use std::sync::Arc;

use async_trait::async_trait;
use farebox_contract::{Descriptor, Event, Invalid, Submission, excerpt};

use farebox_platform::Platform;
use farebox_platform::delivery::{Consumer, Outcome};
use farebox_platform::outbox::Bus;

pub use payments::payment_event;

pub struct Intake {
    pub platform: Platform,
    pub bus: Arc<dyn Bus>,
}

#[async_trait]
impl Consumer for Intake {
    const NAME: &'static str = "intake";
    type Input = Event;
    type Effect = ();

    fn read(body: &str) -> Result<Option<Event>, Invalid> {
        let descriptor = Descriptor::of(Self::NAME);
        match Submission::read(body)? {
            Submission::Ride(event) => Ok(Some(event)),
            Submission::Event { kind } if descriptor.publishes(&kind) => Event::validate(body).map(Some),
            // Dropping it in silence would lose every ride of a producer that misspells the type.
            Submission::Event { kind } => Err(Invalid::field(
                "type",
                format!("intake takes {}, not {:?}", descriptor.publishes.join(", "), excerpt(&kind)),
            )),
        }
    }

    async fn handle(&self, events: Vec<Event>) -> Vec<Outcome<()>> {
        self.bus.publish(&events).await.into_iter().map(Outcome::from).collect()
    }

    fn platform(&self) -> &Platform {
        &self.platform
    }
}
