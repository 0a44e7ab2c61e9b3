//! Plans a long trip from entrance to entrance, a tile at a step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use navmesh_world::raw::TileCoord;
use smallvec::SmallVec;

use super::fine::Search;
use super::goal::Goal;
use super::guide::{Guide, Stage};
use super::node::{NO_NODE, toll};
use super::rows::{Gateway, MOST_ENTRANCES, Packed, Rows, exits_of, gateways};
use super::tuning::OVERLAY_HASTE;
use crate::error::Result;
use crate::mesh::{Mesh, Place, PolygonRef};
use crate::prices::NEVER;

/// What the search knows of a gateway.
#[derive(Clone, Copy)]
struct Progress {
    /// Of the way up to it. Negative once it has been expanded.
    cost: f64,
    parent: u32,
}

/// What the search has fetched of a tile.
#[derive(Clone, Default)]
struct Visit {
    gateways: Option<Range<usize>>,
    /// By the side that leads into the tile.
    rows: [Option<Arc<Rows>>; 4],
    /// For each component, whether it leads to a place of the goal without leaving the tile.
    finishers: Vec<bool>,
}

#[derive(Default)]
struct Planner {
    gateways: Vec<Gateway>,
    progress: Vec<Progress>,
    visits: Vec<Visit>,
    open: BinaryHeap<Reverse<u64>>,
}

/// The plan of a trip. There is none for one that may use a link, which overlays know nothing of.
pub(crate) fn plan(mesh: &mut Mesh, start: Place, goal: &Goal) -> Result<Option<Guide>> {
    let mut planner = Planner {
        gateways: Vec::with_capacity(1024),
        progress: Vec::with_capacity(1024),
        ..Planner::default()
    };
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
                let exits: SmallVec<[_; 4]> =
                    exits_of(mesh, node, &planner.gateways[first.clone()]).collect();
                exits
                    .into_iter()
                    .for_each(|(index, cost)| planner.relax(goal, first.start + index, NO_NODE, cost));
            }
            best = if local.cost() < best.0 { (local.cost(), NO_NODE) } else { best };
            continue;
        }
        planner.open.pop();
        let (gateway, before) = (planner.gateways[index as usize], planner.progress[index as usize].cost);
        if before < 0.0 {
            continue;
        }
        planner.progress[index as usize].cost = -1.0 - before;
        let (door, slot) = (&gateway.door, gateway.door.to.slot);
        if mesh.weight(door.to) == NEVER || mesh.way_weight(door.slot, door.way) == NEVER {
            continue;
        }
        mesh.clock.tick(3)?;
        let Some(next) = planner.visit(mesh, slot)? else { return Ok(None) };
        let cost = before + toll(mesh, door);
        if goal.touches(mesh, slot) && planner.may_finish(mesh, goal, door.to) {
            let total = cost + finish(mesh, gateway.arrival(mesh), goal, best.0 - cost)?;
            best = if total < best.0 { (total, index) } else { best };
        }
        let rows = planner.rows(mesh, &gateway, next.len());
        let row = rows.row(mesh, &gateway, &planner.gateways[next.clone()])?;
        for (onward, step) in next.zip(row).filter(|entry| entry.1 != Packed::NEVER) {
            planner.relax(goal, onward, index, cost + step.cost());
        }
    }
    Ok((best.0 < NEVER).then(|| Guide::new(start.point, planner.stages(mesh, best))))
}

/// The cost from a place to the goal inside its tile, if it is likely to be under `limit`.
fn finish(mesh: &mut Mesh, from: Place, goal: &Goal, limit: f64) -> Result<f64> {
    let mut search = Search::confined(from, goal);
    while f64::from(search.least()) < limit && search.step(mesh)?.is_some() {}
    Ok(search.cost())
}

/// Works out every row that leads out of a tile into a wanted one.
pub(crate) fn prepare(mesh: &mut Mesh, at: TileCoord, is_wanted: impl Fn(TileCoord) -> bool) -> Result<()> {
    let (mut planner, slot) = (Planner::default(), mesh.load(at)?);
    for index in planner.visit(mesh, slot)?.unwrap_or_default() {
        let gateway = planner.gateways[index];
        if mesh.weight(gateway.door.to) != NEVER
            && is_wanted(mesh.slot(gateway.door.to.slot).at)
            && let Some(next) = planner.visit(mesh, gateway.door.to.slot)?
        {
            planner
                .rows(mesh, &gateway, next.len())
                .row(mesh, &gateway, &planner.gateways[next])
                .map(drop)?;
        }
    }
    Ok(())
}

impl Planner {
    /// The gateways out of a tile, unless it has links or too many of them.
    fn visit(&mut self, mesh: &mut Mesh, slot: u32) -> Result<Option<Range<usize>>> {
        if let Some(known) = self.visits.get(slot as usize).and_then(|visit| visit.gateways.clone()) {
            return Ok(Some(known));
        }
        let first = self.gateways.len();
        gateways(mesh, slot, &mut self.gateways)?;
        let range = first..self.gateways.len();
        if range.len() > MOST_ENTRANCES || mesh.has_links && !mesh.link_ends(slot)?.is_empty() {
            return Ok(None);
        }
        self.progress.resize(range.end, Progress { cost: NEVER, parent: NO_NODE });
        self.visits.resize(mesh.slots.len(), Visit::default());
        self.visits[slot as usize].gateways = Some(range.clone());
        Ok(Some(range))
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

    fn rows(&mut self, mesh: &Mesh, gateway: &Gateway, width: usize) -> Arc<Rows> {
        let known = &mut self.visits[gateway.door.to.slot as usize].rows[gateway.door.way.side as usize];
        known.get_or_insert_with(|| Rows::behind(mesh, gateway, width)).clone()
    }

    #[inline]
    fn relax(&mut self, goal: &Goal, index: usize, parent: u32, cost: f64) {
        if cost < self.progress[index].cost {
            self.progress[index] = Progress { cost, parent };
            let estimate = (cost + OVERLAY_HASTE * goal.bound(self.gateways[index].point)) as f32;
            self.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | index as u64));
        }
    }

    fn stages(&self, mesh: &Mesh, (total, last): (f64, u32)) -> Vec<Stage> {
        let chain = std::iter::successors(Some(last), |&index| {
            self.progress.get(index as usize).map(|known| known.parent)
        });
        let stages = chain.take_while(|&index| index != NO_NODE).map(|index| {
            let Place { polygon, point, .. } = self.gateways[index as usize].arrival(mesh);
            let remaining = total + 1.0 + self.progress[index as usize].cost;
            Stage {
                component: mesh.component_of(polygon),
                point,
                y: mesh.height(polygon, point) as i32,
                remaining,
            }
        });
        let mut stages: Vec<Stage> = stages.collect();
        stages.reverse();
        stages
    }
}
