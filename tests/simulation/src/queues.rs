//! SQS at its worst. It also carries the stream of a table.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use farebox_platform::clock::Clock;
use jiff::Timestamp;

use crate::fate::Fate;

const LARGEST_BATCH: usize = 12;
const LONGEST_DELAY_MILLISECONDS: u64 = 40_000;
/// Short, so that a message often comes again while its first delivery is still at work.
const LONGEST_INVISIBILITY_MILLISECONDS: u64 = 20_000;

/// At least once, and in no order unless it is FIFO.
pub struct Queue<T> {
    fate: Arc<Fate>,
    is_fifo: bool,
    last_id: AtomicU64,
    waiting: Mutex<BTreeMap<u64, Waiting<T>>>,
}

struct Waiting<T> {
    body: T,
    visible_at: Timestamp,
}

impl<T: Clone> Queue<T> {
    pub fn new(fate: Arc<Fate>) -> Self {
        Self { fate, is_fifo: false, last_id: AtomicU64::new(0), waiting: Mutex::default() }
    }

    pub fn fifo(fate: Arc<Fate>) -> Self {
        Self { is_fifo: true, ..Self::new(fate) }
    }

    pub fn send(&self, body: T) {
        let copies = 1 + usize::from(self.fate.strikes("a message is duplicated", 100));
        let mut waiting = self.waiting.lock().unwrap();
        for body in std::iter::repeat_n(body, copies) {
            let delay = if self.fate.strikes("a message is delayed", 100) { LONGEST_DELAY_MILLISECONDS } else { 0 };
            let id = self.last_id.fetch_add(1, Ordering::Relaxed);
            waiting.insert(id, Waiting { body, visible_at: self.fate.within(delay) });
        }
    }

    /// Hides some messages for a while, and gives their ids and their bodies. `None` if none is visible.
    pub fn receive(&self) -> Option<(Vec<u64>, Vec<T>)> {
        let now = self.fate.now();
        let mut waiting = self.waiting.lock().unwrap();
        let in_turn = waiting.iter_mut().take_while(|(_, message)| !self.is_fifo || message.visible_at <= now);
        let mut visible: Vec<_> = in_turn.filter(|(_, message)| message.visible_at <= now).collect();
        if visible.is_empty() {
            return None;
        }
        if visible.len() > 1 && !self.is_fifo && self.fate.strikes("messages are reordered", 300) {
            fastrand::Rng::with_seed(self.fate.draw(..)).shuffle(&mut visible);
        }
        visible.truncate(1 + self.fate.index(LARGEST_BATCH));
        let hidden_until = self.fate.within(LONGEST_INVISIBILITY_MILLISECONDS);
        visible.iter_mut().for_each(|(_, message)| message.visible_at = hidden_until);
        Some(visible.into_iter().map(|(id, message)| (*id, message.body.clone())).unzip())
    }

    pub fn delete(&self, id: u64) {
        if !self.fate.strikes("a handled message comes again", 30) {
            self.waiting.lock().unwrap().remove(&id);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.lock().unwrap().is_empty()
    }
}
