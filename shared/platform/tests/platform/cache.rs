use farebox_billing::BillingSection;
use farebox_platform::settings::Policy;
use farebox_testkit::{World, utc};

async fn days(world: &World) -> u32 {
    world.platform.settings_with::<BillingSection>().await.unwrap().max_ride_days
}

/// It has just read a limit of one day, which has since become two.
async fn overtaken(policy: Policy) -> World {
    let world = World::with_policy(policy);
    world.configure("max_ride_days = 1", &[]).await;
    assert_eq!(days(&world).await, 1);
    world.configure("max_ride_days = 2", &[]).await;
    world
}

const STACK: Policy = Policy::Stack { use_builtin_tariff: false };

#[tokio::test]
async fn local_settings_are_never_stale() {
    assert_eq!(days(&overtaken(Policy::Local).await).await, 2);
}

#[tokio::test]
async fn a_stack_caches_for_a_minute_at_most() {
    let world = overtaken(STACK).await;
    world.store.take_calls();
    world.clock.set(utc("2026-12-05T12:00:59Z"));
    assert_eq!((days(&world).await, world.store.take_calls()), (1, 0));
    world.clock.set(utc("2026-12-05T12:01:00Z"));
    assert_eq!((days(&world).await, world.store.take_calls()), (2, 1));
}

#[tokio::test]
async fn a_clock_that_is_set_back_does_not_prolong_the_cache() {
    let world = overtaken(STACK).await;
    world.clock.set(utc("2026-12-05T11:00:00Z"));
    assert_eq!(days(&world).await, 2);
}

#[tokio::test]
async fn a_stack_sees_its_first_settings_at_once() {
    let world = World::with_policy(STACK);
    assert_eq!(world.platform.settings().await.unwrap_err().code, Some(farebox_contract::Code::NoSettings));
    world.configure("max_ride_days = 1", &[]).await;
    assert_eq!(days(&world).await, 1);
}

#[tokio::test]
async fn unreadable_settings_do_not_fall_back_on_older_ones() {
    let world = overtaken(Policy::Local).await;
    world.configure("key_from_a_newer_farebox = 1", &[]).await;
    assert!(world.platform.settings().await.unwrap_err().to_string().contains("version 3"));
}
