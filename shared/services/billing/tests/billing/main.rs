mod adjusting;
mod charging;
mod faults;

use farebox_billing::{Billed, Billing, Charge, find_charges, ride_count};
use farebox_contract::{Currency, Money};
use farebox_platform::delivery::{Outcome, deliver};
use farebox_testkit::{World, event, ride};
use serde_json::Value;

const DUPLICATE: Outcome<Billed> = Outcome::Done(Billed::Duplicate);

fn charged(cents: i64) -> Outcome<Billed> {
    Outcome::Done(Billed::Charged(Money::new(cents, Currency::EUR)))
}

fn ended(rental: &str, customer: &str, seconds: i64) -> Value {
    event(&format!("e-{rental}"), "RentalEnded", ride(rental, customer, seconds))
}

async fn send(world: &World, messages: &[impl ToString]) -> Vec<Outcome<Billed>> {
    let batch = messages.iter().map(ToString::to_string).collect();
    let delivered = deliver(&Billing::new(world.platform.clone()), batch).await;
    delivered.into_iter().map(|delivered| delivered.outcome).collect()
}

async fn charge(world: &World, rental: &str) -> Option<Charge> {
    find_charges(&*world.sqlite, &[rental]).await.unwrap().remove(0)
}

async fn rides(world: &World, customer: &str) -> i64 {
    ride_count(&*world.sqlite, customer).await.unwrap()
}

fn reason(outcome: &Outcome<Billed>) -> String {
    match outcome {
        Outcome::Rejected(reason) => reason.to_string(),
        other => panic!("not rejected: {other:?}"),
    }
}

async fn published(world: &World) -> Vec<Value> {
    let facts = farebox_platform::outbox::FactLog::unread(&*world.sqlite, "test", "billing", 0, 1000).await.unwrap();
    let events = facts.iter().flat_map(|(_, fact)| farebox_billing::events_of(fact).unwrap());
    events.map(|event| serde_json::from_str(event.json()).unwrap()).collect()
}
