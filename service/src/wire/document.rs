//! A parsed body as a tape: all its values in one flat buffer, as in simdjson. That takes one allocation and
//! a small multiple of the body's size, where a tree of values could take many times as much.

use std::fmt;

use encoding_rs::Encoding;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::decode_error::DecodeError;
use super::{Format, infinity};
use crate::error::{Code, Problem};

/// No request nests half as deep.
const MAX_DEPTH: u8 = 32;
/// No request's object has this many fields, so one with more keys is a table by ids or labels.
const MAX_FIELDS: usize = 32;
/// How many items each key beyond [`MAX_FIELDS`] counts for. It is copied into a tree, beside a value that
/// may be large.
const ITEMS_PER_KEY: usize = 8;

// Each value is a tag and a payload. Those from `TEXT` on start with the length of the rest, as a u32.
const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const SMALL: u8 = 3;
const SIGNED: u8 = 4;
const UNSIGNED: u8 = 5;
const FLOAT: u8 = 6;
const TEXT: u8 = 7;
const BYTES: u8 = 8;
const LIST: u8 = 9;
const MAP: u8 = 10;

/// A body whose syntax is sound.
#[derive(Default)]
pub struct Document {
    tape: Vec<u8>,
    /// Its strings, lists and objects, and the keys of its tables. Each may take an allocation in the type that it is
    /// read as.
    pub items: usize,
    max_items: usize,
}

/// A value in a [`Document`].
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    List(Items<'a>),
    /// Keys and values, alternating.
    Map(Items<'a>),
}

/// The members of a list or map.
#[derive(Clone, Copy, Default)]
pub struct Items<'a>(&'a [u8]);

impl Document {
    /// An empty body counts as `null`. Parsing stops at the first item beyond `max_items`.
    pub fn parse(body: &[u8], format: Format, max_items: usize) -> Result<Self, Problem> {
        let mut document = Self { max_items, ..Self::default() };
        let outcome = match format {
            Format::Json => {
                document.read_json(body).map_err(|error| malformed("JSON", error, json_hint(body)))
            }
            Format::MessagePack => {
                document.read_message_pack(body).map_err(|error| malformed("MessagePack", error, ""))
            }
        };
        if document.items > max_items {
            let detail = format!(
                "the body is over the limit of {max_items} strings, lists and objects, where each key of an object \
                 after its first {MAX_FIELDS} counts as {ITEMS_PER_KEY} (--max-body)"
            );
            return Err(Problem::new(Code::TooMany, detail));
        }
        outcome.map(|()| document)
    }

    pub fn root(&self) -> Value<'_> {
        Items(&self.tape).take_first().unwrap_or(Value::Null)
    }

    fn read_json(&mut self, body: &[u8]) -> Result<(), String> {
        // Windows PowerShell saves text as UTF-16 with a byte-order mark.
        let decoded = Encoding::for_bom(body).and_then(|(encoding, mark_length)| {
            encoding.decode_without_bom_handling_and_without_replacement(&body[mark_length..])
        });
        let body = decoded.as_deref().map_or(body, str::as_bytes);
        if body.trim_ascii().is_empty() {
            return Ok(());
        }
        match self.read_strict_json(body) {
            Err(error) if self.items <= self.max_items => {
                self.read_strict_json(&infinity::without_infinities(body).ok_or(error)?)
            }
            outcome => outcome,
        }
    }

    fn read_strict_json(&mut self, body: &[u8]) -> Result<(), String> {
        self.tape = Vec::with_capacity(body.len() + 128);
        self.items = 0;
        let mut parser = serde_json::Deserializer::from_slice(body);
        let read = TapeWriter { document: self, depth: 0, items: 1 }.deserialize(&mut parser);
        read.and_then(|()| parser.end()).map_err(|error| with_text(&error, body))
    }

    fn read_message_pack(&mut self, mut body: &[u8]) -> Result<(), rmp_serde::decode::Error> {
        self.tape.reserve(2 * body.len() + 128);
        if !body.is_empty() {
            TapeWriter { document: self, depth: 0, items: 1 }
                .deserialize(&mut rmp_serde::Deserializer::new(&mut body))?;
        }
        match body.len() {
            0 => Ok(()),
            more => Err(de::Error::custom(format_args!("{more} bytes follow the first value"))),
        }
    }
}

fn malformed(format: &str, error: impl fmt::Display, hint: &str) -> Problem {
    Problem::new(Code::MalformedBody, format!("the body is not valid {format}: {error}{hint}"))
}

/// Adds what stands at a syntax error's place, so that a comment or a `NaN` shows itself.
fn with_text(error: &serde_json::Error, body: &[u8]) -> String {
    const SHOWN: usize = 24;
    let line = body.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let start = rest[..rest.len().min(SHOWN)].utf8_chunks().next();
    match start.map(|start| start.valid().trim_end()).filter(|text| error.is_syntax() && !text.is_empty()) {
        Some(text) => format!("{error}, where it reads {text:?}"),
        None => error.to_string(),
    }
}

/// Names the missing header, if a body that is not JSON looks like another format.
fn json_hint(body: &[u8]) -> &'static str {
    match body {
        [0x1F, 0x8B, ..] => "; it looks like gzip, which needs Content-Encoding: gzip",
        [0x80..=0x8F | 0xDE, ..] => {
            "; it looks like MessagePack, which needs Content-Type: application/msgpack"
        }
        [0x0A, 0, 0, ..] => "; it looks like NBT, which needs Content-Type: application/x-nbt",
        _ if str::from_utf8(body).is_err() => "; JSON must be UTF-8",
        _ => "",
    }
}

