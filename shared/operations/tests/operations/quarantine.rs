use std::sync::Arc;

use farebox_contract::Invalid;
use farebox_operations::commands;
use farebox_operations::queries;
use farebox_operations::{Days, Farebox, Outbox, QuarantineFilter, RetryReport};
use farebox_platform::delivery::{Delivered, Outcome};
use farebox_platform::{Error, quarantine};
use farebox_testkit::{Mishap, RecordingBus, World, ride, source};
use futures::TryStreamExt;
use jiff::SignedDuration;

use crate::support::{amounts, apply, assert_refused, charges, farebox, reason, run};

const FORTY_DAYS: i64 = 40 * 86_400;

async fn retry_all(farebox: &Farebox) -> Result<RetryReport, Error> {
    commands::retry_quarantined(farebox, QuarantineFilter::default()).await
}

/// A ride of two days stands in quarantine, and the settings would now allow it.
async fn with_a_mended_cause(world: &World) -> Farebox {
    let farebox = farebox(world);
    apply(&farebox, source("max_ride_days = 1", &[])).await.unwrap();
    assert_eq!(run(&farebox, &[ride("r-1", "c-1", 2 * 86_400)]).await.rejected, 1);
    assert_eq!(retry_all(&farebox).await, Ok(RetryReport { resolved: 0, rejected: 1 }));
    apply(&farebox, source("max_ride_days = 2", &[])).await.unwrap();
    farebox
}

#[tokio::test]
async fn a_retry_charges_what_can_now_be_charged_and_keeps_the_rest() {
    let world = World::default();
    let farebox = with_a_mended_cause(&world).await;
    run(&farebox, &["not JSON"]).await;
    assert_eq!(retry_all(&farebox).await, Ok(RetryReport { resolved: 1, rejected: 1 }));
    assert_eq!(amounts(&farebox).await, [9600]);
    assert_eq!(world.quarantined().await.iter().map(|entry| entry.text()).collect::<Vec<_>>(), ["not JSON"]);
}

#[tokio::test]
async fn a_retry_that_fails_loses_nothing_and_charges_once() {
    for sound_commits in 0..2 {
        let world = World::default();
        let farebox = with_a_mended_cause(&world).await;
        world.store.script([vec![Mishap::None; sound_commits], vec![Mishap::Throttled; 100]].concat());
        assert!(matches!(retry_all(&farebox).await, Err(Error::Fault(_))));
        world.store.script([]);
        assert_eq!(retry_all(&farebox).await, Ok(RetryReport { resolved: 1, rejected: 0 }));
        assert_eq!(amounts(&farebox).await, [9600]);
    }
}

#[tokio::test]
async fn a_dead_letter_that_billing_then_rejects_is_not_called_resolved() {
    let world = World::default();
    let mut dead = [ride("r-1", "c-1", 60), ride("r-2", "c-1", FORTY_DAYS)].map(|ride| Delivered::<()> {
        message: ride.to_string().into(),
        outcome: Outcome::Rejected(Invalid::whole("it was tried too often")),
    });
    quarantine::set_aside(&world.platform, "intake", &mut dead).await;
    assert_eq!(retry_all(&farebox(&world)).await, Ok(RetryReport { resolved: 1, rejected: 1 }));
    assert_eq!(world.quarantined().await.iter().map(|entry| &entry.consumer).collect::<Vec<_>>(), ["billing"]);
}

#[tokio::test]
async fn an_accepted_ride_replaces_the_first_and_neither_comes_back() {
    let world = World::default();
    let farebox = farebox(&world);
    let both = [ride("r-1", "c-1", 60), ride("r-1", "c-2", 1000)];
    run(&farebox, &both).await;
    commands::accept_quarantined(&farebox, &world.quarantined().await[0].id, &reason()).await.unwrap();
    let charge = charges(&farebox).await.remove(0);
    assert_eq!((charge.customer_id.as_str(), charge.amount), ("c-2", 100));
    let riders: Vec<_> = queries::all(&farebox, queries::CustomerFilter::All)
        .await
        .unwrap()
        .map_ok(|c| (c.contact.customer_id, c.rides))
        .try_collect()
        .await
        .unwrap();
    assert_eq!(riders, [("c-2".into(), 1)]);
    assert_eq!(run(&farebox, &both).await.duplicates, 2);
    assert_eq!(world.quarantined().await, []);
}

