//! The lenient deserializer: turns a [`Value`] into a request type, and forgives what game servers' encoders
//! are known to send, such as `3.0` for 3 and `[]` for an empty object. `docs/api.md` lists these forms.

use std::collections::BTreeSet;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::decode_error::DecodeError;
use super::document::{Items, Value};
use crate::error::excerpt;

/// Luanti writes an empty list as `null`. These lists may not be left out, so for them that is what it means.
const REQUIRED_LISTS: [&str; 4] = ["edits", "chunks", "sections", "waypoints"];

impl<'a> Value<'a> {
    /// Reads the value as a `T`. The fields in `read_elsewhere` are passed over, at this level only.
    pub fn read<T: Deserialize<'a>>(self, read_elsewhere: &'static [&'static str]) -> Result<T, DecodeError> {
        T::deserialize(Lenient { value: self, read_elsewhere })
    }

    /// The error for a value of the wrong kind.
    pub fn wrong_type(self, wanted: impl ToString) -> DecodeError {
        let found = match self {
            Self::Null => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) => excerpt(text),
            Self::Bytes(bytes) => format!("{} bytes", bytes.len()),
            Self::List(_) => "a list".into(),
            Self::Map(_) => "an object".into(),
        };
        DecodeError::wrong(found, wanted)
    }

    fn whole_number(self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some(value),
            Self::Float(value) if value.fract() == 0.0 => Some(value as i128),
            _ => None,
        }
    }
}

struct Lenient<'a> {
    value: Value<'a>,
    read_elsewhere: &'static [&'static str],
}

fn lenient(value: Value<'_>) -> Lenient<'_> {
    Lenient { value, read_elsewhere: &[] }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
            let whole = self.value.whole_number().ok_or_else(|| self.value.wrong_type("a whole number"))?;
            let range = || self.value.wrong_type(format_args!("from {} to {}", <$type>::MIN, <$type>::MAX));
            visitor.$visit(whole.try_into().map_err(|_| range())?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Lenient<'de> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(value),
            Value::Integer(value) if value < 0 => visitor.visit_i64(value as i64),
            Value::Integer(value) => visitor.visit_u64(value as u64),
            Value::Float(value) => visitor.visit_f64(value),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
        }
    }

    integers! {
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64,
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64,
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Integer(value) => visitor.visit_f64(value as f64),
            Value::Float(value) if !value.is_nan() => visitor.visit_f64(value),
            other => Err(other.wrong_type("a number")),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Bool(value) => visitor.visit_bool(value),
            other => Err(other.wrong_type("true or false")),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Text(text) => visitor.visit_borrowed_str(text),
            other => Err(other.wrong_type("a string")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        let items = self.value.items().ok_or_else(|| self.value.wrong_type("a list"))?;
        visitor.visit_seq(List { items, index: 0 })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value.items().map(|items| items.iter().count()) {
            Some(found) if found == length => self.deserialize_seq(visitor),
            Some(found) => Err(DecodeError::invalid_length(found, &&*format!("a list of {length}"))),
            None => Err(self.value.wrong_type(format_args!("a list of {length}"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_map(Object::new(self, Keys::Any(BTreeSet::new()))?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        visitor.visit_map(Object::new(self, Keys::Fields(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Text(text) => visitor.visit_enum(BorrowedStrDeserializer::new(text)),
            other => Err(other.wrong_type(format_args!("one of {}", variants.join(", ")))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! { f32 char str bytes byte_buf unit unit_struct tuple_struct identifier }
}

struct List<'a> {
    items: Items<'a>,
    index: usize,
}

impl<'de> SeqAccess<'de> for List<'de> {
    type Error = DecodeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DecodeError> {
        let Some(value) = self.items.take_first() else { return Ok(None) };
        self.index += 1;
        seed.deserialize(lenient(value)).map(Some).map_err(|error| error.in_item(self.index - 1))
    }
}

enum Keys<'a> {
    /// A struct's. One that is `null` counts as absent.
    Fields(&'static [&'static str]),
    /// A map's, with those seen so far: of two entries with one key, neither may be dropped in silence.
    Any(BTreeSet<&'a str>),
}

struct Object<'a> {
    entries: Items<'a>,
    keys: Keys<'a>,
    read_elsewhere: &'static [&'static str],
    current: (&'a str, Value<'a>),
}

impl<'a> Object<'a> {
    fn new(from: Lenient<'a>, keys: Keys<'a>) -> Result<Self, DecodeError> {
        let entries = from.value.entries().ok_or_else(|| from.value.wrong_type("an object"))?;
        Ok(Self { entries, keys, read_elsewhere: from.read_elsewhere, current: ("", Value::Null) })
    }
}

impl<'de> MapAccess<'de> for Object<'de> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DecodeError> {
        while let Some((key, value)) = self.entries.take_first().zip(self.entries.take_first()) {
            let Value::Text(key) = key else {
                return Err(DecodeError::wrong("an object with a key that is no string", "keyed by strings"));
            };
            match &mut self.keys {
                _ if self.read_elsewhere.contains(&key) => continue,
                Keys::Fields(fields) if !fields.contains(&key) => {
                    return Err(DecodeError::unknown(key, fields.iter().chain(self.read_elsewhere).copied()));
                }
                Keys::Fields(_) if matches!(value, Value::Null) && !REQUIRED_LISTS.contains(&key) => continue,
                Keys::Fields(_) => {}
                Keys::Any(seen) => {
                    if !seen.insert(key) {
                        return Err(DecodeError::repeated(key));
                    }
                }
            }
            self.current = (key, value);
            return seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DecodeError> {
        let (key, value) = self.current;
        seed.deserialize(lenient(value)).map_err(|error| error.in_field(key))
    }
}
