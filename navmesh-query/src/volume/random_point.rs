//! A random reachable place, uniform by volume. For a swimmer the ground counts as a layer one block deep.

use glam::DVec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::astar::Search;
use super::nav_volume::{Cell, Space, Spot};
use super::node::Aim;
use super::reverse_flood::contest;
use crate::api::error::Result;
use crate::api::request::Scatter;
use crate::context::rules::{in_range, position};
use crate::geometry::aabb::Aabb;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;
use crate::walk::random_point::WIDEST;

/// Draws from the whole ball before the start's own surroundings are measured, and draws in all.
const BLIND_DRAWS: usize = 64;
const DRAWS: usize = 8192;
/// The most cells of surroundings that count as closed.
const SURROUNDINGS: usize = 8192;

pub(crate) fn random_point(mesh: &mut NavMesh, scatter: &Scatter) -> Result<Option<DVec3>> {
    let (from, radius) = (position("from", scatter.from)?, in_range("radius", scatter.radius, 0.0, WIDEST)?);
    let space = &mut Space::new(mesh, from, LoadPolicy::Build);
    let centre = from - space.origin;
    let Some(start) = space.resolve(centre)? else { return Ok(None) };
    space.pardon(start.cell);
    let mut ball = Aabb::point(centre).grown(DVec3::splat(radius));
    ball.max.y += f64::from(u8::from(space.swims()));
    let (mut random, mut cut_off) = (Pcg64Mcg::seed_from_u64(scatter.seed), FxHashSet::default());
    let mut lots = vec![(1.0, ball, None)];
    for draw in 0..DRAWS {
        space.mesh.context.budget.tick(2)?;
        if draw == BLIND_DRAWS {
            lots = space.closed_surroundings(start, ball)?.unwrap_or(lots);
        }
        let Some(&(total, ..)) = lots.last() else { break };
        let ticket = random.random::<f64>() * total;
        let (_, lot, owner) = lots[lots.partition_point(|lot| lot.0 < ticket)];
        let point = lot.min + (lot.max - lot.min) * DVec3::from(random.random::<[f64; 3]>());
        let Some(spot) = space.spot_at(point)? else { continue };
        if spot.point.distance(centre) > radius
            || owner.is_some_and(|owner| owner != spot.cell)
            || space.forbids(spot.cell)
            || cut_off.contains(&spot.cell)
        {
            continue;
        }
        let (search, flood) = contest(space, start, &[Aim::at(spot, 0)])?;
        if search.best.is_none() {
            cut_off.extend(flood.into_iter().filter(|flood| flood.is_exhausted).flat_map(|flood| flood.seen));
        } else if !(scatter.returnable && space.swims())
            || contest(space, spot, &[Aim::at(start, 0)])?.0.best.is_some()
        {
            return Ok(Some(spot.point + space.origin));
        }
        cut_off.insert(spot.cell);
    }
    // Next to no room qualifies.
    Ok((start.point.distance(centre) <= radius && !space.forbids(start.cell))
        .then_some(start.point + space.origin))
}

/// A running total of volume, a box to draw from, and the cell that a draw must be in.
type Lot = (f64, Aabb, Option<Cell>);

impl Space<'_> {
    fn spot_at(&mut self, point: DVec3) -> Result<Option<Spot>> {
        if let Some(&nook) = self.nooks_in(Aabb::point(point))?.first() {
            return Ok(Some(Spot { cell: Cell::Open(nook), point }));
        }
        let (feet, origin) = (point + self.origin, self.origin);
        let below =
            if self.swims() { self.mesh.places_between(feet - DVec3::Y, feet.y)? } else { Vec::new() };
        Ok(below
            .first()
            .map(|place| Spot { cell: Cell::Ground(place.polygon), point: place.position - origin }))
    }

    /// All that can be reached inside a box, if little can be reached at all.
    fn closed_surroundings(&mut self, start: Spot, ball: Aabb) -> Result<Option<Vec<Lot>>> {
        let nowhere = Aim { cell: None, radius: -1.0, ..Aim::at(start, 0) };
        let mut search = Search::new(self, start, &[nowhere]);
        while search.steps < SURROUNDINGS && search.step(self)? {}
        let mut total = 0.0;
        let lots = search.cells(self).filter_map(|cell| {
            let mut lot = self.extent(cell);
            lot.max.y += if matches!(cell, Cell::Ground(_)) { 1.0 } else { 0.0 };
            let lot = Some(lot.shared(ball)).filter(|lot| !lot.is_empty())?;
            total += (lot.max - lot.min).element_product();
            Some((total, lot, Some(cell)))
        });
        Ok(search.is_exhausted().then(|| lots.collect()))
    }
}
