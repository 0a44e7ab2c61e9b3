//! Weighted A\* over the navmesh's polygons, the counterpart of Detour's `findPath`. It finds a [`Corridor`].
//!
//! | In the textbook | Here |
//! |---|---|
//! | the main loop | [`AStar::step`] |
//! | a node | [`node`]: a polygon, and how it was entered |
//! | g, the cost so far | [`funnel`] |
//! | h, the heuristic | [`heuristic`], which [`costly_region`] sharpens |
//! | the successors, and f = g + weight × h | [`expand`], and four at once in [`heuristic_simd`] |
//! | the open and closed sets | [`open_set`] |
//! | the goal test | [`goal`], and [`AStar::test_goal`] |
//!
//! Detour measures g between the midpoints of portals. Here each node carries a funnel, so g is the cost of the
//! string-pulled path. Costs are in units, and walks are measured horizontally.

pub mod corridor;
pub mod costly_region;
mod expand;
pub mod funnel;
pub mod goal;
pub mod heuristic;
mod heuristic_simd;
pub mod node;
mod open_set;

use glam::{DVec2, DVec3};

use self::corridor::Corridor;
use self::funnel::Funnel;
use self::goal::Goal;
use self::node::{NO_NODE, Node, Via};
use self::open_set::{NodeSets, OpenEntry};
use super::tuning::{
    HEURISTIC_WEIGHT, HIERARCHY_WEIGHT, NARROW_PORTAL, SUBMERGED_HEURISTIC_WEIGHT, UNEVEN_HEURISTIC_WEIGHT,
};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::xz::{Ends, cheapest_crossing};
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place, START_ID};

pub(crate) enum Outcome {
    Found(Corridor),
    /// The open set ran empty: there is no path.
    Exhausted,
    /// The search has used its steps, and may be run on.
    Paused,
}

/// Where a search may go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    World,
    /// Neither over a seam nor along an off-mesh link.
    StartCluster,
}

/// A point at which a path could end.
#[derive(Clone, Copy)]
struct Arrival {
    /// The closed node whose polygon it is in.
    node: u32,
    cost: f64,
    point: DVec2,
    /// An index into the goal's places, if it is one of them.
    place: Option<usize>,
    /// An index into the request's targets.
    target: usize,
}

/// One search. It can be paused and run on.
pub(crate) struct AStar<'a> {
    start: Place,
    goal: &'a Goal,
    scope: Scope,
    sets: NodeSets,
    /// The off-mesh links that [`Via::Link`] indexes.
    links: Vec<OffMeshLink>,
    /// The cheapest arrival so far.
    best: Option<Arrival>,
    /// Whether a small polygon gets a single node, as does any on costly ground, where a search covers far more of them.
    /// The others get one for each portal into them, which is slower and more exact.
    merges_nodes: bool,
    /// Multiplies h.
    heuristic_weight: f64,
    /// What a unit of distance ahead is taken to cost, in choosing where to cross a portal.
    unit_cost_ahead: f64,
    /// The part of the target's [`HeuristicTarget::surcharge`] that `heuristic_weight` does not stand for already.
    surcharge: f64,
}

impl<'a> AStar<'a> {
    /// A search that makes no guess about the cost of the ground ahead.
    pub fn new(start: Place, goal: &'a Goal) -> Self {
        let mut sets = NodeSets::new();
        let entry = OpenEntry { via: Via::Start, polygon: start.polygon, parent: NO_NODE, id: START_ID };
        sets.open.push(sets.open.look_up(START_ID).bucket, entry, 0.0);
        Self {
            start,
            goal,
            scope: Scope::World,
            sets,
            links: Vec::new(),
            best: None,
            merges_nodes: true,
            heuristic_weight: HEURISTIC_WEIGHT,
            unit_cost_ahead: goal.heuristic.least_unit_cost,
            surcharge: goal.heuristic.targets[0].surcharge,
        }
    }

