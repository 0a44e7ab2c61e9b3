//! A flood fill backwards from the goals, which runs in step with A\*.
//!
//! A\* alone would search all the open air before it gave up on a sealed goal. The flood runs out first, so the failure
//! costs only what is sealed in with the goal. It finds no path, and stops once it meets the search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, IVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::astar::Search;
use super::cell::{BoxRef, Cell, Goal, Location};
use super::loaded_sections::{section_bounds, sections_touching};
use super::nav_volume::NavVolume;
use crate::api::error::Result;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::reachability::Reachability;

/// Most searches end within so many expansions, and need no flood.
const HEAD_START: usize = 96;

/// A finished search, and the flood that ran beside it if it took long enough.
pub(super) struct TwoWaySearch {
    pub forward: Search,
    pub flood: Option<ReverseFlood>,
}

/// Searches until a goal is reached or one side has seen all that it can.
pub(super) fn search_both_ways(
    volume: &mut NavVolume,
    start: Location,
    goals: &[Goal],
) -> Result<TwoWaySearch> {
    let mut forward = Search::new(volume, start, goals);
    let mut flood = None;
    while forward.step(volume)? {
        if forward.expansions >= HEAD_START && !forward.has_arrived() {
            let flood = flood.get_or_insert_with(|| ReverseFlood::new(volume, &forward, start, goals));
            if !flood.has_met_search {
                flood.step(volume, &forward)?;
            }
            if flood.is_exhausted {
                break;
            }
        }
    }
    Ok(TwoWaySearch { forward, flood })
}

pub(super) struct ReverseFlood {
    /// The cells that lead to a goal.
    pub seen: FxHashSet<Cell>,
    /// Whether it has seen all of them, and the start is not one.
    pub is_exhausted: bool,
    has_met_search: bool,
    start: DVec3,
    /// By whole blocks from the start, the nearest first, so that it meets the search soon.
    frontier: BinaryHeap<Reverse<(u32, Cell)>>,
    /// The sections in spherical goals whose cells have not been added yet.
    unseeded: Box<dyn Iterator<Item = (IVec3, Goal)>>,
    ground: GroundFlood,
    scratch: Vec<BoxRef>,
}

impl ReverseFlood {
    fn new(volume: &NavVolume, search: &Search, start: Location, goals: &[Goal]) -> Self {
        let spheres: Vec<Goal> = goals.iter().copied().filter(Goal::is_sphere).collect();
        let unseeded = spheres.into_iter().flat_map(|sphere| {
            sections_touching(Aabb::point(sphere.point).grown(DVec3::splat(sphere.radius)))
                .filter(move |&at| section_bounds(at).distance(sphere.point) <= sphere.radius + 1e-5)
                .map(move |at| (at, sphere))
        });
        let mut flood = Self {
            seen: FxHashSet::default(),
            is_exhausted: false,
            // Components leave forbidden ground out, so they prove nothing about a start on it.
            has_met_search: volume.walks() && volume.forbids(start.cell),
            start: start.point,
            frontier: BinaryHeap::new(),
            unseeded: Box::new(unseeded),
            ground: GroundFlood::default(),
            scratch: Vec::new(),
        };
        goals.iter().filter_map(|goal| goal.cell).for_each(|cell| flood.visit(volume, search, cell));
        flood
    }

    fn visit(&mut self, volume: &NavVolume, search: &Search, cell: Cell) {
        if self.seen.insert(cell) {
            self.has_met_search |= search.has_seen(volume, cell);
            self.frontier.push(Reverse((volume.cell_bounds(cell).distance(self.start) as u32, cell)));
        }
    }

    /// Expands one cell, or else adds one component of the ground, or else one section of a spherical goal.
    fn step(&mut self, volume: &mut NavVolume, search: &Search) -> Result<()> {
        volume.mesh.context.budget.tick(2)?;
        if let Some(Reverse((_, cell))) = self.frontier.pop() {
            if let Cell::Ground(polygon) = cell {
                self.ground.add_goal(volume.mesh, polygon, self.start + volume.origin);
            }
            for before in self.predecessors(volume, cell)? {
                if volume.may_pass(before, cell) && volume.cost_per_block(before).is_finite() {
                    self.visit(volume, search, before);
                }
            }
        } else if let Some(polygons) = self.ground.next_component(volume.mesh)? {
            polygons.into_iter().for_each(|polygon| self.visit(volume, search, Cell::Ground(polygon)));
        } else if let Some((at, sphere)) = self.unseeded.next() {
            for cell in volume.cells_in(section_bounds(at))? {
                if volume.goal_point_in(cell, &sphere).is_some() {
                    self.visit(volume, search, cell);
                }
            }
        } else {
            self.is_exhausted = true;
        }
        Ok(())
    }

    /// All the cells that may lead to one, other than by walking.
    fn predecessors(&mut self, volume: &mut NavVolume, cell: Cell) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        if let Cell::Free(free_box) = cell {
            volume.neighbours(free_box, &mut self.scratch)?;
            cells.extend(self.scratch.iter().copied().map(Cell::Free));
        }
        if volume.walks() {
            for shore in volume.shores_of(cell)? {
                if volume.banks(shore).next().is_some() {
                    cells.push(shore.across_from(cell));
                }
            }
            if !cell.is_ground() {
                for shore in volume.high_shores_of(cell)? {
                    if !volume.candidate_dives(shore, self.start, self.start)?.is_empty() {
                        cells.push(Cell::Ground(shore.land));
                    }
                }
            }
        }
        Ok(cells)
    }
}

/// Finds all the ground from which some polygons can be walked to, on the navmesh's component graph.
#[derive(Default)]
struct GroundFlood(Option<Reachability>);

impl GroundFlood {
    /// `towards` is the position to look near first.
    fn add_goal(&mut self, mesh: &NavMesh, polygon: PolygonRef, towards: DVec3) {
        let anchor = Place { polygon, point: mesh.area(polygon).min, position: towards };
        self.0
            .get_or_insert_with(|| Reachability::new(mesh, anchor, Direction::Backward, towards.xz() * SCALE))
            .admit(mesh, polygon);
    }

    /// The polygons of one more component of that ground, or `None` once all have been given.
    fn next_component(&mut self, mesh: &mut NavMesh) -> Result<Option<Vec<PolygonRef>>> {
        let Some(reach) = &mut self.0 else { return Ok(None) };
        Ok(reach.spread(mesh)?.map(|component| {
            let count = mesh.loaded_cluster(component.slot).cluster.polygon_count() as u32;
            let all = (0..count).map(|index| PolygonRef { slot: component.slot, index });
            all.filter(|&polygon| mesh.component_of(polygon) == component).collect()
        }))
    }
}
