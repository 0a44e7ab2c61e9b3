//! What a structure block saves (`.nbt`): a list of blocks, each with its place.

use super::grid_builder::{BlockGrid, GridBuilder, MAX_STATES};
use super::nbt::Tag;
use super::palette;

pub(super) fn read(root: Tag) -> Result<BlockGrid, String> {
    let [size, blocks, palette, palettes, data_version] =
        root.fields(["size", "blocks", "palette", "palettes", "DataVersion"]);
    let mut builder =
        GridBuilder::new(size.and_then(Tag::triple).ok_or("its size is not three integers")?.map(i64::from))?;
    // Shipwrecks have a palette for each kind of wood, all with the same shapes.
    let palette = palette.or_else(|| palettes?.items()?.next()).ok_or("it has no palette")?;
    let block_ids = builder.block_ids(&palette::read(palette, MAX_STATES)?)?;
    for (number, block) in blocks.and_then(Tag::items).ok_or("its blocks are not a list")?.enumerate() {
        let [at, state] = block.fields(["pos", "state"]);
        let at = at.and_then(Tag::triple).ok_or_else(|| format!("block {number} has no pos"))?;
        let block_id = state.and_then(|state| block_ids.get(usize::try_from(state.int()?).ok()?));
        builder.set(
            at,
            *block_id.ok_or_else(|| format!("the state of block {number} is not in its palette"))?,
        )?;
    }
    Ok(builder.finish("structure", data_version.and_then(Tag::int)))
}
