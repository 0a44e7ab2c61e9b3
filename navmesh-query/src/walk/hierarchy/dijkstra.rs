//! Dijkstra's algorithm over the polygons of one cluster, which finds a [`Row`].
//!
//! A row need not be as exact as a path. So this is A\* cut down: each polygon gets one node, and the path bends where a
//! portal is nearest.

use std::cell::Cell;

use glam::DVec2;
use navmesh_build::Packed;

use super::entrances::{entrances_on, first_exits};
use super::row::{Branch, ROOT, Row, RowEdge};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::open_list::OpenList;
use crate::navmesh::direction::Direction;
use crate::navmesh::portal::ends_of;
use crate::navmesh::{LoadedCluster, NavMesh, Place, PolygonRef};
use crate::walk::astar::funnel::{Funnel, Reached};
use crate::walk::astar::node::{NO_NODE, Node, Via, crossing_cost, is_passable};

thread_local! {
    /// The buffers of this thread's last search, so that the next need not allocate.
    static SPARE: Cell<Dijkstra> = Cell::default();
}

/// The row from a place in a cluster whose seams are all joined.
pub(super) fn find_row(mesh: &mut NavMesh, start: Place) -> Result<Row> {
    let mut search = SPARE.take();
    search.flood(mesh, start);
    let row = search.row(mesh.loaded_cluster(start.polygon.slot));
    let steps = search.closed.len();
    SPARE.set(search);
    mesh.context.budget.tick(steps).map(|()| row)
}

/// The best path into a polygon so far.
#[derive(Clone, Copy)]
struct Reach {
    /// [`Reach::CLOSED`] once the polygon is closed.
    cost: f32,
    /// An index into the closed nodes: while it is open its parent's, and then its own.
    node: u32,
    /// An index into the cluster's portals.
    portal: u32,
}

impl Reach {
    /// No cost is negative, so none beats this.
    const CLOSED: f32 = -1.0;
}

/// A closed node.
#[derive(Clone, Copy)]
struct Visit {
    funnel: Funnel,
    /// An index into the closed nodes, or [`NO_NODE`].
    parent: u32,
    /// The portal from there.
    portal: u32,
    /// Its place in the row's tree, or [`ROOT`] if it has none yet.
    branch: u16,
}

#[derive(Default)]
struct Dijkstra {
    /// By polygon.
    reaches: Vec<Reach>,
    /// Polygons, by cost.
    open: OpenList,
    closed: Vec<Visit>,
    edges: Vec<RowEdge>,
    tree: Vec<Branch>,
}

impl Dijkstra {
    fn flood(&mut self, mesh: &NavMesh, start: Place) {
        let loaded = mesh.loaded_cluster(start.polygon.slot);
        self.closed.clear();
        self.reaches.clear();
        self.reaches
            .resize(loaded.cluster.polygon_count(), Reach { cost: f32::INFINITY, node: NO_NODE, portal: 0 });
        let funnel = Funnel::at(start.point, 0.0, mesh.unit_cost(start.polygon));
        self.close(mesh, start.polygon, Visit { funnel, parent: NO_NODE, portal: 0, branch: ROOT });
        while let Some(head) = self.open.pop() {
            let Reach { cost, node: parent, portal } = self.reaches[head.index];
            if cost != Reach::CLOSED {
                let funnel = funnel_through(
                    mesh,
                    start.polygon.slot,
                    &self.closed[parent as usize],
                    portal as usize,
                    start,
                );
                let polygon = PolygonRef { index: head.index as u32, ..start.polygon };
                self.close(mesh, polygon, Visit { funnel, parent, portal, branch: ROOT });
            }
        }
    }

    /// Closes a polygon, and opens its successors. `|` and `&` spare branches that cannot be predicted.
    #[inline(always)]
    fn close(&mut self, mesh: &NavMesh, polygon: PolygonRef, visit: Visit) {
        let loaded = mesh.loaded_cluster(polygon.slot);
        let portals = &loaded.cluster.portals;
        let node = self.closed.len() as u32;
        self.reaches[polygon.index as usize] = Reach { cost: Reach::CLOSED, node, portal: 0 };
        for index in loaded.cluster.portals_of(polygon.index) {
            let to = portals.target(index) as usize;
            if self.reaches[to].cost == Reach::CLOSED {
                continue;
            }
            let portal = portals.packed(index);
            let hints = portal.hints();
            let cost = if hints.is_smooth() | hints.is_alike() & mesh.context.rules.takes_every_fall {
                nearest_on(portal, loaded.origin, &visit.funnel).cost
            } else {
                funnel_after_bend(mesh, polygon, &visit.funnel, index).cost
            } as f32;
            if cost < self.reaches[to].cost {
                self.reaches[to] = Reach { cost, node, portal: index as u32 };
                self.open.push(cost, to);
            }
        }
        self.closed.push(visit);
    }

