//! A random reachable standing place within a radius, uniform by area, as Detour's `findRandomPointAroundCircle`.
//!
//! This is rejection sampling. A polygon is drawn by its area and then a point in it, which is rejected if it lies
//! outside the radius or cannot be reached.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::reachability::{Reachability, is_connected_to_all};
use super::start::Start;
use crate::api::error::Result;
use crate::api::request::Scatter;
use crate::context::costs::NEVER;
use crate::context::rules::{in_range, position};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::direction::Direction;
use crate::navmesh::{NavMesh, PolygonRef};

/// The widest radius that the library takes, in blocks.
pub(crate) const MAX_RADIUS: f64 = 1024.0;
/// Each round first drops the candidates that have turned out to be cut off, and then draws.
const ROUNDS: usize = 256;
const DRAWS_PER_ROUND: usize = 32;

/// The part of a polygon that may lie within the radius.
struct Candidate {
    polygon: PolygonRef,
    area: Area,
}

pub(crate) fn random_point(mesh: &mut NavMesh, scatter: &Scatter) -> Result<Option<DVec3>> {
    let from = position("from", scatter.from)?;
    let radius = in_range("radius", scatter.radius, 0.0, MAX_RADIUS)?;
    let Some(start) = Start::at(mesh, from)?.filter(|start| !start.is_trapped(mesh)) else { return Ok(None) };
    let reach = |direction| Reachability::new(mesh, start.place, direction, start.place.point);
    let mut reaches = vec![reach(Direction::Forward)];
    if scatter.returnable {
        reaches.push(reach(Direction::Backward));
    }
    let mut candidates = candidates_near(mesh, from * SCALE, radius * SCALE)?;
    let mut random = Pcg64Mcg::seed_from_u64(scatter.seed);
    for _ in 0..ROUNDS {
        mesh.context.budget.tick(candidates.len() / 8)?;
        candidates
            .retain(|candidate| !reaches.iter_mut().any(|reach| reach.rules_out(mesh, candidate.polygon)));
        let cumulative = cumulative_areas(&candidates);
        let Some(&total) = cumulative.last() else { break };
        for _ in 0..DRAWS_PER_ROUND {
            let drawn = random.random::<f64>() * total;
            let Candidate { polygon, area } = candidates[cumulative.partition_point(|&sum| sum < drawn)];
            let point = area.min + (area.max - area.min) * DVec2::new(random.random(), random.random());
            let place = mesh.place(polygon, mesh.area(polygon).nearest_inside(point))?;
            if place.position.distance(from) <= radius && is_connected_to_all(mesh, &mut reaches, polygon)? {
                return Ok(Some(place.position));
            }
        }
    }
    // Next to no area qualifies.
    Ok(Some(start.place.position).filter(|place| place.distance(from) <= radius && !start.is_on_node(mesh)))
}

/// For each candidate, its area plus those of all before it.
fn cumulative_areas(candidates: &[Candidate]) -> Vec<f64> {
    let mut sum = 0.0;
    let add = |Candidate { area, .. }: &Candidate| {
        sum += (area.max - area.min).element_product();
        sum
    };
    candidates.iter().map(add).collect()
}

/// The polygons that touch a ball and are not forbidden. In units.
fn candidates_near(mesh: &mut NavMesh, centre: DVec3, radius: f64) -> Result<Vec<Candidate>> {
    let square = Area::around(centre.xz(), radius);
    let heights = (centre.y - radius).floor() as i32..=(centre.y + radius).ceil() as i32;
    let mut candidates = Vec::new();
    for at in square.clusters().filter(|&at| Area::of_cluster(at).distance(centre.xz()) <= radius) {
        let slot = mesh.load(at)?;
        let loaded = mesh.loaded_cluster(slot);
        loaded.cluster.for_each_polygon_in(square.local(loaded.origin), heights.clone(), |index| {
            let polygon = PolygonRef { slot, index };
            // Clip it to the square round the ball's widest disc among its heights.
            let bounds = mesh.polygon(polygon);
            let rise = centre.y.clamp(bounds.low.into(), bounds.high().into()) - centre.y;
            let disc = Area::around(centre.xz(), (radius * radius - rise * rise).max(0.0).sqrt());
            let whole = mesh.area(polygon);
            let area = Area { min: whole.min.max(disc.min), max: whole.max.min(disc.max) };
            if area.min.cmplt(area.max).all()
                && mesh.least_distance(polygon, centre) < radius
                && mesh.unit_cost(polygon) != NEVER
            {
                candidates.push(Candidate { polygon, area });
            }
        });
    }
    Ok(candidates)
}
