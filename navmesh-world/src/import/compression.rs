//! Decompression that stops at a limit.

use std::cell::RefCell;
use std::io::Read;

use flate2::{Decompress, FlushDecompress, Status};
use twox_hash::XxHash32;

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// Only the usual window size is recognised: the others' first bytes start other formats too.
pub(super) fn is_zlib(bytes: &[u8]) -> bool {
    matches!(*bytes, [0x78, flags, ..] if (0x7800 | u16::from(flags)).is_multiple_of(31))
}

/// The content of gzip or zlib bytes, or `None` if they are neither.
pub(super) fn unwrap(bytes: &[u8], limit: usize) -> Option<Result<Vec<u8>, String>> {
    is_gzip(bytes).then(|| gzip(bytes, limit)).or_else(|| is_zlib(bytes).then(|| zlib(bytes, limit)))
}

fn too_large(limit: usize) -> String {
    format!("it decompresses to more than the limit of {limit} bytes")
}

pub(super) fn gzip(mut bytes: &[u8], limit: usize) -> Result<Vec<u8>, String> {
    let mut out = Vec::new();
    // Members may follow one another, and padding may follow the last.
    loop {
        let room = (limit + 1 - out.len()) as u64;
        let read = flate2::bufread::GzDecoder::new(&mut bytes).take(room).read_to_end(&mut out);
        read.map_err(|error| format!("its gzip data is damaged or cut short ({error})"))?;
        if out.len() > limit {
            return Err(too_large(limit));
        }
        if !is_gzip(bytes) {
            return Ok(out);
        }
    }
}

pub(super) fn zlib(bytes: &[u8], limit: usize) -> Result<Vec<u8>, String> {
    thread_local!(static INFLATER: RefCell<Decompress> = RefCell::new(Decompress::new(true)));
    INFLATER.with_borrow_mut(|inflater| {
        inflater.reset(true);
        let mut out = Vec::new();
        loop {
            let read = inflater.total_in() as usize;
            let written = inflater.total_out() as usize;
            if written == out.len() {
                out.resize((2 * written).max(1 << 16).min(limit + 1), 0);
            }
            let status = inflater.decompress(&bytes[read..], &mut out[written..], FlushDecompress::None);
            let status = status.map_err(|error| format!("its zlib data is damaged ({error})"))?;
            let total = inflater.total_out() as usize;
            if total > limit {
                return Err(too_large(limit));
            }
            if status == Status::StreamEnd {
                out.truncate(total);
                return Ok(out);
            }
            if total < out.len() {
                return Err("its zlib data is cut short".into());
            }
        }
    })
}

/// The block stream of lz4-java, which Minecraft writes. A block is `LZ4Block`, a method, then its stored
/// length, full length and checksum as little-endian u32, then its data. An empty block ends the stream.
pub(super) fn lz4(mut bytes: &[u8], limit: usize) -> Result<Vec<u8>, String> {
    const STORED: u8 = 0x10;
    const COMPRESSED: u8 = 0x20;
    const SEED: u32 = 0x9747_b28c;
    let damaged = |why: &str| format!("its LZ4 data is damaged ({why})");
    let mut out = Vec::new();
    while !bytes.is_empty() {
        let header = bytes.split_off(..21).filter(|header| header.starts_with(b"LZ4Block"));
        let header = header.ok_or_else(|| damaged("a block has no header"))?;
        let number = |index: usize| u32::from_le_bytes(header[9..].as_chunks().0[index]);
        let stored = number(0) as usize;
        let full = number(1) as usize;
        let start = out.len();
        if full == 0 {
            break;
        }
        if full > limit - start {
            return Err(too_large(limit));
        }
        let data = bytes.split_off(..stored).ok_or_else(|| damaged("a block is cut short"))?;
        match header[8] & 0xf0 {
            STORED if stored == full => out.extend_from_slice(data),
            COMPRESSED => {
                out.resize(start + full, 0);
                if lz4_flex::block::decompress_into(data, &mut out[start..]).ok() != Some(full) {
                    return Err(damaged("a block does not decompress to its length"));
                }
            }
            _ => return Err(damaged("a block has an unknown method")),
        }
        // lz4-java keeps only 28 bits of the hash.
        if (XxHash32::oneshot(SEED, &out[start..]) ^ number(2)) & 0x0fff_ffff != 0 {
            return Err(damaged("a block fails its checksum"));
        }
    }
    Ok(out)
}
