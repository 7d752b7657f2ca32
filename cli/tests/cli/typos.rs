//! Slips that could not be taken back once they were on an invoice.

use crate::harness::{Folder, rides};

#[test]
fn a_pass_that_the_settings_do_not_list_bills_no_ride() {
    let folder = Folder::with_examples();
    folder.write("examples/farebox.toml", folder.read("examples/farebox.toml").replace("passes = [\"annual\"]", ""));
    folder.farebox("config apply examples/farebox.toml").exits(0).notes("annual");
    let ride = "rentalId,customerId,startedAt,endedAt,pricingPlanId\nr,c,2026-11-02T08:00Z,2026-11-02T08:10Z,annual\n";
    folder.pipe("run -", ride).exits(3).notes("under passes");
    assert_eq!(folder.json("charges").len(), 0);
}

#[test]
fn a_payment_whose_point_may_mark_thousands_is_not_recorded() {
    let folder = Folder::new();
    folder.pipe("run -", &rides(&[("r-1", "c-1", 20)])).exits(0);
    folder.farebox("close 2026-11").exits(0);
    folder.farebox("invoice pay INV-000001 --payment-id p --amount 1.000").exits(1).notes("write 1000.00");
    assert_eq!(folder.column("invoices", "due"), [100]);
}

#[test]
fn a_draft_for_an_unknown_customer_is_pointed_out_and_not_issued() {
    let folder = Folder::new();
    folder.farebox("invoice create lost --customer c-O1 --currency EUR").exits(0).notes("Check the id");
    folder.farebox("invoice add-line lost --description Bike --amount 250").exits(0);
    folder.farebox("invoice issue lost").exits(1).notes("discard the draft");
}

#[test]
fn a_ride_from_a_clock_that_was_never_set_is_not_charged() {
    let folder = Folder::new();
    for day in ["0000-01-01", "1970-01-01"] {
        let ride = format!(
            r#"{{"rentalId": "r", "customerId": "c", "startedAt": "{day}T08:00:00Z", "endedAt": "{day}T08:10:00Z"}}"#
        );
        folder.pipe("run -", &ride).exits(3).notes("before 1990");
    }
}
