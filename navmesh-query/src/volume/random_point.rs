//! A random reachable place, uniform by volume, by rejection sampling. For a swimmer the ground counts as a layer one
//! block deep.

use glam::DVec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::astar::Search;
use super::cell::{Cell, Goal, Location};
use super::nav_volume::NavVolume;
use super::reverse_flood::search_both_ways;
use crate::api::error::Result;
use crate::api::request::Scatter;
use crate::context::rules::{in_range, position};
use crate::geometry::aabb::Aabb;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;
use crate::walk::random_point::MAX_RADIUS;

const MAX_DRAWS: usize = 8192;
/// After so many rejected draws, the start may be in a small enclosure, and it pays to find out.
const BLIND_DRAWS: usize = 64;
/// The most cells that count as an enclosure.
const MAX_ENCLOSURE_CELLS: usize = 8192;
/// In blocks.
const GROUND_DEPTH: f64 = 1.0;

/// A box to draw points from.
#[derive(Clone, Copy)]
struct Region {
    bounds: Aabb,
    /// The cell that a draw must be in, so that overlapping regions count no place twice.
    cell: Option<Cell>,
    /// The weight of this region and all before it.
    cumulative_weight: f64,
}

pub(crate) fn random_point(mesh: &mut NavMesh, scatter: &Scatter) -> Result<Option<DVec3>> {
    let from = position("from", scatter.from)?;
    let radius = in_range("radius", scatter.radius, 0.0, MAX_RADIUS)?;
    let volume = &mut NavVolume::new(mesh, from, LoadPolicy::Build);
    let Some(start) = volume.locate_start(from)? else { return Ok(None) };
    let centre = from - volume.origin;
    let mut bounds = Aabb::point(centre).grown(DVec3::splat(radius));
    bounds.max.y += if volume.walks() { GROUND_DEPTH } else { 0.0 };
    // A flight can always be flown back.
    let must_check_return = scatter.returnable && volume.walks();

    let mut random = Pcg64Mcg::seed_from_u64(scatter.seed);
    let mut rejected = FxHashSet::default();
    let mut regions = vec![Region { bounds, cell: None, cumulative_weight: 1.0 }];
    for draw in 0..MAX_DRAWS {
        volume.mesh.context.budget.tick(2)?;
        if draw == BLIND_DRAWS {
            regions = volume.enclosure(start, bounds)?.unwrap_or(regions);
        }
        let Some(last) = regions.last() else { break };
        let weight = random.random::<f64>() * last.cumulative_weight;
        let region = regions[regions.partition_point(|region| region.cumulative_weight < weight)];
        let Aabb { min, max } = region.bounds;
        let point = min + (max - min) * DVec3::from(random.random::<[f64; 3]>());
        let Some(drawn) = volume.location_of_draw(point)? else { continue };
        if drawn.point.distance(centre) > radius
            || region.cell.is_some_and(|cell| cell != drawn.cell)
            || volume.forbids(drawn.cell)
            || rejected.contains(&drawn.cell)
        {
            continue;
        }
        let there = search_both_ways(volume, start, &[Goal::at(drawn, 0)])?;
        if !there.forward.has_arrived() {
            rejected.extend(
                there.flood.into_iter().filter(|flood| flood.is_exhausted).flat_map(|flood| flood.seen),
            );
        } else if !must_check_return
            || search_both_ways(volume, drawn, &[Goal::at(start, 0)])?.forward.has_arrived()
        {
            return Ok(Some(drawn.point + volume.origin));
        }
        rejected.insert(drawn.cell);
    }
    // Next to no space qualifies, so only the start is left.
    let qualifies = start.point.distance(centre) <= radius && !volume.forbids(start.cell);
    Ok(qualifies.then_some(start.point + volume.origin))
}

impl NavVolume<'_> {
    /// The point itself if it is free, or else a swimmer's standing place just below it.
    fn location_of_draw(&mut self, point: DVec3) -> Result<Option<Location>> {
        if let Some(&free_box) = self.boxes_in(Aabb::point(point))?.first() {
            return Ok(Some(Location { cell: Cell::Free(free_box), point }));
        }
        if !self.walks() {
            return Ok(None);
        }
        let feet = point + self.origin;
        let below = self.mesh.places_between(feet - DVec3::Y * GROUND_DEPTH, feet.y)?;
        Ok(below
            .first()
            .map(|place| Location { cell: Cell::Ground(place.polygon), point: place.position - self.origin }))
    }

    /// All that can be reached inside a box, weighted by volume, if little can be reached at all.
    fn enclosure(&mut self, start: Location, within: Aabb) -> Result<Option<Vec<Region>>> {
        // No point satisfies a negative radius, so the search floods.
        let nowhere = Goal { radius: -1.0, ..Goal::point(start.point, 0) };
        let mut search = Search::new(self, start, &[nowhere]);
        while search.expansions < MAX_ENCLOSURE_CELLS && search.step(self)? {}
        let mut cumulative_weight = 0.0;
        let regions = search.seen_cells(self).filter_map(|cell| {
            let mut bounds = self.cell_bounds(cell);
            bounds.max.y += if cell.is_ground() { GROUND_DEPTH } else { 0.0 };
            let bounds = Some(bounds.intersection(within)).filter(|bounds| !bounds.is_empty())?;
            cumulative_weight += (bounds.max - bounds.min).element_product();
            Some(Region { bounds, cell: Some(cell), cumulative_weight })
        });
        Ok(search.is_exhausted().then(|| regions.collect()))
    }
}
