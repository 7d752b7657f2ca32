//! What each event does to an invoice.

use super::{Draft, Event, Invoice, Issued, Stage};

/// An event is a fact, so this cannot fail.
pub fn evolve(invoice: Option<Invoice>, event: Event) -> Option<Invoice> {
    if let Event::Drafted { id, customer, currency } = event {
        return Some(Invoice { id, customer, currency, stage: Stage::Draft(Draft::default()) });
    }
    let mut invoice = invoice?;
    match (&mut invoice.stage, event) {
        (Stage::Draft(draft), Event::LineAdded { number, line }) => {
            draft.lines.insert(number, line);
            draft.last_line = number;
        }
        (Stage::Draft(draft), Event::LineRemoved { number }) => _ = draft.lines.remove(&number),
        (stage, Event::Discarded) => *stage = Stage::Discarded,
        (stage, Event::Issued { document, details }) => {
            *stage = Stage::Issued(Box::new(Issued {
                document,
                details: *details,
                credits: Vec::new(),
                payments: Vec::new(),
                write_offs: Vec::new(),
                overdue_noticed: false,
            }));
        }
        (Stage::Issued(issued), Event::DetailsSupplied(parties)) => issued.details.parties = *parties,
        (Stage::Issued(issued), Event::PaymentReported(payment)) => issued.payments.push(payment),
        (Stage::Issued(issued), Event::Credited(credit)) => issued.credits.push(credit),
        (Stage::Issued(issued), Event::WrittenOff(write_off)) => issued.write_offs.push(write_off),
        (Stage::Issued(issued), Event::FellOverdue) => issued.overdue_noticed = true,
        // `Paid` only announces what the payments show, and `decide` gives no other pair.
        _ => {}
    }
    Some(invoice)
}