impl<'a> Value<'a> {
    /// The member of a map that has this key.
    pub fn field(self, name: &str) -> Option<Self> {
        let Self::Map(mut items) = self else { return None };
        std::iter::from_fn(|| items.take_first().zip(items.take_first()))
            .find_map(|(key, value)| matches!(key, Self::Text(key) if key == name).then_some(value))
    }

    /// The `op` of a batch's query or a tick's command. `wanted` says what it names, for the error.
    pub fn op(self, wanted: &str) -> Result<&'a str, DecodeError> {
        match self.field("op") {
            Some(Self::Text(op)) => Ok(op),
            None if !matches!(self, Self::Map(_)) => Err(self.wrong_type("an object")),
            None | Some(Self::Null) => Err(DecodeError::missing("op")),
            Some(other) => Err(other.wrong_type(wanted).in_field("op")),
        }
    }

    /// The members of a list. Lua writes an empty one as `{}`.
    pub fn items(self) -> Option<Items<'a>> {
        match self {
            Self::List(items) => Some(items),
            Self::Map(items) if items.is_empty() => Some(items),
            Self::Null => Some(Items::default()),
            _ => None,
        }
    }

    /// The keys and values of a map. Lua and PHP write an empty one as `[]` or `null`.
    pub fn entries(self) -> Option<Items<'a>> {
        match self {
            Self::Map(items) => Some(items),
            _ => self.items().filter(Items::is_empty),
        }
    }
}

impl<'a> Items<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(mut self) -> impl Iterator<Item = Value<'a>> {
        std::iter::from_fn(move || self.take_first())
    }

    pub(super) fn take_first(&mut self) -> Option<Value<'a>> {
        let [tag] = self.take()?;
        Some(match tag {
            NULL => Value::Null,
            FALSE | TRUE => Value::Bool(tag == TRUE),
            SMALL => Value::Integer(i16::from_ne_bytes(self.take()?).into()),
            SIGNED => Value::Integer(i64::from_ne_bytes(self.take()?).into()),
            UNSIGNED => Value::Integer(u64::from_ne_bytes(self.take()?).into()),
            FLOAT => Value::Float(f64::from_ne_bytes(self.take()?)),
            _ => {
                let length = u32::from_ne_bytes(self.take()?);
                let payload = self.0.split_off(..length as usize)?;
                match tag {
                    TEXT => Value::Text(str::from_utf8(payload).ok()?),
                    BYTES => Value::Bytes(payload),
                    LIST => Value::List(Self(payload)),
                    _ => Value::Map(Self(payload)),
                }
            }
        })
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }
}

/// Appends what a parser reads to the tape.
struct TapeWriter<'t> {
    document: &'t mut Document,
    depth: u8,
    /// What the value counts for, if it is a string, a list or an object.
    items: usize,
}

impl TapeWriter<'_> {
    fn scalar<E>(self, tag: u8, payload: &[u8]) -> Result<(), E> {
        self.document.tape.push(tag);
        self.document.tape.extend_from_slice(payload);
        Ok(())
    }

    /// Writes a tag, what `fill` appends, and the length of that in between.
    fn sized<E: de::Error>(
        mut self,
        tag: u8,
        fill: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.depth > MAX_DEPTH {
            return Err(E::custom(format_args!("it nests deeper than {MAX_DEPTH} levels")));
        }
        self.document.tape.extend_from_slice(&[tag, 0, 0, 0, 0]);
        self.document.items += self.items;
        if self.document.items > self.document.max_items {
            return Err(E::custom("it holds too much"));
        }
        let start = self.document.tape.len();
        fill(&mut self)?;
        let length =
            u32::try_from(self.document.tape.len() - start).map_err(|_| E::custom("it is too long"))?;
        self.document.tape[start - 4..start].copy_from_slice(&length.to_ne_bytes());
        Ok(())
    }

    fn string<E: de::Error>(self, tag: u8, bytes: &[u8]) -> Result<(), E> {
        self.sized(tag, |writer| {
            writer.document.tape.extend_from_slice(bytes);
            Ok(())
        })
    }

    fn member(&mut self, items: usize) -> TapeWriter<'_> {
        TapeWriter { document: self.document, depth: self.depth + 1, items }
    }
}

impl<'de> DeserializeSeed<'de> for TapeWriter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TapeWriter<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value that JSON can hold, or bytes")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.scalar(NULL, &[])
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.scalar(if value { TRUE } else { FALSE }, &[])
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        match i16::try_from(value) {
            Ok(small) => self.scalar(SMALL, &small.to_ne_bytes()),
            Err(_) => self.scalar(SIGNED, &value.to_ne_bytes()),
        }
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        match i16::try_from(value) {
            Ok(small) => self.scalar(SMALL, &small.to_ne_bytes()),
            Err(_) => self.scalar(UNSIGNED, &value.to_ne_bytes()),
        }
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.scalar(FLOAT, &value.to_ne_bytes())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.string(TEXT, value.as_bytes())
    }

    fn visit_bytes<E: de::Error>(self, value: &[u8]) -> Result<(), E> {
        self.string(BYTES, value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.sized(LIST, |writer| {
            while list.next_element_seed(writer.member(1))?.is_some() {}
            Ok(())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.sized(MAP, |writer| {
            let mut keys = 0;
            while map
                .next_key_seed(writer.member(if keys < MAX_FIELDS { 0 } else { ITEMS_PER_KEY }))?
                .is_some()
            {
                keys += 1;
                map.next_value_seed(writer.member(1))?;
            }
            Ok(())
        })
    }
}
