//! The mark of a type whose bytes are in the store.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use farebox_contract::{Currency, Month};
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A type that exists to be stored. Event, API and settings types never have this mark, so that a change to one of
/// them cannot change the store. Derive it: the derive checks that every field has the mark too.
///
/// A struct is stored by the position of its fields, and an enum by the name of its variant. So:
/// - a struct may gain `#[serde(default)]` fields at its end, and an enum may gain variants;
/// - no field is ever removed, reordered or flattened, and no variant is renamed.
///
/// Each stored type has a test of its bytes: see [`Kind::assert_bytes`](super::Kind::assert_bytes).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a stored type",
    note = "give it a twin that derives `Stored`, in the `records` module of its service"
)]
pub trait Stored: Serialize + DeserializeOwned + Send + 'static {}

/// For values that are stored as one number or one text, and so have no fields that could change.
macro_rules! stored_scalars {
    ($($scalar:ty),*) => { $(impl Stored for $scalar {})* };
}

stored_scalars!((), bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, String, Arc<str>);
stored_scalars!(Timestamp, Date, Decimal, Currency, Month);

impl<T: Stored> Stored for Option<T> {}
impl<T: Stored> Stored for Box<T> {}
impl<T: Stored> Stored for Vec<T> {}
impl<T: Stored> Stored for RangeInclusive<T> {}
impl<T: Stored + Ord> Stored for BTreeSet<T> {}
impl<K: Stored + Ord, V: Stored> Stored for BTreeMap<K, V> {}
impl<A: Stored, B: Stored> Stored for (A, B) {}
impl<A: Stored, B: Stored, C: Stored> Stored for (A, B, C) {}
impl<A: Stored, B: Stored, C: Stored, D: Stored> Stored for (A, B, C, D) {}
