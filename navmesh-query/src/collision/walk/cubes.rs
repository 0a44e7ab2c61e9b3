//! The fast path of a walk, among full cubes alone: a column is a bit mask, and a footprint is the OR of its columns.
//!
//! It only ever lets the body go on. If any other shape is near a piece, or the body stops or loses the floor under its
//! centre there, the piece is left to the general path, whose answers these must equal.

use glam::{DVec2, DVec3, IVec2, IVec3, USizeVec2, Vec3Swizzles};
use navmesh_build::Labels;
use navmesh_world::internal::ChunkCoord;
use smallvec::SmallVec;

use super::trace::{Piece, WalkState};
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::cuts::{Cuts, order_cuts};
use crate::collision::gather::height_mask;
use crate::collision::shapes::part_bounds_near;
use crate::context::blocks::BlockReader;
use crate::context::budget::WorkBudget;
use crate::geometry::tolerances::SKIN;
use crate::geometry::xz::floor;

/// Fixed point in the xz plane. The last bit is a little more than the rounding error at the world's edge.
const FRACTION_BITS: u32 = 26;

/// The full cubes in a box, as a bit mask for each column.
#[derive(Default)]
pub(super) struct CubeMasks {
    /// The first column, and the height of bit 0.
    origin: IVec3,
    size: USizeVec2,
    /// With x fastest. The tallest body with the longest drop needs under 56 bits.
    columns: SmallVec<[u64; 32]>,
}

/// The bits from `low` up to but not including `high`.
fn bits(low: i32, high: i32) -> u64 {
    (1 << high) - (1 << low)
}

fn fixed(length: f64) -> i64 {
    (length * f64::from(1 << FRACTION_BITS)) as i64
}

impl CubeMasks {
    /// The union of the columns under a square, or `None` if rounding decides which they are or the box lacks
    /// one. A piece begins a little before its box when the height has just changed.
    #[inline]
    fn under(&self, centre: DVec2, radius: f64) -> Option<u64> {
        let [x, z] = (centre - self.origin.xz().as_dvec2()).to_array().map(fixed);
        let radius = fixed(radius);
        let cell = |edge: i64| {
            let cell = (edge - 2) >> FRACTION_BITS;
            (cell == (edge + 2) >> FRACTION_BITS).then_some(cell as usize)
        };
        let west = cell(x - radius)?;
        let east = cell(x + radius)?;
        let (north, south) = (cell(z - radius)?, cell(z + radius)?);
        if west.max(east) >= self.size.x || north.max(south) >= self.size.y {
            return None;
        }
        let at = |x: usize, z: usize| self.columns[z * self.size.x + x];
        if east - west < 2 && south - north < 2 {
            return Some(at(west, north) | at(east, north) | at(west, south) | at(east, south));
        }
        Some((north..south + 1).flat_map(|z| (west..east + 1).map(move |x| at(x, z))).fold(0, |a, b| a | b))
    }
}

impl BlockReader {
    /// Reads what [`BlockReader::gather`] would, and says whether all of it is plain cubes, or harmless water.
    fn gather_cubes(
        &mut self,
        (min, max): (DVec3, DVec3),
        avoids_water: bool,
        found: &mut CubeMasks,
        budget: &mut WorkBudget,
    ) -> Result<bool> {
        if self.world.has_parts() {
            let parts = self.parts_near(min.midpoint(max));
            budget.tick(parts.len() / 8)?;
            if parts.iter().any(|part| part_bounds_near(part, min, max).is_some()) {
                return Ok(false);
            }
        }
        let (first, last) = self.blocks_near(min, max);
        let size = (last - first + 1).xz().as_usizevec2();
        found.origin = first.with_y(first.y & !15);
        found.size = size;
        found.columns.clear();
        found.columns.resize(size.x * size.y, 0);
        let columns = &mut found.columns[..];
        for chunk_z in first.z >> 4..(last.z >> 4) + 1 {
            for chunk_x in first.x >> 4..(last.x >> 4) + 1 {
                let Some(chunk) = self.chunk(ChunkCoord { x: chunk_x, z: chunk_z }, budget)? else {
                    return Ok(false);
                };
                let corner = IVec2::new(chunk_x, chunk_z) * 16;
                let (low, high) = (first.xz().max(corner), last.xz().min(corner + 15) + 1);
                for y in first.y >> 4..(last.y >> 4) + 1 {
                    let Some(section) = chunk.section(y) else { continue };
                    let masks = section.masks();
                    let heights = height_mask(y * 16, first.y, last.y);
                    let shift = y * 16 - found.origin.y;
                    // The heights at which there is anything but plain cubes.
                    let mut others = 0;
                    for z in low.y..high.y {
                        for x in low.x..high.x {
                            let column = ((z & 15) * 16 + (x & 15)) as usize;
                            others |= masks.special[column];
                            if avoids_water {
                                others |= masks.water[column];
                            }
                            columns[(z - first.z) as usize * size.x + (x - first.x) as usize] |=
                                u64::from(masks.solid[column] & heights) << shift;
                        }
                    }
                    if others & heights != 0 {
                        return Ok(false);
                    }
                }
            }
        }
        budget.tick(2 + columns.len() / 16).map(|()| true)
    }
}

