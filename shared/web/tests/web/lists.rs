use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use farebox_contract::fingerprint;
use farebox_operations::queries;
use farebox_testkit::ride;
use serde_json::{Value, json};

use crate::Served;

fn in_month(month: u8, rental: &str, customer: &str) -> Value {
    serde_json::from_str(&ride(rental, customer, 60).to_string().replace("2026-11", &format!("2026-{month:02}")))
        .unwrap()
}

async fn adjust(served: &Served, rental: &str) {
    let body = json!({"amount": 10, "currency": "EUR", "reason": "r", "author": "a"});
    assert_eq!(served.send(&format!("POST /v1/charge/adjustments?rentalId={rental}"), body).await.status, 200);
}

#[tokio::test]
async fn pages_of_any_size_give_each_of_a_customers_charges_once() {
    let served = Served::locally();
    served
        .report((0..9).map(|n| in_month(9 + n % 3, &format!("r-{n}"), "c-1")).chain([ride("other", "c-2", 60)]))
        .await;
    adjust(&served, "r-0").await;
    for correction in [in_month(11, "r-1", "c-1"), in_month(11, "r-2", "c-2")] {
        served.send("POST /v1/events", correction).await;
        let accept = format!("POST /v1/quarantine/accept?id={}", served.world.quarantined().await[0].id);
        assert_eq!(served.send(&accept, json!({"reason": "r", "author": "a"})).await.status, 200);
    }
    for limit in 1..=14 {
        let mut rentals = served.all(&format!("/v1/charges?customerId=c-1&limit={limit}"), "rentalId").await;
        rentals.sort_by_key(Value::to_string);
        assert_eq!(rentals, [0, 1, 3, 4, 5, 6, 7, 8].map(|n| format!("r-{n}")), "limit {limit}");
        assert_eq!(served.all(&format!("/v1/charges?limit={limit}"), "rentalId").await.len(), 10);
        assert_eq!(served.all(&format!("/v1/customers?limit={limit}"), "rides").await, [8, 2]);
    }
}

#[tokio::test]
async fn lines_are_paged_across_their_stored_pages() {
    let served = Served::locally();
    served.report((0..310).map(|n| ride(&format!("r-{n}"), "c-1", 60))).await;
    served.close_november().await;
    for limit in [7, 149, 150, 200] {
        let lines = served.all(&format!("/v1/invoice/lines?invoice=INV-000001&limit={limit}"), "ride").await;
        let whole = queries::invoice_details(&served.farebox, "INV-000001").await.unwrap().lines;
        assert_eq!(lines, Vec::from_iter(whole.iter().map(|line| json!(line)["ride"].take())));
    }
}

#[tokio::test]
async fn a_cursor_leads_only_through_its_own_list() {
    let served = Served::locally();
    served.report((0..4).map(|n| ride(&format!("r-{n}"), &format!("c-{}", n % 2), 60))).await;
    adjust(&served, "r-0").await;
    let cursor = served.get("/v1/charges?customerId=c-1&limit=1").await.json["nextCursor"].as_str().unwrap().to_owned();
    let sealed = |place: Value| {
        let place = BASE64_URL_SAFE_NO_PAD.encode(place.to_string());
        format!("{}.{place}", &fingerprint(&[&fingerprint(&["billing", "charge#"]), &place])[..12])
    };
    let from_r2 = served.get(&format!("/v1/charges?cursor={}", sealed(json!(["charge#r-2", ""])))).await;
    assert_eq!(from_r2.json["items"][0]["rentalId"], "r-3");
    for uri in [
        format!("/v1/charges?customerId=c-0&cursor={cursor}"),
        format!("/v1/invoices?customerId=c-1&cursor={cursor}"),
        format!("/v1/charges?customerId=c-1&cursor={cursor}A"),
        "/v1/quarantine?cursor=".to_owned(),
        format!("/v1/charges?cursor={}", sealed(json!(["adjustment#", ""]))),
        format!("/v1/charges?cursor={}", sealed(json!(["", ""]))),
        format!("/v1/charges?cursor={}", sealed(json!(["charge#".repeat(300), ""]))),
    ] {
        assert_eq!(served.get(&uri).await.problem(), (400, "cursor"), "{uri}");
    }
}

#[tokio::test]
async fn large_entries_make_short_pages() {
    let served = Served::locally();
    for n in 0..14 {
        served.send("POST /v1/events", json!({"n": n, "padding": "x".repeat(250_000)})).await;
    }
    assert_eq!(served.all("/v1/quarantine?limit=200", "id").await.len(), 14);
}

#[tokio::test]
async fn a_search_with_one_match_leads_to_it() {
    let served = Served::locally();
    served.report([ride("r-1", "anna", 60), ride("r-2", "anton", 60)]).await;
    served.close_november().await;
    let invoice = "/invoice?id=INV-000002";
    for (text, page) in
        [("ann", "/customer?id=anna"), ("+r-2+", "/ride?id=r-2"), ("inv-000002", invoice), ("2", invoice)]
    {
        assert_eq!(served.get(&format!("/search?q={text}")).await.headers["location"], page);
    }
    let several = served.get("/search?q=an").await.text;
    assert!(several.contains("anna") && several.contains("anton"));
}
