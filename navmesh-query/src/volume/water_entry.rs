//! Where a swimmer changes between the ground and the water.

use glam::DVec3;
use navmesh_build::units::CLEARANCE;

use super::nav_volume::{Cell, NookRef, Space};
use super::section::DRAUGHT;
use crate::api::error::Result;
use crate::collision::colliders::Kind;
use crate::collision::walk::BodySweep;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::PolygonRef;

/// The highest bank, above the highest feet in the water.
const BANK: f64 = 1.0 + DRAUGHT + 1e-6;
/// How much further than the radius the water may be from a standing place.
const GAP: f64 = 0.1;

/// A standing place, and the place in the water that is level with it or below it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shore {
    pub land: DVec3,
    pub water: DVec3,
}

impl Shore {
    /// The body rises to here before it moves on to the bank.
    pub fn elbow(self) -> DVec3 {
        self.water.with_y(self.land.y.max(self.water.y))
    }
}

impl Space<'_> {
    pub fn ground_bounds(&self, polygon: PolygonRef) -> Aabb {
        let [min, max] = self.mesh.extent(polygon).map(|corner| corner - self.origin);
        Aabb { min, max }
    }

    pub fn ground_in(&mut self, bounds: Aabb) -> Result<Vec<PolygonRef>> {
        self.mesh.floors_in(bounds.min + self.origin, bounds.max + self.origin)
    }

    /// A box grown to take in the banks of its water, or with `sign` negative, the water of its banks.
    fn shore_reach(&self, bounds: Aabb, sign: f64) -> Aabb {
        let gap = f64::from(self.mesh.context.rules.body.radius) / SCALE + GAP;
        let (wide, rise) = (bounds.grown(DVec3::new(gap, 1e-6, gap)), DVec3::Y * BANK * sign);
        Aabb { min: wide.min.min(wide.min + rise), max: wide.max.max(wide.max + rise) }
    }

    /// The polygons and nooks, one of them `cell`, that may have a shore between them.
    pub fn waterside(&mut self, cell: Cell) -> Result<Vec<(PolygonRef, NookRef)>> {
        Ok(match cell {
            Cell::Open(nook) => {
                let polygons = self.ground_in(self.shore_reach(self.bounds(nook), 1.0))?;
                polygons.into_iter().map(|polygon| (polygon, nook)).collect()
            }
            Cell::Ground(polygon) => {
                let nooks = self.nooks_in(self.shore_reach(self.ground_bounds(polygon), -1.0))?;
                nooks.into_iter().map(|nook| (polygon, nook)).collect()
            }
        })
    }

    /// The level parts of a polygon that are within reach of a nook.
    pub fn banks(&self, polygon: PolygonRef, nook: NookRef) -> impl Iterator<Item = Aabb> {
        let (reach, inset) =
            (self.shore_reach(self.bounds(nook), 1.0), DVec3::new(1.0, 0.0, 1.0) * CLEARANCE / SCALE);
        let levels = self
            .mesh
            .levels(polygon)
            .map(|[min, max]| Aabb { min: min - self.origin, max: max - self.origin });
        levels.map(move |level| level.grown(-inset).shared(reach)).filter(|bank| !bank.is_empty())
    }

    /// The shores to try between a polygon and a nook, the best for a trip from `a` to `b` first.
    pub fn shores(&self, polygon: PolygonRef, nook: NookRef, a: DVec3, b: DVec3) -> Vec<Shore> {
        let water = self.bounds(nook);
        let mut shores = Vec::new();
        for bank in self.banks(polygon, nook) {
            // Right at the water's edge, where the bank has one.
            let edge = Aabb { min: bank.nearest(water.min), max: bank.nearest(water.max) };
            let level = |point: DVec3| point.with_y(bank.min.y + 1.0);
            let lands = [edge.touch(level(a), level(b)), edge.min.midpoint(edge.max), edge.min, edge.max];
            shores.extend(lands.map(|land| Shore { land, water: water.nearest(land) }));
        }
        let detour = |shore: &Shore| shore.land.distance(a) + shore.land.distance(b);
        shores.sort_by(|x, y| detour(x).total_cmp(&detour(y)));
        shores
    }

    /// The shore with its standing place on the true floor, if the body can cross it.
    pub fn crossable(&mut self, shore: Shore, is_escaping: bool) -> Result<Option<Shore>> {
        let land = self.mesh.settle(shore.land + self.origin)?;
        let shore = Shore { land: self.mesh.firm_position(land)? - self.origin, ..shore };
        let [land, elbow, water] = [shore.land, shore.elbow(), shore.water].map(|point| point + self.origin);
        let walker = BodySweep::new(&mut self.mesh.context);
        let mut walker = if is_escaping { walker.ignoring_costs() } else { walker };
        let is_solid = |kind| matches!(kind, Kind::Solid | Kind::Hot);
        let is_open = land == water
            || walker.can_swim(land, elbow)?
                && walker.can_swim(elbow, water)?
                && !self.mesh.context.grazes(land, elbow, is_solid)?;
        Ok(is_open.then_some(shore))
    }
}
