use farebox_contract::{Code, CommandStatus};
use farebox_customers::{Contact, Update};
use farebox_invoicing::{Commands, Handled, Invoicing, Request, Status};
use farebox_platform::Actor;
use farebox_platform::delivery::{Outcome, deliver};
use farebox_testkit::Mishap;
use serde_json::{Value, json};

use crate::office::{Office, Vary, charge, payment};

fn create() -> Value {
    json!({"type": "createDraft", "customerId": "c", "currency": "EUR"})
}

fn add_line() -> Value {
    json!({"type": "addLine", "description": "Lost bike", "amount": 25_000, "taxable": true})
}

fn request(id: &str, invoice: &str, command: Value) -> Request {
    serde_json::from_value(json!({"commandId": id, "invoice": invoice, "command": command})).unwrap()
}

async fn set_contact(office: &Office, name: &str, city: Option<&str>) {
    let contact =
        Contact { customer_id: "c".into(), name: Some(name.into()), city: city.map(Into::into), ..Contact::default() };
    farebox_customers::update(&office.world.platform, &[Update::new(contact).unwrap()]).await.unwrap();
}

#[tokio::test]
async fn a_manual_invoice_shares_the_number_sequence_and_is_listed_by_the_very_next_read() {
    let office = Office::with_invoice("[invoicing]\ntax_percent = 19", &[100]).await;
    for (command, status) in
        [(create(), Status::Draft), (add_line(), Status::Draft), (json!({"type": "issue"}), Status::Issued)]
    {
        office.command("lost-bike", command).await;
        assert_eq!(office.invoicing.invoices_of("c").await.unwrap()[1].status, status);
    }
    assert_eq!(office.totals().await, [100, 29_750]);
}

#[tokio::test]
async fn a_repeated_command_id_gets_the_first_result_also_after_a_lost_answer() {
    let office = Office::new("").await;
    office.command("draft", create()).await;
    office.world.store.script([Mishap::AnswerLost]);
    office.command_as("once", "draft", add_line()).await.unwrap_err();
    let again = office.command_as("once", "draft", add_line()).await.unwrap();
    assert_eq!(again.status, CommandStatus::Accepted);
    assert_eq!(office.invoicing.invoices_of("c").await.unwrap()[0].total, 25_000);
    assert_eq!(office.published_types().await, ["InvoiceCommandCompleted"; 2]);
}

#[tokio::test]
async fn a_refusal_says_why_is_published_and_uses_no_number() {
    let office = Office::new("").await;
    office.command("draft", create()).await;
    let refused = office.command("draft", json!({"type": "issue"})).await;
    assert!(refused.reason.unwrap().contains("add a line"));
    assert_eq!(office.invoicing.history("draft").await.unwrap().len(), 1);
    assert_eq!(office.published().await[1]["data"]["status"], "refused");
    office.send([charge("r", "c", 1)]).await;
    assert_eq!(office.close("2026-11").await.unwrap().first_number.unwrap().as_str(), "INV-000001");
}

#[tokio::test]
async fn a_drafts_id_cannot_be_taken_for_another_invoice() {
    let office = Office::new("").await;
    assert_eq!(office.command("inv-000007", create()).await.status, CommandStatus::Refused);
    assert!(office.command_as("x", "usage-2026-11", create()).await.is_err());
}

#[tokio::test]
async fn commands_at_once_on_one_invoice_all_count() {
    let office = Office::new("").await;
    office.command("draft", create()).await;
    futures::future::join_all((0..4).map(|_| office.command("draft", add_line()))).await;
    assert_eq!(office.invoicing.invoices_of("c").await.unwrap()[0].total, 100_000);
}

#[tokio::test]
async fn the_queue_quarantines_a_misspelt_key_and_keeps_its_order_after_a_fault() {
    let office = Office::new("").await;
    let commands = [json!({"type": "credit", "lien": 1, "reason": "x"}), create(), add_line()];
    let batch =
        commands.iter().enumerate().map(|(n, it)| json!({"commandId": n.to_string(), "invoice": "d", "command": it}));
    office.world.store.script([Mishap::None, Mishap::Throttled]);
    let delivered = deliver(&Commands(office.invoicing.clone()), batch.map(|it| it.to_string()).collect()).await;
    assert!(matches!(&delivered[0].outcome, Outcome::Rejected(reason) if reason.problem.contains("lien")));
    assert!(delivered[1].outcome.needs_retry() && delivered[2].outcome.needs_retry());
    assert_eq!(office.published().await, Vec::<Value>::new());
}

#[tokio::test]
async fn payments_are_recorded_once_and_announced() {
    let office = Office::with_invoice("", &[1000]).await;
    let reports = [
        ("a", 1000, "declined"),
        ("b", 400, "approved"),
        ("b", 400, "approved"),
        ("c", 600, "approved"),
        ("b", 400, "reversed"),
    ];
    let outcomes = office.send(reports.map(|(id, cents, status)| payment(id, "inv-000001", cents, status))).await;
    assert_eq!(outcomes[2], Outcome::Done(Handled::Duplicate));
    let announced: Vec<_> =
        office.published().await.iter().map(|it| format!("{} {}", it["type"], it["data"]["due"])).collect();
    let expected = [
        "InvoiceIssued 1000",
        "PaymentDeclined 1000",
        "PaymentRecorded 600",
        "PaymentRecorded 0",
        "InvoicePaid 0",
        "PaymentRecorded 400",
    ];
    assert_eq!(announced.join(", ").replace('"', ""), expected.join(", "));
}

