//! HPA\*'s abstract search: weighted A\* from exit to exit, a cluster at a step.
//!
//! The start and the goal are not abstract nodes. Searches over the polygons of their own clusters join them to the graph.

use std::cell::Cell;

use glam::DVec2;

use super::dijkstra::find_row;
use super::graph::{AbstractGraph, AbstractNode};
use super::row::{Row, RowEdge};
use crate::api::error::Result;
use crate::geometry::bucket_queue::BucketQueue;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::astar::AStar;
use crate::walk::astar::corridor::Corridor;
use crate::walk::astar::goal::Goal;
use crate::walk::astar::node::NO_NODE;
use crate::walk::tuning::{HIERARCHY_WEIGHT, NATURAL_HIERARCHY_WEIGHTS};

/// Buffers that have held more nodes than this are not kept for the next search.
const MAX_KEPT_NODES: usize = 1 << 16;

thread_local! {
    /// The buffers of this thread's last search, so that the next need not allocate.
    static SPARE: Cell<Option<Box<(AbstractGraph, BucketQueue)>>> = const { Cell::new(None) };
}

/// The corridor to a goal. `None` if there is none, or if the search meets a cluster that is too large for it.
///
/// A search for a goal that cannot be reached would cover the world. So after `nodes_before_check` nodes it goes on
/// only if `is_reachable` says so.
pub(crate) fn find_corridor(
    mesh: &mut NavMesh,
    start: Place,
    goal: &Goal,
    nodes_before_check: usize,
    is_reachable: &mut dyn FnMut(&mut NavMesh) -> Result<bool>,
) -> Result<Option<Corridor>> {
    mesh.reserve(64);
    let mut buffers =
        SPARE.take().unwrap_or_else(|| Box::new((AbstractGraph::default(), BucketQueue::new())));
    let (graph, open) = &mut *buffers;
    let mut search = AbstractSearch {
        frontier: Frontier {
            goal,
            open,
            weight: heuristic_weight(mesh, start, goal),
            best_cost: f32::INFINITY,
        },
        graph,
        goal_on_foot: goal.without_links(),
        approaches: Vec::new(),
        best: None,
    };
    let corridor = search.run(mesh, start, nodes_before_check, is_reachable);
    if graph.nodes.capacity() <= MAX_KEPT_NODES {
        graph.clear();
        open.clear();
        SPARE.set(Some(buffers));
    }
    corridor
}

fn heuristic_weight(mesh: &NavMesh, start: Place, goal: &Goal) -> f64 {
    let costs = &mesh.context.costs;
    // Where the request has costs of its own, a cheap road must still be found.
    if !costs.seeks_air() || costs.least_unit_cost < 1.0 {
        return HIERARCHY_WEIGHT;
    }
    NATURAL_HIERARCHY_WEIGHTS[goal.submerged_ends(mesh, start)]
}

struct AbstractSearch<'a> {
    graph: &'a mut AbstractGraph,
    frontier: Frontier<'a>,
    /// The goal, for the searches inside its clusters.
    goal_on_foot: Goal,
    /// For those of its clusters that have been entered, by slot: whether each component may lead to it.
    approaches: Vec<(u32, Vec<bool>)>,
    /// The last node of the cheapest path so far, or [`NO_NODE`] if it stays in the start's cluster, and the rest of it.
    best: Option<(u32, Corridor)>,
}

struct Frontier<'a> {
    goal: &'a Goal,
    /// Indices of nodes, by f. A node that is improved is pushed again.
    open: &'a mut BucketQueue,
    /// Multiplies h.
    weight: f64,
    /// The cost of the cheapest path to the goal so far.
    best_cost: f32,
}

