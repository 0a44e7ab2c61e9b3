//! A random reachable standing place, uniform by area.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::reachability::Reachability;
use super::start::Start;
use crate::api::error::Result;
use crate::api::request::Scatter;
use crate::context::costs::NEVER;
use crate::context::rules::{in_range, position};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::{NavMesh, PolygonRef};

/// The widest radius that the library takes, in blocks.
pub(crate) const WIDEST: f64 = 1024.0;
/// Draws between two sweeps of the places that have turned out to be cut off.
const DRAWS: usize = 32;
const SWEEPS: usize = 256;

/// The part of a polygon that may lie inside the ball.
struct Lot {
    polygon: PolygonRef,
    area: Area,
}

pub(crate) fn random_point(mesh: &mut NavMesh, scatter: &Scatter) -> Result<Option<DVec3>> {
    let (from, radius) = (position("from", scatter.from)?, in_range("radius", scatter.radius, 0.0, WIDEST)?);
    let Some(start) = Start::at(mesh, from)?.filter(|start| !start.is_trapped(mesh)) else { return Ok(None) };
    let directions: &[bool] = if scatter.returnable { &[true, false] } else { &[true] };
    let mut reaches: Vec<_> = directions
        .iter()
        .map(|&forward| Reachability::new(mesh, start.place, forward, start.place.point))
        .collect();
    let mut lots = lots_near(mesh, from * SCALE, radius * SCALE)?;
    let mut random = Pcg64Mcg::seed_from_u64(scatter.seed);
    for _ in 0..SWEEPS {
        mesh.context.budget.tick(lots.len() / 8)?;
        lots.retain(|lot| !reaches.iter_mut().any(|reach| reach.rules_out(mesh, lot.polygon)));
        let sizes = lots.iter().map(|lot| (lot.area.max - lot.area.min).element_product());
        let ends: Vec<f64> = sizes
            .scan(0.0, |sum, size| {
                *sum += size;
                Some(*sum)
            })
            .collect();
        let Some(&total) = ends.last() else { break };
        'draw: for _ in 0..DRAWS {
            let ticket = random.random::<f64>() * total;
            let lot = &lots[ends.partition_point(|&end| end < ticket)];
            let point =
                lot.area.min + (lot.area.max - lot.area.min) * DVec2::new(random.random(), random.random());
            let place = mesh.place(lot.polygon, mesh.area(lot.polygon).nearest_inside(point))?;
            if place.position.distance(from) > radius {
                continue;
            }
            for reach in &mut reaches {
                if !reach.joins(mesh, lot.polygon)? {
                    continue 'draw;
                }
            }
            return Ok(Some(place.position));
        }
    }
    // Next to no area qualifies.
    Ok(Some(start.place.position).filter(|place| place.distance(from) <= radius))
}

fn lots_near(mesh: &mut NavMesh, centre: DVec3, radius: f64) -> Result<Vec<Lot>> {
    let (square, mut lots) = (Area::around(centre.xz(), radius), Vec::new());
    let heights = (centre.y - radius).floor() as i32..=(centre.y + radius).ceil() as i32;
    for at in square.tiles().filter(|&at| Area::of_tile(at).distance(centre.xz()) <= radius) {
        let slot = mesh.load(at)?;
        let (origin, tile) = (mesh.slot(slot).origin, &mesh.slot(slot).tile);
        for polygon in
            tile.polygons_in(square.local(origin), heights.clone()).map(|index| PolygonRef { slot, index })
        {
            let (bounds, area) = (mesh.polygon(polygon), mesh.area(polygon));
            let rise = centre.y.clamp(bounds.low.into(), bounds.high().into()) - centre.y;
            let disc = Area::around(centre.xz(), (radius * radius - rise * rise).max(0.0).sqrt());
            let area = Area { min: area.min.max(disc.min), max: area.max.min(disc.max) };
            if area.min.cmplt(area.max).all()
                && mesh.least_distance(polygon, centre) < radius
                && mesh.weight(polygon) != NEVER
            {
                lots.push(Lot { polygon, area });
            }
        }
    }
    Ok(lots)
}
