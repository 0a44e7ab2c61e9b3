//! Reads the blocks of a window.
//!
//! Full cubes and water come from the sections' bit masks. Only the special blocks, with another shape or with flags,
//! are looked at one by one.

use navmesh_world::internal::{Block, Chunk, ColumnMasks, Cuboid, flag};

use super::shifted::Shifts;
use super::{Columns, Effect, Ladder, Obstacle, Source, Support, Surface, Zone, room_among};
use crate::brick::Window;
use crate::cluster::labels::{LabelTable, Labels};
use crate::doors::{Opens, is_climbable};
use crate::limits::{BuildBudget, TooComplex};
use crate::units::{Rect, UNIT};

/// What reading one special block costs, in steps of the budget.
const BLOCK_COST: usize = 20;

/// One column of a chunk.
#[derive(Clone, Copy)]
pub(super) struct ChunkColumn<'a> {
    chunk: &'a Chunk,
    /// Its x and z in the cluster.
    pub column: [i32; 2],
}

impl<'a> ChunkColumn<'a> {
    /// A window's column by its number, unless it is unsent.
    #[inline]
    pub fn at(source: &'a Source, window: &Window, index: usize) -> Option<Self> {
        let [x, z] = [index as u32 % window.width as u32, index as u32 / window.width as u32];
        let column = [window.first_column[0] + x as i32, window.first_column[1] + z as i32];
        Some(Self { chunk: source.chunk_of(column)?, column })
    }

    #[inline]
    pub fn block(self, y: i32) -> &'a Block {
        let [x, z] = self.column.map(|v| (v & 15) as usize);
        self.chunk.block(x, y, z)
    }

    /// What a box of one of its blocks covers in the xz plane.
    pub fn rect(self, cuboid: &Cuboid) -> Rect {
        let corner = |v: [i16; 3]| [0, 1].map(|axis| self.column[axis] * UNIT + i32::from(v[2 * axis]));
        Rect { min: corner(cuboid.min), max: corner(cuboid.max) }
    }
}

/// For each column of a window, the levels that hold a full cube, those that hold water, and those that hold a special
/// block. The last two may be empty if there are none.
pub(super) fn read_masks(source: &Source, window: &Window) -> [Vec<u64>; 3] {
    let Window { first_column: first, width, base, levels, .. } = *window;
    let all_levels = (1 << levels) - 1;
    let mut words = [(); 3].map(|()| Vec::new());
    words[0] = vec![0; width * width];
    for (index, chunk) in (0..).zip(&source.chunks) {
        let corner = [index % 3 * 16 - 16, index / 3 * 16 - 16];
        let [xs, zs] = [0, 1].map(|i| corner[i].max(first[i])..(corner[i] + 16).min(first[i] + width as i32));
        if xs.is_empty() || zs.is_empty() {
            continue;
        }
        let in_window = |z: i32| (z - first[1]) as usize * width + (xs.start - first[0]) as usize;
        let Some(chunk) = chunk else {
            zs.for_each(|z| words[0][in_window(z)..][..xs.len()].fill(all_levels));
            continue;
        };
        for y in base >> 4..=(base + levels - 1) >> 4 {
            let Some(section) = chunk.section(y) else { continue };
            let ColumnMasks { solid, water, special } = section.masks();
            let [up, down] = [y * 16 - base, base - y * 16].map(|shift| shift.max(0));
            let masks = words.iter_mut().zip([solid, water, special]).zip(section.has_in_masks());
            for ((words, mask), _) in masks.filter(|&(_, has_any)| has_any) {
                words.resize(width * width, 0);
                for z in zs.clone() {
                    let row = &mask[((z & 15) * 16 + (xs.start & 15)) as usize..][..xs.len()];
                    for (word, &bits) in words[in_window(z)..].iter_mut().zip(row) {
                        *word |= u64::from(bits) >> down << up & all_levels;
                    }
                }
            }
        }
    }
    words
}

