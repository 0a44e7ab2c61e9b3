//! Just enough NBT to write test files.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

/// A type, and a payload.
#[derive(Clone)]
pub struct Nbt(pub u8, pub Vec<u8>);

pub fn byte(value: i8) -> Nbt {
    Nbt(1, value.to_be_bytes().into())
}

pub fn short(value: u16) -> Nbt {
    Nbt(2, value.to_be_bytes().into())
}

pub fn int(value: i32) -> Nbt {
    Nbt(3, value.to_be_bytes().into())
}

pub fn bytes(values: &[u8]) -> Nbt {
    Nbt(7, [&int(values.len() as i32).1, values].concat())
}

pub fn text(value: &str) -> Nbt {
    Nbt(8, [&short(value.len() as u16).1, value.as_bytes()].concat())
}

pub fn list(items: impl IntoIterator<Item = Nbt>) -> Nbt {
    let items: Vec<Nbt> = items.into_iter().collect();
    let head = [vec![items.first().map_or(0, |item| item.0)], int(items.len() as i32).1].concat();
    Nbt(9, head.into_iter().chain(items.into_iter().flat_map(|item| item.1)).collect())
}

pub fn compound<'a>(members: impl IntoIterator<Item = (&'a str, Nbt)>) -> Nbt {
    let member = |(name, value): (&str, Nbt)| [vec![value.0], text(name).1, value.1].concat();
    Nbt(10, members.into_iter().flat_map(member).chain([0]).collect())
}

/// Indices of `bits` each in a long array; `padded` keeps each inside one long.
pub fn packed(indices: &[usize], bits: usize, padded: bool) -> Nbt {
    let mut longs = Vec::<u64>::new();
    for (number, index) in indices.iter().enumerate() {
        let start =
            if padded { number / (64 / bits) * 64 + number % (64 / bits) * bits } else { number * bits };
        for bit in 0..bits {
            longs.resize((start + bit) / 64 + 1, 0);
            longs[(start + bit) / 64] |= (*index as u64 >> bit & 1) << ((start + bit) % 64);
        }
    }
    Nbt(
        12,
        int(longs.len() as i32)
            .1
            .into_iter()
            .chain(longs.iter().flat_map(|long| long.to_be_bytes()))
            .collect(),
    )
}

/// `{Name, Properties}` for a state string.
pub fn state(state: &str) -> Nbt {
    let Some((name, properties)) = state.split_once('[') else { return compound([("Name", text(state))]) };
    let pairs = properties.trim_end_matches(']').split(',').map(|pair| pair.split_once('=').unwrap());
    compound([("Properties", compound(pairs.map(|(key, value)| (key, text(value))))), ("Name", text(name))])
}

impl Nbt {
    pub fn document(&self) -> Vec<u8> {
        [&[self.0, 0, 0], &self.1[..]].concat()
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
