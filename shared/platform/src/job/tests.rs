use super::*;
use crate::clock::SystemClock;

fn utc(time: &str) -> Timestamp {
    time.parse().unwrap()
}

/// Counts to three.
#[derive(Default)]
struct Counting {
    pauses: u32,
}

#[async_trait]
impl Job for Counting {
    type Place = u32;
    type Error = Fault;

    async fn step(&mut self, count: &mut u32) -> Result<Progress, Fault> {
        *count += 1;
        Ok(if *count < 3 { Progress::Unfinished } else { Progress::Finished })
    }

    async fn pause(&mut self, _: &mut u32) -> Result<(), Fault> {
        self.pauses += 1;
        Ok(())
    }
}

#[tokio::test]
async fn a_job_past_its_deadline_takes_one_step_and_goes_on_later() {
    let mut job = Counting::default();
    let mut count = 0;
    assert_eq!(take_steps(&SystemClock, &mut job, &mut count, Timestamp::MIN).await, Ok(Progress::Unfinished));
    assert_eq!((count, job.pauses), (1, 1));
    assert_eq!(take_steps(&SystemClock, &mut job, &mut count, Timestamp::MAX).await, Ok(Progress::Finished));
    assert_eq!((count, job.pauses), (3, 1));
}

#[test]
fn a_daily_job_is_due_at_its_zones_midnight() {
    let daily = Repeat::Daily(TimeZone::fixed(jiff::tz::offset(2)));
    let began = utc("2026-12-06T10:00:00Z");
    assert!(!daily.is_due(began, utc("2026-12-06T21:59:59Z")));
    assert!(daily.is_due(began, utc("2026-12-06T22:00:00Z")));
}

#[test]
fn only_a_clock_that_was_far_ahead_makes_a_job_due_early() {
    let hourly = Repeat::After(SignedDuration::from_hours(1));
    let now = utc("2026-12-06T10:00:00Z");
    assert!(!hourly.is_due(utc("2026-12-06T10:05:00Z"), now));
    assert!(hourly.is_due(utc("2031-01-01T00:00:00Z"), now));
}
