//! Reads what opens, closes and labels a room, in the room's own coordinates.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::units::{MODIFIER_REACH, UNIT};
use navmesh_build::{Body, Labels, Obb};
use navmesh_world::internal::{Block, Chunk, ChunkCoord, Cuboid, TileCoord, flag};

use super::carve::{Brick, Role};
use super::cubes::{BEFORE, Columns, Cubes, SPAN, ones};
use super::section::{DRAUGHT, SIDE};
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::collision::colliders::{Colliders, Kind, Source};
use crate::context::QueryContext;
use crate::geometry::tolerances::SCALE;

/// The side of the boxes that cover a rotated part, in blocks.
const GRAIN: f64 = 0.25;
pub(super) const MOST_BRICKS: usize = 1 << 20;
/// The labels that blocks give. Modifiers' labels have the indices after these.
pub(super) const TOUCHED: [Labels; 3] = [Labels::LAVA, Labels::HAZARD, Labels::DOOR];
const LAVA: Role = Role::Labels(0);
const HAZARD: Role = Role::Labels(1);
const DOOR: Role = Role::Labels(2);

pub(super) struct Survey {
    at: IVec3,
    corner: DVec3,
    body: Body,
    flies: bool,
    pub cubes: Vec<Cubes>,
    /// All that is no whole block, sorted by role.
    pub bricks: Vec<(Role, Brick)>,
    pub modifiers: Vec<Arc<str>>,
    pub is_rough: bool,
}

/// The full cubes and the water round a room.
#[derive(Default)]
struct Masks {
    solid: Columns,
    water: Columns,
}

impl Survey {
    pub fn of(context: &mut QueryContext, at: IVec3) -> Result<Self> {
        let (body, flies) = (context.rules.body, context.rules.mode == Mode::Fly);
        let mut survey = Self {
            at,
            corner: at.as_dvec3() * SIDE,
            body,
            flies,
            cubes: Vec::new(),
            bricks: Vec::new(),
            modifiers: Vec::new(),
            is_rough: false,
        };
        if !flies && !has_water(context, at)? {
            return Ok(survey);
        }
        let Masks { mut solid, water } = survey.read_blocks(context)?;
        if flies {
            survey.bricks.push((Role::Opens, Brick::WHOLE));
            let pairs = solid.as_flattened_mut().iter_mut().zip(water.as_flattened());
            pairs.for_each(|(solid, water)| *solid |= water);
        } else {
            let deep = water.map(|row| row.map(|column| column & column >> 1));
            for (columns, depth) in [(&water, 1.0 - DRAUGHT), (&deep, 1.0)] {
                let max = [1.0, depth, 1.0].map(|side| (side * f64::from(Brick::BLOCK)).round() as i16);
                survey.cubes.extend(Cubes::new(Role::Opens, Brick { min: [0; 3], max }, columns));
            }
        }
        survey.cubes.extend(Cubes::new(Role::Closes, survey.grown(&Cuboid::FULL, IVec3::ZERO), &solid));
        if context.world.has_parts() {
            survey.read_parts(context)?;
        }
        survey.bricks.sort_by_key(|brick| brick.0);
        Ok(survey)
    }

    fn read_blocks(&mut self, context: &mut QueryContext) -> Result<Masks> {
        // A block's boxes stick out of its cell by up to a quarter.
        let (margin, mut masks) = ((self.body.radius + UNIT / 4) / UNIT + 1, Masks::default());
        let spans = [(-1, -margin..=-1), (0, 0..=15), (1, 16..=15 + margin)];
        for (dz, zs) in &spans {
            for (dx, xs) in &spans {
                let at = ChunkCoord { x: self.at.x + dx, z: self.at.z + dz };
                match context.blocks.chunk(at, &context.budget)? {
                    Some(chunk) => self.read_chunk(chunk, xs, zs, &mut masks),
                    None => xs.clone().for_each(|x| {
                        masks.solid[index(x)][index(*zs.start())..=index(*zs.end())].fill(u32::MAX)
                    }),
                }
                context.budget.tick(self.bricks.len() / 64)?;
            }
        }
        Ok(masks)
    }

