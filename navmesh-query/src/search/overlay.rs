//! Plans a long trip from entrance to entrance, a tile at a step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::DVec2;
use navmesh_world::raw::TileCoord;

use super::fine::Search;
use super::gateway::{self, Gateway, MOST_ENTRANCES};
use super::goal::Goal;
use super::guide::{Guide, Stage};
use super::node::{NO_NODE, toll};
use super::rows::{Packed, Rows};
use super::spread::Spread;
use super::tuning::OVERLAY_HASTE;
use crate::error::Result;
use crate::mesh::{Mesh, Place, PolygonRef};
use crate::prices::NEVER;

/// What the search knows of a gateway.
#[derive(Clone, Copy)]
struct Progress {
    /// Of the way up to it. Negative once it has been expanded.
    cost: f32,
    parent: u32,
    slot: u32,
}

/// What the search has fetched of a tile.
#[derive(Clone, Default)]
struct Visit {
    /// Where the progress of its gateways starts.
    first: Option<usize>,
    /// By the side that leads into the tile.
    rows: [Option<Arc<Rows>>; 4],
    /// For each component, whether it leads to a place of the goal without leaving the tile.
    finishers: Vec<bool>,
}

#[derive(Default)]
struct Planner {
    progress: Vec<Progress>,
    visits: Vec<Visit>,
    open: BinaryHeap<Reverse<u64>>,
    spread: Spread,
}

