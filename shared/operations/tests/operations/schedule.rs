use farebox_operations::commands;
use farebox_operations::jobs;
use farebox_operations::{Farebox, Outbox};
use farebox_platform::settings::Policy;
use farebox_platform::store::{Action, Condition, Record, Store};
use farebox_testkit::{World, ride, utc};
use jiff::Timestamp;

use crate::support::{assert_refused, farebox, run};

const AUTO_CLOSE: &str = "[invoicing]\nauto_close = true\ngrace_days = 2";

/// How many invoices a tick at this time issues.
async fn tick(world: &World, now: &str) -> usize {
    world.clock.set(utc(now));
    issued_by(&farebox(world), Timestamp::MAX).await
}

async fn november(settings: &str, applied_at: &str) -> World {
    let world = World::default();
    run(&farebox(&world), &[ride("r", "c", 60)]).await;
    world.clock.set(utc(applied_at));
    world.configure(settings, &[]).await;
    world
}

#[tokio::test]
async fn a_month_closes_by_itself_once_its_grace_period_is_over() {
    let world = november(AUTO_CLOSE, "2026-11-20T00:00:00Z").await;
    world.clock.set(utc("2026-12-01T00:00:00Z"));
    world.configure(&format!("{AUTO_CLOSE}\ndue_days = 7"), &[]).await;
    assert_eq!(tick(&world, "2026-12-02T23:59:59Z").await, 0);
    assert_eq!(tick(&world, "2026-12-03T00:00:00Z").await, 1);
    assert_eq!(tick(&world, "2026-12-03T01:00:00Z").await, 0);
}

#[tokio::test]
async fn nothing_closes_without_auto_close_or_from_before_it_was_turned_on() {
    assert_eq!(tick(&november("", "2026-11-20T00:00:00Z").await, "2026-12-20T00:00:00Z").await, 0);
    let world = november(AUTO_CLOSE, "2026-12-01T00:00:00Z").await;
    assert_eq!(tick(&world, "2026-12-20T00:00:00Z").await, 0);
    world.clock.set(utc("2027-01-20T00:00:00Z"));
    assert_refused(jobs::tick(&farebox(&world), Timestamp::MAX).await, "2026-11 has rides");
}

#[tokio::test]
async fn a_close_on_a_stack_books_the_charges_that_are_still_on_their_way() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    let stack = Farebox::new(world.platform.clone(), Outbox::Closed);
    run(&stack, &[ride("r", "c", 60), ride("back", "c", -1)]).await;
    let closed = commands::close_month(&stack, "2026-11".parse().unwrap()).await.unwrap();
    assert_eq!((closed.report.issued, closed.quarantined), (1, 1));
}

#[tokio::test]
async fn a_close_on_a_stack_reads_only_the_charges_since_the_last_one() {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    let stack = Farebox::new(world.platform.clone(), Outbox::Closed);
    run(&stack, &[ride("old", "c", 60)]).await;
    world.clock.set(utc("2026-12-06T00:00:00Z"));
    commands::close_month(&stack, "2026-11".parse().unwrap()).await.unwrap();
    // Reading this charge would now fail the close.
    let old = world.sqlite.scan("billing", "charge#old", None, 1).await.unwrap().records.remove(0);
    world.sqlite.commit(&[Action::Put(Record { body: Vec::new(), ..old }, Condition::Always)]).await.unwrap();
    // This clock is slow and that one was fast, so the entry lands before the time at which that close began.
    world.clock.set(utc("2026-12-05T23:30:00Z"));
    run(&stack, &[ride("late", "c", 60)]).await;
    world.clock.set(utc("2027-01-05T00:00:00Z"));
    assert_eq!(commands::close_month(&stack, "2026-12".parse().unwrap()).await.unwrap().report.issued, 1);
}

/// A stack whose customers have a ride each in November. Nothing is booked yet.
async fn stack_of(customers: usize, settings: &str, applied_at: &str) -> (World, Farebox) {
    let world = World::with_policy(Policy::Stack { use_builtin_tariff: true });
    let stack = Farebox::new(world.platform.clone(), Outbox::Closed);
    run(&stack, &Vec::from_iter((0..customers).map(|n| ride(&format!("r{n}"), &format!("c{n}"), 60)))).await;
    let now = world.platform.clock.now();
    world.clock.set(utc(applied_at));
    world.configure(settings, &[]).await;
    world.clock.set(now);
    (world, stack)
}

async fn issued_by(stack: &Farebox, deadline: Timestamp) -> usize {
    jobs::tick(stack, deadline).await.unwrap().closes.iter().map(|close| close.issued).sum()
}

#[tokio::test]
async fn short_ticks_get_past_empty_months() {
    let (_world, stack) = stack_of(1100, AUTO_CLOSE, "2026-09-01T00:00:00Z").await;
    let mut issued = 0;
    // Two pages of accounts for each of three months, after a page of charges and before the last batch.
    for _ in 0..8 {
        issued += issued_by(&stack, Timestamp::MIN).await;
    }
    assert_eq!(issued, 1100);
}

