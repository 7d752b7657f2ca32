#[cfg(test)]
mod tests;

use farebox_aws::StackName;
use farebox_aws::lambda::{self, Failures, Invocation, queue, stream};
use farebox_contract::Event;
use farebox_platform::outbox::{Bus, RELAY};
use farebox_platform::settings::Policy;
use farebox_platform::store::Record;
use farebox_platform::{Error, Fault, Platform};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (stack, platform) = lambda::start().await?;
    // The relay prices nothing, so it need not wait for the first settings.
    let platform = Platform::new(platform.store, platform.clock, Policy::Stack { use_builtin_tariff: true });
    let bus = stack.bus();
    lambda::serve(|invocation| handle(stack.name(), &platform, &*bus, invocation)).await
}

async fn handle(stack: &StackName, platform: &Platform, bus: &dyn Bus, event: Invocation) -> Result<Failures, Fault> {
    match event {
        Invocation::Stream(changes) => stream::relay(stack, platform, bus, events_of, changes).await,
        // The relay's only queue is the streams' failure destination, which gets positions and no records.
        Invocation::Queue(notices) => {
            let reason = "Lambda gave up on this part of a stream, so its facts are stored but not published: \
                          an audit with repair publishes them, and this entry can then be dismissed";
            queue::quarantine(platform, RELAY, notices, reason).await
        }
        Invocation::Schedule => Err(Fault::new("the relay has no scheduled work")),
    }
}

fn events_of(fact: &Record) -> Result<Vec<Event>, Error> {
    match fact.key.table {
        farebox_billing::SERVICE => farebox_billing::events_of(fact),
        farebox_invoicing::SERVICE => farebox_invoicing::events_of(fact),
        table => Err(Fault::new(format!("the relay knows no facts in the table {table}")).into()),
    }
}
