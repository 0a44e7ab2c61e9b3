//! Weighted A\* over cells: free boxes, and for a swimmer the navmesh's polygons too.
//!
//! A node's point is where the path towards the goal would enter its cell. The heuristic is the straight distance from
//! there to the goal. The caller runs the search a step at a time.

mod expand;
mod heuristic_simd;
pub mod node;

use glam::DVec3;

use self::node::{BestNode, BestNodes, CellEntry, NONE, Node};
use super::cell::{BoxRef, Cell, Goal, Location};
use super::nav_volume::NavVolume;
use crate::api::error::{QueryError, Result};
use crate::geometry::open_list::OpenList;

/// Multiplies the heuristic. It makes up for the bends that g counts and that string pulling removes.
const HEURISTIC_WEIGHT: f32 = 1.2;
/// A hard search trades length for time: after each so many expansions the weight grows, until it is greedy.
const EXPANSIONS_PER_RAISE: usize = 1 << 14;
const WEIGHT_RAISE: f32 = 1.5;
const GREEDY_WEIGHT: f32 = 4.0;
const USUAL_NODES: usize = 1024;
/// A search that needs more is `tooFar`.
const MAX_NODES: usize = 1 << 21;

/// What a search finds: the cells from the start to an end.
pub(super) struct CellPath {
    pub entries: Vec<CellEntry>,
    /// A point in the last cell.
    pub end: DVec3,
    /// The goal that it reaches, or comes nearest to.
    pub goal: Goal,
}

/// A point in the cell of a node at which the search could end.
#[derive(Clone, Copy)]
struct Ending {
    node: u32,
    point: DVec3,
    goal: Goal,
}

pub(super) struct Search {
    goals: Vec<Goal>,
    nodes: Vec<Node>,
    /// The first is the start.
    entries: Vec<CellEntry>,
    best_nodes: BestNodes,
    open: OpenList,
    heuristic_weight: f32,
    pub expansions: usize,
    /// The cheapest ending at a goal so far, and its cost.
    arrival: Option<(Ending, f64)>,
    /// The boxes that the current step may enter.
    neighbours: Vec<BoxRef>,
}

impl Search {
    /// `goals` is not empty.
    pub fn new(volume: &NavVolume, start: Location, goals: &[Goal]) -> Self {
        let mut search = Self {
            goals: goals.to_vec(),
            nodes: Vec::with_capacity(USUAL_NODES),
            entries: Vec::new(),
            best_nodes: BestNodes::new(),
            open: OpenList::with_capacity(USUAL_NODES),
            heuristic_weight: HEURISTIC_WEIGHT * volume.least_cost_per_block() as f32,
            expansions: 0,
            arrival: None,
            neighbours: Vec::with_capacity(64),
        };
        let node = Node {
            point: start.point.as_vec3a(),
            cell: start.cell,
            g: 0.0,
            h: 0.0,
            parent: NONE,
            entry: NONE,
            deferred_face: None,
        };
        search.relax(volume, node, CellEntry { location: start, departure: start.point });
        search
    }

    /// Puts getting near before getting there cheaply. Call it before the first step.
    pub fn go_greedy(&mut self) {
        self.heuristic_weight = GREEDY_WEIGHT;
    }