#[tokio::test]
async fn only_a_conflict_can_be_accepted() {
    let world = World::default();
    let farebox = farebox(&world);
    assert_eq!(run(&farebox, &[ride("r-1", "c-1", FORTY_DAYS).to_string(), "{}".into()]).await.rejected, 2);
    for entry in world.quarantined().await {
        assert_refused(
            commands::accept_quarantined(&farebox, &entry.id, &reason()).await,
            "does not correct a charged ride",
        );
    }
    assert_eq!((world.quarantined().await.len(), amounts(&farebox).await), (2, vec![]));
}

#[tokio::test]
async fn dismissing_takes_only_what_is_named() {
    let world = World::default();
    let farebox = farebox(&world);
    run(
        &farebox,
        &[("r-1", "c-1"), ("r-2", "c-1"), ("r-3", "c-2"), ("r-4", "c-2")].map(|(r, c)| ride(r, c, FORTY_DAYS)),
    )
    .await;
    let all = QuarantineFilter::default;
    let ids = vec![world.quarantined().await[0].id.clone(), "mistyped".into()];
    assert!(matches!(
        commands::dismiss_quarantined(&farebox, QuarantineFilter { ids, ..all() }).await,
        Err(Error::NotFound(_))
    ));
    let filters = [
        (QuarantineFilter { days: Days { from: None, to: "2026-12-04".parse().ok() }, ..all() }, 0),
        (QuarantineFilter { customer: Some("c-1".into()), ..all() }, 2),
        (QuarantineFilter { rental: Some("r-3".into()), ..all() }, 1),
        (all(), 1),
    ];
    for (filter, count) in filters {
        assert_eq!(commands::dismiss_quarantined(&farebox, filter).await, Ok(count));
    }
}

#[tokio::test]
async fn on_a_stack_a_retried_intake_entry_is_published_for_every_subscriber() {
    let world = World::default();
    let bus = Arc::new(RecordingBus::default());
    let farebox = Farebox::new(world.platform.clone(), Outbox::Bus(bus.clone()));
    _ = quarantine::give_up(&world.platform, "intake", ride("r-1", "c-1", 60).to_string(), "a dead letter").await;
    bus.refuse(Some("r-1"));
    assert!(matches!(retry_all(&farebox).await, Err(Error::Fault(_))));
    bus.refuse(None);
    assert_eq!(retry_all(&farebox).await, Ok(RetryReport { resolved: 1, rejected: 0 }));
    let [event] = &bus.events()[..] else { panic!("not one event") };
    assert_eq!((&event["type"], &event["data"]["rentalId"]), (&"RentalEnded".into(), &"r-1".into()));
}

#[tokio::test]
async fn of_two_reports_of_a_ride_the_one_that_came_first_is_charged() {
    let world = World::default();
    for customer in ["first", "second"] {
        world.clock.set(world.platform.clock.now() + SignedDuration::from_secs(1));
        for rental in 0..20 {
            let ride = ride(&format!("r-{rental}"), customer, 60).to_string();
            _ = quarantine::give_up(&world.platform, "billing", ride, "a dead letter").await;
        }
    }
    let farebox = farebox(&world);
    assert_eq!(retry_all(&farebox).await, Ok(RetryReport { resolved: 20, rejected: 20 }));
    assert!(charges(&farebox).await.iter().all(|charge| charge.customer_id == "first"));
}

#[tokio::test]
async fn a_correction_is_accepted_though_its_id_has_invisible_characters() {
    let world = World::default();
    let farebox = farebox(&world);
    run(&farebox, &[ride("r-1", "c-1", 60), ride("\u{202a}r-1\u{202c}", "c-1", 1000)]).await;
    commands::accept_quarantined(&farebox, &world.quarantined().await[0].id, &reason()).await.unwrap();
    assert_eq!(amounts(&farebox).await, [100]);
}
