//! How far a place on costly ground is from any cheaper ground. This sharpens the heuristic.
//!
//! The straight-line heuristic takes all ground for the cheapest, so a search for a place in a costly lake would flood
//! the land all round. But every path to it ends with a wade from the nearest shore, and h may count that in.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use glam::Vec2;
use navmesh_build::units::{Side, UNIT};
use navmesh_build::{Charge, MemoKey};
use rustc_hash::FxBuildHasher;

use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::direction::Direction;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// How far every path from a place, or backward to it, stays on ground that is as costly as the place's, up to `limit`.
///
/// A path is taken to rise by no more than a step, or fall by no more than a drop, in a block.
pub(crate) fn distance_to_cheaper(
    mesh: &mut NavMesh,
    place: Place,
    direction: Direction,
    limit: f64,
) -> Result<f64> {
    let body = mesh.context.rules.body;
    let unit_cost = mesh.unit_cost(place.polygon);
    // Only a boundary below the place is further for its height: a path falls to it, or climbs from it.
    let steepest = match direction {
        Direction::Forward => body.drop,
        Direction::Backward => body.step,
    };
    let run_per_rise = UNIT as f32 / steepest.max(UNIT) as f32;
    let y = (place.position.y * SCALE) as i32;

    // A portal may end this far outside the cluster that it starts in.
    let overhang = f64::from(body.longest_crossing());
    let least_distance = |area: Area| area.distance(place.point) - overhang;
    let in_range = Area::around(place.point, limit + overhang).clusters();
    let mut clusters: Vec<_> = in_range.map(|at| (least_distance(Area::of_cluster(at)), at)).collect();
    clusters.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let mut nearest = limit;
    for (distance, at) in clusters {
        if distance >= nearest {
            break;
        }
        let slot = mesh.load(at)?;
        mesh.context.budget.tick(4)?;
        let local =
            LocalPlace { point: (place.point - mesh.loaded_cluster(slot).origin).as_vec2(), y, run_per_rise };
        nearest = nearest
            .min(local.distance_to(Boundary::inside_cluster(mesh, slot, unit_cost).list.iter().copied()));
        // An off-mesh link may lead to any ground.
        if mesh.has_links {
            let ends = mesh.link_ends(slot)?.iter();
            nearest = ends.map(|end| end.place.point.distance(place.point)).fold(nearest, f64::min);
        }
        for side in Side::ALL {
            if mesh.loaded_cluster(slot).cluster.exit_sides & side.bit() != 0
                && least_distance(Area::of_cluster(at).side(side)) < nearest
            {
                mesh.join(slot, side.bit())?;
                nearest = nearest.min(local.distance_to(Boundary::on_seam(mesh, slot, side, unit_cost)));
            }
        }
    }
    Ok(nearest)
}

/// A piece of the costly region's boundary: the bounds of a portal with cheaper ground on only one side, in the
/// coordinates of the cluster that it leaves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Boundary {
    min: [i16; 2],
    max: [i16; 2],
    /// The greatest height of its two polygons.
    top: i32,
}

struct Boundaries {
    list: Box<[Boundary]>,
    _charge: Charge,
}

impl Boundary {
    /// A portal is one if some but not all of a path through it costs less than `unit_cost`.
    fn at(mesh: &NavMesh, from: PolygonRef, portal: &WorldPortal, unit_cost: f64) -> Option<Self> {
        let has_length = portal.traversal.depth > 0 || portal.traversal.is_point();
        let (before, after) = (mesh.unit_cost(from), mesh.unit_cost(portal.to));
        let across = if has_length { mesh.traversal_cost(portal.slot, portal.traversal) } else { before };
        let least = before.min(across).min(after);
        let most = before.max(across).max(after);
        if least >= unit_cost || most < unit_cost || most == NEVER {
            return None;
        }
        let [a, b] = if portal.traversal.is_point() {
            let climb_node = if mesh.polygon(from).is_climb_node() { from } else { portal.to };
            [mesh.climb_node_point(climb_node), portal.foot()]
        } else {
            [portal.line().point(portal.low), portal.far_line().point(portal.high)]
        };
        let origin = mesh.loaded_cluster(from.slot).origin;
        let [min, max] =
            [a.min(b).floor(), a.max(b).ceil()].map(|at| (at - origin).to_array().map(|at| at as i16));
        Some(Self { min, max, top: mesh.polygon(from).high().max(mesh.polygon(portal.to).high()) })
    }

    /// Those among a cluster's inner portals. They are cached with the cluster.
    fn inside_cluster(mesh: &NavMesh, slot: u32, unit_cost: f64) -> Arc<Boundaries> {
        let mut key = FxBuildHasher.build_hasher();
        key.write_u64(unit_cost.to_bits().rotate_left(20));
        mesh.hash_costs(slot, &mut key);
        let cluster = &mesh.loaded_cluster(slot).cluster;
        cluster.memo(MemoKey { purpose: key.finish(), version: 0 }, mesh.loader.started, |charge| {
            let mut list = Vec::new();
            for from in (0..cluster.polygon_count() as u32).map(|index| PolygonRef { slot, index }) {
                let outgoing = mesh.inner_portals(from);
                let changes =
                    outgoing.range.clone().filter(|&at| !outgoing.portals.packed(at).hints().is_alike());
                list.extend(
                    changes
                        .filter_map(|at| Self::at(mesh, from, &mesh.portal(outgoing.portal(at)), unit_cost)),
                );
            }
            list.sort_unstable();
            list.dedup();
            charge.add(size_of_val(&list[..]));
            Boundaries { list: list.into(), _charge: charge }
        })
    }

    /// Those on a seam that has been joined.
    fn on_seam(mesh: &NavMesh, slot: u32, side: Side, unit_cost: f64) -> impl Iterator<Item = Self> {
        let loaded = mesh.loaded_cluster(slot);
        loaded.seams[side as usize].iter().flat_map(move |joined| {
            let portals = &joined.seam.portals;
            let changes = (0..portals.count()).filter(|&index| !portals.packed(index).hints().is_alike());
            changes.filter_map(move |index| {
                let from = PolygonRef { slot, index: joined.seam.start_of(index) };
                Self::at(mesh, from, &WorldPortal::on_seam(loaded, slot, joined, index), unit_cost)
            })
        })
    }
}

/// A place in the coordinates of one cluster.
struct LocalPlace {
    point: Vec2,
    y: i32,
    /// The least horizontal distance that a unit of height takes. This keeps the pools in the caves under a lake from
    /// counting as its shore.
    run_per_rise: f32,
}

impl LocalPlace {
    /// The distance to the nearest of some boundaries.
    fn distance_to(&self, boundaries: impl Iterator<Item = Boundary>) -> f64 {
        let squares = boundaries.map(|Boundary { min, max, top }| {
            let [min, max] = [min, max].map(|corner| Vec2::from(corner.map(f32::from)));
            let run = (self.y - top).max(0) as f32 * self.run_per_rise;
            (min - self.point).max(self.point - max).max(Vec2::ZERO).length_squared().max(run * run)
        });
        squares.fold(f32::INFINITY, f32::min).sqrt().into()
    }
}
