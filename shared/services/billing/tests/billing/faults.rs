use farebox_platform::delivery::Outcome;
use farebox_platform::outbox::{FactLog, relay};
use farebox_testkit::{Mishap, RecordingBus, World};

use crate::{DUPLICATE, charge, charged, ended, published, rides, send};

#[tokio::test]
async fn a_commit_whose_answer_is_lost_counts_once() {
    let world = World::default();
    let batch = [ended("r", "c", 60)];
    world.store.script([Mishap::AnswerLost]);
    assert!(send(&world, &batch).await[0].needs_retry());
    assert_eq!(send(&world, &batch).await, [DUPLICATE]);
    assert_eq!((rides(&world, "c").await, published(&world).await.len()), (1, 1));
}

#[tokio::test]
async fn throttling_is_retried_and_never_quarantined() {
    let world = World::default();
    let batch = [ended("r", "c", 60), ended("r", "c", 60)];
    world.store.script([Mishap::Throttled]);
    assert!(send(&world, &batch).await.iter().all(Outcome::needs_retry));
    assert_eq!(world.quarantined().await, []);
    assert_eq!(send(&world, &batch).await, [charged(50), DUPLICATE]);
}

#[tokio::test]
async fn a_bad_record_that_cannot_be_quarantined_is_not_dropped() {
    let world = World::default();
    world.store.script([Mishap::Throttled]);
    assert!(send(&world, &["nonsense"]).await[0].needs_retry());
}

#[tokio::test]
async fn a_collision_is_retried_for_each_customer() {
    let world = World::default();
    world.store.script([Mishap::Contended, Mishap::None].into_iter().chain([Mishap::Contended; 8]));
    let outcomes = send(&world, &[ended("1", "calm", 60), ended("2", "hot", 60)]).await;
    assert_eq!(outcomes[0], charged(50));
    assert!(outcomes[1].needs_retry());
    assert_eq!((rides(&world, "calm").await, rides(&world, "hot").await), (1, 0));
}

#[tokio::test]
async fn two_handlers_at_once_charge_a_ride_once() {
    let world = World::default();
    let batch = [ended("r", "c", 60)];
    let (one, other) = tokio::join!(send(&world, &batch), send(&world, &batch));
    assert!([&one[0], &other[0]] == [&charged(50), &DUPLICATE] || [&other[0], &one[0]] == [&charged(50), &DUPLICATE]);
    assert_eq!(rides(&world, "c").await, 1);
}

#[tokio::test]
async fn a_price_from_replaced_settings_is_not_stored() {
    let world = World::default();
    let batch = [ended("r", "c", 60)];
    let mut sending = Box::pin(send(&world, &batch));
    // The first poll reaches the read of the settings, and the second the commit.
    assert!(futures::poll!(&mut sending).is_pending() && futures::poll!(&mut sending).is_pending());
    world.configure("", &[]).await;
    assert!(sending.await[0].needs_retry());
    assert_eq!(charge(&world, "r").await, None);
}

#[tokio::test]
async fn the_relay_retries_only_the_fact_that_the_bus_refused() {
    let world = World::default();
    let bus = RecordingBus::default();
    send(&world, &["a", "refused", "z"].map(|rental| ended(rental, "c", 60))).await;
    let facts: Vec<_> =
        world.sqlite.unread("test", "billing", 0, 9).await.unwrap().into_iter().map(|fact| fact.1).collect();
    bus.refuse(Some("refused"));
    let outcomes = relay(&world.platform, &bus, farebox_billing::events_of, &facts).await;
    assert_eq!(outcomes.iter().map(Outcome::needs_retry).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!((bus.events().len(), world.quarantined().await.len()), (2, 0));
}
