use farebox_billing::Settings;
use farebox_billing::{Billing, Change, Reason, Revision};
use farebox_contract::Ride;
use farebox_platform::{Actor, Error};
use farebox_testkit::{Mishap, World, ride};

use crate::{DUPLICATE, charge, ended, published, rides, send};

async fn adjust(world: &World, change: Change<'_>) -> Result<Revision, Error> {
    Billing::new(world.platform.clone()).adjust("r", change, &Reason::new("failed to dock").unwrap()).await
}

async fn world_with_a_charge() -> World {
    let world = World::default();
    send(&world, &[ended("r", "c", 3600)]).await;
    world
}

#[tokio::test]
async fn an_adjustment_is_a_new_fact_and_the_first_stays() {
    let world = world_with_a_charge().await;
    adjust(&world, Change::Amount("0.50")).await.unwrap();
    let events = published(&world).await;
    assert_eq!([&events[0]["type"], &events[1]["type"]], ["ChargeCreated", "ChargeAdjusted"]);
    let created = &events[0]["data"];
    let adjusted = &events[1]["data"];
    assert_eq!([&created["amount"], &adjusted["previousAmount"], &adjusted["amount"]], [200, 200, 50]);
    assert_eq!(charge(&world, "r").await.unwrap().amount().amount, 50);
}

#[tokio::test]
async fn repeating_an_adjustment_whose_answer_was_lost_changes_nothing() {
    let world = world_with_a_charge().await;
    world.store.script([Mishap::AnswerLost]);
    adjust(&world, Change::Amount("1")).await.unwrap_err();
    assert!(!adjust(&world, Change::Amount("1.00")).await.unwrap().changed());
    assert_eq!(charge(&world, "r").await.unwrap().revision(), 1);
}

#[tokio::test]
async fn two_adjustments_at_once_both_stand_in_the_history() {
    let world = world_with_a_charge().await;
    let (one, other) = tokio::join!(adjust(&world, Change::Amount("1")), adjust(&world, Change::Amount("1.5")));
    assert_eq!(one.unwrap().after.revision() + other.unwrap().after.revision(), 1 + 2);
}

#[tokio::test]
async fn wrong_adjustments_are_refused() {
    assert!(matches!(adjust(&World::default(), Change::Amount("1")).await, Err(Error::NotFound(_))));
    let world = world_with_a_charge().await;
    for amount in ["-1", "0.001", "free"] {
        assert!(matches!(adjust(&world, Change::Amount(amount)).await, Err(Error::Invalid(_))), "{amount}");
    }
    assert!(Reason::new(" ").is_err());
}

#[tokio::test]
async fn a_correction_moves_the_ride_to_its_true_customer() {
    let world = world_with_a_charge().await;
    let corrected: Ride = serde_json::from_value(ride("r", "true", 60)).unwrap();
    let revision = adjust(&world, Change::Ride(&corrected, &Settings::default())).await.unwrap();
    assert_eq!(revision.after.amount().amount, 50);
    assert_eq!((rides(&world, "c").await, rides(&world, "true").await), (0, 1));
    assert_eq!(send(&world, &[ended("r", "c", 3600), ended("r", "true", 60)]).await, [DUPLICATE, DUPLICATE]);
}

#[tokio::test]
async fn a_charge_takes_adjustments_until_its_record_is_full_and_can_then_still_be_waived() {
    let world = world_with_a_charge().await;
    let billing = Billing::new(world.platform.acting_as(Actor::new(&"🚲".repeat(128)).unwrap()));
    let longest = Reason::new(&"🚲".repeat(500)).unwrap();
    let mut cents = 1;
    let refusal = loop {
        match billing.adjust("r", Change::Amount(&format!("{cents}.01")), &longest).await {
            Ok(_) => cents += 1,
            Err(refusal) => break refusal.to_string(),
        }
    };
    assert!(cents > 100 && refusal.contains("waive it"), "{cents}: {refusal}");
    assert_eq!(billing.adjust("r", Change::Amount("0"), &longest).await.unwrap().after.amount().amount, 0);
}

#[tokio::test]
async fn a_correction_is_not_priced_under_settings_that_were_just_replaced() {
    let world = world_with_a_charge().await;
    world.configure("max_ride_days = 2", &[]).await;
    let corrected: Ride = serde_json::from_value(ride("r", "c", 60)).unwrap();
    assert!(matches!(adjust(&world, Change::Ride(&corrected, &Settings::default())).await, Err(Error::Refused(_))));
    assert_eq!(charge(&world, "r").await.unwrap().revision(), 0);
}
