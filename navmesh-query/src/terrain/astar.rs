//! Weighted A\* over the terrain grid, joined to the waypoints of the base path.
//!
//! The base path brings along the doors, ladders, jumps and off-mesh links that no grid has.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::grid::{GridPoint, TerrainGrid};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::derived::terrain_tile::COLUMNS;
use crate::geometry::open_list::OpenList;
use crate::navmesh::{NavMesh, Place};

/// Multiplies the heuristic. Above 1 the search expands fewer nodes, and the path may cost that much more.
const HEURISTIC_WEIGHT: f64 = 1.3;
/// The degrees that a block of rise adds to a block of distance, at the least.
const DEGREES_PER_RISE: f64 = 45.0;
/// What turning round costs under a limit on slopes, so that switchbacks have long legs.
const HAIRPIN_COST: f64 = 8.0;
/// The search keeps to places by way of which the trip is at most so many times the base path, plus so many blocks.
const MAX_DETOUR_RATIO: f64 = 2.5;
const DETOUR_MARGIN: f64 = 96.0;
/// With so many nodes, the search ends at the nearest place so far.
const MAX_NODES: usize = 1 << 18;
/// In place of a node's index.
const NONE: u32 = u32::MAX;

/// A waypoint of the base path, or another target.
pub(super) struct BaseWaypoint {
    pub position: DVec3,
    /// `None` on a ladder.
    pub place: Option<Place>,
    /// What the base path's stretch from here costs on this terrain. [`NEVER`] if it is too steep or there is none.
    pub cost_to_next: f64,
}

pub(super) struct BasePath<'a> {
    /// The first `count` are the path's own, and the rest are other targets.
    pub waypoints: &'a [BaseWaypoint],
    pub count: usize,
    pub length: f64,
}

/// A sphere in which the search may end.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub centre: DVec3,
    pub radius: f64,
    /// The index of the query's target that it stands for.
    pub target: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Vertex {
    /// An index into [`BasePath::waypoints`].
    Waypoint(usize),
    Grid(GridPoint),
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub vertex: Vertex,
    position: DVec3,
    /// The cost of the edge from the parent, and whether that is a stretch of the base path.
    pub edge_cost: f64,
    pub is_on_base_path: bool,
    /// The cost from the start, penalties included.
    g: f64,
    parent: u32,
    next_in_column: u32,
    is_closed: bool,
}

impl Node {
    fn unreached(vertex: Vertex, position: DVec3) -> Self {
        Self {
            vertex,
            position,
            edge_cost: 0.0,
            is_on_base_path: false,
            g: NEVER,
            parent: NONE,
            next_in_column: NONE,
            is_closed: false,
        }
    }
}

/// An edge, as the search weighs it.
struct Step {
    cost: f64,
    /// Steers the search, but is no part of the path's cost.
    penalty: f64,
    is_on_base_path: bool,
}

impl Step {
    fn walk(cost: f64) -> Self {
        Self { cost, penalty: 0.0, is_on_base_path: false }
    }
}

/// The nodes from the start to a goal, or else to the place that is nearest to one.
pub(super) struct GridPath {
    pub nodes: Vec<Node>,
    pub target: usize,
    pub arrives: bool,
}

pub(super) struct Search<'a> {
    grid: &'a mut TerrainGrid,
    waypoints: &'a [BaseWaypoint],
    goals: &'a [Goal],
    /// Those of the waypoints come first, and have the same indices.
    nodes: Vec<Node>,
    /// By the id of a column, the head of the linked list of its nodes.
    first_in_column: Vec<u32>,
    /// The waypoints that each column of the grid is joined to.
    waypoints_by_column: FxHashMap<IVec2, SmallVec<[usize; 2]>>,
    open: OpenList,
    /// What the base path costs from each waypoint on.
    base_cost_to_go: Vec<f64>,
    least_cost_per_block: f64,
    max_length: f64,
}

