//! Slope, cover and ridgelines, read from the solids at the centres of columns.

use std::rc::Rc;

use glam::{DVec2, DVec3, IVec2};
use navmesh_world::internal::{MAX_Y, MIN_Y};
use rustc_hash::FxHashMap;

use crate::api::error::Result;
use crate::collision::colliders::{Colliders, Source};
use crate::context::QueryContext;
use crate::geometry::tolerances::SCALE;

/// Slope is measured over this many blocks, centred on the place.
pub(super) const BASE: f64 = 4.0;
/// How far off a wall, and how high up a roof, still gives cover.
const WALL_REACH: i32 = 3;
const ROOF_REACH: f64 = 16.0;
/// A ridge stands this share of the radius above both of its sides.
const PROMINENCE: f64 = 0.25;
/// A gap thinner than the shortest body is none.
const CRACK: f64 = 0.49;
const COMPASS: [[i32; 2]; 4] = [[1, 0], [0, 1], [1, 1], [1, -1]];

/// A column's solids from the lowest up, each as its bottom and top. An unsent column has none.
type Solids = Rc<[[f64; 2]]>;

#[derive(Default)]
pub(super) struct Relief {
    columns: FxHashMap<IVec2, Solids>,
    near: Colliders,
}

impl Relief {
    pub fn solids(&mut self, context: &mut QueryContext, at: IVec2) -> Result<Solids> {
        if let Some(known) = self.columns.get(&at) {
            return Ok(known.clone());
        }
        let centre = at.as_dvec2() + 0.5;
        let [low, high] = [MIN_Y, MAX_Y + 1].map(|y| DVec3::new(centre.x, y.into(), centre.y));
        context.gather(low, high, &mut self.near)?;
        self.near.focus(centre, 0.01);
        let colliders = self
            .near
            .over(centre, 0.01)
            .filter(|collider| collider.is_solid() && collider.source != Source::Unsent);
        let mut solids: Vec<[f64; 2]> = colliders.map(|collider| [collider.min.y, collider.max.y]).collect();
        solids.sort_by(|a, b| a[0].total_cmp(&b[0]));
        solids.dedup_by(|above, below| {
            let joins = above[0] < below[1] + CRACK;
            below[1] = if joins { below[1].max(above[1]) } else { below[1] };
            joins
        });
        Ok(self.columns.entry(at).or_insert(solids.into()).clone())
    }

    /// The floor that feet at a height rest on in a column: the top of the solid round them or below them.
    pub fn floor(&mut self, context: &mut QueryContext, at: IVec2, y: f64) -> Result<Option<f64>> {
        Ok(self.solids(context, at)?.iter().rfind(|solid| solid[0] <= y + CRACK).map(|solid| solid[1]))
    }

    /// The rise for each block along x and along z. Ground goes on level past a rise or fall over `limits`.
    pub fn gradient(
        &mut self,
        context: &mut QueryContext,
        at: IVec2,
        y: f64,
        limits: [f64; 2],
    ) -> Result<DVec2> {
        let mut gradient = DVec2::ZERO;
        for (axis, sign) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
            let (mut column, mut y) = (at, y);
            for _ in 0..BASE as i32 / 2 {
                let ceiling =
                    self.solids(context, column)?.iter().find(|solid| solid[0] > y).map(|solid| solid[0]);
                column[axis] += sign;
                let goes_on = |&floor: &f64| {
                    (-limits[1]..=limits[0]).contains(&(floor - y))
                        && ceiling.is_none_or(|ceiling| floor < ceiling)
                };
                let Some(floor) = self.floor(context, column, y)?.filter(goes_on) else { break };
                y = floor;
            }
            gradient[axis] += y * f64::from(sign) / BASE;
        }
        Ok(gradient)
    }

    /// From 0 to 1: half for a roof, and half for the share of eight directions with a wall at head height.
    pub fn cover(&mut self, context: &mut QueryContext, at: IVec2, y: f64) -> Result<f64> {
        let head = y + 0.85 * f64::from(context.rules.body.height) / SCALE;
        let mut cover = if self.has_roof(context, at, y, ROOF_REACH)? { 0.5 } else { 0.0 };
        for heading in COMPASS.into_iter().map(IVec2::from).flat_map(|heading| [heading, -heading]) {
            for distance in 1..=WALL_REACH {
                if self
                    .solids(context, at + heading * distance)?
                    .iter()
                    .any(|solid| (solid[0]..solid[1]).contains(&head))
                {
                    cover += 0.5 / 8.0;
                    break;
                }
            }
        }
        Ok(cover)
    }

    fn has_roof(&mut self, context: &mut QueryContext, at: IVec2, y: f64, reach: f64) -> Result<bool> {
        Ok(self.solids(context, at)?.iter().any(|solid| solid[0] > y && solid[0] <= y + reach))
    }

    /// Whether a place under the open sky stands above the ground on two opposite sides.
    pub fn is_ridgeline(
        &mut self,
        context: &mut QueryContext,
        at: IVec2,
        y: f64,
        radius: f64,
    ) -> Result<bool> {
        if self.has_roof(context, at, y, ROOF_REACH)? {
            return Ok(false);
        }
        for heading in COMPASS {
            let offset = (IVec2::from(heading).as_dvec2().normalize() * radius.max(1.0)).round().as_ivec2();
            let sides = [self.floor(context, at + offset, y)?, self.floor(context, at - offset, y)?];
            if sides
                .into_iter()
                .all(|side| side.is_some_and(|side| y - side >= (radius * PROMINENCE).max(1.0)))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The angle of a rise for each block, up or down.
#[inline]
pub(super) fn degrees(rise: f64) -> f64 {
    if rise == 0.0 { 0.0 } else { rise.abs().atan().to_degrees() }
}
