//! Litematica's schematics (`.litematic`): named regions, each with a palette of its own.

use super::grid_builder::{BlockGrid, GridBuilder, MAX_STATES, scan};
use super::nbt::Tag;
use super::palette;
use crate::error::quoted;

const MAX_REGIONS: usize = 1 << 16;

struct Region<'a> {
    name: &'a [u8],
    tag: Tag<'a>,
    min: [i64; 3],
    size: [i64; 3],
}

pub(super) fn read(
    regions: Tag,
    version: Option<i32>,
    data_version: Option<i32>,
) -> Result<BlockGrid, String> {
    let named = |name: &[u8], why: &str| format!("region {}: {why}", quoted(&String::from_utf8_lossy(name)));
    let mut placed = Vec::new();
    for (name, tag) in regions.entries() {
        if placed.len() == MAX_REGIONS {
            return Err(format!("it has more than the limit of {MAX_REGIONS} regions"));
        }
        let [Some(corner), Some(size)] =
            tag.fields(["Position", "Size"]).map(|tag| Some(tag?.triple()?.map(i64::from)))
        else {
            return Err(named(name, "it lacks a Position or Size"));
        };
        // A negative size reaches back from the corner. The blocks start at the lowest corner either way.
        let min = std::array::from_fn(|axis| corner[axis] + (size[axis] + 1).min(0));
        placed.push(Region { name, tag, min, size: size.map(i64::abs) });
    }
    placed.retain(|region| !region.size.contains(&0));
    let origin: [i64; 3] =
        std::array::from_fn(|axis| placed.iter().map(|region| region.min[axis]).min().unwrap_or(0));
    let extent =
        |axis: usize| placed.iter().map(|region| region.min[axis] + region.size[axis] - origin[axis]).max();
    let mut builder = GridBuilder::new(std::array::from_fn(|axis| extent(axis).unwrap_or(0)))?;
    for region in &placed {
        read_blocks(&mut builder, region, origin).map_err(|why| named(region.name, &why))?;
    }
    let format = version.map_or_else(|| "Litematica".into(), |version| format!("Litematica {version}"));
    Ok(builder.finish(format, data_version))
}

fn read_blocks(builder: &mut GridBuilder, region: &Region, origin: [i64; 3]) -> Result<(), String> {
    let volume = builder.reserve(region.size)?;
    let [palette, longs] = region.tag.fields(["BlockStatePalette", "BlockStates"]);
    let block_ids = builder.block_ids(&palette::read(palette.ok_or("it has no palette")?, MAX_STATES)?)?;
    let longs = longs.and_then(Tag::longs).ok_or("it has no BlockStates")?;
    let bits = palette::index_bits(block_ids.len(), 2);
    let needed = (volume * bits).div_ceil(64);
    // Some writers leave a spare long at the end.
    if !(needed..=needed + 1).contains(&longs.len()) {
        return Err(format!(
            "it has {} longs of blocks, and its size and palette need {needed}",
            longs.len()
        ));
    }
    for (number, at) in scan(region.size.map(|side| side as i32), volume).enumerate() {
        let index = palette::tightly_packed(longs, bits, number);
        let block_id = block_ids
            .get(usize::from(index))
            .ok_or_else(|| format!("index {index} is not in its palette"))?;
        builder.set(
            std::array::from_fn(|axis| at[axis] + (region.min[axis] - origin[axis]) as i32),
            *block_id,
        )?;
    }
    Ok(())
}
