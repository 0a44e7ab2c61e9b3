//! A region file: an index of 32 × 32 chunks, then each chunk, compressed, from a 4 KiB sector on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use twox_hash::XxHash64;

use super::chunk::MAX_CHUNK_BYTES;
use crate::import::{compression, read_bounded};

const SECTOR: u64 = 4096;
/// The index, and the time at which each chunk was saved.
pub(in crate::import) const HEADER_BYTES: u64 = 2 * SECTOR;
/// The bit of the compression method that says that the data is in a file of its own.
const EXTERNAL: u8 = 0x80;

#[derive(Default)]
pub(in crate::import) struct Index {
    /// For each chunk, at `z * 32 + x`: its first sector, then a byte with its count of sectors.
    locations: Box<[[u8; 4]]>,
    pub hash: u64,
}

impl Index {
    /// An empty file lists nothing.
    pub fn read(file: impl Read) -> io::Result<Self> {
        let mut header = Vec::with_capacity(HEADER_BYTES as usize);
        file.take(HEADER_BYTES).read_to_end(&mut header)?;
        let locations = header.as_chunks().0.iter().take(1024).copied().collect();
        Ok(Self { locations, hash: XxHash64::oneshot(0, &header) })
    }

    pub fn lists(&self, slot: usize) -> bool {
        self.locations.get(slot).is_some_and(|location| *location != [0; 4])
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> {
        (0..self.locations.len()).filter(|&slot| self.lists(slot))
    }

    /// The NBT of a listed chunk. `external` opens its `.mcc` file, which holds a chunk of over 1 MiB.
    pub fn chunk_nbt(
        &self,
        slot: usize,
        mut file: impl Read + Seek,
        external: impl FnOnce() -> Result<File, String>,
    ) -> Result<Vec<u8>, String> {
        let location = u64::from(u32::from_be_bytes(self.locations[slot]));
        let (start, room) = ((location >> 8) * SECTOR, (location & 0xff) * SECTOR);
        if start < HEADER_BYTES {
            return Err("its place is inside the region's index".into());
        }
        let unreadable = |error: io::Error| format!("it cannot be read ({error})");
        let mut record = Vec::with_capacity(room as usize);
        file.seek(SeekFrom::Start(start)).map_err(unreadable)?;
        file.by_ref().take(room).read_to_end(&mut record).map_err(unreadable)?;
        let &[a, b, c, d, method, ..] = &record[..] else {
            return Err("its place is beyond the end of the file".into());
        };
        let end = u64::from(u32::from_be_bytes([a, b, c, d])) + 4;
        // Spigot writes longer chunks in place, and their count of sectors stops at 255.
        if room == 255 * SECTOR && end > room && end <= MAX_CHUNK_BYTES as u64 {
            file.take(end - room).read_to_end(&mut record).map_err(unreadable)?;
        }
        let overflow;
        let data = if method & EXTERNAL == 0 {
            let wrong =
                || format!("its length is {} bytes, and the file has {} for it", end - 4, record.len() - 4);
            record.get(5..end as usize).ok_or_else(wrong)?
        } else {
            overflow = read_bounded(external()?, MAX_CHUNK_BYTES).map_err(unreadable)?;
            overflow
                .as_deref()
                .ok_or(format!("its .mcc file is over the limit of {MAX_CHUNK_BYTES} bytes"))?
        };
        match method & !EXTERNAL {
            1 => compression::gzip(data, MAX_CHUNK_BYTES),
            2 => compression::zlib(data, MAX_CHUNK_BYTES),
            3 => Ok(data.to_vec()),
            4 => compression::lz4(data, MAX_CHUNK_BYTES),
            other => Err(format!("its compression is {other}, not gzip (1), zlib (2), none (3) or LZ4 (4)")),
        }
    }
}
