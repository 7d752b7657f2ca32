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
enum Task {
    Delivery,
    Mail,
    Tick,
    Figures,
}

enum Outcome {
    Done,
    Failed,
}

impl Task {
    fn interval(self) -> Duration {
        Duration::from_secs(match self {
            Self::Delivery | Self::Mail => 0,
            Self::Tick => 60,
            Self::Figures => 5,
        })
    }

    /// Only one task sends, so that a mail server that is down is not called twice a second.
    async fn run(self, farebox: &Farebox, deadline: Timestamp) -> Outcome {
        let silent = farebox.clone().without_sender();
        let result = match self {
            Self::Mail => {
                let report = farebox.send_waiting_until(deadline).await;
                return if report.delay.is_none() { Outcome::Done } else { Outcome::Failed };
            }
            Self::Delivery => silent.catch_up().await,
            Self::Tick => jobs::tick(&silent, deadline).await.map(drop),
            Self::Figures => jobs::refresh_figures(farebox, deadline).await,
        };
        if let Err(error) = result {
            tracing::error!(job = ?self, %error, "failed, and will be tried again");
            return Outcome::Failed;
        }
        Outcome::Done
    }
}

/// Runs until `stop` changes. A task is never cut off, since a mail that was claimed would then be left unknown.
/// Give it a thread and a connection of its own.
pub async fn keep_schedule(farebox: Farebox, mut stop: watch::Receiver<()>) {
    let clock = farebox.platform().clock.clone();
    // Waits are timed by the monotonic clock, since the time of day can be set back.
    let mut tasks = [Task::Delivery, Task::Mail, Task::Tick, Task::Figures].map(|task| (task, Instant::now()));
    loop {
        for (task, due) in &mut tasks {
            if *due > Instant::now() || stop.has_changed().unwrap_or(true) {
                continue;
            }
            let deadline = clock.now() + SLICE;
            let wait = match task.run(&farebox, deadline).await {
                Outcome::Done if clock.now() >= deadline => Duration::ZERO,
                Outcome::Done => task.interval(),
                Outcome::Failed => task.interval().max(AFTER_A_FAULT),
            };
            *due = Instant::now() + wait;
        }
        if tokio::time::timeout(PAUSE, stop.changed()).await.is_ok() {
            return;
        }
    }
}
