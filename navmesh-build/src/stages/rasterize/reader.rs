//! Reads the blocks of a chunk into [`Columns`], a column at a time.
//!
//! Full cubes and water come from the sections' bit masks, 64 blocks to a word. Only the special blocks, with another
//! shape or with flags, are looked at one by one.

use std::sync::Arc;

use navmesh_world::internal::{Block, Chunk, ColumnMasks, Cuboid, Section, flag};

use super::{Column, Columns, Effect, Interval, Ladder, Obstacle, Support, Surface, Zone};
use crate::body::Body;
use crate::limits::TooComplex;
use crate::tile::labels::Labels;
use crate::units::{NO_CEILING, NO_FLOOR, Rect, TILE_COLUMNS, UNIT};

/// Whether a block can be climbed. An open trapdoor can, on top of a ladder that faces the same way.
pub fn is_climbable<'a>(block: &Block, below: impl FnOnce() -> &'a Block) -> bool {
    block.flags & flag::CLIMBABLE != 0
        || block.flags & flag::OPEN_TRAPDOOR != 0 && {
            let below = below();
            below.flags & flag::LADDER != 0 && below.facing == block.facing
        }
}

/// One column of a chunk.
#[derive(Clone, Copy)]
pub(super) struct ChunkColumn<'a> {
    chunk: &'a Chunk,
    /// Its x and z in the tile.
    pub column: [i32; 2],
}

impl<'a> ChunkColumn<'a> {
    /// Its x and z in the chunk.
    fn inside(self) -> [usize; 2] {
        self.column.map(|v| (v & 15) as usize)
    }

    pub fn block(self, y: i32) -> &'a Block {
        let [x, z] = self.inside();
        self.chunk.block(x, y, z)
    }

    /// What a box of one of its blocks covers in the xz plane.
    pub fn rect(self, cuboid: &Cuboid) -> Rect {
        let corner = |v: [i16; 3]| [0, 1].map(|axis| self.column[axis] * UNIT + i32::from(v[2 * axis]));
        Rect { min: corner(cuboid.min), max: corner(cuboid.max) }
    }
}

/// Four sections on top of each other, whose masks for a column fill a word.
struct SectionStack<'a> {
    /// The y of its lowest block.
    base: i32,
    masks: [&'a ColumnMasks; 4],
}

impl<'a> SectionStack<'a> {
    fn of(sections: &'a [(i32, Arc<Section>)]) -> Self {
        static AIR: ColumnMasks = ColumnMasks { solid: [0; 256], water: [0; 256], special: [0; 256] };
        let mut masks = [&AIR; 4];
        sections.iter().for_each(|(y, section)| masks[(y & 3) as usize] = section.masks());
        Self { base: (sections[0].0 & !3) * 16, masks }
    }

    #[inline(always)]
    fn bits(&self, mask: impl Fn(&ColumnMasks) -> u16) -> u64 {
        self.masks.iter().rev().fold(0, |bits, masks| bits << 16 | u64::from(mask(masks)))
    }
}

pub(super) struct Reader<'a> {
    pub columns: &'a mut Columns,
    pub body: &'a Body,
    /// The names of the blocks whose tops are to be labelled.
    pub floors: &'a [Arc<str>],
    /// The world's column at the tile's corner.
    pub origin: [i32; 2],
    /// No floor lies below this height.
    pub lowest: i32,
    /// The boxes that fill the column being read.
    pub solids: Vec<Interval>,
}

