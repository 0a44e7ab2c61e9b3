//! Sponge schematics (`.schem`), which WorldEdit writes.

use rustc_hash::FxHashMap;

use super::grid_builder::{BlockGrid, GridBuilder, MAX_STATES, scan};
use super::nbt::Tag;
use super::palette;
use crate::error::quoted;

pub(super) fn read(schematic: Tag) -> Result<BlockGrid, String> {
    let [version, data_version, width, height, length, blocks, palette, data] = schematic.fields([
        "Version",
        "DataVersion",
        "Width",
        "Height",
        "Length",
        "Blocks",
        "Palette",
        "BlockData",
    ]);
    let version = version.and_then(Tag::int).ok_or("it has no Version")?;
    let [palette, data] = match version {
        1 | 2 => [palette, data],
        3 => blocks.map_or([None; 2], |blocks| blocks.fields(["Palette", "Data"])),
        _ => return Err(format!("it is a Sponge schematic of version {version}, and 1 to 3 can be read")),
    };
    let [Some(width), Some(height), Some(length)] = [width, height, length].map(|side| side?.unsigned())
    else {
        return Err("it lacks a Width, Height or Length".into());
    };
    let size = [width, height, length];
    let mut builder = GridBuilder::new(size.map(i64::from))?;
    // Version 3 may hold only biomes or entities.
    if version < 3 || blocks.is_some() {
        read_blocks(
            &mut builder,
            size,
            palette.ok_or("it has no Palette")?,
            data.and_then(Tag::bytes).ok_or("it has no block data")?,
        )?;
    }
    Ok(builder.finish(format!("Sponge schematic {version}"), data_version.and_then(Tag::int)))
}

fn read_blocks(
    builder: &mut GridBuilder,
    size: [i32; 3],
    palette: Tag,
    mut data: &[u8],
) -> Result<(), String> {
    let volume = builder.reserve(size.map(i64::from))?;
    if data.len() < volume {
        return Err(format!("its size is {volume} blocks, and it has only {} bytes of them", data.len()));
    }
    let mut block_ids = FxHashMap::default();
    for (state, index) in palette.entries() {
        if block_ids.len() == MAX_STATES {
            return Err(format!("its palette has more than the limit of {MAX_STATES} blocks"));
        }
        let state = String::from_utf8_lossy(state);
        let index = index.int().ok_or_else(|| format!("{} has no index in its palette", quoted(&state)))?;
        if block_ids.insert(index as u32, builder.block_id(&palette::block(&state)?)?).is_some() {
            return Err(format!("its palette gives the index {index} to two blocks"));
        }
    }
    for at in scan(size, volume) {
        let index =
            varint(&mut data).ok_or_else(|| format!("its block data is damaged or ends at {at:?}"))?;
        builder.set(
            at,
            *block_ids.get(&index).ok_or_else(|| format!("index {index} at {at:?} is not in its palette"))?,
        )?;
    }
    if data.is_empty() {
        Ok(())
    } else {
        Err(format!("it has {} more bytes of blocks than its size holds", data.len()))
    }
}

/// Reads an unsigned LEB128 number.
fn varint(data: &mut &[u8]) -> Option<u32> {
    let mut value = 0u64;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *data.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return value.try_into().ok();
        }
    }
    None
}
