//! Whatever stops the program, running the command again completes the work.

use std::process::Stdio;
use std::time::Instant;

use serde_json::json;

use crate::harness::{Folder, rides};

const CUSTOMERS: usize = 2500;
const RIDES: usize = 2 * CUSTOMERS;
const KILLS: u32 = 6;

/// Each ride costs 50 cents. There are more customers than a close takes in one commit.
fn folder_with_rides() -> Folder {
    let ids: Vec<_> = (0..RIDES).map(|n| (format!("r{n}"), format!("c{}", n % CUSTOMERS))).collect();
    let folder = Folder::new();
    folder.write(
        "rides.csv",
        rides(&ids.iter().map(|(rental, customer)| (&**rental, &**customer, 10)).collect::<Vec<_>>()),
    );
    folder
}

fn assert_complete(folder: &Folder) {
    assert_eq!(folder.column("customers", "rides"), vec![2; CUSTOMERS]);
    let invoices = folder.json("invoices");
    let expected = (1..=CUSTOMERS).map(|n| (json!(format!("INV-{n:06}")), json!(100)));
    assert!(invoices.iter().map(|invoice| (invoice["number"].clone(), invoice["total"].clone())).eq(expected));
    folder.farebox("audit").exits(0);
}

#[test]
fn run_and_close_survive_being_killed_at_random_moments() {
    let folder = folder_with_rides();
    let mut rng = fastrand::Rng::with_seed(1);
    for command in ["run rides.csv", "close 2026-11"] {
        // An undisturbed run on another store shows how long the moments have to be spread.
        let began = Instant::now();
        folder.farebox(&format!("--data undisturbed {command}")).exits(0);
        let whole = began.elapsed();
        let mut cut_short = 0;
        for kill in 0..KILLS {
            let mut child = folder.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole * (100 * kill + rng.u32(..100)) / (150 * KILLS));
            child.kill().unwrap();
            cut_short += u32::from(!child.wait().unwrap().success());
        }
        assert!(cut_short > 0, "{command} was never killed");
        folder.farebox(command).exits(0);
    }
    assert_complete(&folder);
}

#[cfg(unix)]
#[test]
fn run_and_close_survive_a_full_disk() {
    let folder = folder_with_rides();
    for (command, blocks) in [("run rides.csv", 500), ("run rides.csv", 2400), ("close 2026-11", 500)] {
        if command.starts_with("close") {
            folder.farebox("run rides.csv").exits(0);
        }
        // With the signal ignored, a write past the limit on file size fails as it does on a full disk.
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command}");
        let mut limited = std::process::Command::new("sh");
        let output =
            limited.args(["-c", &script, env!("CARGO_BIN_EXE_farebox")]).current_dir(folder.path("")).output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && complaint.contains("the store in farebox-data"),
            "{command}: {output:?}"
        );
    }
    folder.farebox("close 2026-11").exits(0);
    assert_complete(&folder);
}
