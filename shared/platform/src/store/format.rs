//! The body of a record: one byte for the format, and then MessagePack with structs as arrays.

use farebox_contract::{Code, excerpt};
use serde::Serialize;
use serde::de::{self, DeserializeOwned};

use super::{Key, tolerant};
use crate::Fault;

const FORMAT: u8 = 1;

pub(super) enum Decoded<T> {
    Whole(T),
    /// A newer release has added fields, which the value lacks.
    Partial(T),
}

impl<T> Decoded<T> {
    pub(super) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Decoded<U> {
        match self {
            Self::Whole(value) => Decoded::Whole(convert(value)),
            Self::Partial(value) => Decoded::Partial(convert(value)),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("is empty")]
    Empty,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("has {0}, from a newer farebox: upgrade this one")]
    Newer(String),
}

impl Unreadable {
    pub(super) fn into_fault(self, key: &Key) -> Fault {
        let message = format!("the stored record {:?} {self}", key.partition);
        match self {
            Self::Newer(_) => Fault::with_code(Code::NewerRecord, message),
            Self::Empty | Self::Damaged(_) => Fault::new(message),
        }
    }
}

impl de::Error for Unreadable {
    fn custom<Problem: std::fmt::Display>(problem: Problem) -> Self {
        Self::Damaged(problem.to_string())
    }

    fn unknown_variant(variant: &str, _: &'static [&'static str]) -> Self {
        Self::Newer(format!("the value {:?}", excerpt(variant)))
    }
}

pub(super) fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    let mut body = Vec::with_capacity(512);
    body.push(FORMAT);
    rmp_serde::encode::write(&mut body, value).expect("stored types encode, and a vector takes any length");
    // The copy has no spare room, and a commit holds many thousands of these.
    body.to_vec()
}

pub(super) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<Decoded<T>, Unreadable> {
    match body.split_first() {
        // The slower, tolerant reader runs only on what the exact one refuses.
        Some((&FORMAT, packed)) => match rmp_serde::from_slice(packed) {
            Ok(value) => Ok(Decoded::Whole(value)),
            Err(_) => tolerant::read(packed).map(Decoded::Partial),
        },
        Some((format, _)) => Err(Unreadable::Newer(format!("format {format}"))),
        None => Err(Unreadable::Empty),
    }
}
