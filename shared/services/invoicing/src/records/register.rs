//! Every number that has been issued, in order, with the invoice that it belongs to.

use farebox_platform::Fault;
use farebox_platform::store::{Action, Key, Kind, Range, Store, Stored, sortable};
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};

use super::counter::Counter;
use crate::rules::number::sequence_in;
use crate::{Number, SERVICE};

pub(super) const REGISTER: Kind<Registered> = Kind::new(SERVICE, "number");

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Registered {
    pub(super) number: String,
    pub invoice_id: String,
}

impl Registered {
    pub fn number(&self) -> Number {
        Number(self.number.clone())
    }
}

fn key(sequence: u64) -> Key {
    REGISTER.key("", sortable(sequence))
}

pub fn insert(number: &Number, invoice_id: &str) -> Action {
    let entry = Registered { number: number.to_string(), invoice_id: invoice_id.to_owned() };
    REGISTER.insert(key(number.sequence()), &entry)
}

/// One answer for each sequence number, in order.
pub async fn get_all(store: &dyn Store, sequences: &[u64]) -> Result<Vec<Option<Registered>>, Fault> {
    let keys: Vec<_> = sequences.iter().copied().map(key).collect();
    Ok(REGISTER.get_all(store, &keys).await?.into_iter().map(|found| found.map(|found| found.value)).collect())
}

pub async fn look_up(store: &dyn Store, number: &str) -> Result<Option<Registered>, Fault> {
    let Some(sequence) = sequence_in(number) else { return Ok(None) };
    match REGISTER.get(store, key(sequence)).await? {
        Some(found) if found.value.number().is(number) => Ok(Some(found.value)),
        _ => Ok(None),
    }
}

/// Up to `limit` numbers below sequence number `before`, newest first.
pub async fn newest(store: &dyn Store, before: u64, limit: usize) -> Result<Vec<Registered>, Fault> {
    let Counter { used: Some(used), lost, .. } = Counter::read(store).await?.value else { return Ok(Vec::new()) };
    let mut sequences = Vec::new();
    let mut above = before.min(used.end() + 1);
    while sequences.len() < limit && above > *used.start() {
        above -= 1;
        match lost.iter().find(|lost| lost.contains(&above)) {
            Some(lost) => above = *lost.start(),
            None => sequences.push(above),
        }
    }
    Ok(get_all(store, &sequences).await?.into_iter().flatten().collect())
}

/// The numbers from sequence number `first` on.
pub fn read_from(store: &dyn Store, first: u64) -> BoxStream<'_, Result<Registered, Fault>> {
    REGISTER.read(store, Range { first: sortable(first), ..REGISTER.range("") })
}
