//! Dijkstra's algorithm over the polygons of one tile, which fills a row of a cost table.
//!
//! A tile's rows take longer than building the tile, and need not be as exact as a path. So this is A\* cut down: a
//! polygon gets one node unless it is very large, and the path bends where a portal is nearest.

use glam::DVec2;
use navmesh_build::Packed;

use super::entrances::{exit_count, for_each_exit};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::open_list::OpenList;
use crate::navmesh::portal::ends_of;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::astar::funnel::{Funnel, Reached};
use crate::walk::astar::node::{NO_NODE, Node, Via, crossing_cost, is_passable};
use crate::walk::tuning::ROUGHLY_SMALL;

/// The best cost of an id that has been closed. No cost is negative, so none beats it.
const CLOSED: f32 = -1.0;
const NO_POLYGON: u32 = u32::MAX;

/// A closed node. It needs no parent, since only its cost is wanted.
#[derive(Clone, Copy)]
struct Visit {
    funnel: Funnel,
    polygon: PolygonRef,
    /// The polygon that it would never pay to turn back into, or [`NO_POLYGON`].
    barred: u32,
}

#[derive(Clone, Copy)]
struct OpenEntry {
    /// An index into the closed nodes.
    parent: u32,
    /// An index into the tile's portals.
    portal: u32,
    /// An index into the best costs. Entries with one id compete.
    id: u32,
}

/// The search's buffers, which the rows of one query share.
#[derive(Default)]
pub(super) struct TileDijkstra {
    closed: Vec<Visit>,
    entries: Vec<OpenEntry>,
    /// Indices into `entries`, by cost.
    open: OpenList,
    /// The best cost of each polygon, and then of each portal. A large polygon is known by the portal into it.
    best: Vec<f32>,
}

impl TileDijkstra {
    /// The cost from a place to each exit of its tile, in the order of their numbers.
    pub fn costs_to_exits(&mut self, mesh: &mut NavMesh, start: Place) -> Result<Vec<f64>> {
        let loaded = mesh.loaded_tile(start.polygon.slot);
        let mut costs = vec![NEVER; exit_count(loaded)];
        self.closed.clear();
        self.entries.clear();
        self.open.clear();
        self.best.clear();
        self.best.resize(loaded.tile.polygon_count() + loaded.tile.portals.count(), f32::INFINITY);
        self.best[start.polygon.index as usize] = CLOSED;

        let funnel = Funnel::at(start.point, 0.0, mesh.unit_cost(start.polygon));
        let mut visit = Visit { funnel, polygon: start.polygon, barred: NO_POLYGON };
        loop {
            mesh.context.budget.tick(1)?;
            for_each_exit(mesh, visit.polygon, |number, point| {
                costs[number] = costs[number].min(visit.funnel.cost_to(point));
            });
            self.expand(mesh, &visit);
            self.closed.push(visit);
            let Some(entry) = self.pop() else { return Ok(costs) };
            visit = self.closed[entry.parent as usize].through(mesh, entry.portal as usize);
        }
    }

    /// The cheapest entry whose id is still open.
    #[inline]
    fn pop(&mut self) -> Option<OpenEntry> {
        loop {
            let entry = self.entries[self.open.pop()?.index];
            if std::mem::replace(&mut self.best[entry.id as usize], CLOSED) != CLOSED {
                return Some(entry);
            }
        }
    }

    /// Opens the successors of the node that is closed next. `|` and `&` spare branches that cannot be predicted.
    #[inline]
    fn expand(&mut self, mesh: &NavMesh, visit: &Visit) {
        let loaded = mesh.loaded_tile(visit.polygon.slot);
        let tile = &**loaded.tile;
        let parent = self.closed.len() as u32;
        let component = tile.polygon(visit.polygon.index).component();
        let has_links = !loaded.link_ends().is_empty();
        for index in tile.portals_of(visit.polygon.index) {
            let portal = tile.portals.packed(index);
            let hints = portal.hints();
            let to = tile.portals.target(index);
            let next = tile.polygon(to);
            let is_small = next.longest_side() <= ROUGHLY_SMALL;
            let id = if is_small { to as usize } else { tile.polygon_count() + index };
            // A dead end has no exit, and its one portal leads back.
            let is_dead_end = hints.is_smooth()
                & (tile.portals_of(to).len() == 1)
                & (next.exits() == 0)
                & (next.component() == component)
                & (!has_links || loaded.links_from(to).next().is_none());
            if (self.best[id] == CLOSED) | is_dead_end | (to == visit.barred) {
                continue;
            }
            let cost = if hints.is_smooth() | hints.is_alike() & mesh.context.rules.takes_every_fall {
                nearest_on(portal, loaded.origin, &visit.funnel).cost
            } else {
                visit.through(mesh, index).funnel.cost
            } as f32;
            if cost < self.best[id] {
                self.best[id] = cost;
                self.open.push(cost, self.entries.len());
                self.entries.push(OpenEntry { parent, portal: index as u32, id: id as u32 });
            }
        }
    }
}

impl Visit {
    /// The node behind the tile's portal at `index`.
    #[inline(always)]
    fn through(&self, mesh: &NavMesh, index: usize) -> Self {
        let loaded = mesh.loaded_tile(self.polygon.slot);
        let portal = loaded.tile.portals.packed(index);
        let polygon = PolygonRef { index: loaded.tile.portals.target(index), ..self.polygon };
        if portal.hints().is_smooth() {
            let funnel = self.funnel.through(ends_of(portal, loaded.origin));
            Self { funnel, polygon, barred: self.polygon.index }
        } else {
            Self { funnel: self.funnel_after_bend(mesh, index), polygon, barred: NO_POLYGON }
        }
    }

    /// The funnel past a portal that is more than a line on even ground.
    #[inline(never)]
    fn funnel_after_bend(&self, mesh: &NavMesh, index: usize) -> Funnel {
        let portal = mesh.portal(mesh.inner_portals(self.polygon).portal(index));
        let unit_cost = mesh.unit_cost(portal.to);
        if !is_passable(mesh, &portal) {
            return Funnel::at(self.funnel.apex, NEVER, unit_cost);
        }
        if portal.traversal.is_climb() {
            let node = Node { funnel: self.funnel, via: Via::Start, polygon: self.polygon, parent: NO_NODE };
            return node.funnel_after_climb(mesh, &portal);
        }
        let loaded = mesh.loaded_tile(self.polygon.slot);
        let bend = nearest_on(loaded.tile.portals.packed(index), loaded.origin, &self.funnel);
        Funnel::at(bend.point + portal.across(), bend.cost + crossing_cost(mesh, &portal), unit_cost)
    }
}

/// The point of a portal that a funnel reaches soonest.
#[inline(always)]
fn nearest_on(portal: Packed, origin: DVec2, funnel: &Funnel) -> Reached {
    let (left, right) = ends_of(portal, origin);
    let is_left_less = left.cmplt(right);
    funnel.nearest(DVec2::select(is_left_less, left, right), DVec2::select(is_left_less, right, left))
}
