#[cfg(test)]
mod tests;

use std::time::Duration;

use farebox_aws::lambda::{self, Failures, Invocation, queue, telemetry};
use farebox_invoicing::{Commands, Invoicing};
use farebox_operations::jobs;
use farebox_operations::{Farebox, Outbox, TickReport};
use farebox_platform::Fault;

/// The descriptor's name for it.
const COMMAND_QUEUE: &str = "commands";
/// The step that is under way at the deadline still finishes, mostly before the schedule's next call.
const TICK: Duration = Duration::from_secs(50);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (stack, platform) = lambda::start().await?;
    let farebox = Farebox::new(platform, Outbox::Bus(stack.bus()));
    lambda::serve(|invocation| handle(&farebox, invocation)).await
}

async fn handle(farebox: &Farebox, invocation: Invocation) -> Result<Failures, Fault> {
    let invoicing = Invoicing::new(farebox.platform().clone());
    match invocation {
        Invocation::Queue(batch) if queue::name(&batch) == COMMAND_QUEUE => {
            queue::consume(&Commands(invoicing), batch).await
        }
        Invocation::Queue(batch) => queue::consume(&invoicing, batch).await,
        Invocation::Schedule => tick(farebox).await.map(|()| Failures::default()),
        Invocation::Stream(_) => Err(Fault::new("invoicing reads no stream")),
    }
}

async fn tick(farebox: &Farebox) -> Result<(), Fault> {
    let mut report = None;
    let outcome = jobs::tick_if_due(&farebox, farebox.platform().clock.now() + TICK, &mut report).await;
    if let Some(TickReport { closes, overdue, audit }) = report {
        let issued: usize = closes.iter().map(|close| close.issued).sum();
        tracing::info!(issued, overdue, ?audit, "scheduled work done");
        if let Some(audit) = audit {
            telemetry::count("AuditDifferences", audit.differences);
        }
    }
    outcome.map_err(Fault::new)
}
