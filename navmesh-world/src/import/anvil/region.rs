//! A region file: an index of 32 × 32 chunks, then each chunk's record from a 4 KiB sector on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use twox_hash::XxHash64;

use super::chunk::MAX_CHUNK_BYTES;
use crate::import::{compression, read_bounded};

const SECTOR: u64 = 4096;
/// The index, and the time at which each chunk was saved.
pub(in crate::import) const HEADER_BYTES: u64 = 2 * SECTOR;
/// A chunk's local index, within its region, is `z * 32 + x`.
pub(super) const CHUNKS_PER_REGION: usize = 1024;
/// The bit of the compression method that says that the data is in a file of its own.
const EXTERNAL: u8 = 0x80;

/// An entry of the index: a chunk's first sector, then a byte with its count of sectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::import) struct Location([u8; 4]);

impl Location {
    /// A chunk's entry as the file has it now.
    pub fn read(mut file: impl Read + Seek, local_index: usize) -> Result<Option<Self>, String> {
        let mut entry = [0; 4];
        file.seek(SeekFrom::Start(4 * local_index as u64)).map_err(unreadable)?;
        file.read_exact(&mut entry).map_err(unreadable)?;
        Ok(Self::of(entry))
    }

    fn of(entry: [u8; 4]) -> Option<Self> {
        (entry != [0; 4]).then_some(Self(entry))
    }
}

/// The head of a region file, which says where each chunk's record is.
#[derive(Default)]
pub(in crate::import) struct Index {
    entries: Box<[[u8; 4]]>,
    /// Of the whole header, with its times.
    pub hash: u64,
}

impl Index {
    /// An empty file lists nothing.
    pub fn read(file: impl Read) -> io::Result<Self> {
        let mut header = Vec::with_capacity(HEADER_BYTES as usize);
        file.take(HEADER_BYTES).read_to_end(&mut header)?;
        let entries = header.as_chunks().0.iter().take(CHUNKS_PER_REGION).copied().collect();
        Ok(Self { entries, hash: XxHash64::oneshot(0, &header) })
    }

    pub fn location(&self, local_index: usize) -> Option<Location> {
        Location::of(*self.entries.get(local_index)?)
    }

    pub fn lists(&self, local_index: usize) -> bool {
        self.location(local_index).is_some()
    }

    /// Those of the chunks that it lists.
    pub fn local_indices(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&local_index| self.lists(local_index))
    }
}

/// A chunk as it is stored: its NBT, compressed.
pub(in crate::import) struct Record {
    method: u8,
    data: Vec<u8>,
}

impl Record {
    /// `external` opens the chunk's `.mcc` file, which holds a chunk of over 1 MiB.
    pub fn read(
        mut file: impl Read + Seek,
        location: Location,
        external: impl FnOnce() -> Result<File, String>,
    ) -> Result<Self, String> {
        let location = u64::from(u32::from_be_bytes(location.0));
        let start = (location >> 8) * SECTOR;
        let room = (location & 0xff) * SECTOR;
        if start < HEADER_BYTES {
            return Err("its place is inside the region's index".into());
        }
        let mut sectors = Vec::with_capacity(room as usize);
        file.seek(SeekFrom::Start(start)).map_err(unreadable)?;
        file.by_ref().take(room).read_to_end(&mut sectors).map_err(unreadable)?;
        let &[a, b, c, d, method, ..] = &sectors[..] else {
            return Err("its place is beyond the end of the file".into());
        };
        let end = u64::from(u32::from_be_bytes([a, b, c, d])) + 4;
        // Spigot writes longer chunks in place, and their count of sectors stops at 255.
        if room == 255 * SECTOR && end > room && end <= MAX_CHUNK_BYTES as u64 {
            file.take(end - room).read_to_end(&mut sectors).map_err(unreadable)?;
        }
        let data = if method & EXTERNAL == 0 {
            let wrong =
                || format!("its length is {} bytes, and the file has {} for it", end - 4, sectors.len() - 4);
            sectors.get(5..end as usize).ok_or_else(wrong)?.to_vec()
        } else {
            let overflow = read_bounded(external()?, MAX_CHUNK_BYTES).map_err(unreadable)?;
            overflow.ok_or(format!("its .mcc file is over the limit of {MAX_CHUNK_BYTES} bytes"))?
        };
        Ok(Self { method: method & !EXTERNAL, data })
    }

    pub fn hash(&self) -> u64 {
        XxHash64::oneshot(self.method.into(), &self.data)
    }

    pub fn into_nbt(self) -> Result<Vec<u8>, String> {
        match self.method {
            1 => compression::gzip(&self.data, MAX_CHUNK_BYTES),
            2 => compression::zlib(&self.data, MAX_CHUNK_BYTES),
            3 => Ok(self.data),
            4 => compression::lz4(&self.data, MAX_CHUNK_BYTES),
            other => Err(format!("its compression is {other}, not gzip (1), zlib (2), none (3) or LZ4 (4)")),
        }
    }
}

pub(super) fn unreadable(error: io::Error) -> String {
    format!("it cannot be read ({error})")
}
