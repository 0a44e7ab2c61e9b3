//! Writes Anvil chunks and regions.

use std::path::Path;

use crate::nbt_writer::*;

pub const ZLIB: u8 = 2;

/// A chunk as its data version lays it out, with one section of blocks and one of light alone.
pub fn chunk(
    version: i32,
    status: &str,
    [x, y, z]: [i32; 3],
    palette: Vec<Nbt>,
    indices: &[usize],
) -> Vec<u8> {
    let bits = (4..).find(|bits| palette.len() <= 1 << bits).unwrap();
    let data = packed(indices, bits, version >= 2529);
    let light = compound([("Y", byte(-100)), ("SkyLight", bytes(&[0; 2048]))]);
    let mut members = vec![("Status", text(status)), ("xPos", int(x)), ("zPos", int(z))];
    if version >= 2844 {
        let states = compound([("data", data), ("palette", list(palette))]);
        members.push(("sections", list([light, compound([("block_states", states), ("Y", byte(y as i8))])])));
    } else {
        let section = compound([("Y", byte(y as i8)), ("Palette", list(palette)), ("BlockStates", data)]);
        members.push(("Sections", list([light, section])));
        members = vec![("Level", compound(members))];
    }
    members.push(("DataVersion", int(version)));
    compound(members).document()
}

/// A finished 1.21 chunk whose section 0 has `block` in its lowest layer.
pub fn floor(x: i32, z: i32, block: &str) -> Vec<u8> {
    let indices: Vec<usize> = (0..4096).map(|cell| usize::from(cell < 256)).collect();
    chunk(3955, "minecraft:full", [x, 0, z], vec![state("minecraft:air"), state(block)], &indices)
}

/// A region from each chunk's x, z, compression method and compressed bytes.
pub fn region(chunks: &[(i32, i32, u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = vec![0; 8192];
    for (x, z, method, data) in chunks {
        let local_index = ((z & 31) * 32 + (x & 31)) as usize;
        let first = file.len() / 4096;
        file.extend([&(data.len() as u32 + 1).to_be_bytes()[..], &[*method], data].concat());
        file.resize(file.len().next_multiple_of(4096), 0);
        let location = (first << 8 | (file.len() / 4096 - first).min(255)) as u32;
        file[local_index * 4..][..4].copy_from_slice(&location.to_be_bytes());
    }
    file
}

/// Region 0, 0 with one floor chunk.
pub fn floor_region(block: &str) -> Vec<u8> {
    region(&[(0, 0, ZLIB, zlib(&floor(0, 0, block)))])
}

/// lz4-java's block stream, with stored and compressed blocks in turn.
pub fn lz4(bytes: &[u8]) -> Vec<u8> {
    let block = |(number, full): (usize, &[u8])| {
        let mut data = vec![0; lz4_flex::block::get_maximum_output_size(full.len())];
        let length = lz4_flex::block::compress_into(full, &mut data).unwrap();
        let (method, data) =
            if number % 2 == 0 && !full.is_empty() { (0x26, &data[..length]) } else { (0x16, full) };
        let hash = twox_hash::XxHash32::oneshot(0x9747_b28c, full) & 0x0fff_ffff;
        let numbers = [data.len() as u32, full.len() as u32, hash].map(u32::to_le_bytes);
        [b"LZ4Block", &[method][..], numbers.as_flattened(), data].concat()
    };
    bytes.chunks(1024).chain([&[][..]]).enumerate().flat_map(block).collect()
}

pub fn put(folder: &Path, name: &str, bytes: &[u8]) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}