    /// The search for a short trip.
    pub fn direct(mesh: &NavMesh, start: Place, goal: &'a Goal) -> Self {
        let weight = if goal.submerged_ends(mesh, start) > 0 {
            SUBMERGED_HEURISTIC_WEIGHT
        } else if mesh.context.costs.has_uneven_costs {
            UNEVEN_HEURISTIC_WEIGHT
        } else {
            HEURISTIC_WEIGHT
        };
        Self { heuristic_weight: weight, ..Self::new(start, goal) }.expecting_ground_like_ends(mesh)
    }

    /// The slow search that the others are measured against.
    pub fn exact(start: Place, goal: &'a Goal) -> Self {
        Self { merges_nodes: false, heuristic_weight: 1.0, ..Self::new(start, goal) }
    }

    /// A rough search inside the start's cluster, which joins the goal of a trip to the hierarchy.
    pub fn within_cluster(start: Place, goal: &'a Goal) -> Self {
        Self { scope: Scope::StartCluster, heuristic_weight: HIERARCHY_WEIGHT, ..Self::new(start, goal) }
    }

    /// If both ends are on costly ground, what lies between them is likely to be so too. This raises the heuristic
    /// half of the way to that, by the square root of the ends' unit cost.
    pub fn expecting_ground_like_ends(mut self, mesh: &NavMesh) -> Self {
        let unit_cost = mesh.unit_cost(self.start.polygon).min(self.goal.least_unit_cost(mesh));
        self.weigh_heuristic(self.heuristic_weight, unit_cost.max(1.0).sqrt());
        self
    }

    /// Sets the heuristic's weight, and takes the ground ahead for `cost_factor` times costlier than the cheapest.
    fn weigh_heuristic(&mut self, weight: f64, cost_factor: f64) {
        let heuristic = &self.goal.heuristic;
        let least = heuristic.least_unit_cost;
        self.heuristic_weight = weight * cost_factor;
        self.unit_cost_ahead = least * cost_factor;
        self.surcharge = ((least + heuristic.targets[0].surcharge) / cost_factor - least).max(0.0);
    }

    /// The cost of the cheapest path so far.
    pub fn best_cost(&self) -> f64 {
        self.best.map_or(NEVER, |best| best.cost)
    }

    /// A lower bound on the f of the next node.
    pub fn least_f(&self) -> f32 {
        self.sets.open.least_f()
    }

    /// Expands up to `steps` nodes.
    pub fn run(&mut self, mesh: &mut NavMesh, steps: usize) -> Result<Outcome> {
        for _ in 0..steps {
            if self.step(mesh)?.is_none() {
                return Ok(self.best_corridor(mesh)?.map_or(Outcome::Exhausted, Outcome::Found));
            }
        }
        Ok(Outcome::Paused)
    }

    /// One turn of A\*'s loop: closes the open node with the least f, opens its successors, and gives it. `None`
    /// means that the search is over, since no open node could beat the best path.
    pub fn step(&mut self, mesh: &mut NavMesh) -> Result<Option<&Node>> {
        let Some((entry, f)) = self.sets.open.pop() else { return Ok(None) };
        mesh.context.budget.tick(1)?;
        if let Via::Seam(side) = entry.via {
            return self.expand_deferred_seam(mesh, entry.parent, side, f);
        }
        let node = self.node_for(mesh, &entry);
        let index = self.sets.close(node);

        self.test_goal(mesh, index, &node);
        if self.best_cost() <= f.into() {
            self.sets.open.clear();
            return Ok(None);
        }

        // Turning straight back never pays.
        let barred = match node.via {
            Via::Straight(_) => self.sets.closed[node.parent as usize].polygon,
            _ => node.polygon,
        };
        self.expand(mesh, index, &node, barred)?;
        Ok(self.sets.closed.last())
    }

