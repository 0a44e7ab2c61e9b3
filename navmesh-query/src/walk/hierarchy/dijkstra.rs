//! Dijkstra's algorithm over the polygons of one cluster, which finds a [`Row`].
//!
//! A row need not be as exact as a path. So this is A\* cut down: each polygon gets one node, and the path bends where a
//! portal is nearest.

use std::cell::Cell;

use glam::DVec2;
use navmesh_build::units::Side;
use navmesh_build::{Hints, Packed};

use super::entrances::{WorldEntrance, entrances_on, first_exits};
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
    let row = search.row(mesh, start.polygon.slot);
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
    polygon: u32,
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
        let slot = start.polygon.slot;
        let loaded = mesh.loaded_cluster(slot);
        let ground = Ground { mesh, slot, loaded, is_even: mesh.is_even(slot) };
        self.closed.clear();
        self.reaches.clear();
        self.reaches
            .resize(loaded.cluster.polygon_count(), Reach { cost: f32::INFINITY, node: NO_NODE, portal: 0 });
        let funnel = Funnel::at(start.point, 0.0, mesh.unit_cost(start.polygon));
        let mut visit =
            Visit { funnel, polygon: start.polygon.index, parent: NO_NODE, portal: 0, branch: ROOT };
        loop {
            self.close(&ground, visit);
            let mut popped = std::iter::from_fn(|| self.open.pop())
                .map(|head| (head.index as u32, self.reaches[head.index]));
            let Some((polygon, Reach { node: parent, portal, .. })) =
                popped.find(|(_, reach)| reach.cost != Reach::CLOSED)
            else {
                return;
            };
            let funnel = ground.funnel_through(&self.closed[parent as usize], portal as usize);
            visit = Visit { funnel, polygon, parent, portal, branch: ROOT };
        }
    }

    /// Closes a polygon, and opens its successors.
    #[inline(always)]
    fn close(&mut self, ground: &Ground, visit: Visit) {
        let LoadedCluster { cluster, origin, .. } = ground.loaded;
        let node = self.closed.len() as u32;
        self.reaches[visit.polygon as usize] = Reach { cost: Reach::CLOSED, node, portal: 0 };
        for index in cluster.portals_of(visit.polygon) {
            let to = cluster.portals.target(index) as usize;
            let reach = &mut self.reaches[to];
            if reach.cost == Reach::CLOSED {
                continue;
            }
            let portal = cluster.portals.packed(index);
            let mut cost = nearest_on(portal, *origin, &visit.funnel).cost as f32;
            // A bend only adds to that.
            if !ground.is_straight(portal.hints()) && cost < reach.cost {
                cost = ground.funnel_after_bend(&visit, index).cost as f32;
            }
            if cost < reach.cost {
                *reach = Reach { cost, node, portal: index as u32 };
                self.open.push(cost, to);
            }
        }
        self.closed.push(visit);
    }

    /// The edges to the exits that the flood has reached, with the part of its tree that leads there.
    fn row(&mut self, mesh: &NavMesh, slot: u32) -> Row {
        let loaded = mesh.loaded_cluster(slot);
        self.edges.clear();
        self.tree.clear();
        let first_exits = first_exits(loaded);
        let is_rough = mesh.context.costs.is_natural;
        for side in Side::ALL {
            let entrances = entrances_on(loaded, side as usize).iter().enumerate();
            for (index, entrance) in entrances.filter(|(_, entrance)| entrance.is_major || !is_rough) {
                let node = self.reaches[entrance.from as usize].node as usize;
                let Some(visit) = self.closed.get(node) else { continue };
                let mut point = DVec2::from(entrance.point.map(f64::from));
                let mut cost = visit.funnel.cost_to(loaded.origin + point);
                let is_crossed = !entrance.leads_to_named;
                if is_crossed {
                    let portal = WorldEntrance::on_side(mesh, slot, side, index).portal;
                    if !is_passable(mesh, &portal) {
                        continue;
                    }
                    cost += crossing_cost(mesh, &portal);
                    point += portal.across();
                }
                self.add_edge(node, first_exits[side as usize] + index, is_crossed, point, cost);
            }
        }
        for (exit, end) in
            (first_exits[4]..).zip(loaded.link_ends()).filter(|(_, end)| end.leads(Direction::Forward))
        {
            let node = self.reaches[end.place.polygon.index as usize].node as usize;
            if let Some(cost) = self.closed.get(node).map(|visit| visit.funnel.cost_to(end.place.point)) {
                self.add_edge(node, exit, false, end.place.point - loaded.origin, cost);
            }
        }
        Row { edges: self.edges[..].into(), way_back: None, tree: self.tree[..].into() }
    }

    /// Adds the edge to an exit in the polygon of a closed node.
    #[inline]
    fn add_edge(&mut self, node: usize, exit: usize, is_crossed: bool, point: DVec2, cost: f64) {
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
        self.edges.push(RowEdge::new(
            exit,
            is_crossed,
            point.to_array().map(|at| at as i16),
            cost as f32,
            self.closed[node].branch,
        ));
    }
}

/// The cluster that is flooded.
struct Ground<'a> {
    mesh: &'a NavMesh,
    slot: u32,
    loaded: &'a LoadedCluster,
    /// See [`NavMesh::is_even`].
    is_even: bool,
}

impl Ground<'_> {
    /// Whether a path may be taken to go straight through a portal. `|` and `&` spare branches that cannot be predicted.
    #[inline(always)]
    fn is_straight(&self, hints: Hints) -> bool {
        let is_alike = self.is_even | hints.is_alike() & self.mesh.context.rules.takes_every_fall;
        hints.is_smooth() | hints.is_onward() & is_alike
    }

    /// The funnel behind the portal at `index`, which leaves the polygon of `parent`.
    #[inline(always)]
    fn funnel_through(&self, parent: &Visit, index: usize) -> Funnel {
        let portal = self.loaded.cluster.portals.packed(index);
        if self.is_straight(portal.hints()) {
            parent.funnel.through(ends_of(portal, self.loaded.origin))
        } else {
            self.funnel_after_bend(parent, index)
        }
    }

    /// The same for a portal in which the path may have to bend.
    #[inline(never)]
    fn funnel_after_bend(&self, parent: &Visit, index: usize) -> Funnel {
        let Self { mesh, slot, loaded, .. } = *self;
        let funnel = parent.funnel;
        let portal = mesh.inner_portal(slot, index);
        let unit_cost = mesh.unit_cost(portal.to);
        if !is_passable(mesh, &portal) {
            return Funnel::at(funnel.apex, NEVER, unit_cost);
        }
        if portal.traversal.is_point() {
            let polygon = PolygonRef { slot, index: parent.polygon };
            return Node { funnel, via: Via::Start, polygon, parent: NO_NODE }
                .funnel_after_climb(mesh, &portal);
        }
        let bend = nearest_on(loaded.cluster.portals.packed(index), loaded.origin, &funnel);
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
