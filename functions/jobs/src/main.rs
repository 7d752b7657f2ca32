#[cfg(test)]
mod tests;

use std::time::Duration;

use farebox_aws::lambda::{self, Failures, Invocation, metrics};
use farebox_operations::{Farebox, Outbox, TickReport, jobs};
use farebox_platform::Fault;

/// The step that is under way at the deadline still finishes, mostly before the schedule's next call.
const TIME_FOR_A_TICK: Duration = Duration::from_secs(50);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda::Error> {
    let (stack, platform) = lambda::start().await?;
    let farebox = Farebox::new(platform, Outbox::Bus(stack.bus()));
    lambda::serve(|invocation| handle(&farebox, invocation)).await
}

async fn handle(farebox: &Farebox, invocation: Invocation) -> Result<Failures, Fault> {
    let Invocation::Schedule = invocation else {
        return Err(Fault::new("the jobs function reads no queue and no stream"));
    };
    let deadline = farebox.platform().clock.now() + TIME_FOR_A_TICK;
    let mut report = None;
    let outcome = jobs::tick_if_due(farebox, deadline, &mut report).await;
    if let Some(TickReport { closes, overdue, audit }) = report {
        let issued: usize = closes.iter().map(|close| close.issued).sum();
        tracing::info!(issued, overdue, ?audit, "scheduled work done");
        if let Some(audit) = audit {
            metrics::count("AuditDifferences", audit.differences);
        }
    }
    outcome.map_err(Fault::new)?;
    Ok(Failures::default())
}
