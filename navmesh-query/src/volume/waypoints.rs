//! From a way through cells to waypoints: its flown or swum legs, and the walks between them.

use glam::DVec3;

use super::astar::{Arrival, Search};
use super::nav_volume::{Cell, Space};
use super::node::Aim;
use super::string_pull::{Gate, is_straight};
use super::water_entry::Shore;
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::Result;
use crate::api::request::OnFailure;
use crate::api::request::Trip;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::geometry::aabb::entry;
use crate::{terrain, walk};

/// Points nearer than this are one.
const SAME: f64 = 1e-5;

impl Space<'_> {
    pub fn action(&self) -> Action {
        if self.swims() { Action::Swim } else { Action::Fly }
    }

    /// A position in the world, without the hair that lifts a ceiling.
    fn shown(&self, point: DVec3) -> DVec3 {
        point.with_y((point.y * 1e6).round() / 1e6) + self.origin
    }

    /// A path that has only its start.
    pub fn path_from(&self, cell: Cell, point: DVec3, status: Status, target: usize) -> Path {
        let labels = self.mesh.context.costs.names(self.tag(cell), None);
        let start = Waypoint { position: self.shown(point).into(), action: Action::Walk, labels };
        Path { waypoints: vec![start], target: Some(target), ..Path::without_waypoints(status) }
    }

    /// Adds a stretch with a cell's labels, or lengthens the last one if this goes straight on from it.
    pub fn extend(&self, path: &mut Path, cell: Cell, point: DVec3) {
        let (tag, position, count) = (self.tag(cell), self.shown(point), path.waypoints.len());
        let last = DVec3::from(path.waypoints[count - 1].position);
        if position.distance(last) <= SAME {
            return;
        }
        let weight = Some(self.mesh.context.costs.walk(tag)).filter(|&weight| weight != NEVER).unwrap_or(1.0);
        path.length += position.distance(last);
        path.cost += position.distance(last) * weight;
        let labels = self.mesh.context.costs.names(tag, None);
        path.waypoints.push(Waypoint { position: position.into(), action: self.action(), labels });
    }

    /// Adds the gates at which the way bends or its labels change. It stops on entering the aim's ball.
    pub fn follow(&self, path: &mut Path, gates: &[Gate], aim: Option<Aim>) {
        let mut corner = gates[0].point;
        for (at, gate) in gates.iter().enumerate().skip(1) {
            let cell = Cell::Open(gate.nook);
            let ball = aim.filter(|aim| aim.cell.is_none() && !self.forbids(cell));
            if let Some(end) =
                ball.and_then(|ball| entry(gates[at - 1].point, gate.point, ball.point, ball.radius))
            {
                return self.extend(path, cell, end);
            }
            let goes_on = |next: &Gate| {
                self.tag(Cell::Open(next.nook)) == self.tag(cell)
                    && is_straight(corner, gate.point, next.point)
            };
            if !gates.get(at + 1).is_some_and(goes_on) {
                self.extend(path, cell, gate.point);
                corner = gate.point;
            }
        }
    }

    pub fn path_to(&mut self, search: &Search, end: &Arrival, status: Status) -> Result<Path> {
        let way = search.way_to(end);
        let mut path = self.path_from(way[0].spot.cell, way[0].spot.point, status, end.aim.target);
        let mut legs = way
            .chunk_by(|a, b| matches!(a.spot.cell, Cell::Open(_)) == matches!(b.spot.cell, Cell::Open(_)))
            .peekable();
        while let Some(leg) = legs.next() {
            let next = legs.peek().map(|next| next[0]);
            let to = next.map_or(end.point, |next| next.left);
            let aim = Some(end.aim).filter(|_| next.is_none() && status == Status::Success);
            let nooks = leg.iter().filter_map(|node| match node.spot.cell {
                Cell::Open(nook) => Some((nook, node.spot.point)),
                Cell::Ground(_) => None,
            });
            let nooks: Vec<_> = nooks.collect();
            let (water, shore) = if let Some(&(last, _)) = nooks.last() {
                let mut gates = self.gates(&nooks, to);
                self.tighten(&mut gates)?;
                self.follow(&mut path, &gates, aim);
                (Some(Cell::Open(last)), next.map(|next| Shore { water: to, land: next.spot.point }))
            } else if self.walk(&mut path, to, aim)? {
                (next.map(|next| next.spot.cell), next.map(|next| Shore { land: to, water: next.spot.point }))
            } else {
                break;
            };
            if let (Some(water), Some(shore), Some(next)) = (water, shore, next) {
                self.extend(&mut path, water, shore.elbow());
                self.extend(&mut path, water, next.spot.point);
            }
        }
        Ok(path)
    }

    /// Adds a walk, and tells whether it arrives. Only a limit on slopes can keep it from that.
    fn walk(&mut self, path: &mut Path, to: DVec3, aim: Option<Aim>) -> Result<bool> {
        let from = path.waypoints[path.waypoints.len() - 1].position;
        let ball = aim.filter(|aim| aim.cell.is_none());
        let to = self.mesh.firm_position(to + self.origin)?;
        let mut trip = Trip::new(from, ball.map_or(to, |ball| ball.point + self.origin).into());
        trip.within = ball.map(|ball| ball.radius);
        let query = PathQuery::new(&trip)?;
        let plain = walk::path(self.mesh, &query, OnFailure::Closest)?;
        let walk = terrain::favour(self.mesh, &query, &plain)?.unwrap_or(plain);
        if walk.length > SAME {
            path.waypoints.extend_from_slice(&walk.waypoints[1..]);
            (path.length, path.cost) = (path.length + walk.length, path.cost + walk.cost);
        }
        if walk.status != Status::Success && path.status == Status::Success {
            path.status = Status::Closest;
        }
        Ok(walk.status == Status::Success)
    }
}
