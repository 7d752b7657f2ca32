//! Takes what an operator's systems report, and answers for each.

use std::collections::HashMap;
use std::time::Instant;

use farebox_intake::Intake;
use farebox_platform::delivery::{Consumer, Delivered, Outcome, deliver};

use crate::{Farebox, Submitted};

/// Takes plain rides and whole events, and answers in their order. `Done` means that the bus has the event or,
/// where there is no bus, that it has had its effect. What is rejected stands in quarantine.
pub async fn take_in(farebox: &Farebox, bodies: Vec<String>) -> Vec<Outcome<()>> {
    let Some(intake) = farebox.intake() else { return take_to_consumers(farebox, bodies).await };
    deliver(&intake, bodies.into_iter().collect()).await.into_iter().map(|done| done.outcome).collect()
}

async fn take_to_consumers(farebox: &Farebox, bodies: Vec<String>) -> Vec<Outcome<()>> {
    let mut inbox = farebox.inbox();
    let mut sent = Vec::new();
    for body in bodies {
        let submitted = match Intake::read(&body) {
            Ok(Some(event)) => Submitted { message: event.into_json().into(), problem: None },
            Ok(None) => Submitted { message: body.into(), problem: None },
            Err(problem) => Submitted { message: body.into(), problem: Some(problem) },
        };
        sent.push(submitted.message.body.clone());
        inbox.push(submitted);
    }
    // A message may have several consumers. If one must see it again, that outweighs what the others say.
    let mut failures = HashMap::new();
    for Delivered { message, outcome } in inbox.deliver().await {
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
        if let Err(error) = farebox.catch_up_invoicing().await {
            tracing::warn!(%error, "new charges are stored, and not booked yet");
        }
        *last_booking = Some(began);
    }
}
