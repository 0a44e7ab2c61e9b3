//! The boxes near one agent, kept until it walks out of them or an edit comes near.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::Obb;
use navmesh_world::World;
use navmesh_world::internal::{
    Chunk, ChunkCoord, Cuboid, MAX_HALO, MAX_Y, MIN_Y, PlacedPart, Section, TileCoord, UNIT, flag,
};
use smallvec::SmallVec;

use super::Controller;
use crate::crowd::profile::{CostClass, Profile};

/// How far a block's box may stick out of its cell, below and beside it and above it.
const OVERHANG: f64 = 0.25;
const OVERHANG_UP: f64 = 0.5;
/// How far a modifier reaches above and below its part.
pub(super) const MODIFIER_REACH: f64 = 0.25;
/// The thickness of the zone on top of a floor that the body minds.
const SKIN: f64 = 0.01;
pub(super) const SCALE: f64 = UNIT as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Solid,
    /// A floor that obstructs nothing.
    Platform,
    Water,
    /// Marks the point of a stalagmite, which is a solid as well.
    Spike,
    /// A closed door, for a body that opens doors.
    Door,
    /// Worries a body that overlaps it.
    BodyZone(CostClass),
    /// Worries a body whose feet are in it.
    FootZone(CostClass),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CachedCollider {
    pub min: DVec3,
    pub max: DVec3,
    pub kind: Role,
}

impl CachedCollider {
    /// Whether it overlaps a square on the ground plan.
    #[inline]
    pub fn is_over(&self, centre: DVec2, radius: f64) -> bool {
        ((self.min.xz() - radius).cmplt(centre) & (self.max.xz() + radius).cmpgt(centre)).all()
    }
}

/// A part that is not upright.
pub(super) struct Rotated {
    /// In units from `origin`.
    pub obb: Obb,
    pub origin: DVec3,
    pub is_solid: bool,
    pub cost_class: CostClass,
}

#[derive(Default)]
pub(in crate::crowd) struct ColliderCache {
    /// Solids and platforms.
    pub(super) floors: Vec<CachedCollider>,
    pub(super) zones: Vec<CachedCollider>,
    pub(super) rotated: Vec<Rotated>,
    /// All that touches this box is listed.
    pub(super) min: DVec3,
    max: DVec3,
    version: Option<(TileCoord, u64)>,
}

impl ColliderCache {
    pub fn forget(&mut self) {
        (self.min, self.max, self.version) = (DVec3::ZERO, DVec3::ZERO, None);
    }

    /// Whether what it holds may be out of date.
    pub fn is_stale(&self, world: &World) -> bool {
        self.version.is_none_or(|(tile, stamp)| world.stamps(tile, MAX_HALO).names != stamp)
    }

