//! A whole stack in one thread: the real handlers, on ports that fail as AWS's may. The seed decides everything.

mod cloud;
mod fate;
mod functions;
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

/// What one seed has put the system through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub faults: BTreeMap<&'static str, u64>,
    /// Two runs that end with the same one have made the same choices.
    pub last_draw: u64,
}

/// Plays a seed, and checks the promises. An error says which was broken, and how to see it again.
pub fn simulate(seed: u64) -> Result<Run, String> {
    let played = catch_unwind(|| play(seed)).unwrap_or_else(|_| Err("something panicked".into()));
    played.map_err(|violation| {
        format!("seed {seed}: {violation}\nreplay it: cargo run -p farebox-simulation --example seeds -- {seed} 1")
    })
}

fn play(seed: u64) -> Result<Run, String> {
    let cloud = Cloud::new(seed);
    let scenario = Scenario::draw(&cloud.fate);
    let mut scheduler = Scheduler::new(&cloud, &scenario);
    scheduler.run(scenario.preparation())?;

    cloud.fate.storm(true);
    scheduler.run(scenario.traffic(&cloud.fate))?;
    cloud.fate.storm(false);
    scheduler.check(model::nothing_is_missing_unseen(&cloud, &scenario))?;

    for jobs in scenario.aftermath() {
        scheduler.run(jobs)?;
    }
    scheduler.check(model::every_promise_holds(&cloud, &scenario))?;
    scheduler.check(model::crediting_everything_leaves_nothing(&cloud))?;
    Ok(Run { faults: cloud.fate.faults(), last_draw: cloud.fate.draw(..) })
}
