//! `seeds FIRST COUNT` plays that many seeds, each on a stack and on a local store, and lists the faults that they
//! injected. It uses every core.

use std::collections::BTreeMap;
use std::process::ExitCode;

use farebox_simulation::{Deployment, simulate};

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|argument| argument.parse()).collect();
    let Ok([first, count]) = numbers.as_deref() else {
        eprintln!("usage: seeds FIRST COUNT");
        return ExitCode::from(2);
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let play = |seed| {
        Deployment::ALL.map(|deployment| {
            simulate(seed, deployment).unwrap_or_else(|violation| {
                println!("{violation}");
                std::process::exit(1)
            })
        })
    };
    let share = |core| (*first..first + count).skip(core).step_by(cores).flat_map(play).collect::<Vec<_>>();
    let shares: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|core| scope.spawn(move || share(core))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let mut faults = BTreeMap::<_, u64>::new();
    for (fault, times) in shares.into_iter().flatten().flat_map(|run| run.faults) {
        *faults.entry(fault).or_default() += times;
    }
    faults.iter().for_each(|(fault, times)| println!("{times:>10}  {fault}"));
    println!("{count} seeds, {} faults, no violation", faults.values().sum::<u64>());
    ExitCode::SUCCESS
}
