use std::io::Cursor;

use farebox_billing::{CHARGES, RIDES};
use farebox_operations::admin;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{Difference, Farebox, InvoiceFilter, Outbox};
use farebox_platform::outbox::FactLog;
use farebox_platform::store::{Action, Store};
use farebox_testkit::{Mishap, World, ride, utc};
use futures::TryStreamExt;

use crate::audit::{audit, closed_month, lose, mispriced, reprice};
use crate::support::{assert_refused, charges, farebox, run};

async fn export(world: &World) -> Cursor<Vec<u8>> {
    let mut file = Vec::new();
    admin::export(&farebox(world), &mut file).await.unwrap();
    Cursor::new(file)
}

async fn imported(from: &World) -> World {
    let world = World::default();
    admin::import(&farebox(&world), export(from).await).await.unwrap();
    world
}

async fn numbers(world: &World) -> Vec<String> {
    let farebox = farebox(world);
    let invoices = queries::all(&farebox, InvoiceFilter::default()).await.unwrap();
    invoices.map_ok(|invoice| invoice.number.unwrap().to_string()).try_collect().await.unwrap()
}

async fn close_december(world: &World) -> Result<usize, farebox_platform::Error> {
    world.clock.set("2027-01-05T00:00:00Z".parse().unwrap());
    Ok(commands::close_month(&farebox(world), "2026-12".parse().unwrap()).await?.report.issued)
}

#[tokio::test]
async fn a_store_moves_whole_and_nothing_is_charged_or_published_again() {
    let old = closed_month().await;
    let new = imported(&old).await;
    assert_eq!(charges(&farebox(&new)).await, charges(&farebox(&old)).await);
    assert_eq!(numbers(&new).await, numbers(&old).await);
    assert_eq!(audit(&farebox(&new), false).await, [""; 0]);
    for table in ["billing", "invoicing"] {
        assert_eq!(new.sqlite.unread("relay", table, 0, 9).await.unwrap(), []);
    }
    assert_eq!(run(&farebox(&new), &[ride("r1", "a", 60)]).await.duplicates, 1);
}

#[tokio::test]
async fn issuing_waits_for_the_last_number() {
    let new = imported(&closed_month().await).await;
    assert_refused(close_december(&new).await, "last number is confirmed");
    for too_low in [None, Some("INV-000001")] {
        assert_refused(admin::resume(&farebox(&new), too_low).await, "cannot be lower");
    }
    assert_eq!(admin::resume(&farebox(&new), Some("INV-000002")).await, Ok(0));
    assert_eq!(close_december(&new).await, Ok(1));
    assert_refused(admin::resume(&farebox(&new), Some("INV-000003")).await, "not on hold");
}

#[tokio::test]
async fn numbers_that_a_restore_has_lost_are_never_used_again() {
    let new = imported(&closed_month().await).await;
    assert_eq!(admin::resume_skipping(&farebox(&new), Some("INV-000005"), 3, &mut |_| Ok(())).await, Ok(3));
    close_december(&new).await.unwrap();
    assert_eq!(numbers(&new).await, ["INV-000001", "INV-000002", "INV-000006"]);
    assert_eq!(audit(&farebox(&new), false).await, [""; 0]);
}

#[tokio::test]
async fn the_hold_stays_until_the_audit_passes() {
    let old = closed_month().await;
    run(&Farebox::new(old.platform.clone(), Outbox::Closed), &[ride("unbooked", "b", 60)]).await;
    let new = farebox(&imported(&old).await);
    assert_refused(admin::resume(&new, Some("INV-000002")).await, "finds differences");
    assert_eq!(audit(&new, true).await, ["charge unbooked repaired"]);
    assert_eq!(admin::resume(&new, Some("INV-000002")).await, Ok(0));
}

