//! Reads MessagePack whose structs may have more fields than this release knows, which `rmp_serde` refuses.

use rmpv::Value;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error, IntoDeserializer, Visitor};

use super::format::Unreadable;

pub(super) fn read<T: DeserializeOwned>(mut packed: &[u8]) -> Result<T, Unreadable> {
    let value = rmpv::decode::read_value(&mut packed).map_err(Unreadable::custom)?;
    T::deserialize(Tolerant(&value))
}

struct Tolerant<'a>(&'a Value);

fn entries(map: &[(Value, Value)]) -> impl Iterator<Item = (Tolerant<'_>, Tolerant<'_>)> {
    map.iter().map(|(key, value)| (Tolerant(key), Tolerant(value)))
}

fn text(string: &rmpv::Utf8String) -> Result<&str, Unreadable> {
    string.as_str().ok_or_else(|| Unreadable::custom("a text is not UTF-8"))
}

impl<'de> Deserializer<'de> for Tolerant<'_> {
    type Error = Unreadable;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        match self.0 {
            Value::Nil => visitor.visit_unit(),
            Value::Boolean(value) => visitor.visit_bool(*value),
            Value::Integer(number) => match (number.as_u64(), number.as_i64()) {
                (Some(positive), _) => visitor.visit_u64(positive),
                (None, Some(negative)) => visitor.visit_i64(negative),
                (None, None) => Err(Unreadable::custom("a number is out of range")),
            },
            Value::String(string) => visitor.visit_str(text(string)?),
            // This is the tolerance: a struct takes the fields that it knows, and nobody asks whether any are left.
            Value::Array(items) => visitor.visit_seq(SeqDeserializer::new(items.iter().map(Tolerant))),
            Value::Map(map) => visitor.visit_map(MapDeserializer::new(entries(map))),
            Value::F32(_) | Value::F64(_) | Value::Binary(_) | Value::Ext(..) => {
                Err(Unreadable::custom("it has a sort of value that is never stored"))
            }
        }
    }

    /// MessagePack has no integer of this size, so `rmp_serde` writes its bytes.
    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        match self.0 {
            Value::Binary(bytes) => {
                let bytes = bytes.as_slice().try_into().map_err(Unreadable::custom)?;
                visitor.visit_i128(i128::from_be_bytes(bytes))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        match self.0 {
            Value::Nil => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_newtype_struct(self)
    }

    /// A variant is its name alone, or a map from its name to its fields.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Unreadable> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(StrDeserializer::new(text(name)?)),
            Value::Map(map) if map.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries(map))))
            }
            _ => Err(Unreadable::custom("a variant has no name")),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Unreadable> for Tolerant<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