impl<'a> Search<'a> {
    pub fn new(grid: &'a mut TerrainGrid, mesh: &NavMesh, base: BasePath<'a>, goals: &'a [Goal]) -> Self {
        let BasePath { waypoints, count, length } = base;
        let mut waypoints_by_column = FxHashMap::<_, SmallVec<_>>::default();
        let mut base_cost_to_go = vec![0.0; waypoints.len()];
        for (index, waypoint) in waypoints.iter().enumerate().rev() {
            for column in columns_around(waypoint.position, grid.spacing()) {
                waypoints_by_column.entry(column).or_default().push(index);
            }
            if index + 1 < count {
                base_cost_to_go[index] = base_cost_to_go[index + 1] + waypoint.cost_to_next;
            }
        }
        let mut nodes: Vec<Node> = (0..)
            .zip(waypoints)
            .map(|(index, waypoint)| Node::unreached(Vertex::Waypoint(index), waypoint.position))
            .collect();
        nodes[0].g = 0.0;
        let mut open = OpenList::default();
        open.push(0.0, 0);
        Self {
            grid,
            waypoints,
            goals,
            nodes,
            first_in_column: Vec::new(),
            waypoints_by_column,
            open,
            base_cost_to_go,
            least_cost_per_block: mesh.context.costs.least_unit_cost,
            max_length: MAX_DETOUR_RATIO * length + DETOUR_MARGIN,
        }
    }

    pub fn run(mut self, mesh: &mut NavMesh) -> Result<GridPath> {
        let mut least_distance = f64::INFINITY;
        let mut nearest_node = 0;
        let mut target = self.goals[0].target;
        while let Some(popped) = self.open.pop().filter(|_| self.nodes.len() < MAX_NODES) {
            if std::mem::replace(&mut self.nodes[popped.index].is_closed, true) {
                continue;
            }
            let node = self.nodes[popped.index];
            mesh.context.budget.tick(3)?;
            for goal in self.goals {
                let distance = self.distance_to_goal(mesh, &node, goal)?;
                if distance < least_distance {
                    least_distance = distance;
                    nearest_node = popped.index;
                    target = goal.target;
                }
            }
            if least_distance <= 0.0 {
                break;
            }
            match node.vertex {
                Vertex::Waypoint(index) => self.expand_waypoint(mesh, index as u32)?,
                Vertex::Grid(point) => self.expand_grid_point(mesh, popped.index as u32, point)?,
            }
        }
        let parent = |node: &Node| self.nodes.get(node.parent as usize).copied();
        let mut nodes: Vec<Node> = std::iter::successors(Some(self.nodes[nearest_node]), parent).collect();
        nodes.reverse();
        Ok(GridPath { nodes, target, arrives: least_distance <= 0.0 })
    }

    /// The heuristic, with its weight: the horizontal distance to a goal, plus the least that the rise or fall to it
    /// costs. From a waypoint it is no more than the rest of the base path.
    #[inline]
    fn heuristic(&self, index: u32) -> f64 {
        let position = self.nodes[index as usize].position;
        let cost_per_rise = self.grid.terrain.slope_cost * DEGREES_PER_RISE;
        let to_goal = |goal: &Goal| {
            let apart =
                DVec2::new(position.xz().distance(goal.centre.xz()), (position.y - goal.centre.y).abs());
            (apart - goal.radius).max(DVec2::ZERO).dot(DVec2::new(1.0, cost_per_rise))
        };
        let h = HEURISTIC_WEIGHT
            * self.least_cost_per_block
            * self.goals.iter().map(to_goal).fold(NEVER, f64::min);
        self.base_cost_to_go.get(index as usize).map_or(h, |to_go| h.min(HEURISTIC_WEIGHT * to_go))
    }

    /// Zero or less inside the goal, and [`NEVER`] where a path must not end.
    fn distance_to_goal(&mut self, mesh: &mut NavMesh, node: &Node, goal: &Goal) -> Result<f64> {
        let from = |position: DVec3| position.distance(goal.centre) - goal.radius;
        let distance = from(node.position);
        Ok(match node.vertex {
            // Off the floor, it ends only where the base path does.
            Vertex::Waypoint(index)
                if self.waypoints[index].place.is_none() && node.position != goal.centre =>
            {
                NEVER
            }
            // A wide body may stand higher than the column's floor.
            Vertex::Grid(point) if distance <= 0.0 => {
                self.grid.place(mesh, point)?.map_or(NEVER, |place| from(place.position))
            }
            Vertex::Waypoint(_) | Vertex::Grid(_) => distance,
        })
    }

    /// Goes on along the base path, and on to the grid.
    fn expand_waypoint(&mut self, mesh: &mut NavMesh, index: u32) -> Result<()> {
        let BaseWaypoint { position, place, cost_to_next } = self.waypoints[index as usize];
        if cost_to_next != NEVER {
            // Without the penalty its true cost would beat the weighted heuristics of cheaper paths.
            let penalty = (HEURISTIC_WEIGHT - 1.0) * cost_to_next;
            self.relax(index, index + 1, Step { cost: cost_to_next, penalty, is_on_base_path: true });
        }
        let Some(from) = place else { return Ok(()) };
        for column in columns_around(position, self.grid.spacing()) {
            let Some((point, y)) = self.grid.point_near(mesh, column, position.y)? else { continue };
            let next = self.node_at(mesh, point, y)?;
            if self.could_improve(index, next)
                && let Some(to) = self.grid.place(mesh, point)?
            {
                let cost = self.grid.walk_cost(mesh, from, to)?;
                self.relax(index, next, Step::walk(cost));
            }
        }
        Ok(())
    }

