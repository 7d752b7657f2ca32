use async_trait::async_trait;
use farebox_billing::{Billed, Billing, EndedRide};
use farebox_contract::{Invalid, Submission};
use farebox_platform::Platform;
use farebox_platform::delivery::{Consumer, Outcome};

/// Billing for an operator's own input, which may be plain rides. Wrapping each in an event only to unwrap it again
/// would take most of the time of a run.
pub(crate) struct PlainRides(pub Billing);

#[async_trait]
impl Consumer for PlainRides {
    const NAME: &'static str = Billing::NAME;
    type Input = EndedRide;
    type Effect = Billed;

    fn read(body: &str) -> Result<Option<EndedRide>, Invalid> {
        match Submission::plain_ride(body)? {
            Some((ride, cause)) => Ok(Some(EndedRide { ride, cause })),
            None => Billing::read(body),
        }
    }

    async fn handle(&self, rides: Vec<EndedRide>) -> Vec<Outcome<Billed>> {
        self.0.handle(rides).await
    }

    fn platform(&self) -> &Platform {
        self.0.platform()
    }
}
