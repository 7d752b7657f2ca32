use serde_json::json;

use crate::harness::{Folder, rides};

/// Customer `a` has INV-000001 over 1.50, and `b` has INV-000002 over 0.50.
fn closed_month() -> Folder {
    let folder = Folder::new();
    folder.write("rides.csv", rides(&[("1", "a", 10), ("2", "a", 20), ("3", "b", 10)]));
    folder.farebox("run rides.csv").exits(0);
    folder.farebox("close 2026-11 --dry-run").exits(0).prints("Would issue 2 invoices").prints("[seller]");
    folder.farebox("--json close 2026-11").exits(0).reports(json!({"issued": 2}));
    folder
}

#[test]
fn a_month_closes_with_no_settings_at_all() {
    let folder = closed_month();
    folder.farebox("--json close 2026-11").exits(0).reports(json!({"issued": 0}));
    folder.farebox("--json invoices --customer b").exits(0).reports(json!({"number": "INV-000002", "customerId": "b",
        "period": "2026-11", "currency": "EUR", "total": 50, "tax": 0, "due": 50, "status": "issued"}));
    folder.farebox("close 2999-01").exits(1).notes("has not ended");
    folder.farebox("close November").exits(2).notes("such as 2026-11");
}

#[test]
fn a_manual_invoice_is_written_paid_and_credited() {
    let folder = closed_month();
    folder.farebox("invoice create fee --customer b --currency EUR").exits(0);
    folder.farebox("invoice add-line fee --description Lock --amount 20").exits(0);
    folder.farebox("invoice issue fee").exits(0).prints("INV-000003");
    folder.farebox("invoice discard fee").exits(1).notes("credit it instead");
    folder.farebox("invoice pay INV-000003 --payment-id p --amount 5.00").exits(0).prints("15.00 EUR due");
    for _ in 0..2 {
        folder.farebox("invoice credit INV-000003 --reason Found --command-id once").exits(0).prints("5.00 EUR owed");
    }
    assert_eq!(folder.column("invoices", "total"), [150, 50, 2000, -2000]);
    let events = ["Drafted", "LineAdded", "Issued", "PaymentRecorded", "Credited", "Paid"];
    assert_eq!(folder.column("invoice history INV-000003", "event"), events);
}

#[test]
fn payments_are_imported_once_as_a_spreadsheet_saves_them() {
    let folder = closed_month();
    folder.write(
        "bank.csv",
        "Payment Id;Invoice Number;Amount;Currency\r\np1;INV-000001;1,50;EUR\r\np2;INV-000009;1,00;EUR\r\n",
    );
    folder
        .farebox("--json payments import bank.csv")
        .exits(3)
        .notes("line 3")
        .reports(json!({"applied": 1, "rejected": 1}));
    folder.farebox("--json payments import bank.csv").exits(3).reports(json!({"applied": 0, "duplicates": 1}));
    assert_eq!(folder.column("invoices", "status"), ["paid", "issued"]);
    assert_eq!(folder.json("quarantine").len(), 1);
    assert_eq!(folder.column("receivables", "due"), [50]);
}

#[test]
fn erased_contact_data_is_nowhere_in_the_store() {
    let folder = Folder::new();
    folder.write(
        "people.csv",
        "customerId,name,email,country\na,Rider Zebra,zebra@example.com,de\nb,Rider Yak,,Atlantis\n",
    );
    folder.farebox("customers import people.csv").exits(3).notes("line 3: country");
    folder.write("update.csv", "customerId,city\na,Köln\n");
    folder.farebox("customers import update.csv").exits(0);
    folder
        .farebox("--json customers")
        .reports(json!({"name": "Rider Zebra", "city": "Köln", "country": "DE", "rides": 0}));
    folder.farebox("customers erase a").exits(0);
    for file in folder.path("farebox-data").read_dir().unwrap() {
        let content = String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).to_lowercase();
        assert!(!content.contains("zebra") && !content.contains("yak"));
    }
}

#[test]
fn a_store_is_exported_imported_and_resumed() {
    let folder = closed_month();
    folder.farebox("export backup.gz").exits(0);
    folder.farebox("export backup.gz").exits(1).notes("exists already");
    folder.farebox("--data new import backup.gz").exits(0).prints("resume --last-number INV-000002");
    folder.farebox("--data new audit").exits(0).prints("0 differences");
    folder.farebox("--data new resume --last-number INV-000002").exits(0);
    assert_eq!(folder.json("--data new invoices"), folder.json("invoices"));
    assert_eq!(folder.json("--data new report 2026-11"), folder.json("report 2026-11"));
}

#[test]
fn a_command_for_a_local_store_cannot_reach_a_stack() {
    Folder::new().farebox("--data here charges --stack prod").exits(2).notes("--data");
}

#[test]
fn history_that_a_close_has_taken_cannot_be_reopened() {
    let folder = Folder::new();
    folder.write("rides.csv", rides(&[("1", "a", 10)]));
    folder.write("first.toml", "invoicing.from = '2026-11'");
    folder.write("earlier.toml", "invoicing.from = '2026-10'");
    for command in ["config apply first.toml", "run rides.csv", "close 2026-11"] {
        folder.farebox(command).exits(0);
    }
    folder.farebox("config apply earlier.toml").exits(1).notes("keep from = \"2026-11\"");
}

#[test]
fn a_declined_payment_is_no_money_whatever_its_column_is_called() {
    let folder = closed_month();
    folder.write("bank.csv", "paymentId,invoiceNumber,amount,currency,State\np1,INV-000001,1.50,EUR,Declined\n");
    folder.farebox("payments import bank.csv").exits(0);
    let line = json!({"paymentId": "p2", "invoiceNumber": "INV-000002", "amount": 50, "currency": "EUR", "Status": "declined"});
    folder.pipe("payments import -", &line.to_string()).exits(0);
    assert_eq!(folder.column("invoices", "due"), [150, 50]);
}

#[test]
fn a_command_id_that_is_used_again_for_another_command_is_no_success() {
    let folder = closed_month();
    folder.farebox("invoice pay INV-000001 --payment-id p1 --amount 1 --command-id same").exits(0);
    folder
        .farebox("invoice pay INV-000001 --payment-id p2 --amount 0.50 --command-id same")
        .exits(1)
        .notes("different");
    folder.farebox("--data mistyped audit").exits(1).notes("no store");
}

#[test]
fn a_correction_that_was_accepted_by_mistake_can_be_undone() {
    let folder = closed_month();
    folder.pipe("run -", &rides(&[("3", "stranger", 10)])).exits(3);
    let id = folder.column("quarantine", "id").remove(0);
    folder.farebox(&format!("quarantine accept {}", id.as_str().unwrap())).exits(0);
    folder.farebox("--json adjust 3 --first-ride --reason Mistake").exits(0).reports(json!({"customerId": "b"}));
    assert_eq!(folder.column("customers", "rides"), [2, 1]);
}