    /// Goes along the grid's edges, and to the waypoints that are near.
    fn expand_grid_point(&mut self, mesh: &mut NavMesh, index: u32, point: GridPoint) -> Result<()> {
        let Node { position, parent, .. } = self.nodes[index as usize];
        let to_goal = |goal: &Goal| position.xz().distance(goal.centre.xz()) - goal.radius;
        let to_nearest_goal = self.goals.iter().map(to_goal).fold(NEVER, f64::min);
        if position.xz().distance(self.waypoints[0].position.xz()) + to_nearest_goal > self.max_length {
            return Ok(());
        }
        let heading = (position - self.nodes[parent as usize].position).xz().normalize_or_zero();
        let penalises_turns = self.grid.terrain.limits_slope();
        for edge in self.grid.edges(mesh, point)?.iter() {
            let offset = IVec2::from(edge.offset.map(i32::from));
            let end = GridPoint { column: point.column + offset, floor: edge.floor };
            let next = self.node_at(mesh, end, edge.y.into())?;
            let mut step = Step::walk(edge.cost.into());
            if penalises_turns {
                step.penalty = HAIRPIN_COST / 2.0 * (1.0 - heading.dot(offset.as_dvec2().normalize()));
            }
            self.relax(index, next, step);
        }
        for waypoint in self.waypoints_by_column.get(&point.column).cloned().unwrap_or_default() {
            if self.could_improve(index, waypoint as u32)
                && let Some(to) = self.waypoints[waypoint].place
                && let Some(from) = self.grid.place(mesh, point)?
            {
                let cost = self.grid.walk_cost(mesh, from, to)?;
                self.relax(index, waypoint as u32, Step::walk(cost));
            }
        }
        Ok(())
    }

    /// Whether the cheapest imaginable walk between two nodes would improve the second. It spares finding the true cost.
    fn could_improve(&self, from: u32, to: u32) -> bool {
        let [from, to] = [from, to].map(|index| &self.nodes[index as usize]);
        !to.is_closed
            && from.g + self.least_cost_per_block * from.position.xz().distance(to.position.xz()) < to.g
    }

    #[inline]
    fn relax(&mut self, from: u32, to: u32, step: Step) {
        let g = self.nodes[from as usize].g + step.cost + step.penalty;
        let node = &mut self.nodes[to as usize];
        if node.is_closed || g >= node.g {
            return;
        }
        node.g = g;
        node.parent = from;
        node.edge_cost = step.cost;
        node.is_on_base_path = step.is_on_base_path;
        self.open.push((g + self.heuristic(to)) as f32, to as usize);
    }

    /// The index of a grid point's node, which is made if there is none.
    #[inline]
    fn node_at(&mut self, mesh: &NavMesh, point: GridPoint, y: f64) -> Result<u32> {
        let column = self.grid.tiles.column_id(mesh, point.column)?;
        if column >= self.first_in_column.len() {
            self.first_in_column.resize((column + 1).next_multiple_of(COLUMNS), NONE);
        }
        let vertex = Vertex::Grid(point);
        let mut index = self.first_in_column[column];
        while let Some(node) = self.nodes.get(index as usize) {
            if node.vertex == vertex {
                return Ok(index);
            }
            index = node.next_in_column;
        }
        let index = self.nodes.len() as u32;
        let next_in_column = std::mem::replace(&mut self.first_in_column[column], index);
        let position = DVec3::new(point.centre().x, y, point.centre().y);
        self.nodes.push(Node { next_in_column, ..Node::unreached(vertex, position) });
        Ok(index)
    }
}

/// The columns of the grid that a position is joined to: its own and the eight around it, or on a coarser grid the four
/// corners of its square.
fn columns_around(position: DVec3, spacing: i32) -> impl Iterator<Item = IVec2> {
    let (first, side) = match spacing {
        1 => (position.xz().floor().as_ivec2() - 1, 3),
        _ => (((position.xz() - 0.5) / f64::from(spacing)).floor().as_ivec2() * spacing, 2),
    };
    (0..side * side).map(move |index| first + IVec2::new(index % side, index / side) * spacing)
}
