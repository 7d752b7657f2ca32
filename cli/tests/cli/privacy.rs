//! Erasing, contact data, and what quarantine keeps.

use serde_json::{Value, json};

use crate::harness::{Folder, rides};

const TRIPS: &str = "rentalId,customerId,startedAt,endedAt,bikeId,name,address\n";
const PAYMENTS: &str = "paymentId,invoiceNumber,amount,currency\n";

fn is_stored(folder: &Folder, text: &str) -> bool {
    let files = folder.path("farebox-data").read_dir().unwrap();
    files.map(|file| std::fs::read(file.unwrap().path()).unwrap()).any(|it| String::from_utf8_lossy(&it).contains(text))
}

/// The customer `1` has INV-000001 over 0.50, and the customer `2` has INV-000002.
fn invoiced() -> Folder {
    let folder = Folder::new();
    folder.pipe("customers import -", "customerId,name\n1,Zebra\n2,Yak\n").exits(0);
    folder.pipe("run -", &rides(&[("r-1", "1", 10), ("r-2", "2", 10)])).exits(0);
    folder.farebox("close 2026-11").exits(0);
    folder
}

fn entries_of(folder: &Folder, customer: &str) -> Vec<Value> {
    folder.json(&format!("quarantine --customer {customer}"))
}

#[test]
fn erasing_clears_every_kind_of_rejected_ride_and_leaves_another_customers() {
    let folder = invoiced();
    for (customer, name) in [("1", "Zebra"), ("2", "Yak")] {
        let rows = [
            format!("a{customer},{customer},2026-11-02T09:00:00Z,2026-11-02T08:00:00Z,1,{name},{name} Road"),
            format!("b{customer},{customer},2026-02-31T08:00:00Z,2026-11-02T08:00:00Z,1,{name},{name} Road"),
            format!("c{customer},{customer},2026-11-02T08:00:00Z,{name} Road,1,{name},{name} Road"),
            format!("d{customer},{customer},2026-11-02T08:00:00Z,2026-11-02T08:10:00Z,1,{name},{name} Road, 7"),
        ];
        let sound = "r-1,1,2026-11-02T08:00:00Z,2026-11-02T08:10:00Z,1,,";
        folder.pipe("run -", &format!("{TRIPS}{sound}\n{}\n", rows.join("\n"))).exits(3);
        let ride = json!({"rentalId": "e", "customerId": customer, "startedAt": "2026-11-02T08:00:00Z",
            "endedAt": format!("{name} Road"), "rider": {"address": format!("{name} Road")}});
        let cut_short = format!(r#"{{"rentalId": "f", "customerId": "{customer}", "address": "{name} Road"#);
        folder.pipe("run -", &format!("{ride}\n{cut_short}\n")).exits(3);
    }
    let others = entries_of(&folder, "2");
    assert_eq!((entries_of(&folder, "1").len(), others.len()), (6, 6));
    folder.farebox("--json customers erase 1 --force").exits(0).reports(json!({"redacted": 6}));
    assert!(!is_stored(&folder, "Zebra Road"));
    assert_eq!((entries_of(&folder, "1").len(), entries_of(&folder, "2")), (6, others));
    folder.farebox("--json quarantine --rental b1").prints("2026-02-31T08:00:00Z");
}

#[test]
fn a_rejected_payment_belongs_to_the_customer_of_its_invoice_and_is_no_ride() {
    let folder = invoiced();
    let payment = |id, number, currency, iban| {
        json!({"specversion": "1.0", "id": id, "source": "bank", "iban": iban,
        "type": "PaymentProcessed", "time": "2026-12-01T08:00:00Z", "dataversion": "1.0.0", "category": "integration",
        "data": {"paymentId": id, "invoiceNumber": number, "amount": 50, "currency": currency, "status": "approved",
            "iban": iban}})
    };
    let events = [
        payment("p-1", "inv-000001", "USD", "IBAN-OF-ONE"),
        payment("p-2", "INV-000001", "IBAN-OF-ONE", "IBAN-OF-ONE"),
        payment("p-3", "INV-000002", "USD", "IBAN-OF-TWO"),
    ];
    folder.pipe("run -", &events.map(|event| event.to_string()).join("\n")).exits(3);
    folder
        .pipe("payments import -", &format!("{PAYMENTS}p-4,INV-000001,IBAN-OF-ONE,EUR\np-5,INV-000002,x,EUR\n"))
        .exits(3);
    assert_eq!(entries_of(&folder, "1").len(), 3);
    folder.farebox("customers erase 1 --force").exits(0);
    assert!(!is_stored(&folder, "IBAN-OF-ONE") && is_stored(&folder, "IBAN-OF-TWO"));
    assert_eq!(folder.column("close 2026-11 --dry-run", "quarantined"), [0]);
}

#[test]
fn erasing_tells_of_unbilled_rides_and_debt_before_it_acts() {
    let folder = invoiced();
    folder.pipe("run -", &rides(&[("late", "1", 10)])).exits(0);
    folder
        .farebox("customers erase 1")
        .exits(1)
        .notes("unbilled rides (1)")
        .notes("a debt of 0.50 EUR")
        .notes("--force");
    assert_eq!(folder.column("customers --customer 1", "name"), ["Zebra"]);
    folder.pipe("payments import -", &format!("{PAYMENTS}p-1,INV-000002,0.50,EUR\n")).exits(0);
    folder.farebox("customers erase 2").exits(0).prints("Erased");
}

#[test]
fn an_import_does_not_revive_an_erased_customer_unasked() {
    let folder = Folder::new();
    folder.write("people.csv", "customerId,name\na,Zebra\nb,Yak\n");
    folder.farebox("customers import people.csv").exits(0);
    folder.farebox("customers erase a").exits(0);
    folder.farebox("customers import people.csv").exits(3).notes("line 2").notes("--revive");
    assert!(!is_stored(&folder, "Zebra"));
    folder.farebox("customers import people.csv --revive a").exits(0);
    folder.farebox("customers import people.csv").exits(0);
    assert_eq!(folder.column("customers", "name"), ["Zebra", "Yak"]);
}

#[test]
fn a_dry_run_of_contacts_stores_nothing() {
    let folder = Folder::new();
    let people = "customerId,email\na,a@example.com\nb,fritz(at)x\n";
    let ran = folder.pipe("--json customers import - --dry-run", people).exits(3);
    ran.notes("line 3: email").reports(json!({"read": 2, "imported": 1, "rejected": 1}));
    assert!(!folder.path("farebox-data").exists());
    folder.pipe("customers import -", "customerId\nz\n").exits(0);
    folder.pipe("customers import - --dry-run", people).exits(3).prints("Would import 1 contact");
    assert_eq!(folder.column("customers", "customerId"), ["z"]);
}

#[test]
fn a_country_may_be_a_name_or_three_letters() {
    let folder = Folder::new();
    let written = ["Germany", "deu", "XK", "United Kingdom", "The Netherlands", "USA", "Türkiye", "Turkiye", "na"];
    let rows: String = written.iter().enumerate().map(|(id, country)| format!("{id},{country}\n")).collect();
    folder.pipe("customers import -", &format!("customerId,country\n{rows}")).exits(0);
    assert_eq!(folder.column("customers", "country"), ["DE", "DE", "XK", "GB", "NL", "US", "TR", "TR", "NA"]);
    folder.pipe("--json customers import -", "customerId,country\nx,380\ny,Korea\n").reports(json!({"rejected": 2}));
}

#[test]
fn oversized_rows_that_begin_alike_are_an_entry_each_with_their_true_size() {
    let folder = Folder::new();
    let rows = ["a", "b", "c"].map(|end| format!(r#"{{"note": "{}{end}"}}"#, "x".repeat(300 * 1024)));
    folder.pipe("run -", &rows.join("\n")).exits(3);
    let entries = folder.json("quarantine");
    assert_eq!(entries.len(), 3);
    for entry in entries {
        assert_eq!(entry["bytes"], rows[0].len());
        assert_eq!(entry["text"], rows[0][..256 * 1024]);
    }
}

#[test]
fn a_template_that_nests_too_deeply_is_refused() {
    let folder = Folder::new();
    folder.write("settings.toml", "notifications.wording.de = 'de.toml'");
    let apply = |template: &str| {
        folder.write("de.toml", format!("receipt.sms = '{template}'"));
        folder.farebox("config apply settings.toml")
    };
    for link in ["+1", "|int", ".a", "[0]", "()", " or 1", " if 1", "~1", "**1", "<1"] {
        apply(&format!("{{{{ 1{} }}}}", link.repeat(50_000))).exits(1).notes("receipt.sms: the tag in line 1 has more");
    }
    for opening in ["-", "not ", "(", "["] {
        apply(&format!("{{{{ {}1 }}}}", opening.repeat(50_000))).exits(1).notes("operators");
    }
    apply(&format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(20_000))).exits(1).notes("`elif`");
    apply(&format!("{}{{{{ name }}}}", "{%set name=[name]%}".repeat(15_000))).exits(1).notes("`set` and `with`");
    apply("{% set n = namespace() %}{% set n.x = n %}{{ n }}").exits(1).notes("`namespace`");
    apply(&"{% if 1 %}".repeat(20_000)).exits(1).notes("recursion");
    apply(&format!("{{{{ 1{} }}}}", "+1".repeat(200))).exits(0);
}
