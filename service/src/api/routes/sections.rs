//! A chunk's sections on the wire: a palette, and run-length or raw indices into it.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use navmesh_world::SectionData;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;
use utoipa::ToSchema;

use crate::wire::decode_error::DecodeError;
use crate::wire::schema::schema;

/// The length of a section's `data`: a u16 for each block.
const BYTES: usize = 2 * 4096;

/// 16 × 16 × 16 blocks, with x fastest, then z, then y. A palette of one needs neither `runs` nor `data`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// The lowest block's y, divided by 16.
    #[schema(minimum = -128, maximum = 127)]
    y: i32,
    /// Block states.
    #[schema(min_items = 1, max_items = 4096)]
    palette: Vec<String>,
    /// `[count, paletteIndex, count, paletteIndex, …]`; the counts add up to 4096.
    #[serde(default)]
    runs: Vec<u32>,
    data: Option<Indices>,
}

pub fn to_data(sections: Vec<Section>) -> Result<Vec<SectionData>, DecodeError> {
    let convert = |Section { y, mut palette, runs, data }| match (runs.is_empty(), data) {
        (false, None) => Ok(SectionData::runs(y, palette, runs)),
        (true, Some(Indices(indices))) => Ok(SectionData::indices(y, palette, indices)),
        (true, None) if palette.len() == 1 => Ok(SectionData::uniform(y, palette.remove(0))),
        (true, None) => {
            let found = format_args!("a list of {}", palette.len());
            Err(DecodeError::wrong(found, "a list of 1 in a section without runs or data")
                .in_field("palette"))
        }
        (false, Some(_)) => Err(DecodeError::wrong("given beside runs", "alone").in_field("data")),
    };
    let placed =
        |(index, section)| convert(section).map_err(|error| error.in_item(index).in_field("sections"));
    sections.into_iter().enumerate().map(placed).collect()
}

struct Indices(Vec<u16>);

schema!(
    Indices,
    json!({
        "type": "string",
        "contentEncoding": "base64",
        "description": "The 4096 palette indices as little-endian u16: base64 in JSON, or binary in MessagePack.",
    })
);

impl<'de> Deserialize<'de> for Indices {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(IndicesVisitor)
    }
}

struct IndicesVisitor;

impl Visitor<'_> for IndicesVisitor {
    type Value = Indices;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{BYTES} bytes, as base64 in JSON")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Indices, E> {
        if bytes.len() != BYTES {
            return Err(E::custom(format_args!(
                "is {} bytes, but must be {BYTES}: 4096 little-endian u16",
                bytes.len()
            )));
        }
        Ok(Indices(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect()))
    }

    /// Luanti leaves out the padding, and MIME encoders break lines.
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Indices, E> {
        let decoded = STANDARD_NO_PAD.decode(text.trim_end_matches('=')).or_else(|_| {
            let joined: String = text.split_ascii_whitespace().collect();
            STANDARD_NO_PAD.decode(joined.trim_end_matches('=').replace('-', "+").replace('_', "/"))
        });
        self.visit_bytes(&decoded.map_err(|error| E::custom(format_args!("is not base64: {error}")))?)
    }
}