    /// The edges to the exits that the flood has reached, with the part of its tree that leads there.
    fn row(&mut self, loaded: &LoadedCluster) -> Row {
        self.edges.clear();
        self.tree.clear();
        let first_exits = first_exits(loaded);
        for side in 0..4 {
            for (exit, entrance) in (first_exits[side]..).zip(entrances_on(loaded, side)) {
                self.add_edge(loaded, entrance.from, entrance.point, exit, entrance.is_free);
            }
        }
        for (exit, end) in (first_exits[4]..).zip(loaded.link_ends()) {
            if end.leads(Direction::Forward) {
                let point = (end.place.point - loaded.origin).to_array().map(|at| at as i16);
                self.add_edge(loaded, end.place.polygon.index, point, exit, false);
            }
        }
        Row { edges: self.edges[..].into(), way_back: None, tree: self.tree[..].into() }
    }

    #[inline]
    fn add_edge(
        &mut self,
        loaded: &LoadedCluster,
        polygon: u32,
        point: [i16; 2],
        exit: usize,
        is_free: bool,
    ) {
        let node = self.reaches[polygon as usize].node as usize;
        let Some(visit) = self.closed.get(node) else { return };
        let cost = visit.funnel.cost_to(loaded.origin + DVec2::from(point.map(f64::from)));
        // Each new branch hangs on the next, and the last on one that is there already.
        let first = self.tree.len();
        let mut at = node;
        while self.closed[at].branch == ROOT && self.closed[at].parent != NO_NODE {
            let visit = &mut self.closed[at];
            visit.branch = self.tree.len() as u16;
            self.tree.push(Branch { portal: visit.portal, parent: visit.branch + 1 });
            at = visit.parent as usize;
        }
        if let Some(last) = self.tree[first..].last_mut() {
            last.parent = self.closed[at].branch;
        }
        self.edges.push(RowEdge::new(exit, is_free, point, cost as f32, self.closed[node].branch));
    }
}

/// The funnel behind the cluster's portal at `index`, which leaves the polygon of `parent`.
#[inline(always)]
fn funnel_through(mesh: &NavMesh, slot: u32, parent: &Visit, index: usize, start: Place) -> Funnel {
    let loaded = mesh.loaded_cluster(slot);
    let portal = loaded.cluster.portals.packed(index);
    if portal.hints().is_smooth() {
        return parent.funnel.through(ends_of(portal, loaded.origin));
    }
    let from = match parent.parent {
        NO_NODE => start.polygon,
        _ => PolygonRef { slot, index: loaded.cluster.portals.target(parent.portal as usize) },
    };
    funnel_after_bend(mesh, from, &parent.funnel, index)
}

/// The funnel past a portal that is more than a line on even ground.
#[inline(never)]
fn funnel_after_bend(mesh: &NavMesh, from: PolygonRef, funnel: &Funnel, index: usize) -> Funnel {
    let portal = mesh.inner_portal(from.slot, index);
    let unit_cost = mesh.unit_cost(portal.to);
    if !is_passable(mesh, &portal) {
        return Funnel::at(funnel.apex, NEVER, unit_cost);
    }
    if portal.traversal.is_climb() {
        return Node { funnel: *funnel, via: Via::Start, polygon: from, parent: NO_NODE }
            .funnel_after_climb(mesh, &portal);
    }
    let loaded = mesh.loaded_cluster(from.slot);
    let bend = nearest_on(loaded.cluster.portals.packed(index), loaded.origin, funnel);
    Funnel::at(bend.point + portal.across(), bend.cost + crossing_cost(mesh, &portal), unit_cost)
}

/// The point of a portal that a funnel reaches soonest.
#[inline(always)]
fn nearest_on(portal: Packed, origin: DVec2, funnel: &Funnel) -> Reached {
    let (left, right) = ends_of(portal, origin);
    let is_left_less = left.cmplt(right);
    funnel.nearest(DVec2::select(is_left_less, left, right), DVec2::select(is_left_less, right, left))
}
