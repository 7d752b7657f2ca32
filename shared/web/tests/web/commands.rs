use axum::Extension;
use farebox_platform::quarantine;
use farebox_testkit::ride;
use farebox_web::{Caller, behind_gateway};
use serde_json::{Value, json};

use crate::{Reply, Served};

async fn invoiced() -> Served {
    let served = Served::locally();
    served.report([ride("r-1", "c-1", 901), ride("r-2", "c-1", 60), ride("r-3", "c-2", 60)]).await;
    served.close_november().await;
    served
}

async fn command(served: &Served, key: &str, invoice: &str, command: &Value) -> Reply {
    served.with(&format!("POST /v1/invoice/commands?invoice={invoice}"), &[("idempotency-key", key)], command).await
}

#[tokio::test]
async fn a_key_answers_one_request() {
    let served = invoiced().await;
    let credit = |line| json!({"type": "credit", "line": line, "reason": "flat tyre"});
    let first = command(&served, "k-1", "INV-000001", &credit(1)).await;
    assert_eq!((first.status, &first.json["number"]), (200, &json!("INV-000003")));
    assert_eq!(command(&served, "k-1", "INV-000001", &credit(1)).await.json, first.json);
    assert_eq!(command(&served, "k-1", "INV-000001", &credit(2)).await.problem(), (422, "Idempotency-Key"));
    assert_eq!(command(&served, "k-1", "INV-000002", &credit(1)).await.problem(), (422, "Idempotency-Key"));
    assert_eq!(command(&served, "k-2", "INV-000001", &credit(1)).await.problem(), (409, ""));
    assert_eq!(command(&served, "k-2", "INV-000001", &credit(1)).await.problem(), (409, ""));
    assert_eq!(served.all("/v1/invoices?limit=2", "number").await, ["INV-000003", "INV-000002", "INV-000001"]);
}

#[tokio::test]
async fn a_wrong_request_names_its_field() {
    let served = invoiced().await;
    for (wrong, field) in [
        (json!({"type": "credit", "lines": 1, "reason": "r"}), "lines"),
        (json!({"type": "credit", "line": "1", "reason": "r"}), "line"),
        (json!({"type": "credit"}), "reason"),
        (json!({"type": "refund"}), "type"),
        (
            json!({"type": "recordPayment", "paymentId": "p", "amount": 1, "currency": "XYZ", "status": "approved"}),
            "currency",
        ),
        (json!({"type": "addLine", "description": "d", "amount": 1.5}), "amount"),
    ] {
        assert_eq!(command(&served, "k-1", "INV-000001", &wrong).await.problem(), (400, field), "{wrong}");
    }
    let keyless = served.send("POST /v1/invoice/commands?invoice=INV-000001", json!({"type": "issue"})).await;
    assert_eq!(keyless.problem(), (400, "Idempotency-Key"));
    for (uri, field) in [
        ("quote", "seconds"),
        ("quote?seconds=x", "seconds"),
        ("charges?customer=c-1", "customer"),
        ("charges?limit=0", "limit"),
    ] {
        assert_eq!(served.get(&format!("/v1/{uri}")).await.problem(), (400, field), "{uri}");
    }
    assert_eq!(served.send("PUT /v1/events", "").await.problem(), (405, ""));
    assert_eq!(served.get("/v1/nothing").await.problem(), (404, ""));
}

#[tokio::test]
async fn an_adjustment_is_in_minor_units_of_the_charges_currency() {
    let served = invoiced().await;
    let adjust = async |currency| {
        let body = json!({"amount": 30, "currency": currency, "reason": "flat tyre", "author": "support"});
        served.send("POST /v1/charge/adjustments?rentalId=r-1", body).await
    };
    assert_eq!(adjust("JPY").await.problem(), (400, "currency"));
    for _ in 0..2 {
        let charge = adjust("EUR").await.json;
        assert_eq!((&charge["amount"], charge["adjustments"].as_array().unwrap().len()), (&json!(30), 1));
    }
}

#[tokio::test]
async fn contact_data_is_merged_and_erased() {
    let served = invoiced().await;
    served.send("PATCH /v1/customer/contact", json!({"customerId": "c-1", "name": "A", "city": "B"})).await;
    let merged = served.send("PATCH /v1/customer/contact", json!({"customerId": "c-1", "city": ""})).await.json;
    assert_eq!([&merged["name"], &merged["city"], &merged["rides"]], [&json!("A"), &Value::Null, &json!(2)]);
    let in_debt = served.send("DELETE /v1/customer/contact?customerId=c-1", "").await;
    assert!(in_debt.status == 409 && in_debt.text.contains("a debt of"), "{}", in_debt.text);
    assert_eq!(served.send("DELETE /v1/customer/contact?customerId=c-1&force=true", "").await.status, 204);
    let again = json!({"customerId": "c-1", "name": "A"});
    assert_eq!(served.send("PATCH /v1/customer/contact", again.clone()).await.status, 409);
    assert_eq!(served.get("/v1/customer?customerId=c-1").await.json["name"], Value::Null);
    assert_eq!(served.send("PATCH /v1/customer/contact?revive=true", again).await.json["name"], "A");
    let no_address = json!({"customerId": "c-1", "email": "fritz(at)x"});
    assert_eq!(served.send("PATCH /v1/customer/contact", no_address).await.problem().1, "email");
}

