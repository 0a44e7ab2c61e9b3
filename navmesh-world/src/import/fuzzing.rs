//! Entry points to each parser from bytes, for the targets in `fuzz/`. They skip the file system and the outer
//! compression, whose checksums a fuzzer cannot guess.

use std::io::Cursor;

use super::anvil::chunk;
use super::anvil::region::{Index, Record};
use super::{compression, moving_ai, nbt, vox, whole};

pub fn chunk(bytes: &[u8]) {
    let _ = super::chunk_from_nbt(bytes);
}

/// The first 16 bytes are the index of four chunks, and the rest starts at sector 2.
pub fn region(bytes: &[u8]) {
    let Some((locations, records)) = bytes.split_at_checked(16) else { return };
    let file = [locations, &[0; 8192 - 16], records].concat();
    let index = Index::read(&file[..]).expect("reading memory cannot fail");
    for location in index.local_indices().filter_map(|local_index| index.location(local_index)) {
        let record = Record::read(Cursor::new(&file), location, || Err("no folder".into()));
        if let Ok(nbt) = record.and_then(Record::into_nbt) {
            let _ = chunk::decode(&nbt);
        }
    }
}

pub fn lz4(bytes: &[u8]) {
    let _ = compression::lz4(bytes, 1 << 20);
}

/// Sponge schematics, litematics and structures.
pub fn schematic(bytes: &[u8]) {
    let _ = nbt::parse(bytes).map(whole::read_nbt);
}

pub fn vox(bytes: &[u8]) {
    let _ = vox::read(bytes);
}

pub fn moving_ai(bytes: &[u8]) {
    let _ = moving_ai::read(bytes);
}
