use farebox_operations::{Farebox, Outbox};
use farebox_platform::outbox::FactLog;
use farebox_testkit::{Mishap, World, ride};

use crate::support::{farebox, run};

/// So many that the test store takes them in several commits.
const RIDES: usize = 300;

#[tokio::test]
async fn a_backlog_is_booked_once_whatever_becomes_of_its_commit() {
    let rides = Vec::from_iter((0..RIDES).map(|n| ride(&format!("r{n}"), &format!("c{}", n % 3), 60)));
    for mishap in [Mishap::None, Mishap::Throttled, Mishap::AnswerLost] {
        let world = World::default();
        run(&Farebox::new(world.platform.clone(), Outbox::Closed), &rides).await;
        world.store.script([Mishap::None, mishap]);
        farebox(&world).catch_up().await.unwrap();
        assert_eq!(world.sqlite.unread("invoicing", "billing", 0, 1).await.unwrap(), []);
        let invoicing = farebox_invoicing::Invoicing::new(world.platform.clone());
        assert_eq!(invoicing.booked_rides(&["c0", "c1", "c2"]).await.unwrap(), [RIDES as i64 / 3; 3], "{mishap:?}");
    }
}
