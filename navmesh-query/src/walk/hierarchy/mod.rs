//! Plans a long trip from entrance to entrance, a tile at a step.

pub mod abstract_path;
pub mod cost_table;
pub mod dijkstra;
pub mod entrances;
pub mod refine;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::DVec2;
use navmesh_world::internal::TileCoord;

use self::abstract_path::{AbstractPath, Backwards};
use self::cost_table::{CostTable, Packed};
use self::dijkstra::TileDijkstra;
use self::entrances::{MOST_ENTRANCES, WorldEntrance};
use super::astar::AStar;
use super::astar::heuristic::Goal;
use super::astar::node::{NO_NODE, TIE_BREAK, toll};
use super::tuning::OVERLAY_HASTE;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// What the search knows of a way out of a tile.
#[derive(Clone, Copy)]
struct AbstractNode {
    /// Of the way up to it. Negative once it has been expanded.
    cost: f32,
    parent: u32,
    slot: u32,
}

/// What the search has fetched of a tile.
#[derive(Clone, Default)]
struct Visit {
    /// Where the progress of its ways out starts, and that of its links.
    first: Option<[usize; 2]>,
    /// By the side that leads into the tile, and then those of its links.
    rows: [Option<Arc<CostTable>>; 5],
    /// For each component, whether it leads to a place of the goal without leaving the tile.
    finishers: Vec<bool>,
}

/// A way from one tile into another, or into the same by a link.
enum AbstractEdge {
    WorldEntrance(WorldEntrance),
    Link(Box<OffMeshLink>),
}

impl AbstractEdge {
    #[inline]
    fn polygon(&self) -> PolygonRef {
        match self {
            Self::WorldEntrance(gateway) => gateway.portal.to,
            Self::Link(hop) => hop.to.polygon,
        }
    }

    fn arrival(&self, mesh: &NavMesh) -> Place {
        match self {
            Self::WorldEntrance(gateway) => gateway.arrival(mesh),
            Self::Link(hop) => hop.to,
        }
    }

    #[inline]
    fn toll(&self, mesh: &NavMesh) -> f64 {
        match self {
            Self::WorldEntrance(gateway) => toll(mesh, &gateway.portal),
            Self::Link(hop) => hop.cost() + TIE_BREAK,
        }
    }
}

#[derive(Default)]
struct Planner {
    progress: Vec<AbstractNode>,
    visits: Vec<Visit>,
    open: BinaryHeap<Reverse<u64>>,
    spread: TileDijkstra,
}

