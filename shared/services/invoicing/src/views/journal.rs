//! Everything that changed what customers owe, by month. The monthly report sums it.

use farebox_contract::Month;

use super::{PlacedRow, View};
use crate::records::view_rows::{JournalEntry, JournalRow, Movement};

pub(crate) const JOURNAL: View<JournalRow> = View::sharded("journal", |invoice| {
    let issued = invoice.issued().ok()?;
    let mut entries = Vec::new();
    let mut enter = |month, movement| entries.push(JournalEntry { month, movement });
    enter(issued.month(), Movement::Issued((&issued.document.amounts).into()));
    for credit in &issued.credits {
        enter(Month::of(credit.document.on), Movement::Issued((&credit.document.amounts).into()));
    }
    for payment in &issued.payments {
        enter(Month::of(payment.on), Movement::Received(payment.received));
    }
    for write_off in &issued.write_offs {
        enter(Month::of(write_off.on), Movement::WrittenOff(write_off.amount));
    }
    let row = JournalRow { currency: invoice.currency, entries };
    Some(PlacedRow { group: String::new(), order: issued.month().to_string(), row: Some(row) })
});