/// A game's own door may be a full cube while it is shut.
pub(super) fn remove_opened_cubes(
    source: &Source,
    window: &Window,
    opens: &Opens,
    special: &[u64],
    cubes: &mut [u64],
) {
    for (index, (cubes, special)) in cubes.iter_mut().zip(special).enumerate() {
        let mut levels = *cubes & special;
        while levels != 0
            && let Some(place) = ChunkColumn::at(source, window, index)
        {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let y = window.base + level as i32;
            *cubes ^= u64::from(opens.block(place.block(y), || place.block(y - 1))) << level;
        }
    }
}

/// Adds the special blocks to the columns.
pub(super) struct Reader<'a> {
    pub source: &'a Source<'a>,
    pub columns: &'a mut Columns,
    pub labels: &'a mut LabelTable,
    pub shifts: Shifts,
}

impl Reader<'_> {
    /// `special` has their levels, for each column.
    pub fn read_special_blocks(
        &mut self,
        special: &[u64],
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let blocks_high = self.source.body.blocks_high();
        for (index, &(mut levels)) in special.iter().enumerate().filter(|(_, levels)| **levels != 0) {
            let Some(place) = ChunkColumn::at(self.source, &self.columns.window, index) else { continue };
            budget.spend(BLOCK_COST * levels.count_ones() as usize)?;
            let cubes = self.columns.cubes[index];
            let room = room_among(cubes, blocks_high);
            let open = (1..blocks_high).fold(room, |open, up| open | room << up);
            let first_obstacle = self.columns.details.obstacles.len();
            while levels != 0 {
                let level = levels.trailing_zeros();
                levels &= levels - 1;
                let y = self.columns.window.base + level as i32;
                let block = place.block(y);
                // The body never meets a block that is shut in between cubes, as much of a machine is.
                if (open | open >> 1 & cubes) >> level & 1 == 0 && !block.sticks_out() {
                    continue;
                }
                if block.is_shifted() {
                    self.read_shifted(place, y, block, first_obstacle)?;
                } else {
                    self.read_boxes(place, y, block)?;
                    self.read_flags(place, y, block)?;
                }
            }
            self.columns.details.check_size()?;
        }
        Ok(())
    }

    /// Adds the blocks that stick into the window from the ring of columns round it.
    pub fn read_ring(&mut self) -> Result<(), TooComplex> {
        let Window { first_column: [west, north], width, base, levels, .. } = self.columns.window;
        let [east, south] = [west, north].map(|at| at + width as i32);
        let rows = (west - 1..=east).flat_map(|x| [[x, north - 1], [x, south]]);
        for column in rows.chain((north..south).flat_map(|z| [[west - 1, z], [east, z]])) {
            let Some(chunk) = self.source.chunk_of(column) else { continue };
            let place = ChunkColumn { chunk, column };
            for layer in base >> 4..=(base + levels - 1) >> 4 {
                let Some(section) = chunk.section(layer) else { continue };
                let mut special =
                    section.masks().special[((column[1] & 15) * 16 + (column[0] & 15)) as usize];
                while special != 0 {
                    let y = layer * 16 + special.trailing_zeros() as i32;
                    special &= special - 1;
                    if (base..base + levels).contains(&y) && place.block(y).sticks_out() {
                        self.read_boxes(place, y, place.block(y))?;
                        self.read_door(place, y, place.block(y));
                    }
                }
            }
        }
        self.columns.details.check_size()
    }

    #[inline]
    fn opens(&self, place: ChunkColumn, y: i32, block: &Block) -> bool {
        self.source.opened().is_some_and(|opens| opens.block(block, || place.block(y - 1)))
    }

    /// Adds the boxes of a block, unless it is a full cube.
    fn read_boxes(&mut self, place: ChunkColumn, y: i32, block: &Block) -> Result<(), TooComplex> {
        let body = self.source.body;
        for cuboid in if self.opens(place, y, block) { &block.open_boxes } else { &block.boxes } {
            let rect = place.rect(cuboid);
            let [bottom, top] = [cuboid.min[1], cuboid.max[1]].map(|v| y * UNIT + i32::from(v));
            if !block.is_solid() {
                let surface = if rect == Rect::column(place.column) { Surface::Slab } else { Surface::Solid };
                self.add_box(block, rect, Obstacle::new(rect.grown(body.radius), bottom, top, surface))?;
            }
            if block.flags & flag::HOT_FLOOR != 0 {
                let effect = Effect::Feet(Labels::HAZARD);
                self.columns.details.zones.push(Zone {
                    rect: rect.grown(body.radius),
                    low: top,
                    high: top,
                    effect,
                });
            }
        }
        Ok(())
    }

    /// Adds an obstacle of a block, whose top is floor in `rect`.
    fn add_box(&mut self, block: &Block, rect: Rect, obstacle: Obstacle) -> Result<(), TooComplex> {
        let top = obstacle.top;
        self.columns.details.obstacles.push(obstacle);
        self.columns.details.supports.push(Support { rect, top });
        if self.source.floors.binary_search(&block.name).is_ok() {
            let name = self.labels.block(&block.name)?;
            let zones = [(rect, Effect::Ground(name)), (obstacle.rect, Effect::Rim(name))];
            self.columns.details.zones.extend(zones.map(|(rect, effect)| Zone {
                rect,
                low: top,
                high: top,
                effect,
            }));
        }
        Ok(())
    }

    /// Adds what a block does apart from colliding: scaffolding, lava, hazards, doors and ladders.
    fn read_flags(&mut self, place: ChunkColumn, y: i32, block: &Block) -> Result<(), TooComplex> {
        let cell = Rect::column(place.column);
        let bottom = y * UNIT;
        let top = (y + 1) * UNIT;
        if block.flags & flag::PLATFORM != 0 {
            let rect = cell.grown(self.source.body.radius);
            self.add_box(block, cell, Obstacle::new(rect, top, top, Surface::Platform))?;
        }
        if let Some(lava) = block.lava() {
            let [low, high] = [lava.min[1], lava.max[1]].map(|v| bottom + i32::from(v));
            self.label_overlap(place.rect(&lava), low, high, Labels::LAVA);
            self.push_zone(Zone { rect: cell, low: bottom + 1, high: top, effect: Effect::Lava });
        }
        if block.flags & flag::HAZARD != 0 {
            self.label_overlap(cell, bottom, top, Labels::HAZARD);
        }
        self.read_door(place, y, block);
        if is_climbable(block, || place.block(y - 1), self.source.opened()) {
            match self.columns.ladders.last_mut() {
                Some(ladder) if ladder.column == place.column && ladder.top == bottom => ladder.top = top,
                _ => self.columns.ladders.push(Ladder { column: place.column, bottom, top }),
            }
        }
        Ok(())
    }

    /// Labels where the body would meet a block if it did not open it.
    fn read_door(&mut self, place: ChunkColumn, y: i32, block: &Block) {
        if self.opens(place, y, block) {
            for cuboid in &block.boxes {
                let [low, high] = [cuboid.min[1], cuboid.max[1]].map(|v| y * UNIT + i32::from(v));
                self.label_overlap(place.rect(cuboid), low, high, Labels::DOOR);
            }
        }
    }

    /// Labels the positions at which the body overlaps a box.
    fn label_overlap(&mut self, rect: Rect, bottom: i32, top: i32, labels: Labels) {
        let rect = rect.grown(self.source.body.radius);
        let low = bottom - self.source.body.height + 1;
        self.push_zone(Zone { rect, low, high: top - 1, effect: Effect::Feet(labels) });
    }

    /// Adds a zone, or stretches the same zone of the block below.
    pub fn push_zone(&mut self, zone: Zone) {
        let continues = |below: &&mut Zone| {
            below.effect == zone.effect
                && below.rect == zone.rect
                && (below.low..=below.high + 1).contains(&zone.low)
        };
        match self.columns.details.zones.iter_mut().rev().take(2).find(continues) {
            Some(below) => below.high = below.high.max(zone.high),
            None => self.columns.details.zones.push(zone),
        }
    }
}
