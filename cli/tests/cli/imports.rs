//! Files that could be misread, and files as operators really have them.

use serde_json::{Value, json};

use crate::harness::{Folder, rides};

const RIDE_HEADER: &str = "rentalId,customerId,startedAt,endedAt";
const TEN_MINUTES: &str = "2026-11-02T08:00:00Z,2026-11-02T08:10:00Z";
const PAYMENT_HEADER: &str = "paymentId,invoiceNumber,amount,currency";

/// INV-000001 is due for 1.00 EUR.
fn with_invoice() -> Folder {
    let folder = Folder::new();
    folder.pipe("run -", &rides(&[("r-1", "c-1", 20)])).exits(0);
    folder.farebox("close 2026-11").exits(0);
    folder
}

fn due(folder: &Folder) -> Value {
    folder.column("invoices", "due").remove(0)
}

/// In Berlin, with the plans `single` and `annual`.
fn with_example_settings() -> Folder {
    let folder = Folder::with_examples();
    folder.farebox("config apply examples/farebox.toml").exits(0);
    folder
}

fn json_ride(more: Value) -> String {
    let mut ride = json!({
        "rentalId": "r-1", "customerId": "c-1", "startedAt": "2026-11-02T08:00:00Z", "endedAt": "2026-11-02T08:10:00Z"
    });
    ride.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    ride.to_string()
}

