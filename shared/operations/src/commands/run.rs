//! Bills a stream of any length in flat memory. One thread reads and validates, and this one charges. The other
//! consumers have their turn when the input pauses or ends, so that each has all the memory for its batches.

use farebox_contract::{Invalid, Totals};
use farebox_platform::Error;
use farebox_platform::delivery::{Delivered, Message, Outcome};
use serde::Serialize;

use crate::commands::read_ahead::ReadAhead;
use crate::{Effect, Farebox, Submitted};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RunReport {
    pub read: usize,
    pub charged: usize,
    pub duplicates: usize,
    /// Events other than rides that had their effect, such as payments.
    pub applied: usize,
    pub ignored: usize,
    pub rejected: usize,
    /// What was newly charged.
    pub totals: Totals,
}

pub trait RunObserver {
    /// Called in the order of the lines, once the message stands in quarantine.
    fn rejected(&mut self, message: &Message, reason: &Invalid) -> Result<(), Error>;

    fn progressed(&mut self, report: &RunReport);

    /// Nothing more is read or charged, and the other consumers have their last turn.
    fn catching_up(&mut self);
}

/// Adds to `report` as it goes, so that a run that fails still shows what it did. Running again completes it.
pub async fn run(
    farebox: &Farebox,
    input: impl Iterator<Item = Result<Submitted, Error>> + Send + 'static,
    report: &mut RunReport,
    observer: &mut dyn RunObserver,
) -> Result<(), Error> {
    farebox.platform.settings().await?;
    let read_ahead = ReadAhead::filled_from(input, farebox);
    let ended = loop {
        let (batch, ended) = read_ahead.take(farebox.inbox());
        let is_waiting_for_input = !read_ahead.is_full(&batch);
        report.read += batch.messages();
        if let Err(error) = report.tally(batch.deliver().await, observer) {
            break Err(error);
        }
        if let Some(ended) = ended {
            break ended;
        }
        // Charging goes on if this fails. The last catch-up tries the same facts again, and fails the run if it must.
        if is_waiting_for_input && let Err(error) = farebox.catch_up().await {
            tracing::warn!(%error, "a consumer is behind");
        }
    };
    read_ahead.close();
    observer.catching_up();
    let caught_up = farebox.catch_up().await;
    ended.and(caught_up)
}

impl RunReport {
    fn tally(&mut self, delivered: Vec<Delivered<Effect>>, observer: &mut dyn RunObserver) -> Result<(), Error> {
        let mut rejected = Vec::new();
        let mut fault = None;
        for Delivered { message, outcome } in delivered {
            match outcome {
                Outcome::Done(Effect::Charged(amount)) => {
                    self.charged += 1;
                    self.totals.add(amount)?;
                }
                Outcome::Done(Effect::Duplicate) => self.duplicates += 1,
                Outcome::Done(Effect::Applied) => self.applied += 1,
                Outcome::Ignored => self.ignored += 1,
                Outcome::Rejected(reason) => rejected.push((message, reason)),
                Outcome::Retry(cause) => fault = Some(cause),
            }
        }
        self.rejected += rejected.len();
        rejected.sort_by_key(|(message, _)| message.origin.as_ref().map(|origin| origin.line));
        rejected.iter().try_for_each(|(message, reason)| observer.rejected(message, reason))?;
        observer.progressed(self);
        match fault {
            Some(fault) => Err(fault.into()),
            None => Ok(()),
        }
    }
}
