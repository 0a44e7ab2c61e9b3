//! Questions that are answered from the blocks and parts themselves, without a tile. Lengths are in blocks.

use glam::{DVec3, IVec3, Vec3Swizzles};
use navmesh_build::units::HEIGHT_SLACK;
use navmesh_build::{Body, Labels};
use navmesh_world::internal::{ChunkCoord, MAX_Y, MIN_Y, Section, flag};

use super::colliders::{Collider, Colliders, Kind, Source};
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::context::blocks::{BlockReader, floor};
use crate::context::budget::WorkBudget;
use crate::geometry::tolerances::SCALE;

/// How far a block's box may stick out of its cell, below and beside it and above it.
const OVERHANG: f64 = 0.25;
const OVERHANG_UP: f64 = 0.5;

impl QueryContext {
    /// Collects every collider that may touch a box of up to 16 blocks on x and z.
    pub fn gather(&mut self, min: DVec3, max: DVec3, found: &mut Colliders) -> Result<()> {
        self.blocks.gather(min, max, found, &mut self.budget)
    }
}

impl BlockReader {
    /// The first and the last of the blocks that may touch a box, which are about to be read.
    pub(super) fn blocks_near(&mut self, min: DVec3, max: DVec3) -> (IVec3, IVec3) {
        let [first, last] = [min - DVec3::new(OVERHANG, OVERHANG_UP, OVERHANG), max + OVERHANG]
            .map(|corner| IVec3::new(floor(corner.x), floor(corner.y), floor(corner.z)));
        self.note_heights(first.y, last.y);
        (first, last)
    }

    /// Collects all that may touch a box of up to 16 blocks on x and z.
    pub fn gather(
        &mut self,
        min: DVec3,
        max: DVec3,
        found: &mut Colliders,
        budget: &mut WorkBudget,
    ) -> Result<()> {
        found.clear();
        let (first, last) = self.blocks_near(min, max);
        let (low, high, opens_doors) = (first.y.max(MIN_Y), last.y.min(MAX_Y), self.opens_doors);
        for z in first.z..=last.z {
            for x in first.x..=last.x {
                let Some(chunk) = self.chunk(ChunkCoord::of_block(x, z), budget)? else {
                    let corner = IVec3::new(x, 2 * MIN_Y, z).as_dvec3();
                    found.push(
                        corner,
                        (corner + 1.0).with_y(f64::from(2 * MAX_Y)),
                        Kind::Solid,
                        Source::Unsent,
                    );
                    continue;
                };
                for (y, section) in (low >> 4..=high >> 4).filter_map(|y| Some((y * 16, chunk.section(y)?))) {
                    gather_column(section, IVec3::new(x, y, z), window(y, low, high), opens_doors, found);
                }
            }
        }
        let parts = self.parts_near(min.midpoint(max));
        parts.iter().for_each(|part| found.add_part(part, min, max));
        let work = parts.len() / 8 + found.colliders.len() / 4;
        budget.tick(work + ((last.x - first.x + 1) * (last.z - first.z + 1)) as usize / 4)
    }

    /// The floor within a step of a position that a body there really rests on, if any part is near.
    pub fn floor_near_parts(
        &mut self,
        position: DVec3,
        body: &Body,
        budget: &mut WorkBudget,
    ) -> Result<Option<f64>> {
        if self.parts_near(position).is_empty() {
            return Ok(None);
        }
        let [radius, step] = [body.radius, body.step].map(|v| f64::from(v) / SCALE);
        let (reach, mut near) = (DVec3::new(radius, step, radius), Colliders::default());
        self.gather(position - reach, position + reach, &mut near, budget)?;
        near.focus(position.xz(), radius);
        let (y, head) = (position.y, position.y + f64::from(body.height) / SCALE);
        let holds = |collider: &&Collider| collider.is_floor() && collider.max.y <= y + HEIGHT_SLACK / SCALE;
        // Scaffolding, and what the body only touches, may hold it but do not lift it.
        let lifts = |collider: &&Collider| collider.is_solid() && collider.is_between(y, head);
        let holding = near.over(position.xz(), radius + 1e-6).filter(holds);
        let lifting = near.over(position.xz(), radius - 1e-6).filter(lifts);
        Ok(holding
            .chain(lifting)
            .map(|collider| collider.max.y)
            .filter(|top| (top - y).abs() <= step)
            .reduce(f64::max))
    }
}

/// The bits of the heights from `low` to `high`, in a section that has some of them and starts at `base`.
#[inline]
pub(super) fn window(base: i32, low: i32, high: i32) -> u16 {
    (u32::MAX << (low - base).max(0) & u32::MAX >> (31 - (high - base).min(15))) as u16
}

/// Adds the blocks of one column of a section whose bits are in `window`. `base` is its lowest block.
fn gather_column(section: &Section, base: IVec3, window: u16, opens_doors: bool, found: &mut Colliders) {
    let (x, z, masks) = ((base.x & 15) as usize, (base.z & 15) as usize, section.masks());
    let (column, corner) = (z * 16 + x, |y: u32| (base + IVec3::Y * y as i32).as_dvec3());
    let plain = masks.solid[column] & !masks.special[column];
    for (mask, kind) in [(plain, Kind::Solid), (masks.water[column], Kind::Water)] {
        let mut bits = u32::from(mask & window);
        while bits != 0 {
            let carried = bits + (bits & bits.wrapping_neg());
            let (bottom, top) = (bits.trailing_zeros(), carried.trailing_zeros() - 1);
            found.push(corner(bottom), corner(top) + 1.0, kind, Source::Block(base + IVec3::Y * top as i32));
            bits &= carried;
        }
    }
    let mut special = masks.special[column] & window;
    while special != 0 {
        let y = special.trailing_zeros();
        special &= special - 1;
        let (block, corner) = (section.block(x, y as usize, z), corner(y));
        let source = Source::Block(base + IVec3::Y * y as i32);
        let shift = block.shift(base.x, base.z);
        let mut add = |boxes: &[navmesh_world::internal::Cuboid], kind: Kind| {
            for cuboid in boxes {
                let [min, max] = shift.corners(cuboid);
                found.push(corner + min, corner + max, kind, source);
            }
        };
        let solid = if block.flags & flag::HOT_FLOOR != 0 { Kind::Hot } else { Kind::Solid };
        add(if opens_doors { &block.open_boxes } else { &block.boxes }, solid);
        if opens_doors && block.flags & flag::DOOR != 0 {
            add(&block.boxes, Kind::Touch(Labels::DOOR));
        }
        if block.flags & flag::SPIKE != 0 {
            add(&block.boxes, Kind::Spike);
        }
        add(block.lava().as_slice(), Kind::Touch(Labels::LAVA));
        let cells = [(flag::PLATFORM, Kind::Platform), (flag::HAZARD, Kind::Touch(Labels::HAZARD))];
        for (_, kind) in cells.into_iter().filter(|cell| block.flags & cell.0 != 0) {
            found.push(corner, corner + 1.0, kind, source);
        }
    }
}