/// The plan of a trip. There is none for one that may use a link, which overlays know nothing of.
///
/// A search for a goal that cannot be reached would cover the world. So after `patience` gateways it goes on
/// only if `is_reachable` says so.
pub(crate) fn plan(
    mesh: &mut Mesh,
    start: Place,
    goal: &Goal,
    mut patience: usize,
    is_reachable: &mut dyn FnMut(&mut Mesh) -> Result<bool>,
) -> Result<Option<Guide>> {
    let (progress, open) = (Vec::with_capacity(2048), BinaryHeap::with_capacity(512));
    let mut planner = Planner { progress, open, visits: Vec::with_capacity(64), ..Planner::default() };
    let Some(first) = planner.visit(mesh, start.polygon.slot)? else { return Ok(None) };
    // The start's own tile is searched polygon by polygon, and only as far as the plan needs.
    let (mut local, mut best) = (Search::confined(start, goal), (NEVER, NO_NODE));
    loop {
        let key = planner.open.peek().map_or(u64::from(f32::INFINITY.to_bits()) << 32, |key| key.0);
        let (estimate, index) = (f32::from_bits((key >> 32) as u32), key as u32);
        if f64::from(estimate.min(local.least())) >= best.0 {
            break;
        }
        if local.least() < estimate {
            if let Some(node) = local.step(mesh)? {
                gateway::leave(mesh, node, |number, point, cost| {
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
        let gateway = planner.gateway(mesh, index);
        let (door, slot) = (&gateway.door, gateway.door.to.slot);
        if mesh.weight(door.to) == NEVER || mesh.way_weight(door.slot, door.way) == NEVER {
            continue;
        }
        mesh.clock.tick(3)?;
        patience = patience.wrapping_sub(1);
        if patience == 0 && !is_reachable(mesh)? {
            return Ok(None);
        }
        let Some(next) = planner.visit(mesh, slot)? else { return Ok(None) };
        let cost = f64::from(before) + toll(mesh, door);
        if goal.touches(mesh, slot) && planner.may_finish(mesh, goal, door.to) {
            let total = cost + finish(mesh, gateway.arrival(mesh), goal, best.0 - cost)?;
            best = if total < best.0 { (total, index) } else { best };
        }
        let rows = planner.rows(mesh, &gateway);
        let (mut row, own) = (rows.row(mesh, &gateway, &mut planner.spread)?, mesh.slot(slot));
        for (first, joined) in gateway::seams(own) {
            for ((onward, entrance), step) in (next + first..).zip(&joined.seam.entrances.list).zip(&mut row)
            {
                if step != Packed::NEVER {
                    planner
                        .relax(goal, onward, index, cost + step.cost(), || gateway::point_of(own, entrance));
                }
            }
        }
    }
    let (start, stages) = (Stage::at(mesh, start, best.0), planner.stages(mesh, best));
    let last = stages.last().map_or(start.point, |stage| stage.point);
    let end = Stage {
        point: goal.beacon_for((last, last)).point,
        weight: goal.least_weight(mesh),
        remaining: 0.0,
        ..start
    };
    Ok((best.0 < NEVER).then(|| Guide::new(start, stages, end, goal.scale)))
}

/// The cost from a place to the goal inside its tile, if it is likely to be under `limit`.
fn finish(mesh: &mut Mesh, from: Place, goal: &Goal, limit: f64) -> Result<f64> {
    let mut search = Search::confined(from, goal);
    search.expect(OVERLAY_HASTE, mesh.weight(from.polygon).min(goal.least_weight(mesh)).max(1.0).sqrt());
    while f64::from(search.least()) < limit && search.step(mesh)?.is_some() {}
    Ok(search.cost())
}

/// Works out every row that leads out of a tile into a wanted one.
pub(crate) fn prepare(mesh: &mut Mesh, at: TileCoord, is_wanted: impl Fn(TileCoord) -> bool) -> Result<()> {
    let (mut planner, slot) = (Planner::default(), mesh.load(at)?);
    let count = planner.visit(mesh, slot)?.map_or(0, |_| gateway::count(mesh.slot(slot)));
    for number in 0..count {
        let gateway = Gateway::numbered(mesh, slot, number);
        if mesh.weight(gateway.door.to) != NEVER
            && is_wanted(mesh.slot(gateway.door.to.slot).at)
            && planner.visit(mesh, gateway.door.to.slot)?.is_some()
        {
            planner.rows(mesh, &gateway).row(mesh, &gateway, &mut planner.spread).map(drop)?;
        }
    }
    Ok(())
}

impl Planner {
    /// Where the progress of a tile's gateways starts, unless it has links or too many of them.
    #[inline]
    fn visit(&mut self, mesh: &mut Mesh, slot: u32) -> Result<Option<usize>> {
        if let Some(known) = self.visits.get(slot as usize).and_then(|visit| visit.first) {
            return Ok(Some(known));
        }
        mesh.join(slot, mesh.slot(slot).tile.exit_sides)?;
        let (first, count) = (self.progress.len(), gateway::count(mesh.slot(slot)));
        if count > MOST_ENTRANCES || mesh.has_links && !mesh.link_ends(slot)?.is_empty() {
            return Ok(None);
        }
        self.progress.resize(first + count, Progress { cost: f32::INFINITY, parent: NO_NODE, slot });
        self.visits.resize(mesh.slots.len(), Visit::default());
        self.visits[slot as usize].first = Some(first);
        Ok(Some(first))
    }

    fn gateway(&self, mesh: &Mesh, index: u32) -> Gateway {
        let slot = self.progress[index as usize].slot;
        Gateway::numbered(mesh, slot, index as usize - self.visits[slot as usize].first.unwrap_or(0))
    }

    /// False if a search from a polygon would only go through its tile in vain.
    fn may_finish(&mut self, mesh: &Mesh, goal: &Goal, from: PolygonRef) -> bool {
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

    fn rows(&mut self, mesh: &Mesh, gateway: &Gateway) -> Arc<Rows> {
        let known = &mut self.visits[gateway.door.to.slot as usize].rows[gateway.door.way.side as usize];
        known.get_or_insert_with(|| Rows::behind(mesh, gateway)).clone()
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

    fn stages(&self, mesh: &Mesh, (total, last): (f64, u32)) -> Vec<Stage> {
        let chain = std::iter::successors(Some(last), |&index| {
            self.progress.get(index as usize).map(|known| known.parent)
        });
        let stages = chain.take_while(|&index| index != NO_NODE).map(|index| {
            let remaining = total + 1.0 + f64::from(self.progress[index as usize].cost);
            Stage::at(mesh, self.gateway(mesh, index).arrival(mesh), remaining)
        });
        let mut stages: Vec<Stage> = stages.collect();
        stages.reverse();
        stages
    }
}
