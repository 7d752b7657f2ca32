use serde_json::json;

use crate::harness::{Folder, rides};

/// Two conflicts, of the customers `c-8` and `c-9`.
fn with_conflicts() -> Folder {
    let folder = Folder::new();
    folder.pipe("run -", &rides(&[("r-1", "c-1", 10), ("r-2", "c-1", 10)])).exits(0);
    folder.write("later.csv", rides(&[("r-1", "c-8", 20), ("r-2", "c-9", 20)]));
    for _ in 0..2 {
        folder.farebox("run later.csv").exits(3).prints("see `farebox quarantine`");
    }
    folder
}

#[test]
fn a_conflict_is_listed_once_shown_and_accepted() {
    let folder = with_conflicts();
    let [entry] = &folder.json("quarantine --rental r-1")[..] else { panic!("not one entry") };
    assert!(entry["reason"].as_str().unwrap().starts_with("later.csv, line 2: customerId: conflict"), "{entry}");
    let id = entry["id"].as_str().unwrap();
    folder.farebox(&format!("quarantine show {id}")).exits(0).prints("\n\nr-1,c-8,2026-11-02T08:00:00Z,");
    folder.farebox(&format!("quarantine accept {id}")).exits(0).prints("of customer c-8 now costs 1.00 EUR");
    assert_eq!(folder.column("customers", "customerId"), ["c-1", "c-8"]);
    folder.farebox("quarantine retry --json").exits(3).reports(json!({"resolved": 0, "rejected": 1}));
}

#[test]
fn a_filter_counts_before_or_after_dismiss() {
    for (filter, dismissed) in
        [("--customer c-8", 1), ("--rental r-2", 1), ("--to 2020-01-01", 0), ("--from 2020-01-01", 2)]
    {
        for arguments in [format!("quarantine {filter} dismiss --all"), format!("quarantine dismiss --all {filter}")] {
            assert_eq!(with_conflicts().column(&arguments, "dismissed"), [dismissed], "{arguments}");
        }
    }
}

#[test]
fn a_ride_of_an_unknown_plan_is_charged_once_the_plan_is_there() {
    let folder = Folder::with_examples();
    let trips = "trip_id,user_id,plan_id,started_at,ended_at\nr-1,c-1,annual,2026-11-02T08:00:00Z,2026-11-02T08:40:00Z";
    folder.pipe("run -", trips).exits(3).notes("no plan \"annual\"");
    folder.farebox("config apply examples/farebox.toml").exits(0);
    folder.farebox("quarantine retry").exits(0).prints("1 entry left quarantine");
    assert_eq!(folder.column("charges", "amount"), [100]);
    folder.farebox("quarantine").prints("Nothing is in quarantine.");
}

#[test]
fn erasing_a_customer_drops_the_other_cells_of_their_rejected_rows_and_keeps_the_ride() {
    let folder = Folder::with_examples();
    let trips = "trip_id,user_id,plan_id,started_at,ended_at,rider_email\n\
                 r-1,c-1,annual,2026-11-02T08:00:00Z,2026-11-02T08:40:00Z,rider@example.com";
    folder.pipe("run -", trips).exits(3);
    let has_the_address = || {
        let stored = std::fs::read(folder.path("farebox-data/farebox.db")).unwrap();
        String::from_utf8_lossy(&stored).contains("rider@example.com")
    };
    assert!(has_the_address());
    folder.farebox("customers erase c-1").exits(0);
    assert!(!has_the_address());
    folder.farebox("config apply examples/farebox.toml").exits(0);
    folder.farebox("quarantine retry").exits(0);
    assert_eq!(folder.column("charges", "amount"), [100]);
}

#[test]
fn a_conflict_names_the_command_that_accepts_it() {
    let folder = with_conflicts();
    folder.farebox("run later.csv").exits(3).notes("quarantine accept");
    folder.farebox("quarantine").prints("quarantine accept");
    let id = folder.column("quarantine", "id").remove(0);
    let id = id.as_str().unwrap();
    folder.farebox(&format!("quarantine show {id}")).prints(&format!("`farebox quarantine accept {id}`"));
}
