use std::fs;

use serde_json::{Value, json};
use xtask::{check, files, generated};

use crate::{Scratch, assert_fails, push};

fn billing(change: impl FnOnce(&mut Value)) -> Scratch {
    Scratch::new().edit("services/billing.json", change)
}

#[test]
fn descriptors_must_agree_with_the_schemas() {
    let cases = [
        (billing(|it| push(&mut it["publishes"], "BikeLost")), "billing publishes BikeLost, which has no schema"),
        (billing(|it| it["publishes"] = json!(["ChargeCreated"])), "no descriptor publishes ChargeAdjusted"),
        (billing(|it| it["consumes"][0]["major"] = json!(2)), "billing consumes RentalEnded.v2, which has no schema"),
        (billing(|it| push(&mut it["consumes"][0]["reads"], "helmet")), "billing reads helmet, which RentalEnded.v1"),
        (billing(|it| it["name"] = json!("charging")), "billing.json is wrong: its name is charging"),
    ];
    for (scratch, words) in cases {
        assert_fails(check(scratch.root()), words);
    }
}

#[test]
fn descriptors_and_the_asyncapi_file_cannot_disagree() {
    let scratch = billing(|it| push(&mut it["publishes"], "InvoicePaid"));
    assert_fails(check(scratch.root()), "+      - $ref: '#/channels/events/messages/InvoicePaid.v1'");
    generated::write(scratch.root()).unwrap();
    check(scratch.root()).unwrap();

    let path = scratch.root().join("schemas/asyncapi.yaml");
    files::write(&path, &files::read(&path).unwrap().replace("action: send", "action: receive")).unwrap();
    assert_fails(check(scratch.root()), "asyncapi.yaml is out of date");
}

#[test]
fn the_catalog_shows_each_version_with_its_text_escaped_and_keeps_no_old_page() {
    let scratch = Scratch::new();
    let events = scratch.root().join("schemas/events");
    let catalog = scratch.root().join("docs/catalog");
    fs::copy(events.join("RentalEnded.v1.json"), events.join("RentalEnded.v2.json")).unwrap();
    files::write(&catalog.join("BikeLost.html"), "old").unwrap();
    let scratch = scratch.edit("events/RentalEnded.v2.json", |ride| ride["description"] = json!("Under <b> minutes"));
    generated::write(scratch.root()).unwrap();
    let page = files::read(&catalog.join("RentalEnded.html")).unwrap();
    let (second, first) = page.split_once("Version 1").unwrap();
    assert!(second.contains("Version 2") && second.contains("Under &lt;b&gt; minutes"), "{second}");
    assert!(first.contains("index.html#billing") && !second.contains("index.html#billing"), "{page}");
    assert!(!catalog.join("BikeLost.html").exists());
}
