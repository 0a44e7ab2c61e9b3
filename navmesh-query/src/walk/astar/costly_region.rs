//! How far a place on dear ground is from any cheaper ground.
//!
//! The straight line takes all ground for the cheapest, so a search for a place in a lake would flood the land all
//! round. But every path to it ends with a wade from the nearest shore, and the bound may count that in.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use glam::Vec2;
use navmesh_build::units::{Side, UNIT};
use rustc_hash::FxBuildHasher;

use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, Place, PolygonRef};

/// A door with cheaper ground on only one side, in the coordinates of the tile that it leaves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shore {
    min: [i16; 2],
    max: [i16; 2],
    top: i32,
}

impl Shore {
    /// There is one if some but not all of the way through a door costs less than `weight`.
    fn at(mesh: &NavMesh, from: PolygonRef, portal: &WorldPortal, weight: f64) -> Option<Self> {
        let has_length = portal.traversal.depth > 0 || portal.traversal.is_climb();
        let (before, after) = (mesh.weight(from), mesh.weight(portal.to));
        let across = if has_length { mesh.traversal_cost(portal.slot, portal.traversal) } else { before };
        let (least, most) = (before.min(across).min(after), before.max(across).max(after));
        if least >= weight || most < weight || most == NEVER {
            return None;
        }
        let (a, b) = if portal.traversal.is_climb() {
            let stop = if mesh.polygon(from).is_climb_node() { from } else { portal.to };
            (mesh.climb_node_point(stop), portal.foot())
        } else {
            (portal.line().point(portal.low), portal.far_line().point(portal.high))
        };
        let origin = mesh.slot(from.slot).origin;
        let [min, max] =
            [a.min(b).floor(), a.max(b).ceil()].map(|at| (at - origin).to_array().map(|at| at as i16));
        Some(Self { min, max, top: mesh.polygon(from).high().max(mesh.polygon(portal.to).high()) })
    }

    /// Those inside a tile.
    fn all(mesh: &NavMesh, slot: u32, weight: f64) -> Arc<Box<[Self]>> {
        let (own, mut key) = (mesh.slot(slot), FxBuildHasher.build_hasher());
        key.write_u64(weight.to_bits().rotate_left(20));
        mesh.hash_costs(slot, &mut key);
        own.tile.memo(key.finish(), || {
            let mut list = Vec::new();
            for from in (0..own.tile.polygon_count() as u32).map(|index| PolygonRef { slot, index }) {
                let outgoing = mesh.inner_portals(from);
                let unlike =
                    outgoing.range.clone().filter(|&at| !outgoing.portals.packed(at).hints().is_alike());
                list.extend(
                    unlike.filter_map(|at| Self::at(mesh, from, &mesh.portal(outgoing.portal(at)), weight)),
                );
            }
            list.sort_unstable();
            list.dedup();
            let bytes = size_of_val(&list[..]);
            (list.into(), bytes)
        })
    }

    /// Those on a seam that has been joined.
    fn on_seam(mesh: &NavMesh, slot: u32, side: Side, weight: f64) -> impl Iterator<Item = Self> {
        let own = mesh.slot(slot);
        own.seams[side as usize].iter().flat_map(move |joined| {
            let portals = &joined.seam.portals;
            (0..portals.count()).filter(|&index| !portals.packed(index).hints().is_alike()).filter_map(
                move |index| {
                    let from = PolygonRef { slot, index: joined.seam.start_of(index) };
                    Self::at(mesh, from, &WorldPortal::on_seam(own, slot, joined, index), weight)
                },
            )
        })
    }
}

/// A place, as the shores of one tile are measured from it.
struct Lookout {
    point: Vec2,
    y: i32,
    /// The distance that a unit of height takes. This keeps the pools in the caves under a lake from counting.
    run: f32,
}

impl Lookout {
    fn nearest(&self, shores: impl Iterator<Item = Shore>) -> f64 {
        let squares = shores.map(|Shore { min, max, top }| {
            let [min, max] = [min, max].map(|corner| Vec2::from(corner.map(f32::from)));
            let climb = (self.y - top).max(0) as f32 * self.run;
            (min - self.point).max(self.point - max).max(Vec2::ZERO).length_squared().max(climb * climb)
        });
        squares.fold(f32::INFINITY, f32::min).sqrt().into()
    }
}

impl NavMesh {
    /// How far a path from a place stays on ground as dear as the place's, up to `limit`. With `forward` off, a
    /// path to it. A path is taken to rise by no more than a step, or fall by no more than a drop, in a block.
    pub fn offshore(&mut self, place: Place, forward: bool, mut limit: f64) -> Result<f64> {
        let (point, weight, body) = (place.point, self.weight(place.polygon), self.context.rules.body);
        let (y, steepest) = ((place.position.y * SCALE) as i32, if forward { body.drop } else { body.step });
        let run = UNIT as f32 / steepest.max(UNIT) as f32;
        // A door may end this far outside the tile that it starts in.
        let overhang = f64::from(body.longest_crossing());
        let gap = |area: Area| area.distance(point) - overhang;
        let mut tiles: Vec<_> =
            Area::around(point, limit + overhang).tiles().map(|at| (gap(Area::of_tile(at)), at)).collect();
        tiles.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (distance, at) in tiles {
            if distance >= limit {
                break;
            }
            let slot = self.load(at)?;
            self.context.budget.tick(4)?;
            let lookout = Lookout { point: (point - self.slot(slot).origin).as_vec2(), y, run };
            limit = limit.min(lookout.nearest(Shore::all(self, slot, weight).iter().copied()));
            if self.has_links {
                limit = self
                    .link_ends(slot)?
                    .iter()
                    .map(|end| end.place.point.distance(point))
                    .fold(limit, f64::min);
            }
            for side in Side::ALL {
                if self.slot(slot).tile.exit_sides & side.bit() != 0
                    && gap(Area::of_tile(at).side(side)) < limit
                {
                    self.join(slot, side.bit())?;
                    limit = limit.min(lookout.nearest(Shore::on_seam(self, slot, side, weight)));
                }
            }
        }
        Ok(limit)
    }
}
