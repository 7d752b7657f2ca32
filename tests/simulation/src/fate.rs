//! The simulation's only source of time and chance.

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::sync::{Mutex, MutexGuard};
use std::task::Poll;
use std::time::Duration;

use async_trait::async_trait;
use farebox_platform::clock::Clock;
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

pub struct Fate(Mutex<State>);

struct State {
    rng: Rng,
    now: Timestamp,
    is_injecting_faults: bool,
    faults: BTreeMap<&'static str, Tally>,
}

/// Of one kind of fault.
struct Tally {
    /// How much this seed leans on it.
    weight: u64,
    strikes: u64,
}

impl Fate {
    pub fn new(seed: u64, now: Timestamp) -> Self {
        Self(Mutex::new(State { rng: Rng::with_seed(seed), now, is_injecting_faults: false, faults: BTreeMap::new() }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn start_faults(&self) {
        self.state().is_injecting_faults = true;
    }

    pub fn stop_faults(&self) {
        self.state().is_injecting_faults = false;
    }

    pub fn is_injecting_faults(&self) -> bool {
        self.state().is_injecting_faults
    }

    pub fn draw(&self, range: impl RangeBounds<u64>) -> u64 {
        self.state().rng.u64(range)
    }

    pub fn index(&self, length: usize) -> usize {
        self.draw(..length as u64) as usize
    }

    /// Whether a fault strikes now. Each seed leaves some kinds out and leans on others, which reaches states that
    /// an even mix would not.
    pub fn strikes(&self, fault: &'static str, per_mille: u64) -> bool {
        let State { rng, is_injecting_faults, faults, .. } = &mut *self.state();
        let tally = faults.entry(fault).or_insert_with(|| Tally { weight: rng.u64(0..=3), strikes: 0 });
        let strikes = *is_injecting_faults && rng.u64(..1000) < per_mille * tally.weight;
        tally.strikes += u64::from(strikes);
        strikes
    }

    pub fn faults(&self) -> BTreeMap<&'static str, u64> {
        self.state().faults.iter().map(|(fault, tally)| (*fault, tally.strikes)).collect()
    }

    pub fn move_to(&self, time: Timestamp) {
        let now = &mut self.state().now;
        *now = time.max(*now);
    }

    /// A moment up to so many milliseconds ahead.
    pub fn within(&self, milliseconds: u64) -> Timestamp {
        self.now() + SignedDuration::from_millis(self.draw(..=milliseconds).cast_signed())
    }
}

/// Hands control to the scheduler, which may run another task or kill this one. Each port does so before and after
/// its effect.
pub async fn turn() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

#[async_trait]
impl Clock for Fate {
    fn now(&self) -> Timestamp {
        self.state().now
    }

    async fn sleep(&self, duration: Duration) {
        let until = self.now() + duration;
        while self.now() < until {
            turn().await;
        }
    }

    async fn back_off(&self, attempt: u32) {
        self.sleep(Duration::from_millis(self.draw(1..=20 << attempt.min(6)))).await;
    }
}
