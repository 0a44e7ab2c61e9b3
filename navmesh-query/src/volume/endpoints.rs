//! What a position means to a flyer or a swimmer, and the nearest that it can get to one.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};
use navmesh_world::MissingChunks;
use navmesh_world::internal::{BlockBox, ChunkCoord};
use rustc_hash::FxHashSet;

use super::astar::{Arrival, Search};
use super::nav_volume::{Cell, Space, Spot, section_bounds, sections};
use super::node::Aim;
use super::reverse_flood::contest;
use super::section::SIDE;
use crate::api::error::Result;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;

/// A position this near to a nook on the ground plan is in the open: nooks keep that far from walls.
pub(super) const BESIDE: f64 = 0.501 / SCALE;
/// How far from a target the closest place is looked for.
const NEAR: f64 = 64.0;
/// A search for a place further off than that ends after so many steps that got no nearer.
const STALE: usize = 4096;

impl Space<'_> {
    pub fn radius(&self) -> f64 {
        f64::from(self.mesh.context.rules.body.radius) / SCALE
    }

    /// The nearest place in the open within the reach of an end, or for a swimmer, a nearer standing place.
    pub fn resolve(&mut self, point: DVec3) -> Result<Option<Spot>> {
        let around = self.nooks_in(Aabb::point(point).grown(DVec3::splat(1e-9)))?;
        let inside = around.iter().map(|&nook| Cell::Open(nook)).min_by_key(|&cell| self.forbids(cell));
        if let Some(mut cell) = inside {
            // Labels reach as far beyond a block as walls do, so a body that only touches it is not in them.
            if self.forbids(cell) {
                let beside = self.nooks_in(Aabb::point(point).grown(DVec3::new(BESIDE, 1e-9, BESIDE)))?;
                cell = beside.into_iter().map(Cell::Open).find(|&cell| !self.forbids(cell)).unwrap_or(cell);
            }
            return Ok(Some(Spot { cell, point: self.nearest(cell, point) }));
        }
        let across = self.radius() + 1.0;
        let reach = Aabb {
            min: point - DVec3::new(across, 4.0, across),
            max: point + DVec3::new(across, 2.0, across),
        };
        let cells = self.nooks_in(reach)?.into_iter().map(Cell::Open);
        let mut spots: Vec<Spot> =
            cells.map(|cell| Spot { cell, point: self.nearest(cell, point) }).collect();
        spots.retain(|spot| spot.point.xz().distance(point.xz()) <= across);
        if self.swims()
            && let Some(place) = self.mesh.resolve(point + self.origin)?
        {
            let place = self.mesh.firm_place(place)?.unwrap_or(place);
            spots.insert(0, Spot { cell: Cell::Ground(place.polygon), point: place.position - self.origin });
        }
        spots.sort_by(|a, b| a.point.distance(point).total_cmp(&b.point.distance(point)));
        for spot in spots {
            let (from, to, mesh) = (point + self.origin, spot.point + self.origin, &mut *self.mesh);
            if matches!(spot.cell, Cell::Ground(_))
                || mesh.context.blocks.is_open_between(from, to, &mut mesh.context.budget)?
            {
                return Ok(Some(spot));
            }
        }
        Ok(None)
    }

    /// The unsent chunks that touch the body somewhere in these cells.
    pub fn unsent_beside(&mut self, cells: &[Cell]) -> Result<BTreeSet<ChunkCoord>> {
        let (mut near, mut unsent) = (BTreeSet::new(), BTreeSet::new());
        if self.mesh.context.world.missing_chunks() == MissingChunks::Air {
            return Ok(unsent);
        }
        self.mesh.context.budget.tick(cells.len())?;
        for &cell in cells {
            let step = if matches!(cell, Cell::Ground(_)) { self.radius().max(1.0) } else { 0.0 };
            let bounds = self.extent(cell).grown(DVec3::splat(self.radius() + step + 2.0 * BESIDE));
            near.extend(BlockBox::around(bounds.min + self.origin, bounds.max + self.origin).chunks());
        }
        for at in near {
            if self.mesh.context.blocks.chunk(at, &self.mesh.context.budget)?.is_none() {
                unsent.insert(at);
            }
        }
        Ok(unsent)
    }

    /// A search that ends at the reachable place nearest to a target. `sealed` cells cannot be reached.
    pub fn closest(
        &mut self,
        start: Spot,
        targets: &[Aim],
        mut sealed: FxHashSet<Cell>,
    ) -> Result<(Search, Arrival)> {
        let mut best: Option<(f64, Search, Arrival)> = None;
        for target in targets {
            let limit = best.as_ref().map_or(NEAR, |best| best.0);
            let around = sections(Aabb::point(target.point).grown(DVec3::splat(limit)));
            let mut rooms: Vec<(f64, Aabb)> =
                around.map(section_bounds).map(|room| (room.distance(target.point), room)).collect();
            self.mesh.context.budget.tick(rooms.len())?;
            rooms.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut spots: Vec<(f64, Spot)> = Vec::new();
            loop {
                let [room, spot] = [rooms.last().map(|room| room.0), spots.last().map(|spot| spot.0)]
                    .map(|next| next.unwrap_or(f64::INFINITY));
                if room.min(spot) >= limit {
                    break;
                } else if room < spot
                    && let Some((_, room)) = rooms.pop()
                {
                    for cell in self.cells_in(room)? {
                        let point = self.nearest(cell, target.point);
                        spots.push((point.distance(target.point), Spot { cell, point }));
                    }
                    spots.retain(|(_, spot)| !self.forbids(spot.cell) && !sealed.contains(&spot.cell));
                    spots.sort_by(|a, b| b.0.total_cmp(&a.0));
                } else if let Some((distance, spot)) =
                    spots.pop().filter(|(_, spot)| !sealed.contains(&spot.cell))
                {
                    let (search, flood) = contest(self, start, &[Aim::at(spot, target.target)])?;
                    if let Some(arrival) = search.best {
                        best = Some((distance, search, arrival));
                        break;
                    } else if search.is_exhausted() {
                        let arrival = search.nearest(self, targets);
                        return Ok((search, arrival));
                    }
                    sealed.extend(flood.into_iter().flat_map(|flood| flood.seen));
                }
            }
        }
        match best {
            Some((_, search, arrival)) => Ok((search, arrival)),
            None => self.towards(start, targets),
        }
    }

    /// Heads for the targets for as long as that gets any nearer.
    pub fn towards(&mut self, start: Spot, targets: &[Aim]) -> Result<(Search, Arrival)> {
        let (mut search, mut least) = (Search::new(self, start, targets), f64::INFINITY);
        search.rush();
        while search.step(self)? {
            if search.steps.is_multiple_of(STALE) {
                self.mesh.context.budget.tick(search.steps * targets.len() / 8)?;
                let arrival = search.nearest(self, targets);
                let distance = arrival.point.distance(arrival.aim.point);
                if distance > std::mem::replace(&mut least, distance) - SIDE {
                    break;
                }
            }
        }
        let arrival = search.nearest(self, targets);
        Ok((search, arrival))
    }
}