impl AbstractSearch<'_> {
    fn run(
        &mut self,
        mesh: &mut NavMesh,
        start: Place,
        nodes_before_check: usize,
        is_reachable: &mut dyn FnMut(&mut NavMesh) -> Result<bool>,
    ) -> Result<Option<Corridor>> {
        let slot = start.polygon.slot;
        let Some(first) = self.graph.add_cluster(mesh, slot)? else { return Ok(None) };
        if self.goal_on_foot.touches_cluster(mesh, slot) {
            self.test_goal(mesh, NO_NODE, start, 0.0)?;
        }
        let start_row = find_row(mesh, start)?;
        self.frontier.relax(
            &mut self.graph.nodes,
            first,
            mesh.loaded_cluster(slot).origin,
            &start_row,
            NO_NODE,
            0.0,
        );

        let mut expanded = 0;
        while let Some(head) = self.frontier.open.pop().filter(|head| head.cost < self.frontier.best_cost) {
            // Close the best node, and take its inter-cluster edge.
            let node = head.index;
            let Some(g) = self.graph.nodes[node].close() else { continue };
            let Some(edge) = self.graph.edge_from(mesh, node)? else { continue };
            mesh.context.budget.tick(2)?;
            expanded += 1;
            if expanded == nodes_before_check && self.best.is_none() && !is_reachable(mesh)? {
                return Ok(None);
            }
            let g = g + edge.cost;

            // In the cluster that it leads to, try the goal and then each intra-cluster edge.
            if self.goal_on_foot.touches_cluster(mesh, edge.next) {
                self.test_goal(mesh, node as u32, edge.arrival(mesh), g)?;
                if self.frontier.best_cost <= head.cost {
                    break;
                }
            }
            let Some(first) = self.graph.add_cluster(mesh, edge.next)? else { return Ok(None) };
            let Some(row) = self.graph.tables.row_after(mesh, &edge)? else { return Ok(None) };
            // The search has been on the other side of this entrance already, for no more.
            if let Some(exit) = row.way_back {
                self.graph.nodes[first + usize::from(exit)].close();
            }
            let origin = mesh.loaded_cluster(edge.next).origin;
            self.frontier.relax(&mut self.graph.nodes, first, origin, row, node as u32, g);
        }
        self.best_corridor(mesh, start, &start_row)
    }

    /// Joins the goal to the graph: searches for it from a place in its cluster, which `node` leads to at a cost of `g`.
    fn test_goal(&mut self, mesh: &mut NavMesh, node: u32, from: Place, g: f32) -> Result<()> {
        if !self.may_lead_to_goal(mesh, from.polygon) {
            return Ok(());
        }
        let limit = self.frontier.best_cost - g;
        let mut astar = AStar::within_cluster(from, &self.goal_on_foot).expecting_ground_like_ends(mesh);
        while astar.least_f() < limit && astar.step(mesh)?.is_some() {}
        if (astar.best_cost() as f32) < limit {
            self.frontier.best_cost = g + astar.best_cost() as f32;
            self.best = astar.best_corridor(mesh)?.map(|rest| (node, rest));
        }
        Ok(())
    }

    /// False if a search for the goal from a polygon would only go through its cluster in vain.
    fn may_lead_to_goal(&mut self, mesh: &NavMesh, from: PolygonRef) -> bool {
        let goal = &self.goal_on_foot;
        let component = mesh.polygon(from).component();
        let polygons =
            goal.places.iter().map(|end| end.place.polygon).filter(|polygon| polygon.slot == from.slot);
        let ends = polygons.map(|polygon| mesh.polygon(polygon).component());
        // A ball may touch any component.
        if !goal.balls.is_empty() || ends.clone().any(|end| end == component) {
            return true;
        }
        let index = self.approaches.iter().position(|(slot, _)| *slot == from.slot).unwrap_or_else(|| {
            // Flood backward over the cluster's components.
            let cluster = &mesh.loaded_cluster(from.slot).cluster;
            let mut leads_to_goal = vec![false; cluster.components.len()];
            let mut stack: Vec<u32> = ends.collect();
            while let Some(component) = stack.pop() {
                if !std::mem::replace(&mut leads_to_goal[component as usize], true) {
                    stack.extend(cluster.edges.entering(component).map(|edge| edge.from));
                }
            }
            self.approaches.push((from.slot, leads_to_goal));
            self.approaches.len() - 1
        });
        self.approaches[index].1[component as usize]
    }

    /// Strings together the corridors of the best path's edges, by following parents from its last node.
    fn best_corridor(
        &mut self,
        mesh: &mut NavMesh,
        start: Place,
        start_row: &Row,
    ) -> Result<Option<Corridor>> {
        let Some((mut node, Corridor { mut steps, mut end, target, .. })) = self.best.take() else {
            return Ok(None);
        };
        steps.reverse();
        steps.reserve(64);
        // The exit that the path takes after `node`.
        let mut next_exit = None;
        while node != NO_NODE {
            let edge = self.graph.edge_from(mesh, node as usize)?.expect("the search has taken this edge");
            if let Some(((slot, exit), row)) = next_exit
                .map(|exit| self.graph.tables.row_after(mesh, &edge).map(|row| (exit, row)))
                .transpose()?
            {
                row.expect("the search has read this row").push_steps_back(mesh, slot, exit, &mut steps);
            }
            steps.push(edge.into_step(mesh));
            next_exit = Some(self.graph.exit_of(node as usize));
            node = self.graph.nodes[node as usize].parent;
        }
        if let Some((slot, exit)) = next_exit {
            start_row.push_steps_back(mesh, slot, exit, &mut steps);
        }
        steps.reverse();
        // The path may end right where it enters a ball's cluster.
        if end.position.is_nan() {
            end = mesh.place(end.polygon, end.point)?;
        }
        Ok(Some(Corridor { start, steps, end, target }))
    }
}

impl Frontier<'_> {
    /// Relaxes the edges of a row, in the cluster that has its corner at `origin` and its nodes from `first` on.
    #[inline]
    fn relax(
        &mut self,
        nodes: &mut [AbstractNode],
        first: usize,
        origin: DVec2,
        row: &Row,
        parent: u32,
        g: f32,
    ) {
        let heuristic = &self.goal.heuristic;
        // Which edges improve their nodes cannot be predicted. So all are compared first, without a branch.
        for edges in row.edges.chunks(64) {
            let improves = |edge: &RowEdge| nodes[first + edge.exit()].is_improved_by(g + edge.cost);
            let mut improving =
                edges.iter().rev().fold(0u64, |bits, edge| bits << 1 | u64::from(improves(edge)));
            while improving != 0 {
                let edge = &edges[improving.trailing_zeros() as usize];
                improving &= improving - 1;
                let node = first + edge.exit();
                nodes[node].improve(g + edge.cost, parent, edge);
                let h = heuristic.estimate(origin + DVec2::new(edge.point[0].into(), edge.point[1].into()));
                self.open.push(g + edge.cost + (self.weight * h) as f32, node);
            }
        }
    }
}
