//! A whole stack or local store under one scheduler: the real handlers, on ports that fail as AWS's or a disk may.
//! The seed decides everything.

mod cloud;
mod fate;
mod functions;
mod local_store;
mod mail;
mod model;
mod operator;
mod queues;
mod scenario;
mod scheduler;
mod store;

use std::collections::BTreeMap;
use std::panic::catch_unwind;

pub use store::MemoryStore;

use cloud::Cloud;
use scenario::Scenario;
use scheduler::Scheduler;

/// What a seed is played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deployment {
    /// Stand-ins for DynamoDB, its streams, the bus and the queues.
    Stack,
    /// The real SQLite store, whose log carries the facts.
    Local,
}

impl Deployment {
    pub const ALL: [Self; 2] = [Self::Stack, Self::Local];
}

/// What one seed has put the system through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub faults: BTreeMap<&'static str, u64>,
    /// Two runs that end with the same one have made the same choices.
    pub last_draw: u64,
}

/// Plays a seed, and checks the promises. An error says which was broken, and how to see it again.
pub fn simulate(seed: u64, deployment: Deployment) -> Result<Run, String> {
    let played = catch_unwind(|| play(seed, deployment)).unwrap_or_else(|_| Err("something panicked".into()));
    played.map_err(|violation| {
        format!(
            "seed {seed} ({deployment:?}): {violation}\n\
             replay it: cargo run -p farebox-simulation --example seeds -- {seed} 1"
        )
    })
}

fn play(seed: u64, deployment: Deployment) -> Result<Run, String> {
    let cloud = Cloud::new(seed, deployment);
    let scenario = Scenario::draw(&cloud.fate);
    let mut scheduler = Scheduler::new(&cloud, &scenario);
    scheduler.run(scenario.preparation())?;

    cloud.fate.start_faults();
    scheduler.run(scenario.traffic(&cloud.fate))?;
    cloud.fate.stop_faults();
    scheduler.check(model::nothing_is_missing_unseen(&cloud, &scenario))?;

    for jobs in scenario.aftermath(deployment) {
        scheduler.run(jobs)?;
    }
    scheduler.check(model::every_promise_holds(&cloud, &scenario))?;
    scheduler.check(model::crediting_everything_leaves_nothing(&cloud))?;
    Ok(Run { faults: cloud.fate.faults(), last_draw: cloud.fate.draw(..) })
}