impl BodySweep<'_> {
    /// The body at the end of a piece, or where its height first changes. `None` leaves the piece undecided.
    pub(super) fn walk_piece_on_cubes(
        &mut self,
        piece: &Piece,
        state: WalkState,
        cuts: &mut Cuts,
    ) -> Result<Option<WalkState>> {
        let avoids_water = self.forbids(Labels::WATER) || self.forbids(Labels::SUBMERGED);
        let context = &mut *self.context;
        // The masks know no names.
        if state.y != f64::from(floor(state.y))
            || self.respects_forbidden && context.costs.forbids_blocks
            || !context.blocks.gather_cubes(
                piece.bounds,
                avoids_water,
                &mut self.scratch.cubes,
                &mut context.budget,
            )?
        {
            return Ok(None);
        }
        self.near.clear();
        self.find_grid_cuts(piece, cuts);
        let mut state = state;
        for &cut in &*cuts {
            let (until, point) = piece.interval(state.at, cut);
            let Some(next) = self.step_on_cubes(state, until, point) else { return Ok(None) };
            if next.y != state.y {
                return Ok(Some(next));
            }
            state = next;
        }
        Ok(Some(state))
    }

    /// Where the body's sides or its centre pass from one column to the next: once each, at most, in a piece.
    fn find_grid_cuts(&self, piece: &Piece, cuts: &mut Cuts) {
        cuts.clear();
        let [a, b] = piece.ends();
        for (a, b) in [(a.x, b.x), (a.y, b.y)] {
            for side in [-self.radius, 0.0, self.radius] {
                let at = f64::from(floor(a.max(b) + side)) - side;
                if at > a.min(b) && a != b {
                    cuts.push((at - a) / (b - a));
                }
            }
        }
        order_cuts(cuts, a.distance(b));
    }

    /// The body after an interval in which it is over the same columns as at `point`; or before it, at a new height.
    #[inline]
    fn step_on_cubes(&self, state: WalkState, until: f64, point: DVec2) -> Option<WalkState> {
        let cubes = &self.scratch.cubes;
        let tall = floor(self.height - SKIN) + 1;
        let feet = state.y as i32 - cubes.origin.y;
        let under = cubes.under(point, self.radius)?;
        let is_free = |level: i32| under & bits(level, level + tall) == 0;
        let level = if !is_free(feet) {
            // A step up, which needs headroom where the body was.
            let top = (feet + 1..feet + 1 + (self.step + SKIN) as i32).find(|&level| is_free(level))?;
            (cubes.under(state.behind, self.radius)? & bits(feet, top + tall) == 0).then_some(top)?
        } else if under >> (feet - 1) & 1 == 0 {
            // A fall.
            let bottom =
                (under & bits(feet - 1 - (self.drop + SKIN) as i32, feet)).checked_ilog2()? as i32 + 1;
            // So near the ledge, the hole may be one that the body bridges.
            (cubes.under(point, self.radius + 2.0 * SKIN)? >> (feet - 1) & 1 == 0).then_some(bottom)?
        } else {
            // Level ground.
            let centre = cubes.under(point, 0.0).or_else(|| cubes.under(point, SKIN))?;
            let is_supported = centre & bits(feet - 1 - self.support_depth() as i32, feet) != 0;
            return is_supported.then_some(WalkState {
                at: until,
                behind: point,
                unsupported_since: until,
                ..state
            });
        };
        Some(WalkState { y: f64::from(cubes.origin.y + level), behind: point, ..state })
    }
}
