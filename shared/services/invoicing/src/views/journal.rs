use farebox_contract::{Currency, Month};
use serde::{Deserialize, Serialize};

use super::{Placed, View};
use crate::Amounts;

/// Something that changed what a customer owes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Movement {
    /// An invoice or a credit note.
    Issued(Amounts),
    Received(i64),
    WrittenOff(i64),
}

type Journal = (Currency, Vec<(Month, Movement)>);

pub(crate) const JOURNAL: View<Journal> = View::sharded("journal", |invoice| {
    let issued = invoice.issued().ok()?;
    let mut movements = vec![(issued.month(), Movement::Issued(issued.document.amounts.clone()))];
    movements
        .extend(issued.documents().skip(1).map(|note| (Month::of(note.on), Movement::Issued(note.amounts.clone()))));
    movements.extend(issued.payments.iter().map(|paid| (Month::of(paid.on), Movement::Received(paid.received))));
    movements.extend(issued.write_offs.iter().map(|lost| (Month::of(lost.on), Movement::WrittenOff(lost.amount))));
    Some(Placed { group: String::new(), order: issued.month().to_string(), row: Some((invoice.currency, movements)) })
});
