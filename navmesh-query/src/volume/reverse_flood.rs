//! Spreads backwards from the aims while the search runs, so that a sealed target costs what is sealed in
//! with it and not the whole sky.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

use super::astar::Search;
use super::nav_volume::{Cell, NookRef, Space, Spot, section_bounds, sections};
use super::node::Aim;
use crate::api::error::Result;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::reachability::Reachability;
use glam::Vec3Swizzles;

/// Most searches end within so many steps, and need no flood.
const HEAD_START: usize = 96;

pub(super) struct Flood {
    start: DVec3,
    /// The cells that lead to an aim.
    pub seen: FxHashSet<Cell>,
    /// The nearest to the start first.
    open: BinaryHeap<Reverse<(u32, Cell)>>,
    /// The sections of balls that have not been looked into.
    unseeded: Box<dyn Iterator<Item = (IVec3, Aim)>>,
    ground: Backtrack,
    nooks: Vec<NookRef>,
    has_met: bool,
    pub is_exhausted: bool,
}

/// Searches until an aim is reached or one side has seen all there is. `Search::best` tells which.
pub(super) fn contest(space: &mut Space, start: Spot, aims: &[Aim]) -> Result<(Search, Option<Flood>)> {
    let (mut search, mut flood) = (Search::new(space, start, aims), None);
    while search.step(space)? {
        if search.steps >= HEAD_START && search.best.is_none() {
            let flood = flood.get_or_insert_with(|| Flood::new(space, &search, start, aims));
            if !flood.has_met && !flood.step(space, &search)? {
                flood.is_exhausted = true;
                break;
            }
        }
    }
    Ok((search, flood))
}

impl Flood {
    fn new(space: &Space, search: &Search, start: Spot, aims: &[Aim]) -> Self {
        let balls: Vec<Aim> = aims.iter().copied().filter(|aim| aim.cell.is_none()).collect();
        let unseeded = balls.into_iter().flat_map(|ball| {
            let all = sections(Aabb::point(ball.point).grown(DVec3::splat(ball.radius)));
            all.filter(move |&at| section_bounds(at).distance(ball.point) <= ball.radius + 1e-5)
                .map(move |at| (at, ball))
        });
        let mut flood = Self {
            start: start.point,
            seen: FxHashSet::default(),
            open: BinaryHeap::new(),
            unseeded: Box::new(unseeded),
            ground: Backtrack::default(),
            nooks: Vec::new(),
            // Components leave forbidden ground out, so they prove nothing about a start on it.
            has_met: space.swims() && space.forbids(start.cell),
            is_exhausted: false,
        };
        aims.iter().filter_map(|aim| aim.cell).for_each(|cell| flood.visit(space, search, cell));
        flood
    }

    fn visit(&mut self, space: &Space, search: &Search, cell: Cell) {
        if self.seen.insert(cell) {
            self.has_met |= search.has_seen(space, cell);
            self.open.push(Reverse((space.extent(cell).distance(self.start) as u32, cell)));
        }
    }

    /// Whether there was anything left to do.
    fn step(&mut self, space: &mut Space, search: &Search) -> Result<bool> {
        space.mesh.context.budget.tick(2)?;
        if let Some(Reverse((_, cell))) = self.open.pop() {
            for before in self.leading_to(space, cell)? {
                if space.may_pass(before, cell) && space.weight(before).is_finite() {
                    self.visit(space, search, before);
                }
            }
        } else if let Some(polygons) = self.ground.spread(space.mesh)? {
            polygons.into_iter().for_each(|polygon| self.visit(space, search, Cell::Ground(polygon)));
        } else if let Some((at, ball)) = self.unseeded.next() {
            for cell in space.cells_in(section_bounds(at))? {
                if ball.place_in(space, cell).is_some() {
                    self.visit(space, search, cell);
                }
            }
        } else {
            return Ok(self.has_met);
        }
        Ok(true)
    }

    /// All the cells that may lead to one, apart from those that walking leads from.
    fn leading_to(&mut self, space: &mut Space, cell: Cell) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        match cell {
            Cell::Open(nook) => {
                space.neighbours(nook, &mut self.nooks)?;
                cells.extend(self.nooks.iter().copied().map(Cell::Open));
            }
            Cell::Ground(polygon) => {
                self.ground.admit(space.mesh, polygon, self.start + space.origin);
            }
        }
        if space.swims() {
            for (polygon, nook) in space.waterside(cell)? {
                if space.banks(polygon, nook).next().is_some() {
                    cells.push(if cell == Cell::Open(nook) {
                        Cell::Ground(polygon)
                    } else {
                        Cell::Open(nook)
                    });
                }
            }
        }
        Ok(cells)
    }
}

/// Finds all the ground from which some polygons can be walked to.
#[derive(Default)]
struct Backtrack(Option<Reachability>);

impl Backtrack {
    /// `towards` is the position to look near first.
    fn admit(&mut self, mesh: &NavMesh, polygon: PolygonRef, towards: DVec3) {
        let anchor = Place { polygon, point: mesh.area(polygon).min, position: towards };
        self.0
            .get_or_insert_with(|| Reachability::new(mesh, anchor, false, towards.xz() * SCALE))
            .admit(mesh, polygon);
    }

    /// Some more of that ground, or `None` once it has all been given.
    fn spread(&mut self, mesh: &mut NavMesh) -> Result<Option<Vec<PolygonRef>>> {
        let Some(reach) = &mut self.0 else { return Ok(None) };
        Ok(reach.spread(mesh)?.map(|component| {
            let count = mesh.slot(component.slot).tile.polygon_count() as u32;
            let all = (0..count).map(|index| PolygonRef { slot: component.slot, index });
            all.filter(|&polygon| mesh.component_of(polygon) == component).collect()
        }))
    }
}