/// The plan of a trip. There is none if it meets a tile with too many ways out.
///
/// A search for a goal that cannot be reached would cover the world. So after `patience` gateways it goes on
/// only if `is_reachable` says so.
pub(crate) fn plan(
    mesh: &mut NavMesh,
    start: Place,
    goal: &Goal,
    mut patience: usize,
    is_reachable: &mut dyn FnMut(&mut NavMesh) -> Result<bool>,
) -> Result<Option<AbstractPath>> {
    let (progress, open) = (Vec::with_capacity(2048), BinaryHeap::with_capacity(512));
    let mut planner = Planner { progress, open, visits: Vec::with_capacity(64), ..Planner::default() };
    let Some(first) = planner.visit(mesh, start.polygon.slot)? else { return Ok(None) };
    // The start's own tile is searched polygon by polygon, and only as far as the plan needs.
    let (mut local, mut best, on_foot) = (AStar::confined(start, goal), (NEVER, NO_NODE), goal.on_foot());
    loop {
        let key = planner.open.peek().map_or(u64::from(f32::INFINITY.to_bits()) << 32, |key| key.0);
        let (estimate, index) = (f32::from_bits((key >> 32) as u32), key as u32);
        if f64::from(estimate.min(local.least())) >= best.0 {
            break;
        }
        if local.least() < estimate {
            if let Some(node) = local.step(mesh)? {
                entrances::leave(mesh, node, |number, point, cost| {
                    planner.relax(goal, first + number, NO_NODE, cost, || point)
                });
            }
            best = if local.cost() < best.0 { (local.cost(), NO_NODE) } else { best };
            continue;
        }
        planner.open.pop();
        let before = planner.progress[index as usize].cost;
        if before < 0.0 {
            continue;
        }
        planner.progress[index as usize].cost = -1.0 - before;
        let Some(segment_aabb) = planner.segment_aabb(mesh, index)? else { continue };
        mesh.context.budget.tick(3)?;
        patience = patience.wrapping_sub(1);
        if patience == 0 && !is_reachable(mesh)? {
            return Ok(None);
        }
        let (polygon, cost) = (segment_aabb.polygon(), f64::from(before) + segment_aabb.toll(mesh));
        let Some(next) = planner.visit(mesh, polygon.slot)? else { return Ok(None) };
        if goal.touches(mesh, polygon.slot) && planner.may_finish(mesh, goal, polygon) {
            let total = cost + finish(mesh, segment_aabb.arrival(mesh), &on_foot, best.0 - cost)?;
            best = if total < best.0 { (total, index) } else { best };
        }
        let Some((rows, row)) = planner.rows(mesh, &segment_aabb) else { return Ok(None) };
        let mut row = rows.row(mesh, row, |mesh| segment_aabb.arrival(mesh), &mut planner.spread)?;
        let (own, mut onward) = (mesh.slot(polygon.slot), next..);
        for joined in own.seams.iter().flatten() {
            for ((entrance, onward), step) in joined.seam.entrances.list.iter().zip(&mut onward).zip(&mut row)
            {
                if step != Packed::NEVER {
                    planner.relax(goal, onward, index, cost + step.cost(), || {
                        entrances::point_of(own, entrance)
                    });
                }
            }
        }
        for ((end, onward), step) in own.link_ends().iter().zip(onward).zip(row) {
            if step != Packed::NEVER {
                planner.relax(goal, onward, index, cost + step.cost(), || end.place.point);
            }
        }
    }
    if best.0 == NEVER { Ok(None) } else { planner.itinerary(mesh, start, on_foot, best).map(Some) }
}

/// The cost from a place to the goal inside its tile, if it is likely to be under `limit`.
fn finish(mesh: &mut NavMesh, from: Place, goal: &Goal, limit: f64) -> Result<f64> {
    let mut search = AStar::confined(from, goal);
    search.expect(OVERLAY_HASTE, mesh.weight(from.polygon).min(goal.least_weight(mesh)).max(1.0).sqrt());
    while f64::from(search.least()) < limit && search.step(mesh)?.is_some() {}
    Ok(search.cost())
}

/// Works out every row that leads out of a tile into a wanted one.
pub(crate) fn prepare(
    mesh: &mut NavMesh,
    at: TileCoord,
    is_wanted: impl Fn(TileCoord) -> bool,
) -> Result<()> {
    let (mut planner, slot) = (Planner::default(), mesh.load(at)?);
    let count = planner.visit(mesh, slot)?.map_or(0, |_| entrances::entrance_count(mesh.slot(slot)));
    for number in 0..count {
        let gateway = WorldEntrance::numbered(mesh, slot, number);
        if mesh.weight(gateway.portal.to) != NEVER
            && is_wanted(mesh.slot(gateway.portal.to.slot).at)
            && planner.visit(mesh, gateway.portal.to.slot)?.is_some()
            && let Some((rows, row)) = planner.rows(mesh, &AbstractEdge::WorldEntrance(gateway))
        {
            rows.row(mesh, row, |mesh| gateway.arrival(mesh), &mut planner.spread).map(drop)?;
        }
    }
    Ok(())
}

impl Planner {
    /// Where the progress of a tile's ways out starts, unless it has too many of them.
    #[inline]
    fn visit(&mut self, mesh: &mut NavMesh, slot: u32) -> Result<Option<usize>> {
        if let Some([known, _]) = self.visits.get(slot as usize).and_then(|visit| visit.first) {
            return Ok(Some(known));
        }
        mesh.join(slot, mesh.slot(slot).tile.exit_sides)?;
        let links = if mesh.has_links { mesh.link_ends(slot)?.len() } else { 0 };
        let (first, count) = (self.progress.len(), entrances::count(mesh.slot(slot)));
        if count > MOST_ENTRANCES {
            return Ok(None);
        }
        self.progress.resize(first + count, AbstractNode { cost: f32::INFINITY, parent: NO_NODE, slot });
        self.visits.resize(mesh.slots.len(), Visit::default());
        self.visits[slot as usize].first = Some([first, first + count - links]);
        Ok(Some(first))
    }

