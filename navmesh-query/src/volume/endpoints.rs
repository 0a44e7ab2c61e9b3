//! Point location: the cell that a position means to a flyer or a swimmer, as Detour's `findNearestPoly` does.
//!
//! Free boxes keep a little off walls and rotated parts, so locating may move a position that the body fits in. The
//! finished path gets such an end back as it was given.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::Labels;

use super::cell::{Cell, Location};
use super::nav_volume::NavVolume;
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::Kind;
use crate::context::path_query::PathQuery;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;
use crate::walk::holds::is_climbing;
use crate::walk::start::Start;

/// How far free boxes keep from walls, with rounding error. A position so near to one horizontally is free too.
pub(super) const WALL_MARGIN: f64 = 0.501 / SCALE;
/// How far a position may be moved to find it a cell, in blocks. Sideways, the body's radius is added.
const SNAP_SIDEWAYS: f64 = 1.0;
const SNAP_UP: f64 = 2.0;
const SNAP_DOWN: f64 = 4.0;

#[derive(Clone, Copy)]
enum PathEnd {
    Start,
    Target,
}

impl NavVolume<'_> {
    /// Locates a position in the world, and lets the body leave its cell even if that is forbidden.
    pub fn locate_start(&mut self, position: DVec3) -> Result<Option<Location>> {
        let point = position - self.origin;
        if self.walks() && self.cell_containing(point)?.is_none() {
            let standing = self.mesh.resolve(position)?;
            // The walk that the path begins with will find its own way along the ladder.
            if is_climbing(self.mesh, position, standing)?
                && let Some(start) = Start::climbing(self.mesh, position)?
            {
                return Ok(Some(Location { cell: Cell::Ground(start.place.polygon), point }));
            }
        }
        let start = self.locate(point)?;
        Ok(start.inspect(|start| self.allow_escape_from(start.cell)))
    }

    /// The box that a point is in, or else the nearest place within reach.
    pub fn locate(&mut self, point: DVec3) -> Result<Option<Location>> {
        match self.cell_containing(point)? {
            Some(cell) => Ok(Some(Location { cell, point: self.nearest_point(cell, point) })),
            None => self.snap_to_cell(point),
        }
    }

    /// Of several boxes, one that is not forbidden.
    fn cell_containing(&mut self, point: DVec3) -> Result<Option<Cell>> {
        let around = self.boxes_in(Aabb::point(point).grown(DVec3::splat(1e-9)))?;
        let cell = around.into_iter().map(Cell::Free).min_by_key(|&cell| self.forbids(cell));
        if !cell.is_some_and(|cell| self.forbids(cell)) {
            return Ok(cell);
        }
        // Labels reach as far beyond a block as walls do, so a body that only touches it is not in them.
        let beside = self.boxes_in(Aabb::point(point).grown(DVec3::new(WALL_MARGIN, 1e-9, WALL_MARGIN)))?;
        Ok(beside.into_iter().map(Cell::Free).find(|&cell| !self.forbids(cell)).or(cell))
    }

    /// The nearest free place that no wall hides, or for a swimmer, a standing place that is no further.
    fn snap_to_cell(&mut self, point: DVec3) -> Result<Option<Location>> {
        let sideways = self.body_radius() + SNAP_SIDEWAYS;
        let reach = Aabb {
            min: point - DVec3::new(sideways, SNAP_DOWN, sideways),
            max: point + DVec3::new(sideways, SNAP_UP, sideways),
        };
        let cells = self.boxes_in(reach)?.into_iter().map(Cell::Free);
        let mut candidates: Vec<Location> =
            cells.map(|cell| Location { cell, point: self.nearest_point(cell, point) }).collect();
        candidates.retain(|candidate| candidate.point.xz().distance(point.xz()) <= sideways);
        if self.walks()
            && let Some(place) = self.mesh.resolve(point + self.origin)?
        {
            let place = self.mesh.firm_place(place)?.unwrap_or(place);
            let standing =
                Location { cell: Cell::Ground(place.polygon), point: place.position - self.origin };
            candidates.insert(0, standing);
        }
        candidates.sort_by(|a, b| a.point.distance(point).total_cmp(&b.point.distance(point)));
        for candidate in candidates {
            let (from, to) = (point + self.origin, candidate.point + self.origin);
            let context = &mut self.mesh.context;
            if candidate.cell.is_ground() || context.blocks.is_open_between(from, to, &mut context.budget)? {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// Whether the body fits at a position in the world, although locating it gave another.
    pub fn is_free_as_given(&mut self, given: DVec3, located: DVec3) -> Result<bool> {
        let moved = (given - located).abs();
        if moved.xz().max_element() <= WALL_MARGIN && moved.y < 1e-6 {
            return Ok(true);
        }
        let flies = !self.swims();
        let obstructs = |kind| match kind {
            Kind::Water | Kind::Touch(Labels::LAVA) => flies,
            _ => matches!(kind, Kind::Solid | Kind::Hot),
        };
        Ok(self.is_approximate
            && BodySweep::new(&mut self.mesh.context).can_fly(given, located)?
            && !self.mesh.context.grazes(given, located, obstructs)?)
    }

    /// Puts the ends of a path back where they were given, if the body fits there.
    pub fn restore_endpoints(&mut self, query: &PathQuery, path: &mut Path) -> Result<()> {
        // A path that goes nowhere still has two ends.
        if let [only] = &path.waypoints[..] {
            let is_on_land = self.walks() && !only.labels.iter().any(|label| &**label == "water");
            let action = if is_on_land { Action::Walk } else { self.action() };
            path.waypoints.push(Waypoint { action, ..only.clone() });
        }
        self.restore_endpoint(path, PathEnd::Start, query.from)?;
        match path.target {
            Some(target) if path.status == Status::Success && query.within.is_none() => {
                self.restore_endpoint(path, PathEnd::Target, query.targets[target])
            }
            _ => Ok(()),
        }
    }

    /// Moves the end if its stretch stays valid, and otherwise adds a stretch.
    fn restore_endpoint(&mut self, path: &mut Path, end: PathEnd, given: DVec3) -> Result<()> {
        let Some(last) = path.waypoints.len().checked_sub(1) else { return Ok(()) };
        let [outer, inner] = match end {
            PathEnd::Start => [0, 1],
            PathEnd::Target => [last, last - 1],
        };
        let [located, next] = [outer, inner].map(|index| DVec3::from(path.waypoints[index].position));
        // A stretch has the action and the labels of the waypoint that it leads to.
        let stretch = path.waypoints[outer.max(1)].clone();
        if located == given || stretch.action != self.action() || !self.is_free_as_given(given, located)? {
            return Ok(());
        }
        let may_move = located.distance(given) <= 2.0 * WALL_MARGIN
            || stretch.labels.is_empty() && self.is_unlabelled_air(given, next)?;
        let added_length = if may_move {
            path.waypoints[outer].position = given.into();
            given.distance(next) - located.distance(next)
        } else {
            let inserted = match end {
                PathEnd::Start => {
                    path.waypoints[0].position = given.into();
                    located
                }
                PathEnd::Target => given,
            };
            path.waypoints.insert(outer + 1, Waypoint { position: inserted.into(), ..stretch });
            located.distance(given)
        };
        path.length += added_length;
        path.cost += added_length;
        Ok(())
    }
}
