//! Reads and validates the input of a run on a thread of its own.

use std::ops::ControlFlow;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use farebox_local::Inbox;
use farebox_platform::{Error, Fault};

use crate::{Effect, Farebox, Submitted};

/// Large commits are what makes SQLite fast; this is what memory allows.
const BATCH_BYTES: usize = 20 * 1024 * 1024;
const BATCH_MESSAGES: usize = 50_000;
const COMMITS_IN_A_BATCH: usize = 20;
/// A slow stream is charged as it comes.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// The next batch, which one thread fills while another stores the last.
pub(crate) struct ReadAhead {
    state: Mutex<ReadAheadState>,
    changed: Condvar,
    capacity: usize,
}

struct ReadAheadState {
    batch: Inbox<Effect>,
    /// Set when no more will come, or none is wanted.
    ended: Option<Result<(), Error>>,
}

impl ReadAhead {
    pub(crate) fn filled_from(
        input: impl Iterator<Item = Result<Submitted, Error>> + Send + 'static,
        farebox: &Farebox,
    ) -> Arc<Self> {
        let state = Mutex::new(ReadAheadState { batch: farebox.inbox(), ended: None });
        let capacity = BATCH_MESSAGES.min(farebox.store().commit_limit() * COMMITS_IN_A_BATCH);
        let read_ahead = Arc::new(Self { state, changed: Condvar::new(), capacity });
        let filling = Filling(read_ahead.clone());
        std::thread::spawn(move || filling.fill(input));
        read_ahead
    }

    fn lock(&self) -> MutexGuard<'_, ReadAheadState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is_full(&self, batch: &Inbox<Effect>) -> bool {
        batch.messages() >= self.capacity || batch.bytes() >= BATCH_BYTES
    }

    /// Breaks once no more input is wanted.
    fn put(&self, submitted: Submitted) -> ControlFlow<()> {
        let mut state = self.lock();
        state.batch.push(submitted);
        if self.is_full(&state.batch) {
            self.changed.notify_all();
            let emptied = self.changed.wait_while(state, |state| self.is_full(&state.batch) && state.ended.is_none());
            state = emptied.unwrap_or_else(PoisonError::into_inner);
        }
        if state.ended.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Blocks until a batch is ready. With the last one comes how the input ended.
    pub(crate) fn take(&self, empty: Inbox<Effect>) -> (Inbox<Effect>, Option<Result<(), Error>>) {
        let filling = |state: &mut ReadAheadState| !self.is_full(&state.batch) && state.ended.is_none();
        let filled = self.changed.wait_timeout_while(self.lock(), LONGEST_WAIT, filling);
        let (mut state, _) = filled.unwrap_or_else(PoisonError::into_inner);
        self.changed.notify_all();
        (std::mem::replace(&mut state.batch, empty), state.ended.clone())
    }

    fn end(&self, result: Result<(), Error>) {
        self.lock().ended.get_or_insert(result);
        self.changed.notify_all();
    }

    pub(crate) fn close(&self) {
        self.end(Err(Fault::new("reading stopped before the end of the input").into()));
    }
}

/// The reading thread's hold on the buffer. Dropping it closes the buffer, so the run ends even if that thread panics.
struct Filling(Arc<ReadAhead>);

impl Filling {
    fn fill(self, input: impl Iterator<Item = Result<Submitted, Error>>) {
        for submitted in input {
            match submitted.map(|submitted| self.0.put(submitted)) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => return,
                Err(error) => return self.0.end(Err(error)),
            }
        }
        self.0.end(Ok(()));
    }
}

impl Drop for Filling {
    fn drop(&mut self) {
        self.0.close();
    }
}
