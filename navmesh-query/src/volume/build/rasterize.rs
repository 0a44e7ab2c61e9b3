//! Stage 1, rasterization: reads the blocks in and around a section as [`Shapes`], grown by the body.
//!
//! A flyer's space starts open, and water and lava close it. A swimmer's starts closed, and water opens it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::IVec3;
use navmesh_build::units::UNIT;
use navmesh_build::{Body, Opens};
use navmesh_world::internal::{Block, Chunk, ChunkCoord, Cuboid, flag};

use super::SWIM_DEPTH;
use super::cubes::{ColumnMasks, Cubes, column_index};
use super::rasterize_parts::rasterize_parts;
use super::shapes::{Role, Shape, Shapes};
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::QueryContext;
use crate::derived::int_aabb::IntAabb;
use crate::derived::keys::SectionKey;
use crate::geometry::bits::set_bits;

/// How far a block's boxes may stick out of its cell, in units.
const OVERHANG: i32 = UNIT / 4;

/// How many columns round a section hold blocks that a body in it may touch.
pub(super) fn blocks_beside(body: &Body) -> i32 {
    (body.radius + OVERHANG) / UNIT + 1
}

/// The same for the blocks over it.
pub(super) fn blocks_above(body: &Body) -> i32 {
    (body.height + OVERHANG) / UNIT + 1
}

/// `at` is in sections.
pub(super) fn rasterize(context: &mut QueryContext, at: IVec3, key: &SectionKey) -> Result<Shapes> {
    let flies = context.rules.mode == Mode::Fly;
    if !flies && !has_water(context, at)? {
        return Ok(Shapes::default());
    }
    let body = context.rules.body;
    let mut blocks = BlockRasterizer {
        at,
        body,
        passable: &key.passable,
        opens: context.blocks.opened(),
        lava_role: if flies { Role::Closes } else { Role::LAVA },
        solid: ColumnMasks::default(),
        water: ColumnMasks::default(),
        shapes: Shapes::default(),
    };
    blocks.read(context)?;
    let BlockRasterizer { mut solid, water, mut shapes, .. } = blocks;
    if flies {
        shapes.boxes.push(Shape { role: Role::Opens, bounds: IntAabb::SECTION });
        let pairs = solid.as_flattened_mut().iter_mut().zip(water.as_flattened());
        pairs.for_each(|(solid, water)| *solid |= water);
    } else {
        // A block of water is open to its top only if there is more water above it.
        let submerged = water.map(|row| row.map(|column| column & column >> 1));
        for (columns, height) in [(&water, 1.0 - SWIM_DEPTH), (&submerged, 1.0)] {
            let max = [1.0, height, 1.0].map(|side| (side * f64::from(IntAabb::BLOCK_SIDE)).round() as i16);
            shapes.cubes.extend(Cubes::new(Role::Opens, IntAabb { min: [0; 3], max }, columns));
        }
        if let Some(head) = key.head {
            let [side, head] = [IntAabb::BLOCK_SIDE, 2 * head as i16];
            let covered = IntAabb { min: [0, -head, 0], max: [side, side - head, side] };
            shapes.cubes.extend(Cubes::new(Role::SUBMERGED, covered, &water));
        }
    }
    shapes.cubes.extend(Cubes::new(Role::Closes, grown_by_body(&Cuboid::FULL, IVec3::ZERO, &body), &solid));
    if context.world.has_parts() {
        rasterize_parts(context, at, &mut shapes)?;
    }
    shapes.boxes.sort_by_key(|shape| shape.role);
    Ok(shapes)
}

/// Collects full cubes and water as bit masks, and every other block as boxes.
struct BlockRasterizer<'a> {
    at: IVec3,
    body: Body,
    /// See [`SectionKey::passable`].
    passable: &'a [Arc<str>],
    opens: Option<Opens>,
    lava_role: Role,
    solid: ColumnMasks,
    water: ColumnMasks,
    shapes: Shapes,
}

