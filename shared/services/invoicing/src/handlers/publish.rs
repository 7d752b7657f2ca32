//! What the rest of the world is told of invoicing's facts.

use farebox_contract::{
    CreditNoteIssued, Event as Published, Invalid, InvoiceHeader, InvoiceIssued, InvoiceOverdue, InvoicePaid, Payload,
    PaymentDeclined, PaymentRecorded, PaymentStatus,
};
use farebox_platform::Error;
use farebox_platform::store::Record;

use crate::aggregate::{Event, NumberedDocument, Payment};
use crate::records::changes::CHANGES;
use crate::records::results::RESULTS;
use crate::{Amounts, Change, SERVICE};

/// The events of a fact in invoicing's table.
pub fn events_of(record: &Record) -> Result<Vec<Published>, Error> {
    if let Some(command_id) = RESULTS.id(&record.key) {
        let result = RESULTS.decode(record)?.completed();
        let cause = farebox_contract::Cause { event_id: command_id.to_owned(), correlation_id: None };
        return Ok(vec![Published::of_fact(SERVICE, command_id, result.at, Some(&cause), &result)?]);
    }
    let change = CHANGES.decode(record)?;
    let Some(header) = &change.header else { return Ok(Vec::new()) };
    // No commit has two events of one type, so the type and this name an event.
    let announcer = Announcer { fact: format!("{} {}", record.key.sort, header.invoice_id), change: &change, header };
    Ok(change.events.iter().filter_map(|event| announcer.announce(event)).collect::<Result<_, _>>()?)
}

struct Announcer<'a> {
    fact: String,
    change: &'a Change,
    header: &'a InvoiceHeader,
}

impl Announcer<'_> {
    fn announce(&self, event: &Event) -> Option<Result<Published, Invalid>> {
        let invoice = self.header.clone();
        Some(match event {
            Event::Issued { document, .. } if document.amounts.total < 0 => self.credit_note(document, None),
            Event::Issued { document: NumberedDocument { amounts, .. }, details } => {
                let Amounts { net, tax, total, .. } = *amounts;
                self.publish(&InvoiceIssued { invoice, period: details.period, net, tax, total })
            }
            Event::Credited(credit) => self.credit_note(&credit.document, Some(credit.reason.clone())),
            Event::PaymentReported(Payment { id, status: PaymentStatus::Declined, amount, .. }) => {
                self.publish(&PaymentDeclined { invoice, payment_id: id.clone(), amount: *amount })
            }
            Event::PaymentReported(Payment { id, received, .. }) if *received != 0 => {
                self.publish(&PaymentRecorded { invoice, payment_id: id.clone(), amount: *received })
            }
            Event::Paid => self.publish(&InvoicePaid { invoice }),
            Event::FellOverdue => self.publish(&InvoiceOverdue { invoice }),
            _ => return None,
        })
    }

    fn credit_note(
        &self,
        NumberedDocument { number, amounts, .. }: &NumberedDocument,
        reason: Option<String>,
    ) -> Result<Published, Invalid> {
        let invoice = self.header.clone();
        let Amounts { net, tax, total, .. } = *amounts;
        self.publish(&CreditNoteIssued { invoice, credit_note_number: number.to_string(), net, tax, total, reason })
    }

    fn publish(&self, data: &impl Payload) -> Result<Published, Invalid> {
        Published::of_fact(SERVICE, &self.fact, self.change.at, self.change.cause.as_ref(), data)
    }
}
