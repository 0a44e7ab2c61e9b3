//! The raycast of a navigation volume: follows a straight line from box to box, as Detour's does through polygons.

use glam::DVec3;
use smallvec::SmallVec;

use super::cell::{BoxRef, Cell, Goal, Location};
use super::nav_volume::NavVolume;
use crate::api::answer::{Path, Status};
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::Kind;
use crate::geometry::aabb::{Aabb, POINT_ERROR, segment_sphere};

/// A ray enters none of its last so many boxes again. Along an edge it could otherwise go round in circles.
const RECENT_BOXES: usize = 8;

/// A box of a corridor, and the point at which it is entered.
#[derive(Clone, Copy)]
pub(super) struct BoxEntry {
    pub free_box: BoxRef,
    pub point: DVec3,
}

/// Boxes that each touch the next.
pub(super) type BoxCorridor = SmallVec<[BoxEntry; 32]>;

impl NavVolume<'_> {
    /// The straight line to the nearest goal, if it can be flown or swum.
    pub fn straight_path(&mut self, start: Location, goals: &[Goal]) -> Result<Option<Path>> {
        let Cell::Free(first_box) = start.cell else { return Ok(None) };
        let Some(goal) = Goal::nearest(goals, start.point) else { return Ok(None) };
        let end = segment_sphere(start.point, goal.point, goal.point, goal.radius).unwrap_or(goal.point);
        let mut path = self.begin_path(start, Status::Success, goal.target);
        let mut corridor = BoxCorridor::new();
        if self.raycast(first_box, start.point, end, &mut corridor)? {
            // Only the search finds the quickest way out of forbidden cells.
            let is_escape = corridor.iter().any(|entry| self.forbids(Cell::Free(entry.free_box)));
            let portals = self.portals_of(&corridor, end);
            self.add_corners(&mut path, &portals, None);
            return Ok((!is_escape || end == start.point).then_some(path));
        }
        // The line may pass through free space that the boxes leave out.
        if self.is_approximate && self.is_unlabelled_air(start.point + self.origin, end + self.origin)? {
            self.add_waypoint(&mut path, self.tag(start.cell), end);
            return Ok(Some(path));
        }
        Ok(None)
    }

    /// Whether a line in the world can be flown, and touches no label. It asks the colliders, not the boxes.
    pub fn is_unlabelled_air(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let obstructs = |kind| kind != Kind::Platform;
        Ok(!self.swims()
            && BodySweep::new(&mut self.mesh.context).sweeps(from, to, obstructs)?
            && !self.mesh.context.grazes(from, to, obstructs)?)
    }

    /// Appends the boxes along a line that starts in `current`, and tells whether the line stays in boxes to its end.
    pub fn raycast(
        &mut self,
        mut current: BoxRef,
        from: DVec3,
        to: DVec3,
        corridor: &mut BoxCorridor,
    ) -> Result<bool> {
        let heading = to - from;
        let inverse = heading.recip();
        let is_forward = heading.cmpgt(DVec3::ZERO);
        let moves = heading.cmpne(DVec3::ZERO);
        let is_parallel = heading.abs().cmplt(DVec3::splat(POINT_ERROR / 4.0));
        let near_corner = |bounds: Aabb| DVec3::select(is_forward, bounds.min, bounds.max);
        let far_corner = |bounds: Aabb| DVec3::select(is_forward, bounds.max, bounds.min);
        // The fraction of the line at which it leaves a box that it is in, or on the surface of.
        let exit_of = |bounds: Aabb| {
            DVec3::select(is_parallel, DVec3::INFINITY, (far_corner(bounds) - from) * inverse).min_element()
        };
        // As bits, the axes of travel on which two points agree.
        let equal_axes =
            |a: DVec3, b: DVec3| ((a - b).abs().cmple(DVec3::splat(POINT_ERROR)) & moves).bitmask();

        let mut neighbours = std::mem::take(&mut self.scratch);
        let mut bounds = self.box_bounds(current);
        let mut exit = exit_of(bounds);
        corridor.push(BoxEntry { free_box: current, point: from });
        while !bounds.contains(to) {
            self.mesh.context.budget.tick(1)?;
            let point = from + heading * exit.clamp(0.0, 1.0);
            let far = far_corner(bounds);
            let exit_axes = equal_axes(point, far);
            let exit_faces = low_faces(exit_axes & !is_forward.bitmask())
                | low_faces(exit_axes & is_forward.bitmask()) << 1;
            self.neighbours_at(current, exit_faces, point, &mut neighbours)?;
            // Of the boxes that begin here, take the one that the line stays in longest.
            let mut best = None;
            for &next in &neighbours {
                let next_bounds = self.box_bounds(next);
                let next_exit = exit_of(next_bounds);
                if next_bounds.contains(point)
                    && equal_axes(near_corner(next_bounds), far) & exit_axes != 0
                    && best.is_none_or(|(_, _, furthest)| next_exit > furthest)
                    && corridor.iter().rev().take(RECENT_BOXES).all(|entry| entry.free_box != next)
                    && self.may_pass(Cell::Free(current), Cell::Free(next))
                {
                    best = Some((next, next_bounds, next_exit));
                }
            }
            let Some(best) = best else { break };
            (current, bounds, exit) = best;
            corridor.push(BoxEntry { free_box: current, point });
        }
        self.scratch = neighbours;
        Ok(bounds.contains(to))
    }
}

/// From a bit for each axis to the bits of the low faces on those axes.
#[inline]
fn low_faces(axes: u32) -> u8 {
    (axes & 1 | (axes & 2) << 1 | (axes & 4) << 2) as u8
}