    /// What a way out leads through, unless that is forbidden or leads nowhere.
    #[inline(always)]
    fn segment_aabb(&self, mesh: &mut NavMesh, index: u32) -> Result<Option<AbstractEdge>> {
        let slot = self.progress[index as usize].slot;
        let [first, first_link] = self.visits[slot as usize].first.unwrap_or_default();
        if let Some(link) = (index as usize).checked_sub(first_link) {
            let end = mesh.slot(slot).link_ends()[link].clone();
            return Ok(mesh.hop(&end)?.map(|hop| AbstractEdge::Link(Box::new(hop))));
        }
        let gateway @ WorldEntrance { portal, .. } =
            WorldEntrance::numbered(mesh, slot, index as usize - first);
        let is_allowed =
            mesh.weight(portal.to) != NEVER && mesh.traversal_cost(portal.slot, portal.traversal) != NEVER;
        Ok(is_allowed.then_some(AbstractEdge::WorldEntrance(gateway)))
    }

    /// False if a search from a polygon would only go through its tile in vain.
    fn may_finish(&mut self, mesh: &NavMesh, goal: &Goal, from: PolygonRef) -> bool {
        let (tile, finishers) = (&mesh.slot(from.slot).tile, &mut self.visits[from.slot as usize].finishers);
        if finishers.is_empty() {
            finishers.resize(tile.components.len(), !goal.balls.is_empty());
            let places = goal.places.iter().filter(|(place, _)| place.polygon.slot == from.slot);
            let mut open: Vec<u32> =
                places.map(|(place, _)| mesh.polygon(place.polygon).component()).collect();
            while let Some(component) = open.pop() {
                if !std::mem::replace(&mut finishers[component as usize], true) {
                    open.extend(tile.edges.entering(component).map(|edge| edge.from));
                }
            }
        }
        finishers[mesh.polygon(from).component() as usize]
    }

    /// The rows that follow a passage, and which of them is its own.
    #[inline]
    fn rows(&mut self, mesh: &NavMesh, segment_aabb: &AbstractEdge) -> Option<(Arc<CostTable>, usize)> {
        let slot = segment_aabb.polygon().slot;
        let [by_side @ .., of_links] = &mut self.visits[slot as usize].rows;
        Some(match segment_aabb {
            AbstractEdge::WorldEntrance(gateway) => {
                let known = &mut by_side[gateway.portal.traversal.side as usize];
                (known.get_or_insert_with(|| CostTable::behind(mesh, gateway)).clone(), gateway.index)
            }
            AbstractEdge::Link(hop) => {
                let row = mesh.slot(slot).link_ends().iter().position(|end| end.place == hop.to)?;
                (of_links.get_or_insert_with(|| CostTable::after_links(mesh, slot)).clone(), row)
            }
        })
    }

    #[inline]
    fn relax(&mut self, goal: &Goal, index: usize, parent: u32, cost: f64, point: impl FnOnce() -> DVec2) {
        let progress = &mut self.progress[index];
        if (cost as f32) < progress.cost {
            (progress.cost, progress.parent) = (cost as f32, parent);
            let estimate = (cost + OVERLAY_HASTE * goal.bound(point())) as f32;
            self.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | index as u64));
        }
    }

    /// The way that ends with `last`.
    fn itinerary(
        &self,
        mesh: &mut NavMesh,
        start: Place,
        goal: Goal,
        (total, last): (f64, u32),
    ) -> Result<AbstractPath> {
        let chain = std::iter::successors(Some(last), |&index| {
            self.progress.get(index as usize).map(|known| known.parent)
        });
        let mut draft = Backwards::from_goal(goal, total);
        for index in chain.take_while(|&index| index != NO_NODE) {
            let cost = -1.0 - f64::from(self.progress[index as usize].cost);
            let Some(segment_aabb) = self.segment_aabb(mesh, index)? else { continue };
            let beyond = cost + segment_aabb.toll(mesh);
            match segment_aabb {
                AbstractEdge::WorldEntrance(gateway) => draft.pass(mesh, gateway.arrival(mesh), cost),
                AbstractEdge::Link(hop) => draft.cross(mesh, hop, [cost, beyond]),
            }
        }
        Ok(draft.start_at(mesh, start))
    }
}
