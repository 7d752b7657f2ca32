//! What erasing does to quarantine, above all to rows that release 0.1.0 stored as text alone.

use farebox_billing::{CHARGES, Charge, bill};
use farebox_contract::{Cause, Invalid};
use farebox_customers::{Contact, Update};
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{IfStillNeeded, QuarantineFilter, RetryReport};
use farebox_platform::delivery::{Message, Origin};
use farebox_platform::quarantine;
use farebox_platform::store::Kind;
use farebox_testkit::{World, event, ride, source};
use futures::TryStreamExt;

use crate::support::{amounts, apply, assert_refused, farebox, run};

async fn keep_old_row(world: &World, text: &str, reason: Invalid) {
    let origin = Some(Origin { file: "old.csv".into(), line: 2, text: text.into() });
    let message = Message { origin, ..String::new().into() };
    quarantine::keep(&world.platform, "intake", &message, &reason, None).await.unwrap();
}

async fn keep_old_ride(world: &World, text: &str) {
    keep_old_row(world, text, Invalid::field("endedAt", format!("{text:?} is not a time"))).await;
}

async fn has(world: &World, text: &str) -> bool {
    format!("{:?}", world.quarantined().await).contains(text)
}

#[tokio::test]
async fn old_rows_are_found_by_their_text_and_a_payment_is_not_counted_as_a_ride() {
    let world = World::default();
    let farebox = farebox(&world);
    run(&farebox, &[ride("r-1", "c1", 60)]).await;
    keep_old_ride(&world, "r-7;c1;2026-11-02 08:00;2026-11-31 09:00;Zebra Road").await;
    keep_old_ride(&world, "r-8;c11;2026-11-02 08:00;2026-11-31 09:00;Yak Road").await;
    keep_old_row(&world, "p-1,INV-000001,x,EUR,Zebra Bank", Invalid::field("amount", "is no amount")).await;
    keep_old_row(&world, "p-2,INV-000001,1,50,EUR,Zebra Bank", Invalid::whole("it has 6 cells")).await;
    assert_eq!(commands::close_month(&farebox, "2026-11".parse().unwrap()).await.unwrap().quarantined, 2);
    let theirs = QuarantineFilter { customer: Some("c1".into()), ..Default::default() };
    assert_eq!(queries::all(&farebox, theirs).await.unwrap().try_collect::<Vec<_>>().await.unwrap().len(), 3);

    assert_eq!(commands::erase_contact(&farebox, "c1", IfStillNeeded::Refuse).await.unwrap().redacted, 3);
    assert!(!has(&world, "Zebra").await && has(&world, "Yak Road").await);
    assert!(has(&world, "r-7").await && has(&world, "2026-11-31 09:00").await);
    assert_eq!(commands::erase_contact(&farebox, "c1", IfStillNeeded::Refuse).await.unwrap().redacted, 0);
    assert_eq!(commands::close_month(&farebox, "2026-11".parse().unwrap()).await.unwrap().quarantined, 2);
}

#[tokio::test]
async fn an_old_row_in_which_the_id_may_be_a_bike_is_named_and_left_whole() {
    let world = World::default();
    let farebox = farebox(&world);
    let contact = Contact { customer_id: "1".into(), name: Some("Ann Zebra".into()), ..Contact::default() };
    commands::update_contacts(&farebox, &[Update::new(contact).unwrap()]).await.unwrap();
    keep_old_ride(&world, "r-7,1,2026-11-02 08:00,never,2,Ann Zebra").await;
    keep_old_ride(&world, "r-8,2,2026-11-02 08:00,never,1,Bob Yak").await;
    let erasure = commands::erase_contact(&farebox, "1", IfStillNeeded::Refuse).await.unwrap();
    let [doubtful] = &erasure.doubtful[..] else { panic!("{erasure:?}") };
    assert!(quarantine::find(&*world.sqlite, doubtful).await.unwrap().text().ends_with("Bob Yak"));
    assert!(!has(&world, "Zebra").await);
}

