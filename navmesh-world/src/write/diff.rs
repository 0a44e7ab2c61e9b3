//! Where two snapshots differ: as dirty tiles, which get new stamps, and as boxes, which kept paths are checked
//! against.

use std::sync::Arc;

use super::Changed;
use crate::block::Block;
use crate::chunk::section::Section;
use crate::chunk::{Chunk, VOLUME};
use crate::coords::{BlockBox, ChunkCoord, MAX_HALO};
use crate::snapshot::parts::PlacedPart;
use crate::stamps::{DirtyTiles, MAX_DIRTY_TILES, StampMap};

/// The most tiles that are tested against moved parts in one write, before it counts as changing everything.
const MAX_PART_TILES: usize = 1 << 21;

/// How two blocks differ, from least to most: a new shape renews the stamp of names too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    None,
    Name,
    Shape,
}

fn difference(old: &Arc<Block>, new: &Arc<Block>) -> Difference {
    if Arc::ptr_eq(old, new) {
        Difference::None
    } else if !old.same_shape(new) {
        Difference::Shape
    } else if old.name != new.name {
        Difference::Name
    } else {
        Difference::None
    }
}

/// Collects the differences of one write.
#[derive(Default)]
pub(super) struct Diff {
    dirty: DirtyTiles,
    boxes: Vec<BlockBox>,
    part_tiles: usize,
    everything: bool,
}

impl Diff {
    /// Makes every tile dirty.
    pub fn everything(&mut self) {
        self.everything = true;
    }

    /// Compares two versions of a chunk, block by block. `None` is unsent.
    pub fn chunk(&mut self, at: ChunkCoord, old: Option<&Chunk>, new: Option<&Chunk>) {
        if self.everything {
            return;
        }
        let mut columns = [Difference::None; 256];
        match (old, new) {
            (None, None) => return,
            (Some(old), Some(new)) => {
                let added = new.sections().iter().filter(|(y, _)| old.section(*y).is_none());
                for (y, _) in old.sections().iter().chain(added) {
                    let origin = [at.x * 16, y * 16, at.z * 16];
                    self.boxes.extend(compare(origin, old.section(*y), new.section(*y), &mut columns));
                }
            }
            _ => {
                columns.fill(Difference::Shape);
                self.boxes.push(at.blocks());
            }
        }
        for tile in at.blocks().tiles(MAX_HALO) {
            let nearest = |kind: Difference| {
                let changed = (0..).zip(&columns).filter(|(_, difference)| **difference == kind);
                changed
                    .map(|(column, _)| tile.halo_to(at.x * 16 + column % 16, at.z * 16 + column / 16))
                    .min()
            };
            if let Some(halo) = nearest(Difference::Shape) {
                self.dirty.shape(tile, halo);
            }
            if let Some(halo) = nearest(Difference::Name) {
                self.dirty.name(tile, halo);
            }
        }
    }

    /// Any block in a box within one chunk may have another shape.
    pub fn somewhere_in(&mut self, blocks: BlockBox) {
        self.boxes.push(blocks);
        for tile in blocks.tiles(MAX_HALO) {
            let corner = tile.blocks(0).min;
            let [x, z] = [0, 2].map(|axis| corner[axis].clamp(blocks.min[axis], blocks.max[axis]));
            self.dirty.shape(tile, tile.halo_to(x, z));
        }
    }

    /// A part has come to this place, or left it.
    pub fn part(&mut self, part: &PlacedPart) {
        if self.everything {
            return;
        }
        self.boxes.push(part.bounds());
        for tile in part.bounds().tiles(MAX_HALO) {
            self.part_tiles += 1;
            if let Some(halo) = part.halo_from(tile) {
                self.dirty.shape(tile, halo);
            }
        }
        self.everything = self.part_tiles > MAX_PART_TILES || self.dirty.len() > MAX_DIRTY_TILES;
    }

    /// A change that no tile depends on.
    pub fn blocks(&mut self, blocks: impl IntoIterator<Item = BlockBox>) {
        self.boxes.extend(blocks);
    }

    /// Gives the dirty tiles new stamps.
    pub fn finish(self, stamps: &mut StampMap) -> Changed {
        if self.everything {
            *stamps = StampMap::new();
            return Changed::Everything;
        }
        stamps.renew(&self.dirty);
        Changed::Boxes(self.boxes)
    }
}

/// Raises each column's difference, and gives a box round the blocks that differ.
fn compare(
    origin: [i32; 3],
    old: Option<&Section>,
    new: Option<&Section>,
    columns: &mut [Difference; 256],
) -> Option<BlockBox> {
    if old.map(std::ptr::from_ref) == new.map(std::ptr::from_ref) {
        return None;
    }
    let air = std::slice::from_ref(Block::air());
    let [old_palette, new_palette] = [old, new].map(|section| section.map_or(air, Section::palette));
    if let ([old], [new]) = (old_palette, new_palette) {
        let difference = difference(old, new);
        columns.iter_mut().for_each(|column| *column = difference.max(*column));
        return (difference != Difference::None)
            .then(|| BlockBox { min: origin, max: origin.map(|side| side + 15) });
    }
    let [old_cells, new_cells] = [old, new].map(|section| section.map_or([0; VOLUME], Section::cells));
    // The coordinates that occur among the differences, as a set of bits for each axis.
    let mut occupied = [0u16; 3];
    // Neighbouring cells mostly hold the same two blocks, so a pair is compared only when it is not the last one.
    let mut last_pair = None;
    let mut found = Difference::None;
    for (cell, pair @ (old, new)) in old_cells.into_iter().zip(new_cells).enumerate() {
        if last_pair.replace(pair) != Some(pair) {
            found = difference(&old_palette[usize::from(old)], &new_palette[usize::from(new)]);
        }
        if found != Difference::None {
            columns[cell & 255] = columns[cell & 255].max(found);
            occupied[0] |= 1 << (cell & 15);
            occupied[1] |= 1 << (cell >> 8);
            occupied[2] |= 1 << (cell >> 4 & 15);
        }
    }
    (occupied[0] != 0).then(|| BlockBox {
        min: std::array::from_fn(|axis| origin[axis] + occupied[axis].trailing_zeros() as i32),
        max: std::array::from_fn(|axis| origin[axis] + occupied[axis].ilog2() as i32),
    })
}