#[tokio::test]
async fn an_import_that_is_cut_short_charges_nothing_until_it_is_completed() {
    let file = export(&closed_month().await).await;
    let new = World::default();
    new.store.script([Mishap::None, Mishap::AnswerLost]);
    admin::import(&farebox(&new), file.clone()).await.unwrap_err();
    assert!(new.platform.settings().await.unwrap_err().to_string().contains("import"));
    let other = World::default();
    other.clock.set("2026-12-06T00:00:00Z".parse().unwrap());
    assert_refused(admin::import(&farebox(&new), export(&other).await).await, "needs a new store");
    admin::import(&farebox(&new), file).await.unwrap();
    assert_eq!(audit(&farebox(&new), false).await, [""; 0]);
}

#[tokio::test]
async fn a_damaged_file_or_a_used_store_is_refused_with_nothing_written() {
    let old = closed_month().await;
    let new = World::default();
    let whole = export(&old).await.into_inner();
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;
    for file in [whole[..whole.len() / 2].to_vec(), flipped, b"rentalId,customerId".to_vec()] {
        assert_refused(admin::import(&farebox(&new), Cursor::new(file)).await, "cannot be imported");
    }
    assert_refused(admin::import(&farebox(&old), Cursor::new(whole.clone())).await, "needs a new store");
    admin::import(&farebox(&new), Cursor::new(whole)).await.unwrap();
}

#[tokio::test]
async fn a_mistyped_last_number_skips_nothing() {
    let new = farebox(&imported(&closed_month().await).await);
    assert_refused(admin::resume(&new, Some("INV-000020")).await, "you skip 18");
    assert_refused(admin::resume_skipping(&new, Some("INV-000020"), 1, &mut |_| Ok(())).await, "you skip 18");
    assert_refused(admin::resume(&new, Some("IVN-000002")).await, "whose prefix is \"INV-\"");
    assert_eq!(admin::resume(&new, Some("inv-2")).await, Ok(0));
}

#[tokio::test]
async fn wrong_prices_keep_the_hold_until_a_repricing() {
    let new = imported(&mispriced().await).await;
    assert_refused(admin::resume(&farebox(&new), None).await, "tariff's price");
    reprice(&new).await;
    assert_eq!(admin::resume(&farebox(&new), None).await, Ok(0));
}

#[tokio::test]
async fn lost_terms_are_named_and_do_not_keep_the_hold() {
    let old = closed_month().await;
    lose(&old, "invoicing", "terms#", "2026-11").await;
    let mut named = Vec::new();
    let mut keep = |difference: Difference| {
        named.push(difference.id);
        Ok(())
    };
    assert_eq!(admin::resume_skipping(&farebox(&imported(&old).await), Some("INV-000002"), 0, &mut keep).await, Ok(0));
    assert_eq!(named, ["2026-11"]);
}

#[tokio::test]
async fn a_ride_from_before_the_year_0_does_not_keep_the_hold() {
    let old = closed_month().await;
    // What release 0.1.0 stored for a ride at 0000-01-01T00:00:00+01:00.
    let mut charge = CHARGES.get(&*old.sqlite, CHARGES.key("r1", "")).await.unwrap().unwrap().value;
    charge.original.ride.rental_id = "ancient".into();
    charge.original.ride.started_at = utc("-000001-12-31T23:00:00Z");
    charge.original.ride.ended_at = utc("-000001-12-31T23:01:00Z");
    let count = || Action::Add(RIDES.key("a", ""), 1);
    old.platform.commit(vec![CHARGES.insert(CHARGES.key("ancient", ""), &charge), count()]).await.unwrap();
    farebox(&old).catch_up().await.unwrap();
    assert_eq!(audit(&farebox(&old), false).await, [""; 0]);
    assert_eq!(admin::resume(&farebox(&imported(&old).await), Some("INV-000002")).await, Ok(0));

    old.sqlite.commit(&[count()]).await.unwrap();
    assert_eq!(audit(&farebox(&old), false).await, ["count a"], "it explains one ride, and no more");
}