impl Reader<'_> {
    /// Reads those columns of a chunk that are in the tile or its halo. `corner` is its place in the tile.
    pub fn read_chunk(&mut self, chunk: &Chunk, corner: [i32; 2]) -> Result<(), TooComplex> {
        let halo = self.columns.halo;
        let [xs, zs] = corner.map(|start| start.max(-halo)..(start + 16).min(TILE_COLUMNS + halo));
        let stacks: Vec<_> =
            chunk.sections().chunk_by(|a, b| a.0 >> 2 == b.0 >> 2).map(SectionStack::of).collect();
        for z in zs {
            for x in xs.clone() {
                self.read_column(ChunkColumn { chunk, column: [x, z] }, &stacks)?;
            }
            self.columns.check_size()?;
        }
        Ok(())
    }

    fn read_column(&mut self, place: ChunkColumn, stacks: &[SectionStack]) -> Result<(), TooComplex> {
        let [x, z] = place.inside();
        let index = z * 16 + x;
        let first_water = self.columns.water.len();
        let first_obstacle = self.columns.obstacles.len();
        self.solids.clear();
        let mut any_special = 0;
        for stack in stacks {
            push_runs(&mut self.solids, 0, stack.bits(|masks| masks.solid[index]), stack.base);
            push_runs(
                &mut self.columns.water,
                first_water,
                stack.bits(|masks| masks.water[index]),
                stack.base,
            );
            any_special |= stack.bits(|masks| masks.special[index]);
        }
        if any_special != 0 {
            for stack in stacks {
                let mut bits = stack.bits(|masks| masks.special[index]);
                while bits != 0 {
                    let y = stack.base + bits.trailing_zeros() as i32;
                    bits &= bits - 1;
                    match place.block(y) {
                        block if block.is_shifted() => self.read_shifted(place, y, block, first_obstacle)?,
                        block => self.read_special(place, y, block),
                    }
                }
            }
            self.solids.sort_unstable_by_key(|solid| solid.floor);
        }
        let first_free = self.columns.free.len();
        self.push_free();
        if !self.floors.is_empty() {
            self.name_floors(place, first_free, first_obstacle)?;
        }
        let [x, z] = place.column.map(|v| (v + self.columns.halo) as usize);
        let at = z * self.columns.width() + x;
        self.columns.by_column[at] = Column {
            free: first_free as u32..self.columns.free.len() as u32,
            water: first_water as u32..self.columns.water.len() as u32,
            obstacles: first_obstacle as u32..self.columns.obstacles.len() as u32,
        };
        Ok(())
    }

    /// Adds the intervals between the column's solids that are as high as the body.
    fn push_free(&mut self) {
        let mut floor = NO_FLOOR;
        for solid in &self.solids {
            if solid.floor - floor.max(self.lowest) >= self.body.height {
                self.columns.free.push(Interval { floor, ceiling: solid.floor });
            }
            floor = floor.max(solid.ceiling);
        }
        self.columns.free.push(Interval { floor, ceiling: NO_CEILING });
    }

    /// Adds a block that is more than a full cube or water.
    fn read_special(&mut self, place: ChunkColumn, y: i32, block: &Block) {
        let radius = self.body.radius;
        let base = y * UNIT;
        let cell = Rect::column(place.column);
        for cuboid in if self.body.opens_doors { &block.open_boxes } else { &block.boxes } {
            let rect = place.rect(cuboid);
            let bottom = base + i32::from(cuboid.min[1]);
            let top = base + i32::from(cuboid.max[1]);
            if rect == cell {
                self.solids.push(Interval { floor: bottom, ceiling: top });
            } else {
                self.columns.obstacles.push(Obstacle::new(rect.grown(radius), bottom, top, Surface::Solid));
            }
            if block.flags & flag::HOT_FLOOR != 0 {
                let effect = Effect::Feet(Labels::HAZARD);
                self.columns.zones.push(Zone { rect: rect.grown(radius), low: top, high: top, effect });
            }
        }
        if block.flags != 0 {
            self.read_flags(place, y, block);
        }
    }

    /// Adds what a block does apart from colliding: scaffolding, lava, hazards, doors and ladders.
    fn read_flags(&mut self, place: ChunkColumn, y: i32, block: &Block) {
        let cell = Rect::column(place.column);
        let bottom = y * UNIT;
        let top = (y + 1) * UNIT;
        if block.flags & flag::PLATFORM != 0 {
            let rect = cell.grown(self.body.radius);
            self.columns.obstacles.push(Obstacle::new(rect, top, top, Surface::Platform));
        }
        if let Some(lava) = block.lava() {
            let [low, high] = [lava.min[1], lava.max[1]].map(|v| bottom + i32::from(v));
            self.label_overlap(place.rect(&lava), low, high, Labels::LAVA);
            self.push_zone(Zone { rect: cell, low: bottom + 1, high: top, effect: Effect::Lava });
        }
        if block.flags & flag::LAVA_CAULDRON != 0 {
            // The floor of its column does not serve in place of the rim, as it does under other blocks.
            let rim = block.boxes.iter().filter(|cuboid| i32::from(cuboid.max[1]) == UNIT);
            self.columns.supports.extend(rim.map(|cuboid| Support { rect: place.rect(cuboid), top }));
        }
        if block.flags & flag::HAZARD != 0 {
            self.label_overlap(cell, bottom, top, Labels::HAZARD);
        }
        if block.flags & flag::DOOR != 0 && self.body.opens_doors {
            for cuboid in &block.boxes {
                let [low, high] = [cuboid.min[1], cuboid.max[1]].map(|v| bottom + i32::from(v));
                self.label_overlap(place.rect(cuboid), low, high, Labels::DOOR);
            }
        }
        if is_climbable(block, || place.block(y - 1)) {
            match self.columns.ladders.last_mut() {
                Some(ladder) if ladder.column == place.column && ladder.top == bottom => ladder.top = top,
                _ => self.columns.ladders.push(Ladder { column: place.column, bottom, top }),
            }
        }
    }

    /// Labels the positions at which the body overlaps a box.
    fn label_overlap(&mut self, rect: Rect, bottom: i32, top: i32, labels: Labels) {
        let rect = rect.grown(self.body.radius);
        let low = bottom - self.body.height + 1;
        self.push_zone(Zone { rect, low, high: top - 1, effect: Effect::Feet(labels) });
    }

    /// Adds a zone, or stretches the same zone of the block below.
    fn push_zone(&mut self, zone: Zone) {
        let continues = |below: &&mut Zone| {
            below.effect == zone.effect
                && below.rect == zone.rect
                && (below.low..=below.high + 1).contains(&zone.low)
        };
        match self.columns.zones.iter_mut().rev().take(2).find(continues) {
            Some(below) => below.high = below.high.max(zone.high),
            None => self.columns.zones.push(zone),
        }
    }

    /// Adds a zone for each top in the column that belongs to a block named in `floors`.
    fn name_floors(
        &mut self,
        place: ChunkColumn,
        first_free: usize,
        first_obstacle: usize,
    ) -> Result<(), TooComplex> {
        let Columns { free, obstacles, zones, labels, .. } = &mut *self.columns;
        let whole = free[first_free..].iter().map(|gap| (Rect::column(place.column), gap.floor));
        let unshifted = obstacles[first_obstacle..].iter().filter(|obstacle| !obstacle.is_shifted());
        let partial = unshifted.map(|obstacle| (obstacle.rect.grown(-self.body.radius), obstacle.top));
        for (rect, top) in whole.chain(partial).filter(|&(_, top)| top != NO_FLOOR) {
            let y = (top - 1).div_euclid(UNIT);
            let owns_top = |&y: &i32| {
                let block = place.block(y);
                let mut boxes = block.boxes.iter().chain(&block.open_boxes);
                block.flags & flag::PLATFORM != 0
                    || boxes.any(|cuboid| y * UNIT + i32::from(cuboid.max[1]) == top)
            };
            let name = [y, y - 1, y + 1].into_iter().find(owns_top).map(|y| &place.block(y).name);
            if let Some(name) = name.filter(|name| self.floors.contains(name)) {
                zones.push(Zone { rect, low: top, high: top, effect: Effect::Ground(labels.floor(name)?) });
            }
        }
        Ok(())
    }
}

/// Appends each run of set bits as an interval, bit 0 being the block at y = `base`. A run is merged into the one
/// before it if they meet and that one's index is at least `first`.
#[inline]
fn push_runs(runs: &mut Vec<Interval>, first: usize, mut bits: u64, base: i32) {
    while bits != 0 {
        // Adding the lowest set bit clears the lowest run, and sets the bit above it.
        let carried = bits.wrapping_add(bits & bits.wrapping_neg());
        let [floor, ceiling] = [bits, carried].map(|v| (base + v.trailing_zeros() as i32) * UNIT);
        bits &= carried;
        match runs[first..].last_mut() {
            Some(last) if last.ceiling == floor => last.ceiling = ceiling,
            _ => runs.push(Interval { floor, ceiling }),
        }
    }
}
