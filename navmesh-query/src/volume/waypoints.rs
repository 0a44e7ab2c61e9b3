//! The last step: turns the cells that a search found into waypoints.
//!
//! A run of free boxes is a leg that is flown or swum. A run of polygons is searched again by `walk`, between its ends.

use glam::DVec3;
use navmesh_build::Labels;

use super::astar::CellPath;
use super::astar::node::CellEntry;
use super::cell::{Cell, Goal, Location};
use super::nav_volume::NavVolume;
use super::raycast::BoxEntry;
use super::string_pull::{BoxPortal, is_straight};
use super::water_entry::WaterEntry;
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::Result;
use crate::api::request::{OnFailure, Trip};
use crate::context::costs::{LabelSet, NEVER};
use crate::context::path_query::PathQuery;
use crate::geometry::aabb::segment_sphere;
use crate::walk::straighten::waypoints::last_position;
use crate::{terrain, walk};

/// Points nearer than this are one, in blocks.
const SAME_POINT: f64 = 1e-5;

impl NavVolume<'_> {
    /// How the body moves through free boxes.
    pub fn action(&self) -> Action {
        if self.swims() { Action::Swim } else { Action::Fly }
    }

    pub fn path_through(&mut self, cells: &CellPath, status: Status) -> Result<Path> {
        let mut path = self.begin_path(cells.entries[0].location, status, cells.goal.target);
        let mut legs = cells
            .entries
            .chunk_by(|a, b| a.location.cell.is_ground() == b.location.cell.is_ground())
            .peekable();
        while let Some(leg) = legs.next() {
            let next = legs.peek().map(|next_leg| next_leg[0]);
            let end = next.map_or(cells.end, |next| next.departure);
            let sphere = Some(cells.goal)
                .filter(|goal| goal.is_sphere() && next.is_none() && status == Status::Success);
            let corridor: Vec<BoxEntry> = leg
                .iter()
                .filter_map(|entry| {
                    Some(BoxEntry { free_box: entry.location.cell.free_box()?, point: entry.location.point })
                })
                .collect();
            if let Some(last) = corridor.last() {
                let mut portals = self.portals_of(&corridor, end);
                self.shorten(&mut portals)?;
                self.add_corners(&mut path, &portals, sphere);
                if let Some(next) = next {
                    let entry = WaterEntry { water: end, land: next.location.point };
                    let tag = self.tag(Cell::Free(last.free_box));
                    self.add_waypoint(&mut path, tag, entry.corner());
                    self.add_waypoint(&mut path, tag, entry.land);
                }
            } else {
                if !self.add_walk(&mut path, leg, end, sphere)? {
                    break;
                }
                if let Some(next) = next {
                    let entry = WaterEntry { land: end, water: next.location.point };
                    // Until it is in the water, the body has not left a forbidden bank.
                    let bank = leg[leg.len() - 1].location.cell;
                    let tag = if self.is_escaping(bank) {
                        self.tag(bank).with(Labels::WATER)
                    } else {
                        self.tag(next.location.cell)
                    };
                    self.add_waypoint(&mut path, tag, entry.corner());
                    self.add_waypoint(&mut path, tag, entry.water);
                }
            }
        }
        Ok(path)
    }

    /// A path that has only its start.
    pub fn begin_path(&self, start: Location, status: Status, target: usize) -> Path {
        let labels = self.mesh.context.costs.names(self.tag(start.cell), None);
        let first = Waypoint { position: self.in_world(start.point).into(), action: Action::Walk, labels };
        Path { waypoints: vec![first], target: Some(target), ..Path::without_waypoints(status) }
    }

    /// Adds a stretch with some labels, unless it has no length. The way out of forbidden cells costs 1.
    pub fn add_waypoint(&self, path: &mut Path, tag: LabelSet, point: DVec3) {
        let position = self.in_world(point);
        let length = position.distance(last_position(path));
        if length <= SAME_POINT {
            return;
        }
        let costs = &self.mesh.context.costs;
        path.length += length;
        let cost = length * Some(costs.walk(costs.shown(tag))).filter(|&cost| cost != NEVER).unwrap_or(1.0);
        path.cost += cost;
        path.aversion += cost * (costs.aversion(tag) - 1.0);
        let labels = costs.names(tag, None);
        // A line that only dips the head needs no waypoint.
        if let [.., before, last] = &path.waypoints[..]
            && costs.seeks_air()
            && (last.action, &last.labels) == (self.action(), &labels)
            && is_straight(before.position.into(), last.position.into(), position)
        {
            path.waypoints.pop();
        }
        path.waypoints.push(Waypoint { position: position.into(), action: self.action(), labels });
    }

    /// Adds the portals at which the path bends or its labels change. It stops on entering `sphere`.
    pub fn add_corners(&self, path: &mut Path, portals: &[BoxPortal], sphere: Option<Goal>) {
        let mut corner = portals[0].point;
        for (index, portal) in portals.iter().enumerate().skip(1) {
            let cell = Cell::Free(portal.box_before);
            if let Some(sphere) = sphere.filter(|_| !self.forbids(cell))
                && let Some(end) =
                    segment_sphere(portals[index - 1].point, portal.point, sphere.point, sphere.radius)
            {
                return self.add_waypoint(path, self.tag(cell), end);
            }
            let goes_straight_on = |next: &BoxPortal| {
                self.tag(Cell::Free(next.box_before)) == self.tag(cell)
                    && is_straight(corner, portal.point, next.point)
            };
            if !portals.get(index + 1).is_some_and(goes_straight_on) {
                self.add_waypoint(path, self.tag(cell), portal.point);
                corner = portal.point;
            }
        }
    }

    /// Adds a walk to `end` or into `sphere`, and tells whether it arrives. Only a limit on slopes can prevent that.
    fn add_walk(
        &mut self,
        path: &mut Path,
        leg: &[CellEntry],
        end: DVec3,
        sphere: Option<Goal>,
    ) -> Result<bool> {
        let end = self.mesh.firm_position(end + self.origin)?;
        if let Some(escape) = self.escape(leg, last_position(path), end)? {
            append(path, &escape.path);
            if escape.is_whole_leg {
                return Ok(true);
            }
        }
        let mut trip = Trip::new(
            last_position(path).into(),
            sphere.map_or(end, |sphere| sphere.point + self.origin).into(),
        );
        trip.within = sphere.map(|sphere| sphere.radius);
        let query = PathQuery::new(&trip)?;
        let base = walk::path(self.mesh, &query, OnFailure::Closest)?;
        let walk = terrain::reroute(self.mesh, &query, &base)?.unwrap_or(base);
        append(path, &walk);
        if walk.status != Status::Success && path.status == Status::Success {
            path.status = Status::Closest;
        }
        Ok(walk.status == Status::Success)
    }

    /// Rounding removes the lift that an odd y has in [`crate::derived::int_aabb`].
    fn in_world(&self, point: DVec3) -> DVec3 {
        point.with_y((point.y * 1e6).round() / 1e6) + self.origin
    }
}

/// Appends a walk that starts where a path ends, unless it has no length.
fn append(path: &mut Path, walk: &Path) {
    if walk.length > SAME_POINT {
        path.waypoints.extend_from_slice(&walk.waypoints[1..]);
        path.length += walk.length;
        path.cost += walk.cost;
    }
}
