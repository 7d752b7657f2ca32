//! Work in key order visits each page of an index once.

use farebox_platform::store::{Key, quick_order};

const WARMED_AT_ONCE: usize = 64;
const CACHE_LINE_BYTES: usize = 64;

/// A key that is quick to compare, and the index of the item that has it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ranked<'a> {
    pub start: u128,
    pub table: &'static str,
    pub key: &'a Key,
    pub index: usize,
}

pub(crate) fn in_key_order<T>(items: &[T], key: impl Fn(&T) -> &Key) -> Vec<Ranked<'_>> {
    let rank = |(index, item)| Ranked {
        table: key(item).table,
        start: quick_order(&key(item).partition).0,
        key: key(item),
        index,
    };
    let mut order: Vec<_> = items.iter().enumerate().map(rank).collect();
    order.sort_unstable();
    order
}

/// The items' indices. In key order the items lie all over memory, so this fetches each one's key and `body` ahead:
/// loads that do not wait for each other are several times faster than SQLite's, which come one by one.
pub(crate) fn warmed<'a>(order: &[Ranked], body: impl Fn(usize) -> &'a [u8]) -> impl Iterator<Item = usize> {
    let lines =
        |bytes: &[u8]| bytes.iter().step_by(CACHE_LINE_BYTES).chain(bytes.last()).fold(0, |sum, byte| sum ^ byte);
    order.chunks(WARMED_AT_ONCE).flat_map(move |stretch| {
        let touch = |ranked: &Ranked| lines(ranked.key.partition.as_bytes()) ^ lines(body(ranked.index));
        std::hint::black_box(stretch.iter().map(touch).fold(0, |sum, byte| sum ^ byte));
        stretch.iter().map(|ranked| ranked.index)
    })
}
