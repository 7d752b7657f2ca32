use std::ops::RangeInclusive;

use farebox_contract::Code;
use farebox_platform::store::Versioned;
use farebox_platform::{Error, Fault};

use crate::books::{self, Books, Registered};
use crate::stream::{CHANGES, first_change_key};
use crate::{Invoicing, Number};

const MAX_LOST: u64 = 1_000_000;

impl Invoicing {
    /// The sequence numbers from the first that was used to the one that is next.
    pub async fn sequence(&self) -> Result<Option<RangeInclusive<u64>>, Fault> {
        Ok(Books::read(self.store()).await?.value.used.map(|used| *used.start()..=used.end() + 1))
    }

    /// For each sequence number, what is wrong with it.
    pub async fn check_numbers(&self, sequences: &[u64]) -> Result<Vec<Option<String>>, Fault> {
        let entries = books::registered(self.store(), sequences).await?;
        let books = Books::read(self.store()).await?.value;
        let keys: Vec<_> = entries.iter().flatten().map(|entry| first_change_key(&entry.invoice_id)).collect();
        let mut has_events = CHANGES.get_all(self.store(), &keys).await?.into_iter().map(|found| found.is_some());
        let problem = |(sequence, entry): (&u64, Option<Registered>)| {
            let is_used = books.used.as_ref().is_some_and(|used| used.contains(sequence));
            let Some(Registered { number, .. }) = entry else {
                let is_lost = books.lost.iter().any(|lost| lost.contains(sequence));
                return (is_used && !is_lost).then(|| "no document has it, so the sequence has a gap".to_owned());
            };
            match (has_events.next() == Some(true), is_used) {
                (false, _) => Some(format!("the events of {number} are missing")),
                (_, false) => Some(format!("{number} exists, but the counter is behind it")),
                _ => None,
            }
        };
        Ok(sequences.iter().zip(entries).map(problem).collect())
    }

    /// The newest number in this store.
    pub async fn last_number(&self) -> Result<Option<Number>, Fault> {
        let books = Books::read(self.store()).await?.value;
        let Some(mut last) = books.used.map(|used| *used.end()) else { return Ok(None) };
        for lost in books.lost.iter().rev() {
            last = if lost.contains(&last) { lost.start() - 1 } else { last };
        }
        Ok(books::registered(self.store(), &[last]).await?.pop().flatten().map(|entry| entry.number))
    }

    /// Makes numbering go on after `last`, the newest number that was ever sent out. Says how many documents up to
    /// it this store does not have. Their numbers are gone for good, so `agreed_to_skip` must say how many they are.
    pub async fn continue_after(&self, last: Option<&str>, agreed_to_skip: u64) -> Result<u64, Error> {
        let settings = self.settings().await?;
        let confirmed = match last {
            Some(last) => Some(self.sequence_of(last, &settings.invoicing.number_prefix).await?),
            None => None,
        };
        let first_number = settings.invoicing.first_number;
        let plan = || async {
            let Versioned { value: mut books, version } = Books::read(self.store()).await?;
            let (first, next) =
                books.used.as_ref().map_or((first_number, first_number), |used| (*used.start(), used.end() + 1));
            match confirmed {
                None if books.used.is_none() => Ok((0, Vec::new())),
                Some(last) if last == next - 1 => Ok((0, Vec::new())),
                Some(last) if last >= next + MAX_LOST => Err(Error::refused(
                    Code::WrongLastNumber,
                    format!("that would skip over {MAX_LOST} numbers; check it for a typing error"),
                )),
                Some(last) if last >= next => {
                    let lost = last + 1 - next;
                    if lost != agreed_to_skip {
                        return Err(Error::refused(
                            Code::NumbersWouldBeSkipped,
                            format!(
                                "this store's next number is {}, so that would skip {lost} for good: check it for a typing \
                             error. If those documents were sent out and are lost, confirm that you skip {lost}",
                                Number::new(&settings.invoicing.number_prefix, next)
                            ),
                        ));
                    }
                    books.used = Some(first..=last);
                    books.lost.push(next..=last);
                    Ok((lost, vec![books.write(version)]))
                }
                _ => Err(Error::refused(
                    Code::WrongLastNumber,
                    format!("this store has numbers up to {}, so the last one cannot be lower", next - 1),
                )),
            }
        };
        self.platform.transact(plan).await
    }

    /// A number with a foreign prefix is a typing error, or is from another operator's sequence.
    async fn sequence_of(&self, number: &str, prefix_in_force: &str) -> Result<u64, Error> {
        let unreadable = || {
            Error::refused(Code::WrongLastNumber, "the last number must end in its sequence number, like INV-000123")
        };
        let sequence = books::sequence_in(number).ok_or_else(unreadable)?;
        let newest = self.last_number().await?;
        let known = ["", prefix_in_force, newest.as_ref().map_or("", |newest| prefix_of(newest.as_str()))];
        if known.iter().any(|prefix| prefix.eq_ignore_ascii_case(prefix_of(number))) {
            return Ok(sequence);
        }
        Err(Error::refused(
            Code::WrongLastNumber,
            format!(
                "{number:?} is not a number of this store, whose prefix is {prefix_in_force:?}: check it for a typing \
             error. If number_prefix was changed after the backup, apply those settings first"
            ),
        ))
    }
}

fn prefix_of(number: &str) -> &str {
    number.trim_end_matches(|c: char| c.is_ascii_digit())
}
