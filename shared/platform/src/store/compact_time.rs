//! For `#[serde(with)]` on the times that every ride stores: two numbers, which take a third of the room of text.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub fn serialize<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    (time.as_second(), time.subsec_nanosecond()).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    let (second, nanosecond) = Deserialize::deserialize(deserializer)?;
    Timestamp::new(second, nanosecond).map_err(de::Error::custom)
}
