use serde_json::json;

use crate::harness::{Folder, rides};

const RIDE: &str =
    r#"{"rentalId":"r-1","customerId":"c-1","startedAt":"2026-11-02T08:00:00Z","endedAt":"2026-11-02T08:20:00Z"}"#;

fn event(kind: &str) -> String {
    let envelope = r#""specversion":"1.0","id":"e","source":"s","time":"2026-11-02T08:20:00Z","dataversion":"1.0.0""#;
    format!(r#"{{{envelope},"category":"integration","type":"{kind}","data":{RIDE}}}"#)
}

#[test]
fn the_readmes_first_command_charges_once() {
    let folder = Folder::with_examples();
    let first = folder.farebox("run examples/rides.csv").exits(0);
    assert_eq!((&*first.stdout, &*first.stderr), ("Read     200\nCharged  200  for 163.50 EUR\n", ""));
    let again = json!({"read": 200, "charged": 0, "duplicates": 200, "ignored": 0, "rejected": 0, "totals": {}});
    folder.farebox("run examples/rides.csv --json").exits(0).reports(again);
}

#[test]
fn standard_input_takes_rides_events_and_csv() {
    let folder = Folder::new();
    let lines = [RIDE, &event("RentalEnded"), "", &event("RentalStarted"), &event("ChargeCreated"), "{\"rentalId\":"];
    let report = json!({"read": 5, "charged": 1, "duplicates": 1, "ignored": 2, "rejected": 1, "totals": {"EUR": 100}});
    folder.pipe("run - --json", &lines.join("\r\n")).exits(3).reports(report).notes("line 6");
    let csv = rides(&[("r-1", "c-1", 20), ("r-2", "c-1", 15)]);
    folder.pipe("run - --json", &csv).exits(0).reports(json!({"duplicates": 1, "totals": {"EUR": 50}}));
    folder.pipe("run - --json", "").exits(0).reports(json!({"read": 0}));
}

#[test]
fn input_past_a_limit_is_rejected_alone() {
    let with = |extra: String| RIDE.replacen('{', &format!("{{\"extra\":{extra},"), 1);
    let large = with(format!("\"{}\"", "x".repeat(256 * 1024)));
    let deep = with("[".repeat(32) + &"]".repeat(32));
    let ran = Folder::new().pipe("run - --json", &[&large, &deep, RIDE].join("\n"));
    ran.exits(3).reports(json!({"charged": 1, "rejected": 2})).notes("256 KB").notes("32 levels");
}

#[test]
fn rejected_rows_are_mended_and_run_again() {
    let folder = Folder::new();
    folder.write("trips.csv", rides(&[("r-1", "c-1", 10), ("r-2", "", 20)]));
    folder.farebox("run trips.csv --rejects bad.csv").exits(3).notes("trips.csv, line 3: customerId").prints("bad.csv");
    folder.write("bad.csv", folder.read("bad.csv").replace("r-2,,", "r-2,c-2,"));
    folder.farebox("run bad.csv --rejects bad.csv").exits(0);
    assert_eq!(folder.column("charges", "amount"), [50, 100]);
    folder.farebox("run trips.csv --rejects trips.csv").exits(1).notes("choose another name");
}

#[test]
fn an_ambiguous_file_stops_the_run_before_any_file_is_charged() {
    let folder = Folder::new();
    folder.write("clear.csv", "Trip Id;Card;Day;Out;In\nr-1;c-1;13/11/2026;08:00;08:20\n");
    folder.write("vague.csv", "Trip Id;Card;Day;Out;In\nr-2;c-1;02/11/2026;08:00;08:20\n");
    let mut command = "run clear.csv vague.csv --column startedAt=Day+Out --column endedAt=Day+In".to_owned();
    let refused = folder.farebox(&command).exits(1).notes("--column customerId=HEADER\nThe headers are");
    assert_eq!(refused.stdout, "");
    command += " --column customerId=Card";
    folder.farebox(&format!("{command} --date-order dmy")).exits(1).notes("--timezone");
    command += " --timezone Europe/Berlin";
    folder.farebox(&command).exits(1).notes("vague.csv").notes("--date-order");
    assert!(!folder.path("farebox-data").exists());
    folder.farebox(&format!("{command} --date-order dmy")).exits(0);
    assert_eq!(folder.column("charges --rental r-2", "startedAt"), ["2026-11-02T07:00:00Z"]);
}

#[test]
fn local_times_are_read_in_the_settings_zone_unless_a_flag_names_another() {
    let folder = Folder::new();
    folder.write("farebox.toml", "timezone = 'Asia/Tokyo'");
    folder.farebox("config apply").exits(0);
    for (rental, flag) in [("r-1", ""), ("r-2", "--timezone UTC")] {
        folder.pipe(&format!("run - {flag}"), &rides(&[(rental, "c-1", 10)]).replace('Z', "")).exits(0);
    }
    assert_eq!(folder.column("charges", "startedAt"), ["2026-11-01T23:00:00Z", "2026-11-02T08:00:00Z"]);
}

#[test]
fn a_dry_run_leaves_no_store_behind() {
    let folder = Folder::with_examples();
    let trips = rides(&[("r-1", "c-1", 10), ("r-2", "", 10)]);
    folder.pipe("run - --dry-run", &trips).exits(3).prints("for 0.50 EUR").prints("nothing is stored");
    folder.pipe("run - --dry-run --config examples/farebox.toml", &trips).exits(3).prints("for 2.20 EUR");
    folder.farebox("config apply examples/farebox.toml --dry-run").exits(0).prints("would become version 1");
    assert!(!folder.path("farebox-data").exists());
}

#[test]
fn runs_at_once_on_one_store_charge_each_ride_once() {
    let folder = Folder::new();
    let ids: Vec<_> = (0..2000).map(|n| (format!("r-{n}"), format!("c-{}", n % 4))).collect();
    folder.write("trips.csv", rides(&ids.iter().map(|(r, c)| (r.as_str(), c.as_str(), 10)).collect::<Vec<_>>()));
    let reports = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| folder.json("run trips.csv").remove(0))).map(|run| run.join().unwrap())
    });
    let sum = |field| reports.iter().map(|report| report[field].as_u64().unwrap()).sum::<u64>();
    assert_eq!((sum("charged"), sum("duplicates")), (2000, 4000));
    assert_eq!(folder.column("customers", "rides"), [500; 4]);
}
