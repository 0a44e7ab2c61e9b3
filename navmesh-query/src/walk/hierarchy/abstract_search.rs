//! HPA\*'s abstract search: weighted A\* from exit to exit, a tile at a step.
//!
//! The start and the goal are not abstract nodes. Searches over the polygons of their own tiles join them to the graph.

use glam::DVec2;

use super::abstract_path::{AbstractPath, PathBuilder};
use super::cost_table::CostRow;
use super::entrances::{for_each_exit, point_of};
use super::graph::{AbstractEdge, AbstractGraph};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::open_list::OpenList;
use crate::navmesh::{LoadedTile, NavMesh, Place};
use crate::walk::astar::AStar;
use crate::walk::astar::goal::Goal;
use crate::walk::astar::node::NO_NODE;
use crate::walk::tuning::HIERARCHY_WEIGHT;

/// The abstract path to a goal. `None` if there is none, or if the search meets a tile with too many exits.
///
/// A search for a goal that cannot be reached would cover the world. So after `nodes_before_check` nodes it goes on
/// only if `is_reachable` says so.
pub(crate) fn find_abstract_path(
    mesh: &mut NavMesh,
    start: Place,
    goal: &Goal,
    nodes_before_check: usize,
    is_reachable: &mut dyn FnMut(&mut NavMesh) -> Result<bool>,
) -> Result<Option<AbstractPath>> {
    let mut search = AbstractSearch::new(goal);
    let Some(first_exit) = search.graph.add_tile(mesh, start.polygon.slot)? else { return Ok(None) };
    // This search takes turns with the abstract one, by their f, so it goes only as far as the path needs.
    let mut start_tile = AStar::within_tile(start, goal);
    let mut expanded = 0;
    loop {
        let least_f = search.open.peek().map_or(f32::INFINITY, |head| head.cost);
        if f64::from(least_f.min(start_tile.least_f())) >= search.best_cost {
            break;
        }
        if start_tile.least_f() < least_f {
            search.step_in_start_tile(mesh, &mut start_tile, first_exit)?;
            continue;
        }

        // Close the best node, and take its inter-cluster edge.
        let Some(node) = search.open.pop().map(|head| head.index) else { break };
        let Some(g) = search.graph.nodes[node].close() else { continue };
        let Some(edge) = search.graph.edge_from(mesh, node)? else { continue };
        mesh.context.budget.tick(3)?;
        expanded += 1;
        if expanded == nodes_before_check && !is_reachable(mesh)? {
            return Ok(None);
        }
        let g = g + edge.cost(mesh);

        // In the tile that it leads to, try the goal and then each intra-cluster edge.
        let slot = edge.to().slot;
        let Some(first) = search.graph.add_tile(mesh, slot)? else { return Ok(None) };
        search.test_goal(mesh, node as u32, &edge, g)?;
        let Some(costs) = search.graph.costs_after(mesh, &edge)? else { return Ok(None) };
        search.relax_exits(mesh.loaded_tile(slot), first, node as u32, g, &costs);
    }
    search.into_path(mesh, start)
}

struct AbstractSearch<'a> {
    goal: &'a Goal,
    /// The same, for the searches inside its tiles.
    goal_on_foot: Goal,
    graph: AbstractGraph,
    /// Indices of nodes, by f. A node that is improved is pushed again.
    open: OpenList,
    /// The cost of the cheapest path to the goal so far.
    best_cost: f64,
    /// That path's last node, or [`NO_NODE`] if it stays in the start's tile.
    best_last: u32,
}

impl<'a> AbstractSearch<'a> {
    fn new(goal: &'a Goal) -> Self {
        Self {
            goal,
            goal_on_foot: goal.without_links(),
            graph: AbstractGraph::for_trip(),
            open: OpenList::with_capacity(512),
            best_cost: NEVER,
            best_last: NO_NODE,
        }
    }

    /// Joins the start to the graph: expands one polygon of its tile, and opens the exits in it.
    #[inline]
    fn step_in_start_tile(&mut self, mesh: &mut NavMesh, astar: &mut AStar, first_exit: usize) -> Result<()> {
        if let Some(node) = astar.step(mesh)? {
            for_each_exit(mesh, node.polygon, |number, point| {
                self.relax(first_exit + number, NO_NODE, node.cost_to(mesh, point), || point);
            });
        }
        self.note_path(astar.best_cost(), NO_NODE);
        Ok(())
    }

    /// Joins the goal to the graph: if `edge` leads into its tile, searches for it there. `g` includes the edge.
    #[inline]
    fn test_goal(&mut self, mesh: &mut NavMesh, node: u32, edge: &AbstractEdge, g: f64) -> Result<()> {
        if self.goal.touches_tile(mesh, edge.to().slot)
            && self.graph.may_lead_to_goal(mesh, self.goal, edge.to())
        {
            let rest = cost_within_tile(mesh, edge.arrival(mesh), &self.goal_on_foot, self.best_cost - g)?;
            self.note_path(g + rest, node);
        }
        Ok(())
    }

    fn note_path(&mut self, cost: f64, last: u32) {
        if cost < self.best_cost {
            self.best_cost = cost;
            self.best_last = last;
        }
    }

    /// Relaxes the intra-cluster edges to a tile's exits, whose nodes start at `first`.
    #[inline]
    fn relax_exits(&mut self, tile: &LoadedTile, first: usize, parent: u32, g: f64, costs: &CostRow) {
        let mut exits = (first..).zip(costs.iter());
        for joined in tile.seams.iter().flatten() {
            for (entrance, (node, cost)) in joined.seam.entrances.list.iter().zip(&mut exits) {
                if let Some(cost) = cost {
                    self.relax(node, parent, g + cost, || point_of(tile, entrance));
                }
            }
        }
        for (end, (node, cost)) in tile.link_ends().iter().zip(exits) {
            if let Some(cost) = cost {
                self.relax(node, parent, g + cost, || end.place.point);
            }
        }
    }

    /// Opens a node if `g` is its best so far. Only then is its `point` needed, for the heuristic.
    #[inline]
    fn relax(&mut self, node: usize, parent: u32, g: f64, point: impl FnOnce() -> DVec2) {
        if self.graph.nodes[node].improve(g as f32, parent) {
            let f = g + HIERARCHY_WEIGHT * self.goal.heuristic.estimate(point());
            self.open.push(f as f32, node);
        }
    }

    /// Reconstructs the best path, by following parents from its last node.
    fn into_path(self, mesh: &mut NavMesh, start: Place) -> Result<Option<AbstractPath>> {
        if self.best_cost == NEVER {
            return Ok(None);
        }
        let mut builder = PathBuilder::ending_at(self.goal_on_foot, self.best_cost);
        let mut index = self.best_last;
        while index != NO_NODE {
            let node = &self.graph.nodes[index as usize];
            if let Some(edge) = self.graph.edge_from(mesh, index as usize)? {
                builder.prepend(mesh, edge, node.closed_g());
            }
            index = node.parent;
        }
        Ok(Some(builder.starting_at(mesh, start)))
    }
}

/// The cost from a place to the goal without leaving the tile. The search gives up once that looks to be over `limit`.
fn cost_within_tile(mesh: &mut NavMesh, from: Place, goal: &Goal, limit: f64) -> Result<f64> {
    let mut astar = AStar::within_tile(from, goal).expecting_ground_like_ends(mesh);
    while f64::from(astar.least_f()) < limit && astar.step(mesh)?.is_some() {}
    Ok(astar.best_cost())
}