#[tokio::test]
async fn a_ride_loses_its_extra_keys_and_stays_billable() {
    let world = World::default();
    let farebox = farebox(&world);
    apply(&farebox, source("max_ride_days = 1", &[])).await.unwrap();
    let [plain, data] = ["r-1", "r-2"].map(|rental| {
        let mut ride = ride(rental, "c-1", 2 * 86_400);
        ride["rider"] = "Zebra".into();
        ride
    });
    let mut whole = event("e-1", "RentalEnded", data);
    whole["subject"] = "Zebra".into();
    assert_eq!(run(&farebox, &[plain, whole]).await.rejected, 2);
    commands::erase_contact(&farebox, "c-1", IfStillNeeded::Refuse).await.unwrap();
    assert!(!has(&world, "Zebra").await);
    apply(&farebox, source("max_ride_days = 2", &[])).await.unwrap();
    let report = commands::retry_quarantined(&farebox, QuarantineFilter::default()).await;
    assert_eq!(report, Ok(RetryReport { resolved: 2, rejected: 0 }));
    assert_eq!(amounts(&farebox).await, [9600, 9600]);
}

/// Release 0.1.0 stored such an id as it came.
const WRAPPED: &str = "\u{202a}c1\u{202c}";

fn wrapped_contact(name: &str) -> Contact {
    Contact { customer_id: WRAPPED.into(), name: Some(name.into()), ..Contact::default() }
}

async fn keep_old_contact(world: &World, name: &str) {
    let kind = Kind::<Vec<Option<String>>>::new(farebox_customers::TABLE, "contact");
    let mut fields = vec![Some(WRAPPED.into()), Some(name.into())];
    fields.resize(9, None);
    world.platform.store.commit(&[kind.insert(kind.key(WRAPPED, ""), &fields)]).await.unwrap();
}

async fn keep_old_charge(world: &World) {
    let now = world.platform.clock.now();
    let ride = serde_json::from_value(ride("r-1", WRAPPED, 60)).unwrap();
    let original = bill(&ride, &world.platform.settings_with().await.unwrap(), now).unwrap();
    let cause = Cause { event_id: "e".into(), correlation_id: None };
    let charge = Charge { original, cause, created_at: now, adjustments: Vec::new() };
    world.platform.store.commit(&[CHARGES.insert(CHARGES.key("r-1", ""), &charge)]).await.unwrap();
}

#[tokio::test]
async fn an_old_id_with_invisible_characters_gets_the_contact_that_is_imported_for_it() {
    let world = World::default();
    let farebox = farebox(&world);
    keep_old_charge(&world).await;
    keep_old_contact(&world, "Ann Yak").await;
    assert_eq!(farebox_customers::find(&*world.sqlite, &[WRAPPED]).await.unwrap(), [Some(wrapped_contact("Ann Yak"))]);
    commands::update_contacts(&farebox, &[Update::new(wrapped_contact("Ann Zebra")).unwrap()]).await.unwrap();
    assert_eq!(
        farebox_customers::find(&*world.sqlite, &[WRAPPED]).await.unwrap(),
        [Some(wrapped_contact("Ann Zebra"))]
    );
    commands::close_month(&farebox, "2026-11".parse().unwrap()).await.unwrap();
    let document = farebox_invoicing::Invoicing::new(world.platform.clone()).document("INV-000001").await.unwrap();
    assert_eq!(document.parties.buyer.name.as_deref(), Some("Ann Zebra"));
}

#[tokio::test]
async fn erasing_covers_an_old_id_with_invisible_characters_under_either_form() {
    for given in ["c1", WRAPPED] {
        let world = World::default();
        let farebox = farebox(&world);
        keep_old_charge(&world).await;
        keep_old_contact(&world, "Ann Yak").await;
        commands::erase_contact(&farebox, "another", IfStillNeeded::Refuse).await.unwrap();
        assert_refused(commands::erase_contact(&farebox, given, IfStillNeeded::Refuse).await, "unbilled rides (1)");
        assert!(commands::erase_contact(&farebox, given, IfStillNeeded::Erase).await.unwrap().erased);
        assert_eq!(farebox_customers::page(&*world.sqlite, None, 10).await.unwrap().0, []);
        let again = Update::new(wrapped_contact("Ann Yak")).unwrap();
        assert_refused(commands::update_contacts(&farebox, &[again]).await, "was erased");
    }
}
