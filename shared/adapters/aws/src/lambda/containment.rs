//! What queues and streams have in common: no record takes its neighbours with it, and none expires unseen.

use std::panic::AssertUnwindSafe;

use farebox_platform::delivery::Outcome;
use futures::FutureExt;

/// Runs `work` on all records, and if it panics, on each alone. One that panics alone gets `None`.
pub(super) async fn contain_panics<Record>(
    records: &[Record],
    work: impl AsyncFn(&[Record]) -> Vec<Outcome<()>>,
) -> Vec<Option<Outcome<()>>> {
    // Handlers keep their state in the store, and take any record twice, so an abandoned run leaves no harm.
    let attempt = async |records| AssertUnwindSafe(work(records)).catch_unwind().await.ok();
    if let Some(outcomes) = attempt(records).await {
        return outcomes.into_iter().map(Some).collect();
    }
    let mut outcomes = Vec::new();
    for record in records.chunks(1) {
        outcomes.push(attempt(record).await.and_then(|mut outcomes| outcomes.pop()));
    }
    outcomes
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expiry {
    Distant,
    /// Its queue or stream could drop the record while it is retried.
    Near,
}

/// The outcome, or else the reason to give up on the record.
pub(super) fn judge(outcome: Option<Outcome<()>>, expiry: Expiry) -> Result<Outcome<()>, String> {
    match outcome {
        None => Err("farebox itself failed on it; the function's log has the panic".into()),
        Some(Outcome::Retry(fault)) if expiry == Expiry::Near => Err(format!("it kept failing for days: {fault}")),
        Some(outcome) => Ok(outcome),
    }
}