#[tokio::test]
async fn payments_that_fit_no_invoice_are_quarantined_and_can_be_retried() {
    let office = Office::with_invoice("", &[1000]).await;
    let early = payment("early", "INV-000002", 5, "approved");
    office.send([early.clone(), payment("usd", "INV-000001", 5, "approved").with("currency", "USD")]).await;
    assert_eq!(office.world.quarantined().await.len(), 2);
    office.send([charge("late", "c", 5)]).await;
    office.close_december().await;
    assert_eq!(office.send([early]).await, [Outcome::Done(Handled::Applied)]);
    let elsewhere = office.send([payment("early", "INV-000001", 5, "approved")]).await;
    assert!(matches!(&elsewhere[0], Outcome::Rejected(reason) if reason.problem.contains("belongs to INV-000002")));
}

#[tokio::test]
async fn overdue_is_announced_once_after_the_due_date() {
    let office = Office::with_invoice("", &[1000]).await;
    let mut noticed = Vec::new();
    for today in ["2026-12-19", "2026-12-20", "2026-12-21"] {
        office.travel_to(&format!("{today}T00:00:00Z"));
        noticed.push(office.invoicing.notice_overdue(today.parse().unwrap(), None).await.unwrap().0);
    }
    assert_eq!(noticed, [0, 1, 0]);
    assert_eq!(office.published_types().await, ["InvoiceIssued", "InvoiceOverdue"]);
}

#[tokio::test]
async fn issuing_freezes_the_buyer_and_what_was_missing_can_be_supplied_once() {
    let office = Office::new("").await;
    set_contact(&office, "At issue", None).await;
    office.send([charge("r", "c", 100)]).await;
    office.close("2026-11").await.unwrap();
    set_contact(&office, "Later", Some("Köln")).await;
    let document = office.invoicing.document("INV-000001").await.unwrap();
    office.invoicing.freeze_details(&document).await.unwrap();
    assert!(farebox_customers::erase(&*office.world.sqlite, "c").await.unwrap());

    let buyer = office.invoicing.document("INV-000001").await.unwrap().parties.buyer;
    assert_eq!((buyer.name.unwrap(), buyer.address.city.unwrap()), ("At issue".into(), "Köln".into()));
    assert!(!Value::from(office.published().await).to_string().contains("At issue"), "contact data stays off the bus");
}

#[tokio::test]
async fn a_draft_for_a_customer_nobody_has_heard_of_is_issued_only_once_they_have_contact_data() {
    let office = Office::new("[invoicing]\ntax_percent = 0").await;
    office.command("draft", create()).await;
    office.command("draft", add_line()).await;
    let refused = office.command("draft", json!({"type": "issue"})).await;
    assert!(refused.reason.unwrap().contains("no rides, invoices or contact data"));
    assert_eq!(office.totals().await, [0; 0]);
    set_contact(&office, "Ada", None).await;
    office.command("draft", json!({"type": "issue"})).await;
    assert_eq!(office.totals().await, [25_000]);
}

#[tokio::test]
async fn a_refusal_keeps_its_code_and_a_reused_id_is_told_from_a_repeat() {
    let office = Office::new("").await;
    office.command("draft", create()).await;
    let issue = request("k", "draft", json!({"type": "issue"}));
    let refused = office.invoicing.submit(&issue).await.unwrap();
    assert_eq!(refused.refusal_code, Some(Code::NothingToBill));
    assert!(!refused.is_for_another_request);
    assert_eq!(office.invoicing.submit(&issue).await.unwrap(), refused);
    assert!(office.invoicing.submit(&request("k", "draft", add_line())).await.unwrap().is_for_another_request);
}

#[tokio::test]
async fn the_history_names_who_gave_each_command() {
    let office = Office::with_invoice("", &[100, 200]).await;
    let credit = |line: u32| json!({"type": "credit", "line": line, "reason": "goodwill"});
    let ann = Invoicing::new(office.world.platform.acting_as(Actor::new("ann").unwrap()));
    ann.submit(&request("by-hand", "INV-000001", credit(1))).await.unwrap();
    let queued = json!({"commandId": "queued", "invoice": "INV-000001", "command": credit(2)});
    deliver(&Commands(office.invoicing.clone()), [queued.to_string()].into_iter().collect()).await;
    let history = office.invoicing.history("INV-000001").await.unwrap();
    let actors: Vec<_> = history.iter().map(|change| change.actor.as_deref()).collect();
    assert_eq!(actors, [None, Some("ann"), Some("queue")]);
}

#[tokio::test]
async fn a_balance_sums_what_is_due_in_each_currency() {
    let office = Office::new("").await;
    office.send([charge("a", "c", 500), charge("b", "c", 70).with("currency", "USD"), charge("x", "other", 9)]).await;
    office.close("2026-11").await.unwrap();
    office.send([payment("p", "INV-000001", 520, "approved")]).await;
    let balance = office.invoicing.balance("c").await.unwrap();
    assert_eq!(balance.amounts().map(|due| due.amount).collect::<Vec<_>>(), [-20, 70]);
}
