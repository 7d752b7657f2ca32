//! Polls one task at a time, in an order that the seed chooses, and kills some between two of their steps.

use std::task::{Context, Poll, Waker};

use farebox_platform::Error;
use farebox_platform::clock::Clock;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use jiff::Timestamp;

use crate::cloud::Cloud;
use crate::functions::{Invocation, invoke};
use crate::operator::Job;
use crate::scenario::Scenario;

const MAX_TASKS: usize = 6;
const LONGEST_STEP_MILLISECONDS: u64 = 30;
const LONGEST_IDLE_MILLISECONDS: u64 = 300;
const LONGEST_RETRY_MILLISECONDS: u64 = 20_000;
const LONGEST_STALL_MILLISECONDS: u64 = 10_000;
/// A system that still has work after this many steps is stuck.
const MAX_STEPS: usize = 2_000_000;

/// Jobs that one person does in order, from a time on. Each is repeated until it succeeds.
pub type Errand = (Timestamp, Vec<Job>);

pub struct Scheduler<'a> {
    cloud: &'a Cloud,
    scenario: &'a Scenario,
    tasks: Vec<Task<'a>>,
    errands: Vec<Errand>,
    last_failure: Option<String>,
}

struct Task<'a> {
    work: LocalBoxFuture<'a, Result<(), Error>>,
    deadline: Timestamp,
    asleep_until: Timestamp,
    /// The errand's jobs, this one first. A function has none.
    jobs: Vec<Job>,
}

impl<'a> Scheduler<'a> {
    pub fn new(cloud: &'a Cloud, scenario: &'a Scenario) -> Self {
        Self { cloud, scenario, tasks: Vec::new(), errands: Vec::new(), last_failure: None }
    }

    /// Goes on until the errands are done and every queue is empty.
    pub fn run(&mut self, errands: Vec<Errand>) -> Result<(), String> {
        let cloud = self.cloud;
        let fate = &self.cloud.fate;
        fate.move_to(errands.iter().map(|(at, _)| *at).min().unwrap_or(Timestamp::MIN));
        self.errands = errands;
        for _ in 0..MAX_STEPS {
            cloud.backend.land_late_commits();
            self.start_tasks();
            if self.tasks.is_empty() && self.errands.is_empty() && cloud.is_idle() {
                return Ok(());
            }
            let is_busy = !self.tasks.is_empty();
            fate.move_to(fate.within(if is_busy { LONGEST_STEP_MILLISECONDS } else { LONGEST_IDLE_MILLISECONDS }));
            if is_busy {
                self.step(fate.index(self.tasks.len()));
            }
        }
        Err(format!("the system never comes to rest; the last failure was {:?}", self.last_failure))
    }

    /// Runs a check while nothing else moves.
    pub fn check(&self, check: impl Future<Output = Result<(), String>>) -> Result<(), String> {
        let mut check = std::pin::pin!(check);
        loop {
            if let Poll::Ready(result) = check.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result;
            }
            self.cloud.fate.move_to(self.cloud.fate.within(LONGEST_IDLE_MILLISECONDS));
        }
    }

    fn start_tasks(&mut self) {
        let cloud = self.cloud;
        let scenario = self.scenario;
        let now = self.cloud.fate.now();
        for (_, jobs) in self.errands.extract_if(.., |(at, _)| *at <= now) {
            let work = jobs[0].clone().perform(cloud, scenario).boxed_local();
            self.tasks.push(Task { work, deadline: Timestamp::MAX, asleep_until: now, jobs });
        }
        if self.tasks.len() < MAX_TASKS
            && let Some(Invocation { work, timeout }) = invoke(cloud)
        {
            self.tasks.push(Task { work, deadline: now + timeout, asleep_until: now, jobs: Vec::new() });
        }
    }

    fn step(&mut self, index: usize) {
        let fate = &self.cloud.fate;
        let task = &mut self.tasks[index];
        if fate.now() < task.asleep_until {
            return;
        }
        if matches!(task.jobs.first(), Some(Job::Reprice(_))) && fate.strikes("a repricing stalls", 2) {
            task.asleep_until = fate.within(LONGEST_STALL_MILLISECONDS);
            return;
        }
        // An operator's command takes many more steps than a function, and must still finish now and then.
        let is_killed = if task.jobs.is_empty() {
            fate.now() > task.deadline || fate.strikes("a function is killed", 8)
        } else {
            fate.index(20) == 0 && fate.strikes("a command is killed", 3)
        };
        let mut has_succeeded = false;
        if !is_killed {
            match task.work.poll_unpin(&mut Context::from_waker(Waker::noop())) {
                Poll::Pending => return,
                Poll::Ready(Ok(())) => has_succeeded = true,
                Poll::Ready(Err(error)) => self.last_failure = Some(error.to_string()),
            }
        }
        let mut jobs = self.tasks.swap_remove(index).jobs;
        let Some(job) = jobs.first() else { return };
        if !has_succeeded && !job.may_be_given_up() {
            self.errands.push((fate.within(LONGEST_RETRY_MILLISECONDS), jobs));
            return;
        }
        jobs.remove(0);
        if !jobs.is_empty() {
            self.errands.push((fate.now(), jobs));
        }
    }
}
