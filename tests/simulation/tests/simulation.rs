use std::collections::BTreeSet;

use farebox_simulation::{Deployment, MemoryStore, simulate};

const QUICK_SEEDS: u64 = 24;

#[test]
fn the_promises_hold_on_a_stack_while_every_kind_of_fault_strikes() {
    play_quick_seeds(Deployment::Stack);
}

#[test]
fn the_promises_hold_over_the_local_log_while_every_kind_of_fault_strikes() {
    play_quick_seeds(Deployment::Local);
}

fn play_quick_seeds(deployment: Deployment) {
    let mut possible = BTreeSet::new();
    let mut struck = BTreeSet::new();
    for seed in 0..QUICK_SEEDS {
        let faults = simulate(seed, deployment).unwrap_or_else(|violation| panic!("{violation}")).faults;
        possible.extend(faults.keys().copied());
        struck.extend(faults.into_iter().filter(|(_, times)| *times > 0).map(|(fault, _)| fault));
    }
    assert_eq!(struck, possible);
}

#[test]
fn a_seed_replays() {
    for deployment in Deployment::ALL {
        assert_eq!(simulate(QUICK_SEEDS, deployment), simulate(QUICK_SEEDS, deployment));
    }
}

#[tokio::test]
async fn the_simulated_store_conforms() {
    farebox_testkit::conformance::check(&MemoryStore::default(), "").await;
}
