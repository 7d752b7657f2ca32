//! Work in key order visits each page of an index once.

use farebox_platform::store::{Key, quick_order};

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