#[tokio::test]
async fn a_close_that_has_begun_is_finished_when_the_bookmarks_are_gone() {
    let (world, stack) = stack_of(1100, AUTO_CLOSE, "2026-09-01T00:00:00Z").await;
    let mut issued = 0;
    for _ in 0..7 {
        issued += issued_by(&stack, Timestamp::MIN).await;
    }
    assert_eq!(issued, 1000);
    // As after an upgrade from 0.1.0, or an import.
    for record in world.sqlite.scan("operations", "job#", None, 100).await.unwrap().records {
        world.sqlite.commit(&[Action::Delete(record.key, Condition::Always)]).await.unwrap();
    }
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 100);
}

#[tokio::test]
async fn a_stack_closes_on_the_day_that_a_shorter_grace_period_makes_a_month_due() {
    let (world, stack) = stack_of(1, &AUTO_CLOSE.replace("= 2", "= 9"), "2026-11-20T00:00:00Z").await;
    world.clock.set(utc("2026-12-06T08:00:00Z"));
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 0);
    world.configure(AUTO_CLOSE, &[]).await;
    world.clock.set(utc("2026-12-06T09:00:00Z"));
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 1);
}

#[tokio::test]
async fn a_stack_looks_at_an_empty_month_again_the_next_day() {
    let (world, stack) = stack_of(0, AUTO_CLOSE, "2026-11-01T00:00:00Z").await;
    world.clock.set(utc("2026-12-06T00:00:00Z"));
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 0);
    // Its event is lost, and the charges have been gone through already.
    run(&stack, &[ride("late", "c", 60)]).await;
    world.clock.set(utc("2026-12-06T23:00:00Z"));
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 0);
    world.clock.set(utc("2026-12-07T00:30:00Z"));
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 1);
}

#[tokio::test]
async fn a_refused_close_does_not_hide_the_audit() {
    let world = november(AUTO_CLOSE, "2026-12-01T00:00:00Z").await;
    world.clock.set(utc("2027-01-20T00:00:00Z"));
    let mut report = None;
    assert_refused(jobs::tick_if_due(&farebox(&world), Timestamp::MAX, &mut report).await, "2026-11 has rides");
    assert!(report.unwrap().audit.is_some());
}

#[tokio::test]
async fn ticks_that_get_one_step_each_still_close_a_month_and_notice_every_overdue_invoice() {
    let (world, stack) = stack_of(1100, AUTO_CLOSE, "2026-11-20T00:00:00Z").await;
    world.clock.set(utc("2026-12-06T00:00:00Z"));
    let mut issued = Vec::new();
    for _ in 0..5 {
        issued.push(issued_by(&stack, Timestamp::MIN).await);
    }
    // Two pages of charges, of which the second shares a tick with the first of two pages of accounts.
    assert_eq!(issued, [0, 0, 1000, 100, 0]);
    world.clock.set(utc("2026-12-25T00:00:00Z"));
    let mut overdue = Vec::new();
    for _ in 0..4 {
        overdue.push(jobs::tick(&stack, Timestamp::MIN).await.unwrap().overdue);
    }
    assert_eq!(overdue, [500, 500, 100, 0]);
}

#[tokio::test]
async fn a_schedule_that_calls_every_minute_ticks_hourly_unless_work_is_left() {
    let world = november(AUTO_CLOSE, "2026-11-20T00:00:00Z").await;
    let ticks = async |now: &str, deadline| {
        world.clock.set(utc(now));
        world.store.take_calls();
        let mut report = None;
        jobs::tick_if_due(&farebox(&world), deadline, &mut report).await.unwrap();
        report.is_some()
    };
    assert!(ticks("2026-12-06T00:00:00Z", Timestamp::MIN).await);
    assert!(ticks("2026-12-06T00:01:00Z", Timestamp::MAX).await);
    assert!(!ticks("2026-12-06T01:00:00Z", Timestamp::MAX).await);
    assert_eq!(world.store.take_calls(), 1);
    assert!(ticks("2026-12-06T01:01:00Z", Timestamp::MAX).await);
}

#[tokio::test]
async fn auto_close_that_was_turned_on_under_a_clock_that_was_ahead_counts_from_the_first_tick() {
    let world = november(AUTO_CLOSE, "2031-01-01T00:00:00Z").await;
    assert_eq!(tick(&world, "2026-11-20T00:00:00Z").await, 0);
    assert_eq!(tick(&world, "2026-12-03T00:00:00Z").await, 1);
}

#[tokio::test]
async fn a_stack_books_and_closes_after_a_clock_that_was_ahead() {
    let (world, stack) = stack_of(0, AUTO_CLOSE, "2026-11-01T00:00:00Z").await;
    world.clock.set(utc("2027-06-05T00:00:00Z"));
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 0);
    world.clock.set(utc("2026-12-06T00:00:00Z"));
    // Its event is lost, so only the pass before a close books it.
    run(&stack, &[ride("r", "c", 60)]).await;
    assert_eq!(issued_by(&stack, Timestamp::MAX).await, 1);
}
