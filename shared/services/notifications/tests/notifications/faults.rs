use farebox_contract::Code;
use farebox_testkit::Mishap;
use futures::FutureExt;

use super::*;

#[tokio::test]
async fn racing_deliveries_send_once() {
    let office = Office::with(MAIL).await;
    let events = [charged("r-1", "c-1")];
    futures::join!(office.deliver(&events), office.deliver(&events), office.deliver(&events), office.send_waiting());
    assert_eq!(office.deliver(&events).await, [DUPLICATE]);
    assert_eq!(office.mails().len(), 1);
}

/// The enqueuing, the claim, a release, a second claim and the record each meet each mishap, with a rival at work.
#[tokio::test]
async fn spoilt_commits_neither_repeat_nor_lose_a_message() {
    let mishaps = [Mishap::None, Mishap::Throttled, Mishap::Contended, Mishap::AnswerLost];
    let office = Office::with(MAIL).await;
    for script in 0..1024_usize {
        let events = [charged(&format!("r-{script}"), "c-1")];
        office.post().answers.push_back(Err(NotSent::Deferred("451".into())));
        office.world.store.script((0..5).map(|commit| mishaps[script >> (2 * commit) & 3]));
        for _ in 0..8 {
            let (first, second) = futures::join!(office.deliver(&events), office.deliver(&events));
            if !first[0].needs_retry() && !second[0].needs_retry() {
                break;
            }
        }
        assert_eq!(office.post().taken.len(), script + 1, "script {script}");
    }
    assert_eq!(office.statuses().await, [Status::Sent; 1024]);
}

#[tokio::test]
async fn a_claim_is_respected_while_it_lives_and_then_shows_as_unknown() {
    let office = Office::with(MAIL).await;
    let events = [charged("r-1", "c-1")];
    office.post().hangs = true;
    let mut dying = Box::pin(office.deliver(&events));
    assert!((0..100).all(|_| (&mut dying).now_or_never().is_none()));
    drop(dying);
    office.post().hangs = false;
    assert!(office.deliver(&events).await[0].needs_retry());
    assert!(matches!(office.resend_first().await, Err(Error::Refused(_))));

    office.wait_hours(1);
    assert_eq!(office.deliver(&events).await, [DUPLICATE]);
    assert_eq!((office.send_waiting().await.sent, office.statuses().await), (0, vec![Status::Unknown]));
    office.resend_first().await.unwrap();
    assert_eq!((office.send_waiting().await.sent, office.mails().len()), (1, 1));
}

#[tokio::test]
async fn a_send_that_cannot_be_recorded_is_not_repeated() {
    let office = Office::with(MAIL).await;
    let events = [charged("r-1", "c-1")];
    office.world.store.script([Mishap::None; 2].into_iter().chain([Mishap::Throttled; 9]));
    assert!(office.deliver(&events).await[0].needs_retry());
    office.wait_hours(1);
    assert_eq!(office.deliver(&events).await, [DUPLICATE]);
    assert_eq!((office.mails().len(), office.statuses().await), (1, vec![Status::Unknown]));
}

#[tokio::test]
async fn after_a_long_outage_everything_arrives_once() {
    let office = Office::with(MAIL).await;
    let events: Vec<_> = (0..4).map(|n| charged(&format!("r-{n}"), "c-1")).collect();
    office.post().down.push(Via::Smtp);
    assert!(office.deliver(&events).await.iter().all(Outcome::needs_retry));
    office.wait_hours(30 * 24);
    assert_eq!(office.send_waiting().await.delay.as_deref(), Some("no connection"));
    assert_eq!((office.statuses().await, office.post().connections), (vec![Status::Waiting; 4], 2));

    office.post().down.clear();
    assert!(!office.deliver(&events[..2]).await.iter().any(Outcome::needs_retry));
    assert_eq!((office.send_waiting().await.sent, office.send_waiting().await.sent), (2, 0));
    assert_eq!(office.mails().len(), 4);
}

#[tokio::test]
async fn a_failed_sms_does_not_repeat_the_mail() {
    let office = Office::with(&format!("{MAIL}sms = 'sns'")).await;
    let events = [charged("r-1", "c-1")];
    office.post().answers.extend([Ok(()), Err(NotSent::Unavailable("throttled".into()))]);
    assert!(office.deliver(&events).await[0].needs_retry());
    assert_eq!(office.statuses().await, [Status::Sent, Status::Waiting]);
    assert_eq!(office.deliver(&events).await, [DUPLICATE]);
    assert_eq!((office.mails().len(), office.post().taken.len()), (1, 2));
}

#[tokio::test]
async fn deferred_messages_hold_up_no_others_and_fail_in_the_end() {
    let office = Office::with(MAIL).await;
    office.contact(json!({"customerId": "full", "email": "full@example.com"})).await;
    office.post().deferred_address = Some("full@example.com");
    let mut events: Vec<_> = (0..15).map(|n| charged(&format!("r-{n}"), "full")).collect();
    events.push(changed(charged("z", "c-1"), json!({"endedAt": "2026-12-05T09:00:00Z"})));
    office.deliver(&events).await;
    assert_eq!(office.send_waiting().await.sent, 1);
    for _ in 0..20 {
        office.wait_hours(24);
        office.send_waiting().await;
    }
    assert_eq!(office.statuses().await, [[Status::Failed; 15].as_slice(), &[Status::Sent]].concat());
}

#[tokio::test]
async fn each_answer_of_a_server_has_its_consequence() {
    let office = Office::with(MAIL).await;
    let ended = NotSent::Unavailable("421".into());
    let refused = NotSent::Refused("550".into());
    office.post().answers.extend([Ok(()), Err(ended), Ok(()), Err(refused), Err(NotSent::Unknown("silence".into()))]);
    office.deliver(&["a", "b", "c", "d", "e"].map(|rental| charged(rental, "c-1"))).await;
    assert_eq!(office.statuses().await, [Status::Sent, Status::Sent, Status::Failed, Status::Unknown, Status::Waiting]);
    assert_eq!(office.service.send_waiting(office.world.clock.now()).await.unwrap().sent, 0);
    assert_eq!(office.send_waiting().await.sent, 1);
}

#[tokio::test]
async fn an_invoice_whose_pdf_cannot_be_made_shows_and_blocks_nothing() {
    let office = Office::with(MAIL).await;
    let events = [of_invoice("InvoiceIssued", json!({})), charged("r-1", "c-1")];
    office.post().document_error = Some(Fault::new("throttled").into());
    assert_eq!(office.deliver(&events).await, [Outcome::Retry(Fault::new("throttled")), NEW]);
    office.post().document_error = Some(Error::refused(Code::DetailsMissing, "the seller has no name"));
    assert_eq!(office.deliver(&events).await, [DUPLICATE; 2]);
    assert_eq!(office.statuses().await, [Status::Failed, Status::Sent]);
    assert_eq!(office.entries().await[0].reason(office.world.clock.now()), Some("the seller has no name"));

    office.post().document_error = None;
    office.resend_first().await.unwrap();
    office.send_waiting().await;
    assert!(office.mails()[1].pdf.is_some());
}