impl BlockRasterizer<'_> {
    /// Reads the section's chunk, and the near columns of the eight around it. An unsent chunk is solid.
    fn read(&mut self, context: &mut QueryContext) -> Result<()> {
        let margin = blocks_beside(&self.body);
        let columns_by_chunk = [(-1, -margin..=-1), (0, 0..=15), (1, 16..=15 + margin)];
        for (dz, zs) in &columns_by_chunk {
            for (dx, xs) in &columns_by_chunk {
                let at = ChunkCoord { x: self.at.x + dx, z: self.at.z + dz };
                match context.blocks.chunk(at, &context.budget)? {
                    Some(chunk) => self.read_chunk(chunk, xs, zs),
                    None => {
                        let zs = column_index(*zs.start())..=column_index(*zs.end());
                        xs.clone().for_each(|x| self.solid[column_index(x)][zs.clone()].fill(u32::MAX));
                    }
                }
                context.budget.tick(self.shapes.boxes.len() / 64)?;
            }
        }
        Ok(())
    }

    /// Reads some columns, which are counted from the section's corner.
    fn read_chunk(&mut self, chunk: &Chunk, xs: &RangeInclusive<i32>, zs: &RangeInclusive<i32>) {
        // A bit for each y, from 16 below the section. The block just under the section may stick up into it, and
        // the one over the head may hang down.
        let wanted_ys = (1u64 << (32 + blocks_above(&self.body))) - (1 << 15);
        for layer in 0..4 {
            let wanted = (wanted_ys >> (16 * layer)) as u16;
            let Some(section) = chunk.section(self.at.y + layer - 1).filter(|_| wanted != 0) else {
                continue;
            };
            let masks = section.masks();
            let bottom = 16 * (layer - 1);
            let has_named =
                !self.passable.is_empty() && section.palette().iter().any(|block| self.is_named(block));
            let shifted = |bits: u16| ((u64::from(bits & wanted) << (16 * layer)) >> 16) as u32;
            for z in *zs.start()..*zs.end() + 1 {
                for x in *xs.start()..*xs.end() + 1 {
                    let (chunk_x, chunk_z) = ((x & 15) as usize, (z & 15) as usize);
                    let column = chunk_z * 16 + chunk_x;
                    let full_cubes = masks.solid[column] & !masks.special[column];
                    self.solid[column_index(x)][column_index(z)] |= shifted(full_cubes);
                    self.water[column_index(x)][column_index(z)] |= shifted(masks.water[column]);
                    for y in set_bits((masks.special[column] & wanted).into()) {
                        let (block, y) = (section.block(chunk_x, y, chunk_z), bottom + y as i32);
                        let below = || chunk.block(chunk_x, 16 * self.at.y + y - 1, chunk_z);
                        let is_opened = self.opens.as_ref().is_some_and(|opens| opens.block(block, below));
                        self.add_block(block, IVec3::new(x, y, z), is_opened);
                    }
                    for y in set_bits(if has_named { (wanted & !masks.solid[column]).into() } else { 0 }) {
                        self.add_if_named(
                            section.block(chunk_x, y, chunk_z),
                            IVec3::new(x, bottom + y as i32, z),
                        );
                    }
                }
            }
        }
    }

    fn is_named(&self, block: &Block) -> bool {
        block.is_passable() && self.passable.binary_search(&block.name).is_ok()
    }

    fn add_if_named(&mut self, block: &Block, offset: IVec3) {
        if self.is_named(block)
            && let Some(bounds) =
                grown_by_body(&Cuboid::FULL, offset, &self.body).intersection(IntAabb::SECTION)
        {
            let role = self.shapes.block_role(&block.name);
            self.shapes.boxes.push(Shape { role, bounds });
        }
    }

    /// `offset` is from the section's corner.
    fn add_block(&mut self, block: &Block, offset: IVec3, is_opened: bool) {
        let shift = block.shift(self.at.x * 16 + offset.x, self.at.z * 16 + offset.z);
        let mut add = |role: Role, cuboids: &[Cuboid]| {
            for cuboid in cuboids {
                let grown = grown_by_body(&shift.outer(cuboid), offset, &self.body);
                self.shapes
                    .boxes
                    .extend(grown.intersection(IntAabb::SECTION).map(|bounds| Shape { role, bounds }));
            }
        };
        add(Role::Closes, if is_opened { &block.open_boxes } else { &block.boxes });
        if is_opened {
            add(Role::DOOR, &block.boxes);
        }
        add(self.lava_role, block.lava().as_slice());
        if block.flags & flag::HAZARD != 0 {
            add(Role::HAZARD, &[Cuboid::FULL]);
        }
    }
}

/// The positions of the feet at which the body overlaps a box of the block at `offset` from the section's corner.
fn grown_by_body(cuboid: &Cuboid, offset: IVec3, body: &Body) -> IntAabb {
    let sideways = 2 * body.radius + 1;
    let down = 2 * body.height - 1;
    let corner = |own: [i16; 3], by: [i32; 3]| {
        [0, 1, 2].map(|axis| (offset[axis] * 2 * UNIT + by[axis]) as i16 + 2 * own[axis])
    };
    IntAabb {
        min: corner(cuboid.min, [-sideways, -down, -sideways]),
        max: corner(cuboid.max, [sideways, 0, sideways]),
    }
}

fn has_water(context: &mut QueryContext, at: IVec3) -> Result<bool> {
    let chunk = context.blocks.chunk(ChunkCoord { x: at.x, z: at.z }, &context.budget)?;
    Ok(chunk.and_then(|chunk| chunk.section(at.y)).is_some_and(|section| section.masks().water != [0; 256]))
}
