#[cfg(test)]
mod tests;

use farebox_aws::lambda::{self, Failures, Invocation, queue};
use farebox_invoicing::{Commands, Invoicing};
use farebox_platform::Fault;

/// The descriptor's name for it.
const COMMAND_QUEUE: &str = "commands";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (_, platform) = lambda::start().await?;
    let invoicing = Invoicing::new(platform);
    lambda::serve(|invocation| handle(&invoicing, invocation)).await
}

async fn handle(invoicing: &Invoicing, invocation: Invocation) -> Result<Failures, Fault> {
    match invocation {
        Invocation::Queue(batch) if queue::name(&batch) == COMMAND_QUEUE => {
            queue::consume(&Commands(invoicing.clone()), batch).await
        }
        Invocation::Queue(batch) => queue::consume(invoicing, batch).await,
        // A stack of release 0.1.0 that was given only this code would otherwise stop closing months unseen.
        Invocation::Schedule => Err(Fault::new("the jobs function runs the schedule now: apply the Terraform module")),
        Invocation::Stream(_) => Err(Fault::new("invoicing reads no stream")),
    }
}