#[tokio::test]
async fn a_customer_who_has_only_a_draft_is_found() {
    let served = Served::locally();
    command(&served, "k-1", "fee", &json!({"type": "createDraft", "customerId": "c-9", "currency": "EUR"})).await;
    assert_eq!(served.get("/search?q=c-9").await.headers["location"], "/customer?id=c-9");
    assert!(served.get("/customer?id=c-9").await.text.contains("/invoice?id=fee"));
    assert_eq!(served.get("/invoice?id=fee").await.status, 200);
}

#[tokio::test]
async fn a_refusal_has_its_code_and_each_interface_its_own_remedy() {
    let served = invoiced().await;
    for _ in 0..2 {
        let refused = command(&served, "k-1", "INV-000001", &json!({"type": "credit", "line": 9, "reason": "r"})).await;
        assert_eq!(refused.json["code"], "unknown-line");
        assert!(refused.text.contains("/v1/invoice/lines"), "{}", refused.text);
    }
    assert_eq!(
        command(&served, "k-1", "INV-000001", &json!({"type": "issue"})).await.json["code"],
        "command-id-reused"
    );
    assert_eq!(served.get("/v1/quote").await.json["code"], "invalid-input");
    let api = served.get("/v1/invoice/pdf?invoice=INV-000001").await;
    assert_eq!(api.json["code"], "details-missing");
    assert!(api.text.contains("PATCH /v1/customer/contact") && !api.text.contains("farebox "), "{}", api.text);
    let console = served.get("/invoice/pdf?id=INV-000001").await.text;
    assert!(console.contains("farebox customers import") && !console.contains("/v1/"), "{console}");
    let schemas = served.get("/v1/openapi.json").await.json["components"]["schemas"].take();
    assert!(schemas["Code"]["enum"].as_array().unwrap().contains(&json!("details-missing")));
}

#[tokio::test]
async fn only_a_conflict_can_be_accepted_whatever_the_reasons_say() {
    let served = invoiced().await;
    let mut unknown_plan = ride("r-9", "c-1", 60);
    unknown_plan["pricingPlanId"] = json!("quarantine accept");
    served.send("POST /v1/events", unknown_plan).await;
    assert!(!served.get("/quarantine").await.text.contains("Accept…"));

    let conflict = served.send("POST /v1/events", ride("r-1", "c-1", 60)).await;
    assert_eq!(conflict.json["results"][0]["code"], "ride-conflict");
    for entry in served.world.quarantined().await {
        quarantine::rewrite(&*served.world.sqlite, &entry.id, &entry.with_reason("other words")).await.unwrap();
    }
    for entry in served.get("/v1/quarantine").await.json["items"].as_array().unwrap() {
        assert_eq!(entry["acceptable"], entry["rentalId"] == "r-1", "{entry}");
    }
    assert_eq!(served.get("/quarantine").await.text.matches("Accept…").count(), 1);
}

#[tokio::test]
async fn the_history_names_who_gave_each_command() {
    let mut served = invoiced().await;
    let credit = |line| json!({"type": "credit", "line": line, "reason": "flat tyre"});
    command(&served, "k-1", "INV-000001", &credit(1)).await;
    served.send("POST /invoice?id=INV-000001", "key=k-2&what=2&reason=r&author=Ada").await;
    let authors = served.all("/v1/invoice/history?invoice=INV-000001&limit=1", "author").await;
    assert_eq!(authors.first(), Some(&Value::Null));
    assert!(authors.contains(&json!("api")) && authors.contains(&json!("Ada")), "{authors:?}");
    assert!(served.get("/invoice?id=INV-000001").await.text.contains("<bdi>Ada</bdi>"));

    let arn = "arn:aws:sts::111122223333:assumed-role/support/bob";
    served.router = behind_gateway(served.farebox.clone()).layer(Extension(Caller(arn.into())));
    command(&served, "k-3", "INV-000002", &credit(1)).await;
    assert_eq!(served.all("/v1/invoice/history?invoice=INV-000002", "author").await.last(), Some(&json!(arn)));
}
