//! Takes what an operator's systems report, and answers for each.

use std::collections::HashMap;
use std::time::Instant;

use farebox_intake::Intake;
use farebox_platform::delivery::{Consumer, Delivered, Message, Outcome, deliver};

use crate::delivery::submit::Sorted;
use crate::{Farebox, Outbox, Submitted};

/// Takes plain rides and whole events, and answers in their order. `Done` means that the bus has the event or,
/// where there is no bus, that it has had its effect. What is rejected stands in quarantine.
pub async fn take_in(farebox: &Farebox, bodies: Vec<String>) -> Vec<Outcome<()>> {
    let Outbox::Bus(bus) = &farebox.outbox else { return take_in_locally(farebox, bodies).await };
    let intake = Intake { platform: farebox.platform.clone(), bus: bus.clone() };
    deliver(&intake, bodies.into_iter().collect()).await.into_iter().map(|done| done.outcome).collect()
}

async fn take_in_locally(farebox: &Farebox, bodies: Vec<String>) -> Vec<Outcome<()>> {
    let (mut sorted, mut sent) = (Sorted::new(farebox), Vec::new());
    for body in bodies {
        let (body, problem) = match Intake::read(&body) {
            Ok(event) => (event.map_or(body, |event| event.into_json()), None),
            Err(problem) => (body, Some(problem)),
        };
        sent.push(body.clone());
        sorted.push(Submitted { message: Message::from(body), problem });
    }
    // A message may have several consumers. If one must see it again, that outweighs what the others say.
    let mut failures = HashMap::new();
    for Delivered { message, outcome } in sorted.deliver(farebox).await {
        match outcome.map(drop) {
            Outcome::Done(()) | Outcome::Ignored => {}
            retry @ Outcome::Retry(_) => _ = failures.insert(message.body, retry),
            rejected => _ = failures.entry(message.body).or_insert(rejected),
        }
    }
    book_soon(farebox).await;
    sent.iter().map(|body| failures.get(body).cloned().unwrap_or(Outcome::Done(()))).collect()
}

/// Lets a caller find its new charges in the customer's list. They are stored whether or not this works, and the
/// next catch-up meets and reports any fault again.
pub(crate) async fn book_soon(farebox: &Farebox) {
    let stored_by = Instant::now();
    // Requests at once would each deliver the same facts. So they queue, and one books for all that wait.
    let mut last_booking = farebox.last_booking.lock().await;
    if last_booking.is_none_or(|began| began <= stored_by) {
        let began = Instant::now();
        _ = farebox.catch_up_invoicing().await;
        *last_booking = Some(began);
    }
}