    /// Expands one cell. It gives `false` instead if the open list has nothing that could beat the best arrival.
    pub fn step(&mut self, volume: &mut NavVolume) -> Result<bool> {
        while let Some(popped) = self.open.pop() {
            let index = popped.index as u32;
            let node = self.nodes[popped.index];
            let is_superseded =
                node.deferred_face.is_none() && self.best_nodes.get(volume, node.cell).index != index;
            if is_superseded {
                continue;
            }
            if self.arrival.is_some_and(|(_, cost)| cost <= f64::from(node.f(self.heuristic_weight))) {
                break;
            }
            if let (Some(face), Cell::Free(free_box)) = (node.deferred_face, node.cell) {
                volume.mesh.context.budget.tick(1 + self.goals.len() / 8)?;
                self.expand_deferred_face(volume, node.parent, free_box, face)?;
                continue;
            }
            volume.mesh.context.budget.tick(3 + self.goals.len() / 8)?;
            self.count_expansion()?;
            self.best_nodes.get_mut(volume, node.cell).close();
            self.expand(volume, index)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Raises the heuristic's weight when that is due, and enforces the limit on nodes.
    fn count_expansion(&mut self) -> Result<()> {
        self.expansions += 1;
        if self.expansions.is_multiple_of(EXPANSIONS_PER_RAISE) && self.heuristic_weight < GREEDY_WEIGHT {
            self.heuristic_weight = (self.heuristic_weight * WEIGHT_RAISE).max(HEURISTIC_WEIGHT);
            self.open.rerank(|index| self.nodes[index].f(self.heuristic_weight));
        }
        if self.nodes.len() > MAX_NODES { Err(QueryError::TooFar) } else { Ok(()) }
    }

    /// Whether a node is better than its cell's best.
    fn improves(&self, volume: &NavVolume, node: &Node) -> bool {
        node.f_within_cell(self.heuristic_weight) < self.best_nodes.get(volume, node.cell).f
    }

    /// Opens a node that has an exact entry, if it improves on its cell's best.
    fn relax(&mut self, volume: &NavVolume, node: Node, entry: CellEntry) {
        if self.improves(volume, &node) {
            let index = self.nodes.len();
            *self.best_nodes.get_mut(volume, node.cell) =
                BestNode { index: index as u32, f: node.f_within_cell(self.heuristic_weight) };
            self.open.push(node.f(self.heuristic_weight), index);
            self.nodes.push(Node { entry: self.entries.len() as u32, ..node });
            self.entries.push(entry);
        }
    }

    fn entry_of(&self, node: &Node) -> CellEntry {
        self.entries.get(node.entry as usize).copied().unwrap_or_else(|| {
            let point = node.point.as_dvec3();
            CellEntry { location: Location { cell: node.cell, point }, departure: point }
        })
    }

    pub fn has_arrived(&self) -> bool {
        self.arrival.is_some()
    }

    /// Whether it has seen all that can be reached, and no goal.
    pub fn is_exhausted(&self) -> bool {
        !self.has_arrived() && self.open.is_empty()
    }

    pub fn has_seen(&self, volume: &NavVolume, cell: Cell) -> bool {
        self.best_nodes.get(volume, cell).is_seen()
    }

    pub fn seen_cells(&self, volume: &NavVolume) -> impl Iterator<Item = Cell> {
        self.best_node_of_each_cell(volume).map(|(_, cell)| cell)
    }

    fn best_node_of_each_cell(&self, volume: &NavVolume) -> impl Iterator<Item = (u32, Cell)> {
        let all = (0..).zip(self.nodes.iter().map(|node| node.cell));
        all.filter(|&(index, cell)| self.best_nodes.get(volume, cell).index == index)
    }

    /// The cheapest path that has been found to any goal.
    pub fn path_to_goal(&self) -> Option<CellPath> {
        self.arrival.map(|(ending, _)| self.path_to(ending))
    }

    /// The path to the point that is nearest to any target, among the cells that have been seen.
    pub fn path_to_nearest(&self, volume: &NavVolume, targets: &[Goal]) -> CellPath {
        let mut nearest = Ending { node: 0, point: self.entries[0].location.point, goal: targets[0] };
        let mut least_distance = f64::INFINITY;
        for (node, cell) in self.best_node_of_each_cell(volume).filter(|&(_, cell)| !volume.forbids(cell)) {
            let bounds = volume.cell_bounds(cell);
            for &goal in targets {
                if bounds.distance(goal.point) < least_distance {
                    let point = volume.nearest_point(cell, goal.point);
                    let distance = point.distance(goal.point);
                    if distance < least_distance {
                        least_distance = distance;
                        nearest = Ending { node, point, goal };
                    }
                }
            }
        }
        self.path_to(nearest)
    }

    fn path_to(&self, ending: Ending) -> CellPath {
        let parent = |node: &&Node| self.nodes.get(node.parent as usize);
        let nodes = std::iter::successors(self.nodes.get(ending.node as usize), parent);
        let mut entries = Vec::with_capacity(64);
        entries.extend(nodes.map(|node| self.entry_of(node)));
        entries.reverse();
        CellPath { entries, end: ending.point, goal: ending.goal }
    }
}
