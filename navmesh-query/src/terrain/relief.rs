//! Terrain analysis without the navmesh: slope, cover and ridgelines, from the solids at the centres of columns.

use std::rc::Rc;

use glam::{DVec2, DVec3, IVec2};
use navmesh_world::internal::{MAX_Y, MIN_Y};
use rustc_hash::FxHashMap;

use crate::api::error::Result;
use crate::api::options::Terrain;
use crate::collision::colliders::{Colliders, Source};
use crate::context::QueryContext;
use crate::geometry::tolerances::SCALE;

/// Slope is measured over this many blocks, centred on the place.
pub(super) const SLOPE_BASELINE: f64 = 4.0;
/// The half width of the vertical line on which a column is sampled, in blocks.
pub(super) const PROBE_RADIUS: f64 = 0.01;
/// How far off a wall, and how high up a roof, still gives cover. In blocks.
const WALL_REACH: i32 = 3;
const ROOF_REACH: f64 = 16.0;
/// The share of the body's height at which a wall gives cover.
const HEAD_HEIGHT: f64 = 0.85;
/// A ridge stands this share of the radius above both of its sides.
const PROMINENCE: f64 = 0.25;
/// A gap between two solids that is lower than the shortest body is none. In blocks.
const MIN_GAP: f64 = 0.49;
/// With their opposites, the eight directions of the compass.
const COMPASS: [[i32; 2]; 4] = [[1, 0], [0, 1], [1, 1], [1, -1]];

/// A solid interval of a column.
#[derive(Clone, Copy)]
pub(super) struct Solid {
    bottom: f64,
    pub top: f64,
}

/// How far above and below a height a floor may be, in blocks.
#[derive(Clone, Copy)]
pub(super) struct StepLimits {
    pub up: f64,
    pub down: f64,
}

impl StepLimits {
    #[inline]
    pub fn allow(self, rise: f64) -> bool {
        (-self.down..=self.up).contains(&rise)
    }
}

/// Measures the terrain, and remembers the columns that it has read.
#[derive(Default)]
pub(super) struct Relief {
    columns: FxHashMap<IVec2, Rc<[Solid]>>,
    scratch: Colliders,
}

impl Relief {
    /// A column's solids from the lowest up. An unsent column has none.
    pub fn solids(&mut self, context: &mut QueryContext, column: IVec2) -> Result<Rc<[Solid]>> {
        if let Some(known) = self.columns.get(&column) {
            return Ok(known.clone());
        }
        let centre = column.as_dvec2() + 0.5;
        let [low, high] = [MIN_Y, MAX_Y + 1].map(|y| DVec3::new(centre.x, y.into(), centre.y));
        context.gather(low, high, &mut self.scratch)?;
        self.scratch.focus(centre, PROBE_RADIUS);
        let mut solids: Vec<Solid> = self
            .scratch
            .over(centre, PROBE_RADIUS)
            .filter(|collider| collider.is_solid() && collider.source != Source::Unsent)
            .map(|collider| Solid { bottom: collider.min.y, top: collider.max.y })
            .collect();
        solids.sort_by(|a, b| a.bottom.total_cmp(&b.bottom));
        solids.dedup_by(|above, below| {
            let merges = above.bottom < below.top + MIN_GAP;
            if merges {
                below.top = below.top.max(above.top);
            }
            merges
        });
        Ok(self.columns.entry(column).or_insert(solids.into()).clone())
    }

    /// The floor that feet at a height rest on in a column: the top of the solid around them or below them.
    pub fn floor(&mut self, context: &mut QueryContext, column: IVec2, y: f64) -> Result<Option<f64>> {
        Ok(self
            .solids(context, column)?
            .iter()
            .rfind(|solid| solid.bottom <= y + MIN_GAP)
            .map(|solid| solid.top))
    }

    /// The bottom of the next solid above a height.
    fn ceiling(&mut self, context: &mut QueryContext, column: IVec2, y: f64) -> Result<Option<f64>> {
        Ok(self.solids(context, column)?.iter().map(|solid| solid.bottom).find(|&bottom| bottom > y))
    }

    /// The rise for each block along x and along z, by central differences. Ground is taken to go on level past a rise
    /// or a fall that is over `limits`.
    pub fn gradient(
        &mut self,
        context: &mut QueryContext,
        at: IVec2,
        y: f64,
        limits: StepLimits,
    ) -> Result<DVec2> {
        let mut gradient = DVec2::ZERO;
        for (axis, sign) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
            let mut column = at;
            let mut y = y;
            for _ in 0..SLOPE_BASELINE as i32 / 2 {
                let ceiling = self.ceiling(context, column, y)?;
                column[axis] += sign;
                let goes_on =
                    |&floor: &f64| limits.allow(floor - y) && ceiling.is_none_or(|ceiling| floor < ceiling);
                let Some(floor) = self.floor(context, column, y)?.filter(goes_on) else { break };
                y = floor;
            }
            gradient[axis] += y * f64::from(sign) / SLOPE_BASELINE;
        }
        Ok(gradient)
    }

    /// From 0 to 1: half for a roof, and half for the share of eight directions with a wall at head height.
    pub fn cover(&mut self, context: &mut QueryContext, column: IVec2, y: f64) -> Result<f64> {
        let head = y + HEAD_HEIGHT * f64::from(context.rules.body.height) / SCALE;
        let mut cover = if self.has_roof(context, column, y)? { 0.5 } else { 0.0 };
        for heading in COMPASS.into_iter().map(IVec2::from).flat_map(|heading| [heading, -heading]) {
            for distance in 1..=WALL_REACH {
                let solids = self.solids(context, column + heading * distance)?;
                if solids.iter().any(|solid| (solid.bottom..solid.top).contains(&head)) {
                    cover += 0.5 / 8.0;
                    break;
                }
            }
        }
        Ok(cover)
    }

    fn has_roof(&mut self, context: &mut QueryContext, column: IVec2, y: f64) -> Result<bool> {
        Ok(self.ceiling(context, column, y)?.is_some_and(|ceiling| ceiling <= y + ROOF_REACH))
    }

    /// Whether a place has no roof, and stands above the ground `radius` away on two opposite sides.
    pub fn is_ridgeline(
        &mut self,
        context: &mut QueryContext,
        column: IVec2,
        y: f64,
        radius: f64,
    ) -> Result<bool> {
        if self.has_roof(context, column, y)? {
            return Ok(false);
        }
        let least_drop = (radius * PROMINENCE).max(1.0);
        for heading in COMPASS {
            let offset = (IVec2::from(heading).as_dvec2().normalize() * radius.max(1.0)).round().as_ivec2();
            let sides = [self.floor(context, column + offset, y)?, self.floor(context, column - offset, y)?];
            if sides.into_iter().all(|side| side.is_some_and(|side| y - side >= least_drop)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// How many columns away, on x or on z, a solid can change the slope, the cover or the ridgeline of a place.
pub(super) fn surface_reach(terrain: &Terrain) -> i32 {
    (SLOPE_BASELINE as i32 / 2).max(WALL_REACH).max(terrain.ridgeline_radius.ceil() as i32)
}

/// The angle of a rise for each block, up or down.
#[inline]
pub(super) fn degrees(rise: f64) -> f64 {
    if rise == 0.0 { 0.0 } else { rise.abs().atan().to_degrees() }
}