    /// Reads some columns, which are counted from the room's corner.
    fn read_chunk(
        &mut self,
        chunk: &Chunk,
        xs: &RangeInclusive<i32>,
        zs: &RangeInclusive<i32>,
        masks: &mut Masks,
    ) {
        // The block under the room may stick up into it, and the one over the head may hang down.
        let wanted = (1u64 << (33 + (self.body.height + UNIT / 4) / UNIT)) - (1 << 15);
        for layer in 0..4 {
            let (window, base) = ((wanted >> (16 * layer)) as u16, 16 * (layer - 1));
            let Some(section) = chunk.section(self.at.y + layer - 1).filter(|_| window != 0) else {
                continue;
            };
            let read = section.masks();
            let placed = |bits: u16| ((u64::from(bits & window) << (16 * layer)) >> 16) as u32;
            for z in *zs.start()..*zs.end() + 1 {
                for x in *xs.start()..*xs.end() + 1 {
                    let (own_x, own_z) = ((x & 15) as usize, (z & 15) as usize);
                    let column = own_z * 16 + own_x;
                    masks.solid[index(x)][index(z)] |= placed(read.solid[column] & !read.special[column]);
                    masks.water[index(x)][index(z)] |= placed(read.water[column]);
                    for y in ones((read.special[column] & window).into()) {
                        self.add_block(section.block(own_x, y, own_z), IVec3::new(x, base + y as i32, z));
                    }
                }
            }
        }
    }

    fn add_block(&mut self, block: &Block, at: IVec3) {
        let (opens, lava) = (self.body.opens_doors, if self.flies { Role::Closes } else { LAVA });
        let has = |flag| block.flags & flag != 0;
        let shift = block.shift(self.at.x * 16 + at.x, self.at.z * 16 + at.z);
        let pool = block.lava();
        let shapes: [(bool, Role, &[Cuboid]); 4] = [
            (true, Role::Closes, if opens { &block.open_boxes } else { &block.boxes }),
            (opens && has(flag::DOOR), DOOR, &block.boxes),
            (true, lava, pool.as_slice()),
            (has(flag::HAZARD), HAZARD, &[Cuboid::FULL]),
        ];
        for (_, role, boxes) in shapes.into_iter().filter(|shape| shape.0) {
            for cuboid in boxes {
                let brick = self.grown(&shift.outer(cuboid), at);
                self.bricks.extend(brick.within(Brick::WHOLE).map(|brick| (role, brick)));
            }
        }
    }

    /// The places at which the body overlaps a box of the block `at` from the room's corner.
    fn grown(&self, cuboid: &Cuboid, at: IVec3) -> Brick {
        let (wide, tall) = (2 * self.body.radius + 1, 2 * self.body.height - 1);
        let corner = |own: [i16; 3], by: [i32; 3]| {
            [0, 1, 2].map(|axis| (at[axis] * 2 * UNIT + by[axis]) as i16 + 2 * own[axis])
        };
        Brick { min: corner(cuboid.min, [-wide, -tall, -wide]), max: corner(cuboid.max, [wide, 0, wide]) }
    }