#[test]
fn every_import_names_what_it_leaves_unread() {
    let folder = with_invoice();
    for (command, file) in [
        ("run", format!("{RIDE_HEADER},Memo\nr-2,c-1,{TEN_MINUTES},x")),
        ("run", json_ride(json!({"rentalId": "r-3", "Memo": "x"}))),
        ("payments import", format!("{PAYMENT_HEADER},Memo\np-1,INV-000001,0.10,EUR,x")),
        ("customers import", "customerId,name,Memo\nc-1,Ada,x".into()),
        ("customers import", r#"{"customerId":"c-1","name":"Ada","Memo":"x"}"#.into()),
    ] {
        folder.write("file", &file);
        folder.farebox(&format!("{command} file")).exits(0).notes("file: columns that are not read: \"Memo\"");
        let piped = folder.pipe(&format!("--json {command} -"), &file).exits(0).notes("not read: \"Memo\"");
        piped.reports(json!({"unreadColumns": ["Memo"]}));
    }
}

#[test]
fn a_dry_run_of_payments_tells_what_would_happen_and_stores_nothing() {
    let folder = with_invoice();
    folder.pipe("payments import -", &format!("{PAYMENT_HEADER}\np-1,INV-000001,0.10,EUR")).exits(0);
    let rows =
        ["p-1,INV-000001,0.10", "p-2,INV-000001,0.20", "p-2,INV-000001,0.20", "p-3,INV-000001,0.30", "p-4,INV-9,1"];
    folder.write("bank.csv", format!("{PAYMENT_HEADER}\n{}", rows.map(|row| format!("{row},EUR\n")).concat()));
    let report = json!({"applied": 2, "duplicates": 2, "rejected": 1});
    folder.farebox("--json payments import bank.csv --dry-run").exits(3).reports(report.clone());
    folder.farebox("payments import bank.csv --dry-run").exits(3).prints("Would record").prints("nothing is stored");
    assert_eq!(due(&folder), 90);
    assert_eq!(folder.json("quarantine").len(), 0);
    folder.farebox("--json payments import bank.csv").exits(3).reports(report);
    assert_eq!(due(&folder), 40);
}

#[test]
fn a_payment_with_an_unread_column_is_no_money_until_a_flag_says_so() {
    let folder = with_invoice();
    for (header, value) in
        [("Debit/Credit", "Debit"), ("Type", "Refund"), ("Buchungsart", "Storno"), ("Note", "Refunded")]
    {
        folder.write("bank.csv", format!("{PAYMENT_HEADER},{header}\np-1,INV-000001,1.00,EUR,{value}"));
        let line =
            json!({"paymentId": "p-1", "invoiceNumber": "INV-000001", "amount": 100, "currency": "EUR", header: value});
        folder.write("bank.jsonl", line.to_string());
        let flag = format!("--ignore-column \"{header}\"");
        folder.farebox("payments import bank.csv").exits(1).notes(&flag).notes(value);
        folder.farebox("payments import bank.jsonl").exits(1).notes(&flag);
        folder.pipe("payments import -", &line.to_string()).exits(3).notes(&flag);
    }
    assert_eq!(due(&folder), 100);
    folder.farebox("payments import bank.csv --ignore-column note").exits(0);
    assert_eq!(due(&folder), 0);
}

#[test]
fn only_a_status_that_is_known_to_mean_paid_moves_money() {
    let folder = with_invoice();
    let import = |flags: &str, header: &str, row: &str| {
        folder.pipe(&format!("payments import - {flags}"), &format!("{PAYMENT_HEADER},{header}\n{row}"))
    };
    import("", "Transaction Status", "p-1,INV-000001,1.00,EUR,Declined").exits(0);
    import("", "status", "p-2,INV-000001,1.00,EUR,FAILED").exits(0);
    import("", "status", "p-3,INV-000001,1.00,EUR,").exits(3).notes("status: is empty");
    import("", "status", "p-4,INV-000001,1.00,EUR,Gebucht").exits(3).notes("--status \"Gebucht=approved\"");
    for (status, exit) in [(json!("declined"), 0), (json!(null), 3), (json!(false), 3)] {
        let line = json!({"paymentId": "p-5", "invoiceNumber": "INV-000001", "amount": 100, "currency": "EUR", "payment_status": status});
        folder.pipe("payments import -", &line.to_string()).exits(exit);
    }
    assert_eq!(due(&folder), 100);
    import("", "status", "p-6,INV-000001,0.10,EUR,Succeeded").exits(0);
    let both = "p-7,INV-000001,0.20,EUR,Haben\np-8,INV-000001,0.40,EUR,Soll";
    import("--column status=S/H --status haben=approved", "S/H", both).exits(3).notes("line 3");
    assert_eq!(due(&folder), 70);
}

#[test]
fn an_unread_column_of_plans_stops_the_file() {
    let folder = with_example_settings();
    folder.write("trips.csv", format!("{RIDE_HEADER},Plan\nr-1,c-1,{TEN_MINUTES},annual"));
    folder.write("trips.jsonl", json_ride(json!({"rentalId": "r-2", "plan": "annual"})));
    folder.farebox("run trips.csv").exits(1).notes("--column \"pricingPlanId=Plan\"");
    folder.farebox("run trips.jsonl").exits(1).notes("--column \"pricingPlanId=plan\"");
    folder.pipe("run -", &folder.read("trips.jsonl")).exits(3).notes("pricingPlanId=plan");
    assert_eq!(folder.json("charges").len(), 0);
    folder
        .farebox("--json run trips.csv --column pricingPlanId= --dry-run")
        .exits(0)
        .reports(json!({"totals": {"EUR": 220}}));
    folder.farebox("run trips.csv trips.jsonl --column pricingPlanId=Plan").exits(0);
    assert_eq!(folder.column("charges", "pricingPlanId"), ["annual", "annual"]);
}

#[test]
fn times_that_a_file_says_are_utc_are_not_read_in_the_settings_zone() {
    let folder = with_example_settings();
    let times = "2026-10-31 23:30,2026-10-31 23:40";
    let mut by_header = folder.command("run header.csv");
    by_header.args(["--column", "startedAt=Start (GMT)", "--column", "endedAt=End (GMT)"]);
    folder.write("header.csv", format!("rentalId,customerId,Start (GMT),End (GMT)\nr-1,c-1,{times}"));
    assert!(by_header.output().unwrap().status.success());
    folder.pipe("run -", &format!("{RIDE_HEADER},Time Zone\nr-2,c-1,{times},UTC")).exits(0);
    assert_eq!(folder.column("charges", "startedAt"), ["2026-10-31T23:30:00Z"; 2]);
}

#[test]
fn invisible_characters_give_nothing_a_second_id() {
    let folder = with_invoice();
    for mark in ['\u{202a}', '\u{202c}', '\u{200e}', '\u{2060}', '\u{ad}', '\u{200d}', '\u{fe0f}', '\u{3164}'] {
        let file = rides(&[(&format!("{mark}r-{mark}1{mark}"), &format!("c-1{mark}"), 20)]);
        folder.pipe("--json run -", &file).exits(0).reports(json!({"charged": 0, "duplicates": 1}));
    }
    let line = json_ride(json!({"rentalId": "\u{200b}r-1", "endedAt": "2026-11-02T08:20:00Z"}));
    folder.pipe("--json run -", &line).exits(0).reports(json!({"duplicates": 1}));
    let payments =
        format!("{PAYMENT_HEADER}\np-1,INV-000001,0.10,EUR\n\u{202a}p-1\u{202c},\u{202a}INV-000001,0.10,EUR");
    folder.pipe("--json payments import -", &payments).exits(0).reports(json!({"applied": 1, "duplicates": 1}));
}

#[test]
fn a_contacts_address_is_whole_and_free_of_a_spreadsheets_marks() {
    let folder = Folder::new();
    let file = "customerId,Street,House Number,Address Line 2,Postcode,City,Country\nc-1,Ring,5.0,Hof,4109.0,nan,DE";
    folder.pipe("customers import -", file).exits(0);
    let contact = json!({"street": "Ring 5, Hof", "postcode": "04109", "city": null});
    folder.farebox("--json customers").exits(0).reports(contact);
}

/// The archive has two months as CSV, a third as a workbook with one bad row, a list of stations, and macOS's litter.
#[test]
fn a_zip_of_trip_files_is_run_as_it_is_published() {
    let folder = Folder::new();
    folder.write("trips.zip", include_bytes!("trips.zip"));
    let ran = folder.farebox("--json run trips.zip --timezone UTC").exits(3);
    assert!(!ran.stderr.contains("MACOSX"));
    let ran = ran.notes("trips.zip/stations.csv is skipped").notes("trips.zip/2026/11.xlsx/Trips, line 5: customerId");
    ran.reports(json!({"charged": 3, "rejected": 1, "unreadColumns": ["Kiosk"], "totals": {"EUR": 200}}));
    assert_eq!(folder.column("charges --rental 3", "endedAt"), ["2026-11-02T08:20:00Z"]);
}

#[test]
fn json_lines_are_run_as_programs_write_them_but_validated_as_the_api_takes_them() {
    let folder = Folder::new();
    let forms = [
        json!({"rentalId": 17}),
        json!({"rentalId": "17", "startedAt": "2026-11-02 08:00:00Z"}),
        json!({"rentalId": "17", "endedAt": "2026-11-02T08:10:00+0000"}),
        json!({"rentalId": "17", "bikeId": ""}),
    ];
    folder.write("rides.jsonl", forms.map(json_ride).join("\n"));
    folder.farebox("--json run rides.jsonl").exits(0).reports(json!({"charged": 1, "duplicates": 3}));
    folder.farebox("validate rides.jsonl").exits(3).prints("4 invalid");
}
