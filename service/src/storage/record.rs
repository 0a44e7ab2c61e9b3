//! A write as it is stored: a version, a CRC-32 of the rest, the encoded write's length, and that as an LZ4 block.

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use navmesh_world::Write;
use navmesh_world::internal::DecodeError;

use super::log::LogError;

const VERSION: u8 = 1;
/// A write's weight estimates the time to replay it, in bytes of chunks that take as long to load. This is
/// the weight of the smallest.
const WEIGHT_OF_A_WRITE: u64 = 256;
/// A fill is short to store and long to replay, so its blocks add to its weight.
const BLOCKS_PER_BYTE: u64 = 64;
/// No LZ4 block grows more than this.
const MAX_RATIO: usize = 255;

/// The records of some writes, and the work of replaying them, in bytes.
#[derive(Default)]
pub struct Records {
    pub all: Vec<Vec<u8>>,
    pub weight: u64,
}

impl Records {
    pub fn push(&mut self, write: &Write) {
        let plain = write.encode();
        let mut block = vec![0; get_maximum_output_size(plain.len())];
        let length = compress_into(&plain, &mut block).expect("the buffer holds the largest output");
        let packed = [&(plain.len() as u64).to_le_bytes(), &block[..length]].concat();
        self.all.push([&[VERSION][..], &crc32fast::hash(&packed).to_le_bytes(), &packed].concat());
        self.weight += WEIGHT_OF_A_WRITE + plain.len() as u64 + write.block_count() / BLOCKS_PER_BYTE;
    }
}

pub fn decode(record: &[u8]) -> Result<Write, LogError> {
    let damaged = |why: &dyn std::fmt::Display| LogError::Damaged(format!("a write {why}"));
    let newer =
        |found: u8, known: u8| LogError::Newer { what: "a write", found: found.into(), known: known.into() };
    let packed = match *record {
        [VERSION, a, b, c, d, ref packed @ ..] if crc32fast::hash(packed).to_le_bytes() == [a, b, c, d] => {
            packed
        }
        [found, ..] if found > VERSION => return Err(newer(found, VERSION)),
        _ => return Err(damaged(&"fails its checksum")),
    };
    let plain = unpack(packed).ok_or_else(|| damaged(&"cannot be decompressed"))?;
    Write::decode(&plain).map_err(|error| match error {
        DecodeError::Version { found, known } => newer(found, known),
        other => damaged(&format_args!("cannot be read: {other}")),
    })
}

fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let (size, block) = packed.split_first_chunk()?;
    let size =
        usize::try_from(u64::from_le_bytes(*size)).ok().filter(|size| size / MAX_RATIO <= block.len())?;
    let mut plain = vec![0; size];
    (decompress_into(block, &mut plain).ok()? == size).then_some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flipped_bit_and_every_cut_is_noticed() {
        let write = Write::new().fill([0, 0, 0], [9, 9, 9], "stone").delete_part("crate");
        let mut records = Records::default();
        records.push(&write);
        let record = &records.all[0];
        assert_eq!(decode(record).unwrap(), write);
        for bit in 0..record.len() * 8 {
            let mut flipped = record.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(decode(&flipped).is_err() && decode(&record[..bit / 8]).is_err(), "bit {bit}");
        }
        assert!(matches!(decode(&[2, 0]), Err(LogError::Newer { found: 2, known: 1, .. })));
    }
}
