//! Every number that the counter has given out must belong to a document, and no other may.

use std::ops::RangeInclusive;

use farebox_platform::Fault;

use crate::Invoicing;
use crate::records::changes::{CHANGES, change_key};
use crate::records::counter::Counter;
use crate::records::register;

impl Invoicing {
    /// The sequence numbers from the first that was used to the one that is next.
    pub async fn sequence(&self) -> Result<Option<RangeInclusive<u64>>, Fault> {
        Ok(Counter::read(self.store()).await?.value.used.map(|used| *used.start()..=used.end() + 1))
    }

    /// For each sequence number, what is wrong with it.
    pub async fn check_numbers(&self, sequences: &[u64]) -> Result<Vec<Option<String>>, Fault> {
        let entries = register::get_all(self.store(), sequences).await?;
        let counter = Counter::read(self.store()).await?.value;
        let keys: Vec<_> = entries.iter().flatten().map(|entry| change_key(&entry.invoice_id, 1)).collect();
        let mut first_changes = CHANGES.get_all(self.store(), &keys).await?.into_iter();
        let mut problems = Vec::new();
        for (sequence, entry) in sequences.iter().zip(entries) {
            let is_used = counter.has_used(*sequence);
            let is_lost = counter.lost.iter().any(|lost| lost.contains(sequence));
            let has_events = entry.is_some() && first_changes.next().flatten().is_some();
            problems.push(match entry {
                None if is_used && !is_lost => Some("no document has it, so the sequence has a gap".to_owned()),
                Some(entry) if !has_events => Some(format!("the events of {} are missing", entry.number())),
                Some(entry) if !is_used => Some(format!("{} exists, but the counter is behind it", entry.number())),
                _ => None,
            });
        }
        Ok(problems)
    }
}
