//! A restored store may lack the newest documents. It issues nothing until an operator has confirmed the last number.

use farebox_contract::Code;
use farebox_platform::store::Versioned;
use farebox_platform::{Error, Fault};

use crate::records::counter::Counter;
use crate::records::register;
use crate::rules::number::{prefix_of, sequence_in};
use crate::{Invoicing, Number, Settings};

const MAX_LOST: u64 = 1_000_000;

pub fn refuse_on_hold(settings: &Settings) -> Result<(), Error> {
    let why = "this store was imported, and issues nothing until its last number is confirmed";
    if settings.on_hold { Err(Error::refused(Code::OnHold, why)) } else { Ok(()) }
}

impl Invoicing {
    /// The newest number in this store.
    pub async fn last_number(&self) -> Result<Option<Number>, Fault> {
        let counter = Counter::read(self.store()).await?.value;
        let Some(mut last) = counter.used.map(|used| *used.end()) else { return Ok(None) };
        for lost in counter.lost.iter().rev() {
            if lost.contains(&last) {
                last = lost.start() - 1;
            }
        }
        Ok(register::get_all(self.store(), &[last]).await?.pop().flatten().map(|entry| entry.number()))
    }

    /// How many documents up to `last_sent`, the newest number that was ever sent out, this store does not have.
    pub async fn numbers_to_skip(&self, last_sent: Option<&str>) -> Result<u64, Error> {
        let settings = self.settings().await?;
        let last = self.sequence_of(last_sent, &settings.invoicing.number_prefix).await?;
        count_lost(&Counter::read(self.store()).await?.value, last, settings.invoicing.first_number)
    }

    /// Makes numbering go on after `last_sent`, and says how many numbers that skips. They are gone for good, so
    /// `agreed_to_skip` must say how many they are.
    pub async fn continue_after(&self, last_sent: Option<&str>, agreed_to_skip: u64) -> Result<u64, Error> {
        let settings = self.settings().await?;
        let prefix = &settings.invoicing.number_prefix;
        let first_number = settings.invoicing.first_number;
        let last = self.sequence_of(last_sent, prefix).await?;
        let plan = || async {
            let Versioned { value: mut counter, version } = Counter::read(self.store()).await?;
            let lost = count_lost(&counter, last, first_number)?;
            if lost == 0 {
                return Ok((0, Vec::new()));
            }
            let next = counter.next_sequence(first_number);
            if lost != agreed_to_skip {
                let why = format!(
                    "this store's next number is {}, so that would skip {lost} for good: check it for a typing \
                     error. If those documents were sent out and are lost, confirm that you skip {lost}",
                    Number::new(prefix, next)
                );
                return Err(Error::refused(Code::NumbersWouldBeSkipped, why));
            }
            let last_lost = next + lost - 1;
            counter.use_up_to(last_lost, first_number);
            counter.lost.push(next..=last_lost);
            Ok((lost, vec![counter.write(version)]))
        };
        self.platform.transact(plan).await
    }

    /// A number with a foreign prefix is a typing error, or is from another operator's sequence.
    async fn sequence_of(&self, number: Option<&str>, prefix_in_force: &str) -> Result<Option<u64>, Error> {
        let Some(number) = number else { return Ok(None) };
        let unreadable = || {
            Error::refused(Code::WrongLastNumber, "the last number must end in its sequence number, like INV-000123")
        };
        let sequence = sequence_in(number).ok_or_else(unreadable)?;
        let newest = self.last_number().await?;
        let known = ["", prefix_in_force, newest.as_ref().map_or("", |newest| prefix_of(newest.as_str()))];
        if known.iter().any(|prefix| prefix.eq_ignore_ascii_case(prefix_of(number))) {
            return Ok(Some(sequence));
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

/// `last_sent` is a sequence number, or `None` if no document was ever sent out.
fn count_lost(counter: &Counter, last_sent: Option<u64>, first_number: u64) -> Result<u64, Error> {
    let next = counter.next_sequence(first_number);
    let why = match last_sent {
        None if counter.used.is_none() => return Ok(0),
        Some(last) if last >= next + MAX_LOST => {
            format!("that would skip over {MAX_LOST} numbers; check it for a typing error")
        }
        Some(last) if last + 1 >= next => return Ok(last + 1 - next),
        _ => format!("this store has numbers up to {}, so the last one cannot be lower", next - 1),
    };
    Err(Error::refused(Code::WrongLastNumber, why))
}