    fn read_parts(&mut self, context: &mut QueryContext) -> Result<()> {
        let [radius, height] = [self.body.radius, self.body.height].map(|v| f64::from(v) / SCALE);
        let (mut near, wide) = (Colliders::default(), DVec3::new(radius, 0.0, radius));
        let (min, max) = (self.corner - wide - 0.01, self.corner + wide.with_y(height) + SIDE + 0.01);
        let parts = context.world.parts_near(TileCoord { x: self.at.x >> 1, z: self.at.z >> 1 });
        context.budget.tick(parts.len() / 8)?;
        parts.iter().for_each(|part| near.add_part(part, min, max));
        for collider in &near.colliders {
            if collider.is_solid() {
                self.push(
                    Role::Closes,
                    collider.min - wide.with_y(height),
                    collider.max + wide,
                    [-1, 1, -1],
                    [1, 0, 1],
                );
            } else if let (Kind::Modifier, Source::Part(part)) = (collider.kind, collider.source)
                && let Some(label) = &near.parts[part].label
            {
                let role = self.role_of(label);
                self.push(role, collider.min, collider.max, [-1, 0, -1], [1; 3]);
            }
        }
        for (part, obb) in &near.rotated {
            if self.bricks.len() > MOST_BRICKS {
                break;
            }
            context.budget.tick(1024)?;
            self.is_rough = true;
            if near.parts[*part].solid {
                self.cover(Role::Closes, obb, radius, [height, 0.0]);
            }
            if let Some(label) = &near.parts[*part].label {
                let role = self.role_of(label);
                self.cover(role, obb, 0.0, [f64::from(MODIFIER_REACH) / SCALE; 2]);
            }
        }
        Ok(())
    }

    fn role_of(&mut self, label: &Arc<str>) -> Role {
        let index = self.modifiers.iter().position(|known| known == label).unwrap_or_else(|| {
            self.modifiers.push(label.clone());
            self.modifiers.len() - 1
        });
        Role::Labels((TOUCHED.len() + index) as u32)
    }

    /// Adds a box, rounded outwards to whole units and then nudged.
    fn push(&mut self, role: Role, min: DVec3, max: DVec3, nudge_min: [i16; 3], nudge_max: [i16; 3]) {
        const ROUNDING: f64 = 1e-4;
        let own = |units: DVec3, nudge: [i16; 3]| {
            [0, 1, 2].map(|axis| {
                (units[axis].clamp(-4.0, SIDE * SCALE + 4.0) as i16 * 2 + nudge[axis]).clamp(0, Brick::FULL)
            })
        };
        let min = own(((min - self.corner) * SCALE + ROUNDING).floor(), nudge_min);
        let max = own(((max - self.corner) * SCALE - ROUNDING).ceil(), nudge_max);
        if (0..3).all(|axis| min[axis] < max[axis]) {
            self.bricks.push((role, Brick { min, max }));
        }
    }

    /// Covers a rotated part with columns, grown by `radius` to the sides and by `reach` below and above.
    fn cover(&mut self, role: Role, obb: &Obb, radius: f64, reach: [f64; 2]) {
        let square = |units: DVec3, by: f64| {
            ((units.xz() / SCALE + by - self.corner.xz()) / GRAIN)
                .clamp(DVec2::ZERO, DVec2::splat(SIDE / GRAIN))
        };
        let (first, end) =
            (square(obb.min, -radius).floor().as_ivec2(), square(obb.max, radius).ceil().as_ivec2());
        for (x, z) in (first.y..end.y).flat_map(|z| (first.x..end.x).map(move |x| (x, z))) {
            let low = self.corner.xz() + DVec2::new(x.into(), z.into()) * GRAIN;
            if let Some(extent) = obb.extent((low - radius) * SCALE, (low + GRAIN + radius) * SCALE) {
                let bottom = ((extent.bottom / SCALE - reach[0]) / GRAIN).floor() * GRAIN;
                let top = ((extent.top / SCALE + reach[1]) / GRAIN).ceil() * GRAIN;
                let min = DVec3::new(low.x, bottom, low.y);
                self.push(role, min, (min + GRAIN).with_y(top), [0; 3], [0; 3]);
            }
        }
    }
}

/// Where an x or a z from the room's corner is in [`Columns`].
fn index(offset: i32) -> usize {
    (offset + BEFORE[0]) as usize % SPAN
}

fn has_water(context: &mut QueryContext, at: IVec3) -> Result<bool> {
    let chunk = context.blocks.chunk(ChunkCoord { x: at.x, z: at.z }, &context.budget)?;
    Ok(chunk.and_then(|chunk| chunk.section(at.y)).is_some_and(|section| section.masks().water != [0; 256]))
}