    /// The ground for a body whose feet go from `from` to `to`, with all that it could step or fall on to.
    #[inline]
    pub fn controller<'a>(
        &'a mut self,
        world: &World,
        body: &'a Profile,
        from: DVec3,
        to: DVec3,
    ) -> Controller<'a> {
        let (wide, deep) = (body.radius + 0.01, body.drop.max(body.support_depth()) + 0.3);
        let min = from.min(to) - DVec3::new(wide, deep, wide);
        let max = from.max(to) + DVec3::new(wide, body.height + body.step + 0.3, wide);
        if (min.cmplt(self.min) | max.cmpgt(self.max)).any() {
            let ahead = (to - from).with_y(0.0).normalize_or_zero();
            let (below, above) = (ahead.min(DVec3::ZERO) - DVec3::Y, ahead.max(DVec3::ZERO) + DVec3::Y);
            self.gather(world, body, min + below, max + above);
        }
        Controller { colliders: self, body }
    }

    fn gather(&mut self, world: &World, body: &Profile, min: DVec3, max: DVec3) {
        self.floors.clear();
        self.zones.clear();
        self.rotated.clear();
        let under = DVec3::new(OVERHANG, OVERHANG_UP, OVERHANG);
        let (first, last) = ((min - under).floor().as_ivec3(), (max + OVERHANG).floor().as_ivec3());
        (self.min, self.max) = (first.as_dvec3() + under, last.as_dvec3() + 1.0 - OVERHANG);
        for chunk_z in first.z >> 4..=last.z >> 4 {
            for chunk_x in first.x >> 4..=last.x >> 4 {
                let at = ChunkCoord { x: chunk_x, z: chunk_z };
                let (low, high) = (first.max(at.blocks().min.into()), last.min(at.blocks().max.into()));
                match world.chunk(at) {
                    Some(chunk) => self.add_chunk(&chunk, body, low, high),
                    None => {
                        let (min, max) = (low.with_y(2 * MIN_Y), (high + 1).with_y(2 * MAX_Y));
                        self.add(min.as_dvec3(), max.as_dvec3(), Role::Solid);
                    }
                }
            }
        }
        let tile = TileCoord::of_block((first.x + last.x) >> 1, (first.z + last.z) >> 1);
        self.version = Some((tile, world.stamps(tile, MAX_HALO).names));
        if world.has_parts() {
            world.parts_near(tile).iter().for_each(|part| self.add_part(part, body));
        }
    }

    fn add(&mut self, min: DVec3, max: DVec3, kind: Role) {
        match kind {
            Role::BodyZone(CostClass::Plain) | Role::FootZone(CostClass::Plain) => {}
            Role::Solid | Role::Platform => self.floors.push(CachedCollider { min, max, kind }),
            _ => self.zones.push(CachedCollider { min, max, kind }),
        }
    }

    fn add_chunk(&mut self, chunk: &Chunk, body: &Profile, low: IVec3, high: IVec3) {
        // Up to 32 blocks of a column make one word.
        for bottom in (low.y..=high.y).step_by(32) {
            let top = high.y.min(bottom + 31);
            let sections: SmallVec<[(i32, &Section); 3]> =
                (bottom >> 4..=top >> 4).filter_map(|y| Some((y * 16 - bottom, chunk.section(y)?))).collect();
            let minds_water = body.swims || body.flies || body.water != CostClass::Plain;
            for z in low.z..=high.z {
                let mut row: Option<(u64, usize)> = None;
                for x in low.x..=high.x {
                    let column = ((z & 15) * 16 + (x & 15)) as usize;
                    let bits = |mask: fn(&Section) -> &[u16; 256]| {
                        let all = sections
                            .iter()
                            .map(|(rise, section)| u64::from(mask(section)[column]) << (rise + 16));
                        all.fold(0, |word, bits| word | bits) >> 16 & ((2 << (top - bottom)) - 1)
                    };
                    let (base, special) =
                        (IVec3::new(x, bottom, z), bits(|section| &section.masks().special));
                    let plain = bits(|section| &section.masks().solid) & !special;
                    match row {
                        // The same cubes as in the column before: its boxes grow.
                        Some((same, from)) if same == plain => {
                            let count = runs(plain, base).count();
                            self.floors[from..from + count]
                                .iter_mut()
                                .for_each(|collider| collider.max.x += 1.0);
                        }
                        _ => {
                            row = Some((plain, self.floors.len()));
                            runs(plain, base).for_each(|(min, max)| self.add(min, max, Role::Solid));
                        }
                    }
                    if minds_water {
                        for (min, max) in runs(bits(|section| &section.masks().water), base) {
                            self.add(min, max, Role::Water);
                            self.add(min, max, Role::FootZone(body.water));
                        }
                    }
                    let mut singles = special | if body.named.is_empty() { 0 } else { plain & !(plain >> 1) };
                    while singles != 0 {
                        let y = singles.trailing_zeros();
                        self.add_block(chunk, body, base + IVec3::Y * y as i32, special >> y & 1 == 1);
                        singles &= singles - 1;
                    }
                }
            }
        }
    }

    /// Adds what the masks do not tell of a block.
    fn add_block(&mut self, chunk: &Chunk, body: &Profile, at: IVec3, is_special: bool) {
        let (block, corner) = (chunk.block((at.x & 15) as usize, at.y, (at.z & 15) as usize), at.as_dvec3());
        let move_by = block.move_by(at.x, at.z);
        let placed = |cuboid: &Cuboid| move_by.corners(cuboid).map(|offset| corner + offset);
        let (opens, has) = (body.spec.options.can_open_doors, |flag: u16| block.flags & flag != 0);
        let floor = body.named.get(&*block.name).copied().unwrap_or(CostClass::Plain);
        for [min, max] in if opens { &block.open_boxes } else { &block.boxes }.iter().map(placed) {
            if is_special {
                self.add(min, max, Role::Solid);
            }
            self.add(min.with_y(max.y), max + DVec3::Y * SKIN, Role::FootZone(floor));
            if has(flag::HOT_FLOOR) {
                self.add(min.with_y(max.y), max + DVec3::Y * SKIN, Role::BodyZone(body.hazard));
            }
        }
        if opens && has(flag::DOOR) {
            block.boxes.iter().map(placed).for_each(|[min, max]| self.add(min, max, Role::Door));
        }
        if has(flag::SPIKE) {
            block.boxes.iter().map(placed).for_each(|[min, max]| self.add(min, max, Role::Spike));
        }
        if let Some([min, max]) = block.lava().as_ref().map(placed) {
            self.add(min, max, Role::BodyZone(body.lava));
        }
        let cells = [(flag::PLATFORM, Role::Platform), (flag::HAZARD, Role::BodyZone(body.hazard))];
        cells
            .into_iter()
            .filter(|cell| has(cell.0))
            .for_each(|(_, kind)| self.add(corner, corner + 1.0, kind));
    }

    fn add_part(&mut self, part: &Arc<PlacedPart>, body: &Profile) {
        let (reach, margin) = (DMat3::from_quat(part.rotation).abs() * part.half, DVec3::Y * MODIFIER_REACH);
        let (min, max) = (part.centre - reach, part.centre + reach);
        if ((min - margin).cmpgt(self.max) | (max + margin).cmplt(self.min)).any() {
            return;
        }
        let cost_class = part.label.as_deref().map_or(CostClass::Plain, |label| body.cost_class(label));
        let obb = Obb::new(part, part.centre);
        if !obb.upright {
            return self.rotated.push(Rotated { obb, origin: part.centre, is_solid: part.solid, cost_class });
        }
        if part.solid {
            self.add(min, max, Role::Solid);
        }
        self.add(min - margin, max + margin, Role::FootZone(cost_class));
    }
}

/// The box of each run of set bits, in a column whose bit 0 is the block `base`.
fn runs(mut bits: u64, base: IVec3) -> impl Iterator<Item = (DVec3, DVec3)> {
    std::iter::from_fn(move || {
        let (carried, corner) = (bits + (bits & bits.wrapping_neg()), base.as_dvec3());
        let ends = (bits != 0).then(|| [bits, carried].map(|word| f64::from(word.trailing_zeros())))?;
        bits &= carried;
        Some((corner + DVec3::Y * ends[0], corner + DVec3::new(1.0, ends[1], 1.0)))
    })
}
