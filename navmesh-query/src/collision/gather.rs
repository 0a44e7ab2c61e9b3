//! The broad phase of a query: lists the colliders near a box, and counts that against the work budget.

use glam::{DVec3, IVec3, Vec3Swizzles};
use navmesh_build::{Body, Opens};
use navmesh_world::internal::{Chunk, ChunkCoord, MAX_Y, MIN_Y, Section};

use super::colliders::{Collider, Colliders, Kind};
use super::shapes::{block_colliders, blocks_touching, cube_runs, unsent_columns, whole_cell};
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::QueryContext;
use crate::context::blocks::BlockReader;
use crate::context::budget::WorkBudget;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::in_blocks;

/// Rounding error in a position, in blocks.
const ROUNDING: f64 = 1e-6;

impl QueryContext {
    /// Collects every collider that may touch a box of up to 16 blocks on x and z.
    pub fn gather(&mut self, min: DVec3, max: DVec3, found: &mut Colliders) -> Result<()> {
        self.blocks.gather(min, max, found, &mut self.budget)?;
        // A walk takes its labels from the navmesh, and has only to keep out of what is forbidden.
        if self.costs.forbids_blocks || self.rules.mode != Mode::Walk && self.costs.names_blocks() {
            self.gather_named(min, max, found)?;
        }
        Ok(())
    }

    /// Adds the cells of the blocks without boxes that the costs name.
    fn gather_named(&mut self, min: DVec3, max: DVec3, found: &mut Colliders) -> Result<()> {
        let [first, last] = [min, max].map(|corner| corner.floor().as_ivec3());
        for (x, z) in (first.z..=last.z).flat_map(|z| (first.x..=last.x).map(move |x| (x, z))) {
            let Some(chunk) = self.blocks.chunk(ChunkCoord::of_block(x, z), &self.budget)? else { continue };
            for y in first.y.max(MIN_Y)..=last.y.min(MAX_Y) {
                let block = chunk.block((x & 15) as usize, y, (z & 15) as usize);
                if block.is_passable() && self.costs.key_of_block(&block.name).is_some() {
                    let kind = Kind::Named { is_forbidden: self.costs.floor(&block.name) == NEVER };
                    found.colliders.push(whole_cell(IVec3::new(x, y, z), kind));
                }
            }
        }
        self.budget.tick((last - first + 1).element_product() as usize / 16)
    }
}

impl BlockReader {
    /// The first and the last of the blocks that may touch a box. Their heights are noted as read.
    pub(super) fn blocks_near(&mut self, min: DVec3, max: DVec3) -> (IVec3, IVec3) {
        let (first, last) = blocks_touching(min, max);
        // Whether a trapdoor is opened depends on the block below it.
        self.note_heights(first.y - i32::from(self.opens_doors), last.y);
        (first, last)
    }

    /// Collects every collider that may touch a box of up to 16 blocks on x and z.
    pub fn gather(
        &mut self,
        min: DVec3,
        max: DVec3,
        found: &mut Colliders,
        budget: &mut WorkBudget,
    ) -> Result<()> {
        found.clear();
        let (first, last) = self.blocks_near(min, max);
        let (low, high) = (first.y.max(MIN_Y), last.y.min(MAX_Y));
        let opens = self.opened();
        for z in first.z..=last.z {
            for x in first.x..=last.x {
                let Some(chunk) = self.chunk(ChunkCoord::of_block(x, z), budget)? else {
                    let column = IVec3::new(x, 0, z);
                    found.colliders.push(unsent_columns(column, column));
                    continue;
                };
                for (y, section) in (low >> 4..=high >> 4).filter_map(|y| Some((y * 16, chunk.section(y)?))) {
                    let base = IVec3::new(x, y, z);
                    gather_column(chunk, section, base, height_mask(y, low, high), opens.as_ref(), found);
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
        let (radius, step) = (in_blocks(body.radius), in_blocks(body.step) + ROUNDING);
        let reach = DVec3::new(radius, step, radius);
        let mut near = Colliders::default();
        self.gather(position - reach, position + reach, &mut near, budget)?;
        near.focus(position.xz(), radius);
        let y = position.y;
        let head = position.y + in_blocks(body.height);
        let holds = |collider: &&Collider| collider.holds_feet_at(y);
        // Scaffolding, and what the body only touches, may hold it but do not lift it.
        let lifts = |collider: &&Collider| collider.is_solid() && collider.is_between(y, head);
        let holding = near.over(position.xz(), radius + ROUNDING).filter(holds);
        let lifting = near.over(position.xz(), radius - ROUNDING).filter(lifts);
        Ok(holding
            .chain(lifting)
            .map(|collider| collider.max.y)
            .filter(|top| (top - y).abs() <= step)
            .reduce(f64::max))
    }
}

/// The bits of the heights from `low` to `high`, in a section that has some of them and starts at `base`.
#[inline]
pub(super) fn height_mask(base: i32, low: i32, high: i32) -> u16 {
    (u32::MAX << (low - base).max(0) & u32::MAX >> (31 - (high - base).min(15))) as u16
}

/// Adds the blocks of one column of a section whose bits are in `heights`. `base` is its lowest block.
fn gather_column(
    chunk: &Chunk,
    section: &Section,
    base: IVec3,
    heights: u16,
    opens: Option<&Opens>,
    found: &mut Colliders,
) {
    let (x, z) = ((base.x & 15) as usize, (base.z & 15) as usize);
    let masks = section.masks();
    let column = z * 16 + x;
    let mut add = |collider| found.colliders.push(collider);
    let plain = masks.solid[column] & !masks.special[column];
    cube_runs((plain & heights).into(), base, Kind::Solid, &mut add);
    cube_runs((masks.water[column] & heights).into(), base, Kind::Water, &mut add);
    let mut special = masks.special[column] & heights;
    while special != 0 {
        let y = special.trailing_zeros();
        special &= special - 1;
        let (block, at) = (section.block(x, y as usize, z), base + IVec3::Y * y as i32);
        let is_opened = opens.is_some_and(|opens| opens.block(block, || chunk.block(x, at.y - 1, z)));
        block_colliders(block, at, is_opened, &mut add);
    }
}
