use farebox_operations::commands;
use farebox_platform::delivery::Outcome;
use farebox_testkit::{World, ride};
use tokio::runtime::Handle;
use tokio::task::JoinSet;

use crate::support::farebox;

#[tokio::test]
async fn each_of_many_callers_at_once_finds_its_ride_booked_when_it_is_answered() {
    let world = World::default();
    let farebox = farebox(&world);
    let mut callers = JoinSet::new();
    for customer in (0..8).map(|n| format!("c{n}")) {
        let farebox = farebox.clone();
        let invoicing = farebox_invoicing::Invoicing::new(world.platform.clone());
        let call = async move {
            for rides in 1..=20 {
                let ride = ride(&format!("{customer}-{rides}"), &customer, 60).to_string();
                assert_eq!(commands::take_in(&farebox, vec![ride]).await, [Outcome::Done(())]);
                assert_eq!(invoicing.booked_rides(&[&customer]).await.unwrap(), [rides]);
            }
        };
        callers.spawn_blocking(|| Handle::current().block_on(call));
    }
    callers.join_all().await;
}