    /// Makes the node of an entry, by leading its parent's funnel into the polygon.
    #[inline]
    fn node_for(&self, mesh: &NavMesh, entry: &OpenEntry) -> Node {
        let parent = || &self.sets.closed[entry.parent as usize];
        let mut via = entry.via;
        let funnel = match via {
            Via::Start | Via::Seam(_) => Funnel::at(self.start.point, 0.0, mesh.unit_cost(entry.polygon)),
            Via::Straight(portal) | Via::Bend(portal) | Via::FixedBend(portal) => {
                let (ends, hints) = mesh.portal_ends(portal);
                // The fast path of `expand` calls every portal a bend, which spares it a branch.
                via = if hints.is_smooth() { Via::Straight(portal) } else { via };
                self.funnel_towards(mesh, parent(), ends).through(ends)
            }
            Via::Climb(portal) => parent().funnel_after_climb(mesh, &mesh.portal(portal)),
            Via::Link(link) => parent().funnel_after_link(mesh, &self.links[link as usize]),
        };
        let node = Node { funnel, via, polygon: entry.polygon, parent: entry.parent };
        if let Via::Bend(at) = via
            && let Some(target) = self.shared_target(&node)
            && let portal = mesh.portal(at)
            && portal.high - portal.low <= NARROW_PORTAL.into()
        {
            let funnel = node.funnel_after_bend(mesh, &portal, target.point);
            return Node { funnel, via: Via::FixedBend(at), ..node };
        }
        node
    }

    /// The funnel inside a node's polygon, for a path that leaves it by the portal with these ends.
    #[inline(always)]
    fn funnel_towards(&self, mesh: &NavMesh, node: &Node, ends: Ends) -> Funnel {
        node.funnel_inside(mesh, || {
            cheapest_crossing(ends, node.funnel.apex, 1.0, self.target_beyond(node, ends).point, 1.0)
        })
    }

    /// The goal test: notes each point of the goal in a node's polygon that beats the best so far.
    #[inline]
    fn test_goal(&mut self, mesh: &NavMesh, index: u32, node: &Node) {
        let mut consider = |point: DVec2, place: Option<usize>, target: usize| {
            let cost = node.cost_to(mesh, point);
            if self.best.is_none_or(|best| cost < best.cost) {
                self.best = Some(Arrival { node: index, cost, point, place, target });
            }
        };
        for (at, end) in self.goal.places.iter().enumerate() {
            if end.place.polygon == node.polygon {
                consider(end.place.point, Some(at), end.target);
            }
        }
        for ball in &self.goal.balls {
            if let Some(point) = ball.point_in(mesh, node.polygon, node.funnel.apex) {
                consider(point, None, ball.target);
            }
        }
        if self.goal.accepts_all_of(mesh, node.polygon) {
            consider(mesh.area(node.polygon).nearest_inside(node.entry_point(mesh)), None, 0);
        }
    }

    /// The cheapest path so far.
    pub fn best_corridor(&self, mesh: &mut NavMesh) -> Result<Option<Corridor>> {
        self.best.map(|arrival| self.corridor_to(mesh, arrival)).transpose()
    }

    /// A partial result: the corridor to the point of any closed polygon that is nearest to `position`, which is the
    /// request's first target in units.
    pub fn corridor_nearest(&self, mesh: &mut NavMesh, position: DVec3) -> Result<Corridor> {
        let mut nearest = Arrival { node: 0, cost: 0.0, point: self.start.point, place: None, target: 0 };
        let mut least_distance = f64::INFINITY;
        for (index, node) in (0..).zip(&self.sets.closed) {
            if !mesh.polygon(node.polygon).is_climb_node()
                && mesh.least_distance(node.polygon, position) < least_distance
            {
                let (point, distance) = mesh.nearest_in(node.polygon, position);
                if distance < least_distance {
                    nearest = Arrival { node: index, point, ..nearest };
                    least_distance = distance;
                }
            }
        }
        self.corridor_to(mesh, nearest)
    }

    fn corridor_to(&self, mesh: &mut NavMesh, arrival: Arrival) -> Result<Corridor> {
        let polygon = self.sets.closed[arrival.node as usize].polygon;
        let end = match arrival.place {
            Some(index) => self.goal.places[index].place,
            None if polygon == self.start.polygon && arrival.point == self.start.point => self.start,
            None => mesh.place(polygon, arrival.point)?,
        };
        let steps = corridor::steps_to(mesh, &self.sets.closed, arrival.node, &self.links);
        Ok(Corridor { start: self.start, steps, end, target: arrival.target })
    }
}
