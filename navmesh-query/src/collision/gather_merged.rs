//! The broad phase for a caller that caches its colliders, as an agent does.
//!
//! It gives the same shapes as [`gather`](super::gather), but merges equal neighbouring columns of cubes along x.
//! That shortens a list which is read on every tick. It counts no work, so it cannot fail.

use std::sync::Arc;

use glam::{DVec3, IVec3};
use navmesh_build::{Obb, Opens};
use navmesh_world::World;
use navmesh_world::internal::{Chunk, ChunkCoord, PlacedPart, Section, TileCoord};
use smallvec::SmallVec;

use super::colliders::{Collider, Kind, Source};
use super::shapes::{
    block_colliders, blocks_touching, box_touched_only_by, cube_runs, part_bounds_near, unsent_columns,
    upright_part_colliders, whole_cell,
};

/// How many blocks of a column are read as one word.
const WORD_HEIGHT: i32 = 32;

/// What a body needs to be told of, besides solids.
#[derive(Clone, Copy, Debug)]
pub struct ColliderFilter<'a> {
    /// The shut doors that are triggers instead of solids.
    pub opens: Option<&'a Opens>,
    pub wants_water: bool,
    /// Whether [`ColliderSink::floor`] and [`ColliderSink::passable`] are called.
    pub wants_floor_names: bool,
}

/// Receives what [`gather_merged`] finds.
pub trait ColliderSink {
    /// Any collider but a modifier.
    fn collider(&mut self, collider: Collider);
    /// The collider of an upright part's label.
    fn modifier(&mut self, collider: Collider, label: &str);
    /// Names the block to which a solid's top belongs.
    fn floor(&mut self, solid: Collider, block: &Arc<str>);
    /// Names the cell of a block without boxes.
    fn passable(&mut self, cell: Collider, block: &Arc<str>);
    /// A part that is not upright. Its box is in units from the part's centre.
    fn rotated_part(&mut self, part: &PlacedPart, obb: Obb);
}

/// What one call of [`gather_merged`] has covered.
pub struct Coverage {
    /// Every collider that touches this box was given. It holds the box that was asked for.
    pub min: DVec3,
    pub max: DVec3,
    /// The tile at the box's middle, whose stamp changes with any edit in the box.
    pub tile: TileCoord,
}

/// A chunk that one call of [`gather_merged`] leaves for the next. It holds until its tile's stamp changes.
pub struct KeptChunk {
    at: ChunkCoord,
    chunk: Arc<Chunk>,
}

impl KeptChunk {
    pub fn tile(&self) -> TileCoord {
        TileCoord::of_block(self.at.x * 16, self.at.z * 16)
    }
}

/// Gives `sink` every collider that may touch a box.
#[inline]
pub fn gather_merged(
    world: &World,
    min: DVec3,
    max: DVec3,
    filter: ColliderFilter,
    kept: &mut Option<KeptChunk>,
    sink: &mut impl ColliderSink,
) -> Coverage {
    let (first, last) = blocks_touching(min, max);
    for chunk_z in first.z >> 4..=last.z >> 4 {
        for chunk_x in first.x >> 4..=last.x >> 4 {
            let at = ChunkCoord { x: chunk_x, z: chunk_z };
            let (low, high) = (first.max(at.blocks().min.into()), last.min(at.blocks().max.into()));
            if kept.as_ref().is_none_or(|kept| kept.at != at) {
                *kept = world.chunk(at).map(|chunk| KeptChunk { at, chunk });
            }
            let Some(KeptChunk { chunk, .. }) = kept else {
                sink.collider(unsent_columns(low, high));
                continue;
            };
            for bottom in (low.y..=high.y).step_by(WORD_HEIGHT as usize) {
                let top = high.y.min(bottom + WORD_HEIGHT - 1);
                gather_layer(chunk, low.with_y(bottom), high.with_y(top), filter, sink);
            }
        }
    }
    let (min, max) = box_touched_only_by(first, last);
    let tile = TileCoord::of_block((first.x + last.x) >> 1, (first.z + last.z) >> 1);
    if world.has_parts() {
        gather_parts(&world.parts_near(tile), min, max, sink);
    }
    Coverage { min, max, tile }
}

