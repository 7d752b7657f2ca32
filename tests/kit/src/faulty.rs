use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store};

/// DynamoDB's, so that handlers are tested at the tighter limit.
const COMMIT_LIMIT: usize = 100;

/// What happens to one commit.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    None,
    /// It is refused and writes nothing.
    Throttled,
    /// It collides with another and writes nothing.
    Contended,
    /// It is written, and the caller is told that it failed.
    AnswerLost,
}

/// Wraps a store and spoils the commits it is told to. Each call first yields, so that joined futures interleave.
pub struct FaultyStore {
    inner: Arc<dyn Store>,
    script: Mutex<VecDeque<Mishap>>,
    calls: AtomicUsize,
}

impl FaultyStore {
    pub fn new(inner: Arc<dyn Store>) -> Self {
        Self { inner, script: Mutex::default(), calls: AtomicUsize::new(0) }
    }

    /// Sets what happens to the next commits, in order.
    pub fn script(&self, mishaps: impl IntoIterator<Item = Mishap>) {
        *self.script.lock().unwrap() = mishaps.into_iter().collect();
    }

    /// How many calls there have been since this was last asked.
    pub fn take_calls(&self) -> usize {
        self.calls.swap(0, Ordering::Relaxed)
    }

    async fn call(&self) -> &dyn Store {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let mut yielded = false;
        std::future::poll_fn(|context| {
            context.waker().wake_by_ref();
            if std::mem::replace(&mut yielded, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        &*self.inner
    }
}

#[async_trait]
impl Store for FaultyStore {
    fn commit_limit(&self) -> usize {
        COMMIT_LIMIT
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        self.call().await.get(keys).await
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.call().await.range(range, after, limit).await
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.call().await.scan(table, prefix, after, limit).await
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        assert!(actions.len() <= COMMIT_LIMIT, "a commit of {} actions", actions.len());
        let store = self.call().await;
        let mishap = self.script.lock().unwrap().pop_front();
        match mishap.unwrap_or(Mishap::None) {
            Mishap::None => store.commit(actions).await,
            Mishap::Throttled => Err(Fault::new("throttled").into()),
            Mishap::Contended => Err(CommitError::Contended),
            Mishap::AnswerLost => store.commit(actions).await.and(Err(Fault::new("the answer was lost").into())),
        }
    }

    async fn purge(&self) -> Result<(), Fault> {
        self.inner.purge().await
    }
}
