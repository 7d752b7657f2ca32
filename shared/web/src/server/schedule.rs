//! What a stack's queues and schedule do, for a local store.

use std::time::{Duration, Instant};

use farebox_operations::Farebox;
use farebox_operations::jobs;
use jiff::Timestamp;
use tokio::sync::watch;

const PAUSE: Duration = Duration::from_millis(500);
/// Long work is done in slices, so that deliveries go on and a stop is not kept waiting.
const SLICE: Duration = Duration::from_secs(2);
const AFTER_A_FAULT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
enum Job {
    Delivery,
    Mail,
    Tick,
    Figures,
}

impl Job {
    fn interval(self) -> Duration {
        Duration::from_secs(match self {
            Self::Delivery | Self::Mail => 0,
            Self::Tick => 60,
            Self::Figures => 5,
        })
    }

    /// Says whether it went well. Only one job sends, so that a mail server that is down is not called twice a second.
    async fn run(self, farebox: &Farebox, deadline: Timestamp) -> bool {
        let silent = farebox.clone().without_sender();
        let done = match self {
            Self::Mail => return farebox.send_waiting_until(deadline).await.delay.is_none(),
            Self::Delivery => silent.catch_up().await,
            Self::Tick => jobs::tick(&silent, deadline).await.map(drop),
            Self::Figures => jobs::refresh_figures(&farebox, deadline).await,
        };
        done.inspect_err(|error| tracing::error!(job = ?self, %error, "failed, and will be tried again")).is_ok()
    }
}

/// Runs until `stop` changes. A job is never cut off, since a mail that was claimed would then be left unknown.
/// Give it a thread and a connection of its own.
pub async fn keep_schedule(farebox: Farebox, mut stop: watch::Receiver<()>) {
    let clock = farebox.platform().clock.clone();
    // Waits are timed by the monotonic clock, since the time of day can be set back.
    let mut jobs = [Job::Delivery, Job::Mail, Job::Tick, Job::Figures].map(|job| (job, Instant::now()));
    loop {
        for (job, due) in &mut jobs {
            if *due > Instant::now() || stop.has_changed().unwrap_or(true) {
                continue;
            }
            let deadline = clock.now() + SLICE;
            let wait = match job.run(&farebox, deadline).await {
                true if clock.now() >= deadline => Duration::ZERO,
                true => job.interval(),
                false => job.interval().max(AFTER_A_FAULT),
            };
            *due = Instant::now() + wait;
        }
        if tokio::time::timeout(PAUSE, stop.changed()).await.is_ok() {
            return;
        }
    }
}
