use farebox_invoicing::Handled;
use farebox_platform::delivery::Outcome;
use farebox_testkit::Mishap;

use crate::office::{Office, charge};

#[tokio::test]
async fn a_customer_whose_account_stays_busy_does_not_hold_up_the_others() {
    let office = Office::new("").await;
    let collisions = |count| std::iter::repeat_n(Mishap::Contended, count);
    office.world.store.script(collisions(2).chain([Mishap::None]).chain(collisions(100)));
    let outcomes = office.send([charge("1", "calm", 50), charge("2", "hot", 50)]).await;
    assert_eq!(outcomes[0], Outcome::Done(Handled::Applied));
    assert!(outcomes[1].needs_retry());
    assert_eq!(office.invoicing.booked_rides(&["calm", "hot"]).await.unwrap(), [1, 0]);
}

#[tokio::test]
async fn new_charges_are_booked_without_reading_their_bookings() {
    let office = Office::new("").await;
    office.send([charge("1", "a", 50), charge("2", "b", 50)]).await;
    // The settings, the accounts and the commit.
    assert_eq!(office.world.store.take_calls(), 3);
    let outcomes = office.send([charge("2", "b", 50), charge("3", "b", 50)]).await;
    assert_eq!(outcomes, [Handled::Duplicate, Handled::Applied].map(Outcome::Done));
    assert_eq!(office.invoicing.booked_rides(&["a", "b"]).await.unwrap(), [1, 2]);
}
