//! The number sequence and the progress of a close. They are one record, so they move together or not at all.

use std::fmt;
use std::ops::RangeInclusive;

use farebox_contract::{Code, Month};
use farebox_platform::store::{Action, Kind, Store, Versioned, sortable};
use farebox_platform::{Error, Fault};
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};

use crate::SERVICE;
use crate::settings::{self, Settings};

/// Far past any first number that the settings allow, and far from overflowing.
const MAX_SEQUENCE: u64 = 1 << 53;
const BOOKS: Kind<Books> = Kind::new(SERVICE, "books");
/// Every number that has been issued, in order.
const REGISTER: Kind<Registered> = Kind::new(SERVICE, "number");

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Books {
    /// The sequence numbers that have been drawn.
    pub used: Option<RangeInclusive<u64>>,
    /// Those whose documents an operator has declared lost in a restore.
    pub lost: Vec<RangeInclusive<u64>>,
    /// The newest month that is closed.
    pub closed: Option<Month>,
    pub closing: Option<Closing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Closing {
    pub month: Month,
    /// The last customer who has been dealt with.
    pub after: Option<String>,
}

/// The number of an invoice or a credit note: a prefix, and then its place in the one sequence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(transparent)]
pub struct Number(String);

#[derive(Serialize, Deserialize)]
pub(crate) struct Registered {
    pub number: Number,
    pub invoice_id: String,
}

impl Books {
    pub(crate) async fn read(store: &dyn Store) -> Result<Versioned<Self>, Fault> {
        Ok(BOOKS.get(store, BOOKS.key("", "")).await?.unwrap_or_default())
    }

    /// Fails the commit if another has drawn a number or moved a close since `version` was read.
    pub(crate) fn write(&self, version: u64) -> Action {
        BOOKS.replace(BOOKS.key("", ""), self, version)
    }

    pub(crate) fn draw_number(&mut self, settings: &settings::Invoicing) -> Number {
        let start = settings.first_number;
        let (first, sequence) = self.used.as_ref().map_or((start, start), |used| (*used.start(), used.end() + 1));
        self.used = Some(first..=sequence);
        Number::new(&settings.number_prefix, sequence)
    }
}

impl Number {
    pub fn new(prefix: &str, sequence: u64) -> Self {
        Self(format!("{prefix}{sequence:06}"))
    }

    pub(crate) fn could_be(text: &str, prefix: &str) -> bool {
        sequence_in(text).is_some_and(|sequence| Self::new(prefix, sequence).is(text))
    }

    /// Banks change the case of a payment's reference, so it does not count.
    pub fn is(&self, text: &str) -> bool {
        self.0.eq_ignore_ascii_case(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn sequence(&self) -> u64 {
        sequence_in(&self.0).unwrap_or_default()
    }

    pub(crate) fn register(&self, invoice_id: &str) -> Action {
        let entry = Registered { number: self.clone(), invoice_id: invoice_id.to_owned() };
        REGISTER.insert(REGISTER.key("", sortable(self.sequence())), &entry)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn refuse_on_hold(settings: &Settings) -> Result<(), Error> {
    let why = "this store was imported, and issues nothing until its last number is confirmed";
    if settings.on_hold { Err(Error::refused(Code::OnHold, why)) } else { Ok(()) }
}

pub(crate) async fn registered(store: &dyn Store, sequences: &[u64]) -> Result<Vec<Option<Registered>>, Fault> {
    let keys: Vec<_> = sequences.iter().map(|sequence| REGISTER.key("", sortable(*sequence))).collect();
    Ok(REGISTER.get_all(store, &keys).await?.into_iter().map(|found| found.map(|found| found.value)).collect())
}

pub(crate) fn sequence_in(number: &str) -> Option<u64> {
    number.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|sequence| *sequence <= MAX_SEQUENCE)
}

pub(crate) async fn look_up(store: &dyn Store, number: &str) -> Result<Option<Registered>, Fault> {
    let Some(sequence) = sequence_in(number) else { return Ok(None) };
    Ok(registered(store, &[sequence]).await?.pop().flatten().filter(|found| found.number.is(number)))
}

/// Up to `limit` numbers below sequence number `before`, newest first.
pub(crate) async fn newest(store: &dyn Store, before: u64, limit: usize) -> Result<Vec<Registered>, Fault> {
    let Books { used: Some(used), lost, .. } = Books::read(store).await?.value else { return Ok(Vec::new()) };
    let (mut keys, mut above) = (Vec::new(), before.min(used.end() + 1));
    while keys.len() < limit && above > *used.start() {
        above -= 1;
        match lost.iter().find(|lost| lost.contains(&above)) {
            Some(lost) => above = *lost.start(),
            None => keys.push(REGISTER.key("", sortable(above))),
        }
    }
    Ok(REGISTER.get_all(store, &keys).await?.into_iter().flatten().map(|entry| entry.value).collect())
}

/// The numbers from sequence number `first` on.
pub(crate) fn register(store: &dyn Store, first: u64) -> BoxStream<'_, Result<Registered, Fault>> {
    REGISTER.read(store, farebox_platform::store::Range { first: sortable(first), ..REGISTER.range("") })
}
