use serde_json::json;

use crate::harness::{Folder, rides};

fn with_charges(trips: &[(&str, &str, u32)]) -> Folder {
    let folder = Folder::new();
    folder.pipe("run -", &rides(trips)).exits(0);
    folder
}

#[test]
fn lists_have_their_promised_fields() {
    let folder = with_charges(&[("r-1", "c-1", 20)]);
    folder.farebox("--json charges").reports(json!({"rentalId": "r-1", "customerId": "c-1", "amount": 100,
        "currency": "EUR", "startedAt": "2026-11-02T08:00:00Z", "endedAt": "2026-11-02T08:20:00Z"}));
    folder.farebox("--json customers").reports(json!({"customerId": "c-1", "rides": 1}));
}

#[test]
fn filters_combine_and_days_are_those_of_the_settings_zone() {
    let folder = with_charges(&[("r-1", "c-1", 10), ("r-2", "c-1", 40), ("r-3", "c-2", 40)]);
    // In Tokyo this ride ends just after midnight.
    folder.pipe("run -", &rides(&[("r-4", "c-2", 10)]).replace("T08", "T15")).exits(0);
    folder.write("farebox.toml", "timezone = 'Asia/Tokyo'");
    folder.farebox("config apply").exits(0);
    let rentals = |filter| folder.column(&format!("charges {filter}"), "rentalId");
    assert_eq!(rentals("--customer c-1"), ["r-1", "r-2"]);
    assert_eq!(rentals("--rental r-3"), ["r-3"]);
    assert!(rentals("--rental r-3 --customer c-1").is_empty());
    assert_eq!(rentals("--from 2026-11-03"), ["r-4"]);
    assert_eq!(rentals("--from 2026-11-02 --to 2026-11-02 --customer c-2"), ["r-3"]);
    folder.farebox("charges --rental r-4").prints("ENDED (Asia/Tokyo)").prints("2026-11-03 00:10:00");
    folder.farebox("charges --rental r-4 --format csv").prints("2026-11-03T00:10:00+09:00");
}

#[test]
fn exported_text_never_starts_a_formula_and_reads_back_the_same() {
    let folder = with_charges(&[("=1+1", "@home", 10), ("-2", "+49", 10)]);
    let export = folder.farebox("charges --format csv").exits(0).prints("'=1+1,'@home,").prints("'-2,'+49,");
    folder.farebox("customers --format csv").prints("'@home,1");
    // The export names the plan, which the first file left to the default.
    folder.pipe("--json run - --column pricingPlanId=", &export.stdout).exits(0).reports(json!({"duplicates": 2}));
}

#[test]
fn an_id_cannot_steer_the_terminal_or_forge_a_line() {
    let folder = Folder::new();
    let ride = json!({"rentalId": "r\u{1b}[2J\n1", "customerId": "c-1",
        "startedAt": "2026-11-02T08:00:00Z", "endedAt": "2026-11-02T08:20:00Z"});
    folder.pipe("run -", &ride.to_string()).exits(0);
    folder.farebox("charges").prints(r"r\u{1b}[2J\n1");
}

#[test]
fn an_adjustment_shows_in_the_list_with_its_reason() {
    let folder = with_charges(&[("r-1", "c-1", 50)]);
    folder.farebox("adjust r-1 --amount 0.5 --reason undocked").exits(0).prints("now costs 0.50 EUR; it was 2.00 EUR");
    folder.farebox("adjust r-1 --amount 0.50 --reason again").exits(0).prints("already costs");
    for (amount, words) in [("1,50", "like 1.50"), ("0.505", "too many decimals"), ("-1", "cannot be negative")] {
        folder.farebox(&format!("adjust r-1 --amount {amount} --reason x")).exits(1).notes(words);
    }
    folder.farebox("adjust r-2 --amount 1 --reason x").exits(1).notes("has no charge");
    assert_eq!(folder.column("charges", "amount"), [50]);
    folder.farebox("charges").prints("2.00 EUR → 0.50 EUR: undocked (support, ");
}

#[test]
fn a_list_goes_on_past_its_first_page() {
    let ids: Vec<_> = (0..2100).map(|number| format!("{number:04}")).collect();
    let trips: Vec<_> = ids.iter().map(|id| (id.as_str(), id.as_str(), 10)).collect();
    let folder = with_charges(&trips);
    folder.pipe("customers import -", "customerId,name\n0001,Rider\nwalker,Walker\n").exits(0);
    folder.farebox("close 2026-11").exits(0);
    assert_eq!(folder.column("charges", "rentalId"), ids);
    assert_eq!(folder.column("invoices", "customerId"), ids);
    assert_eq!(folder.column("customers", "customerId"), [ids, vec!["walker".into()]].concat());
}

#[test]
fn an_invoice_command_has_its_author_and_a_refusal_its_code() {
    let folder = with_charges(&[("r-1", "c-1", 10)]);
    folder.farebox("invoice create fee --customer c-1 --currency EUR").exits(0);
    folder.farebox("--author ada invoice add-line fee --description Fee --amount 5").exits(0);
    folder.farebox("invoice issue fee --author bob").exits(0);
    assert_eq!(folder.column("invoice history fee", "author"), ["support", "ada", "bob"]);
    let refused =
        folder.farebox("--json invoice credit fee --line 9 --reason x").exits(1).notes("`farebox invoice show`");
    let error: serde_json::Value = serde_json::from_str(refused.stderr.lines().last().unwrap()).unwrap();
    assert_eq!(error["code"], "unknown-line");
    assert_eq!(refused.stdout, "");
}
