//! Where two snapshots differ: as dirty tiles, which get new stamps, and as boxes, which kept paths are checked
//! against.

use std::sync::Arc;

use super::Changed;
use crate::block::Block;
use crate::changes::ChangedBox;
use crate::chunk::section::Section;
use crate::chunk::{Chunk, VOLUME};
use crate::coords::{BlockBox, ChunkCoord, MAX_HALO};
use crate::snapshot::parts::PlacedPart;
use crate::stamps::{DirtyTiles, MAX_DIRTY_TILES, StampMap};

/// The most tiles that are tested against moved parts in one write, before it counts as changing everything.
const MAX_PART_TILES: usize = 1 << 21;

/// How two blocks differ. A new shape renews the stamp of names too.
#[derive(Clone, Copy)]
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
        match (old, new) {
            _ if self.everything => {}
            (None, None) => {}
            (Some(old), Some(new)) => {
                let added = new.sections().iter().filter(|(y, _)| old.section(*y).is_none());
                for (y, _) in old.sections().iter().chain(added) {
                    let [old, new] = [old, new].map(|chunk| chunk.section(*y));
                    if old.map(std::ptr::from_ref) != new.map(std::ptr::from_ref) {
                        self.section([at.x * 16, y * 16, at.z * 16], &SectionDiff::between(old, new));
                    }
                }
            }
            _ => self.somewhere_in(at.blocks()),
        }
    }

    /// Notes the differences in the section whose lowest corner is `origin`.
    pub fn section(&mut self, origin: [i32; 3], diff: &SectionDiff) {
        let kinds = [(&diff.shapes, true), (&diff.names, false)];
        let mut all = None::<BlockBox>;
        for (cells, is_shape) in kinds.into_iter().filter(|_| !self.everything) {
            let Some(blocks) = cells.bounds(origin) else { continue };
            all = Some(all.map_or(blocks, |all| all.union(blocks)));
            for tile in blocks.tiles(MAX_HALO) {
                let halo = cells.columns().map(|[x, z]| tile.halo_to(origin[0] + x, origin[2] + z)).min();
                let changed = ChangedBox { blocks: blocks.widened(diff.sticks_out.into()), is_shape };
                self.dirty.note(tile, halo.unwrap_or(i32::MAX), changed);
            }
        }
        self.boxes.extend(all);
    }

    /// Any block in a box within one chunk may have another shape.
    pub fn somewhere_in(&mut self, blocks: BlockBox) {
        self.boxes.push(blocks);
        for tile in blocks.tiles(MAX_HALO) {
            let corner = tile.blocks(0).min;
            let [x, z] = [0, 2].map(|axis| corner[axis].clamp(blocks.min[axis], blocks.max[axis]));
            self.dirty.note(
                tile,
                tile.halo_to(x, z),
                ChangedBox { blocks: blocks.widened(1), is_shape: true },
            );
        }
    }

    /// A part has come to this place, or left it.
    pub fn part(&mut self, part: &PlacedPart) {
        if self.everything {
            return;
        }
        let blocks = part.bounds();
        self.boxes.push(blocks);
        for tile in blocks.tiles(MAX_HALO) {
            self.part_tiles += 1;
            if let Some(halo) = part.halo_from(tile) {
                self.dirty.note(tile, halo, ChangedBox { blocks, is_shape: true });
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

/// The blocks of one section that differ between two snapshots.
#[derive(Default)]
pub(super) struct SectionDiff {
    shapes: CellSet,
    /// Those that differ in name alone.
    names: CellSet,
    /// Whether one of them may [stick out](Block::sticks_out), before or after.
    sticks_out: bool,
}

impl SectionDiff {
    pub fn between(old: Option<&Section>, new: Option<&Section>) -> Self {
        let air = std::slice::from_ref(Block::air());
        let [old_palette, new_palette] = [old, new].map(|section| section.map_or(air, Section::palette));
        let sticks_out = old_palette.iter().chain(new_palette).any(|block| block.sticks_out());
        let mut diff = Self { sticks_out, ..Self::default() };
        if let ([old], [new]) = (old_palette, new_palette) {
            if let Some(cells) = diff.cells_with(difference(old, new)) {
                *cells = CellSet { rows: [u16::MAX; 16], layers: u16::MAX };
            }
            return diff;
        }
        let [old_cells, new_cells] = [old, new].map(|section| section.map_or([0; VOLUME], Section::cells));
        // Neighbouring cells mostly hold the same two blocks, so a pair is compared only when it is not the last one.
        let mut last_pair = None;
        let mut found = Difference::None;
        for (cell, pair @ (old, new)) in old_cells.into_iter().zip(new_cells).enumerate() {
            if last_pair.replace(pair) != Some(pair) {
                found = difference(&old_palette[usize::from(old)], &new_palette[usize::from(new)]);
            }
            if let Some(cells) = diff.cells_with(found) {
                cells.add(cell);
            }
        }
        diff
    }

    /// Notes that one block has replaced another in a cell.
    pub fn replace(&mut self, cell: usize, old: &Arc<Block>, new: &Arc<Block>) {
        self.sticks_out |= old.sticks_out() || new.sticks_out();
        if let Some(cells) = self.cells_with(difference(old, new)) {
            cells.add(cell);
        }
    }

    fn cells_with(&mut self, difference: Difference) -> Option<&mut CellSet> {
        match difference {
            Difference::None => None,
            Difference::Name => Some(&mut self.names),
            Difference::Shape => Some(&mut self.shapes),
        }
    }
}

/// Some cells of a section, by their columns and their heights.
#[derive(Default)]
struct CellSet {
    /// For each z, a bit for each x.
    rows: [u16; 16],
    /// A bit for each y.
    layers: u16,
}

impl CellSet {
    #[inline]
    fn add(&mut self, cell: usize) {
        self.rows[cell >> 4 & 15] |= 1 << (cell & 15);
        self.layers |= 1 << (cell >> 8);
    }

    /// The x and z of each column.
    fn columns(&self) -> impl Iterator<Item = [i32; 2]> {
        let rows = (0..).zip(self.rows).filter(|&(_, row)| row != 0);
        rows.flat_map(|(z, row)| (0..16).filter(move |x| row >> x & 1 == 1).map(move |x| [x, z]))
    }

    fn bounds(&self, origin: [i32; 3]) -> Option<BlockBox> {
        let xs = self.rows.iter().fold(0, |xs, row| xs | row);
        let zs = self.rows.iter().rev().fold(0, |zs, &row| zs << 1 | u16::from(row != 0));
        let occupied = [xs, self.layers, zs];
        (xs != 0).then(|| BlockBox {
            min: std::array::from_fn(|axis| origin[axis] + occupied[axis].trailing_zeros() as i32),
            max: std::array::from_fn(|axis| origin[axis] + occupied[axis].ilog2() as i32),
        })
    }
}