/// Gives the blocks of a chunk from `low` to `high`, which is at most [`WORD_HEIGHT`] blocks tall.
fn gather_layer(
    chunk: &Chunk,
    low: IVec3,
    high: IVec3,
    filter: ColliderFilter,
    sink: &mut impl ColliderSink,
) {
    // Each with the height of its lowest block above `low`, which is -15 at least.
    let sections: SmallVec<[(i32, &Section); 3]> =
        (low.y >> 4..=high.y >> 4).filter_map(|y| Some((y * 16 - low.y, chunk.section(y)?))).collect();
    let width = (high.x - low.x + 1) as usize;
    // For each column of a row: its plain cubes, and its blocks with other shapes or with flags.
    let mut cubes = [0; 16];
    let mut specials = [0; 16];
    for z in low.z..=high.z {
        let word = |index: usize, mask: fn(&Section) -> &[u16; 256]| {
            let column = ((z & 15) * 16 + (low.x & 15)) as usize + index;
            let pieces =
                sections.iter().map(|(rise, section)| u64::from(mask(section)[column]) << (rise + 16));
            pieces.fold(0, |word, bits| word | bits) >> 16 & ((2 << (high.y - low.y)) - 1)
        };
        for index in 0..width {
            specials[index] = word(index, |section| &section.masks().special);
            cubes[index] = word(index, |section| &section.masks().solid) & !specials[index];
        }
        for index in 0..width {
            let base = IVec3::new(low.x + index as i32, low.y, z);
            let plain = cubes[index];
            if index == 0 || cubes[index - 1] != plain {
                let equal_after = cubes[index + 1..width].iter().take_while(|&&next| next == plain).count();
                cube_runs(plain, base, Kind::Solid, |mut run| {
                    run.max.x += equal_after as f64;
                    sink.collider(run);
                });
            }
            if filter.wants_water {
                cube_runs(word(index, |section| &section.masks().water), base, Kind::Water, |run| {
                    sink.collider(run)
                });
            }
            for y in (low.y..=high.y).filter(|y| filter.wants_floor_names && plain >> (y - low.y) & 1 == 0) {
                let block = chunk.block((base.x & 15) as usize, y, (z & 15) as usize);
                if block.is_passable() {
                    sink.passable(
                        whole_cell(base.with_y(y), Kind::Named { is_forbidden: false }),
                        &block.name,
                    );
                }
            }
            let cube_tops = if filter.wants_floor_names { plain & !(plain >> 1) } else { 0 };
            let mut singles = specials[index] | cube_tops;
            while singles != 0 {
                let y = singles.trailing_zeros();
                singles &= singles - 1;
                let at = base + IVec3::Y * y as i32;
                let block = chunk.block((at.x & 15) as usize, at.y, (at.z & 15) as usize);
                let is_in_run = plain >> y & 1 == 1;
                let below = || chunk.block((at.x & 15) as usize, at.y - 1, (at.z & 15) as usize);
                let is_opened = filter.opens.is_some_and(|opens| opens.block(block, below));
                block_colliders(block, at, is_opened, |collider| {
                    if filter.wants_floor_names && collider.is_solid() {
                        sink.floor(collider, &block.name);
                    }
                    if !is_in_run {
                        sink.collider(collider);
                    }
                });
            }
        }
    }
}

fn gather_parts(parts: &[Arc<PlacedPart>], min: DVec3, max: DVec3, sink: &mut impl ColliderSink) {
    for (index, part) in parts.iter().enumerate() {
        let Some(bounds) = part_bounds_near(part, min, max) else { continue };
        let obb = Obb::new(part, part.centre);
        if !obb.upright {
            sink.rotated_part(part, obb);
            continue;
        }
        upright_part_colliders(part, bounds, Source::Part(index), |collider| match &part.label {
            Some(label) if collider.kind == Kind::Modifier => sink.modifier(collider, label),
            _ => sink.collider(collider),
        });
    }
}
