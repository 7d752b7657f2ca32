use farebox_contract::Code;
use farebox_platform::store::Store;

use super::*;

fn one_of_each() -> Vec<Value> {
    let adjusted = |revision: u64| {
        let fields = json!({"revision": revision, "amount": 50 * revision, "previousAmount": 150,
            "previousCurrency": "EUR", "reason": "Flat tyre", "adjustedAt": "2026-12-05T09:00:00Z"});
        event("e-2", "ChargeAdjusted", changed(charged("r-1", "c-1"), fields)["data"].take())
    };
    vec![
        charged("r-1", "c-1"),
        adjusted(1),
        adjusted(2),
        of_invoice("InvoiceIssued", json!({"period": "2026-11"})),
        of_invoice("PaymentDeclined", json!({"paymentId": "p-1", "amount": 1190})),
        of_invoice("PaymentRecorded", json!({"paymentId": "p-1", "amount": 1190, "due": 0})),
        of_invoice("PaymentRecorded", json!({"paymentId": "p-1", "amount": -1190})),
        of_invoice("InvoiceOverdue", json!({})),
        of_invoice("CreditNoteIssued", json!({"creditNoteNumber": "2026/000002", "total": -200, "due": 990})),
    ]
}

#[tokio::test]
async fn each_fact_gives_one_mail_whichever_event_carries_it() {
    let office = Office::with(MAIL).await;
    let mut events = one_of_each();
    assert_eq!(office.deliver(&events).await, [NEW; 9]);
    events.iter_mut().for_each(|event| event["id"] = "another".into());
    assert_eq!(office.deliver(&events).await, [DUPLICATE; 9]);
    let mails = office.mails();
    assert_eq!(
        mails.iter().map(|mail| &mail.subject).collect::<Vec<_>>(),
        [
            "Receipt for your ride: 1.50 EUR",
            "Your ride now costs 0.50 EUR",
            "Your ride now costs 1.00 EUR",
            "Invoice 2026/000001: 11.90 EUR",
            "Your payment for invoice 2026/000001 was declined",
            "Your payment for invoice 2026/000001 has arrived",
            "Your payment for invoice 2026/000001 was reversed",
            "Invoice 2026/000001 is overdue",
            "Credit note 2026/000002: 2.00 EUR",
        ]
    );
    assert_eq!(
        mails.into_iter().filter_map(|mail| mail.pdf).collect::<Vec<_>>(),
        [pdf("2026/000001"), pdf("2026/000002")]
    );
    assert_eq!(office.post().connections, 1);
}

#[tokio::test]
async fn repeats_within_a_large_batch_give_nothing_more() {
    let office = Office::with(&format!("{MAIL}sms = 'sns'")).await;
    let events: Vec<_> = (0..120).map(|n| charged(&format!("r-{}", n / 2), "c-1")).collect();
    assert_eq!(office.deliver(&events).await.iter().filter(|outcome| **outcome == NEW).count(), 60);
    assert_eq!((office.mails().len(), office.post().taken.len()), (60, 120));
    assert_eq!(office.post().taken[119].to, "+492215550100");
}

#[tokio::test]
async fn nothing_is_enqueued_that_is_switched_off_or_old() {
    for (settings, hours) in [("", 0), ("[notifications]\nemail = 'log'", 0), (MAIL, 70)] {
        let office = Office::with(settings).await;
        office.wait_hours(hours);
        assert_eq!(office.deliver(&one_of_each()).await, [const { Outcome::Ignored }; 9]);
        assert_eq!(office.entries().await, []);
    }
    let office = Office::with(&format!("{MAIL}off = ['receipt']")).await;
    office.wait_hours(69);
    assert_eq!(office.deliver(&one_of_each()[..2]).await, [Outcome::Ignored, NEW]);
}

#[tokio::test]
async fn a_missing_or_bad_address_is_skipped_until_it_is_mended_and_resent() {
    let office = Office::with(MAIL).await;
    let bad =
        ["nobody", "a@b", "a@example.com, b@example.com", "a@example.com\r\nBcc: b@example.com", "a b@example.com"];
    let mut events = vec![charged("a", "stranger")];
    for (n, email) in bad.into_iter().enumerate() {
        office.contact(json!({"customerId": email, "email": email})).await;
        events.push(charged(&format!("b-{n}"), email));
    }
    events.push(charged("c", "c-1"));
    assert_eq!(office.deliver(&events).await, [NEW; 7]);
    assert_eq!(office.statuses().await, [[Status::Skipped; 6].as_slice(), &[Status::Sent]].concat());

    office.contact(json!({"customerId": "stranger", "email": "Grace <grace@example.com>"})).await;
    office.wait_hours(200);
    office.resend_first().await.unwrap();
    assert_eq!(office.send_waiting().await.sent, 1);
    assert_eq!(office.post().taken[1].to, "grace@example.com");
}

#[tokio::test]
async fn the_ledger_holds_no_contact_data_and_an_erased_customer_gets_nothing() {
    let office = Office::with(&format!("{MAIL}sms = 'sns'")).await;
    office.post().down.push(Via::Sns);
    office.deliver(&one_of_each()).await;
    let records = office.world.sqlite.scan("notifications", "", None, 100).await.unwrap().records;
    assert_eq!(records.len(), 27);
    for record in records {
        let text = format!("{:?} {}", record.key, String::from_utf8_lossy(&record.body));
        assert!(!["Ada", "example.com", "5550100", "Hello"].iter().any(|private| text.contains(private)), "{text}");
    }
    farebox_customers::erase(&*office.world.sqlite, "c-1").await.unwrap();
    office.post().down.clear();
    assert_eq!((office.send_waiting().await.skipped, office.post().taken.len()), (9, 9));
}

#[tokio::test]
async fn switching_off_leaves_no_backlog() {
    let office = Office::with(MAIL).await;
    office.post().down.push(Via::Smtp);
    office.deliver(&[charged("r-1", "c-1")]).await;
    office.world.configure("", &[]).await;
    assert_eq!(office.send_waiting().await.skipped, 1);
    assert_eq!(
        office.resend_first().await,
        Err(Error::refused(Code::MessageSwitchedOff, "the settings send no receipt by email"))
    );
}

#[tokio::test]
async fn an_audit_misses_only_what_was_due() {
    let office = Office::with(MAIL).await;
    let later = |rental| changed(charged(rental, "c-1"), json!({"endedAt": "2026-12-05T12:30:00Z"}));
    office.wait_hours(1);
    office.deliver(&[later("enqueued")]).await;
    let events = [charged("before it was on", "c-1"), later("enqueued"), later("lost")].map(|event| event.to_string());
    let enqueued =
        farebox_notifications::are_in_ledger(&office.world.platform, &events.each_ref().map(String::as_str)).await;
    assert_eq!(enqueued.unwrap(), [true, true, false]);
}

#[tokio::test]
async fn a_phone_number_may_start_with_two_zeros_and_hold_any_dash_or_space() {
    for phone in
        ["\u{202a}0049 221 5550100\u{202c}", "+49\u{2011}221\u{2013}5550100", "(+49)\u{202f}221\u{2009}5550100"]
    {
        let office = Office::with("[notifications]\nenabled = true\nemail = 'off'\nsms = 'sns'").await;
        office.contact(json!({"customerId": "c-1", "phone": phone})).await;
        assert_eq!(office.deliver(&[charged("a", "c-1")]).await, [NEW]);
        assert_eq!(office.post().taken[0].to, "+492215550100");
    }
}
