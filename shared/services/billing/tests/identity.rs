//! Ids with invisible characters, as a queue delivers them.

use farebox_billing::{Billed, Billing, CHARGES, Charge, bill, find_charges, ride_count};
use farebox_contract::Cause;
use farebox_platform::delivery::{Outcome, deliver};
use farebox_testkit::{World, event, ride};

const WRAPPED_RENTAL: &str = "\u{202a}r-1\u{202c}";
const MARKED_CUSTOMER: &str = "c-1\u{200e}";
const DUPLICATE: Outcome<Billed> = Outcome::Done(Billed::Duplicate);

async fn send(world: &World, rental: &str, customer: &str) -> Outcome<Billed> {
    let batch = [event("e", "RentalEnded", ride(rental, customer, 600)).to_string()].into_iter().collect();
    deliver(&Billing::new(world.platform.clone()), batch).await.remove(0).outcome
}

#[tokio::test]
async fn a_ride_is_charged_once_under_the_ids_that_a_person_sees() {
    let world = World::default();
    assert!(matches!(send(&world, WRAPPED_RENTAL, MARKED_CUSTOMER).await, Outcome::Done(Billed::Charged(_))));
    assert_eq!(send(&world, "r-1", "c-1").await, DUPLICATE);
    assert_eq!(send(&world, WRAPPED_RENTAL, MARKED_CUSTOMER).await, DUPLICATE);
    assert_eq!(ride_count(&*world.sqlite, "c-1").await.unwrap(), 1);
}

#[tokio::test]
async fn a_ride_that_an_earlier_release_charged_with_invisible_characters_is_not_charged_again() {
    let world = World::default();
    let settings = world.platform.settings_with().await.unwrap();
    let now = world.platform.clock.now();
    for rental in [WRAPPED_RENTAL, "r-2"] {
        let as_sent = serde_json::from_value(ride(rental, MARKED_CUSTOMER, 600)).unwrap();
        let original = bill(&as_sent, &settings, now).unwrap();
        let cause = Cause { event_id: "e".into(), correlation_id: None };
        let charge = Charge { original, cause, created_at: now, adjustments: Vec::new() };
        world.platform.store.commit(&[CHARGES.insert(CHARGES.key(rental, ""), &charge)]).await.unwrap();
        assert_eq!(send(&world, rental, MARKED_CUSTOMER).await, DUPLICATE);
    }
    assert!(find_charges(&*world.sqlite, &["r-1"]).await.unwrap()[0].is_none());
}
