//! What voxnav's other crates use of this one. It may change in any release.

use navmesh_build::Body;
use navmesh_build::units::UNIT;
use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use crate::api::answer::{Action, Waypoint};
use crate::api::error::{QueryError, invalid};
use crate::api::options::Options;
use crate::api::request::Trip;
use crate::collision::body_sweep::BodySweep;
use crate::context::path_query::PathQuery;
use crate::context::rules::{Rules, position, rounded_down};
use crate::geometry::tolerances::SCALE;
use crate::navigator::Navigator;
use crate::pathfinder::{Pathfinder, tiles_under};
use crate::placement::Verdict;
use crate::terrain::ground::TerrainClass;
use crate::walk::closest::closest_returnable;
use crate::walk::{self, hierarchy};

pub use crate::collision::colliders::{Collider, Kind, Source};
pub use crate::collision::gather_merged::{ColliderFilter, ColliderSink, KeptChunk, gather_merged};
pub use crate::collision::move_kind::MoveKind;
pub use crate::collision::validate::{StretchCheck, links_of_stretch};
pub use crate::context::costs::{Costs, LabelSet, NEVER};
pub use crate::geometry::aabb::segment_aabb;
pub use crate::geometry::tolerances;

/// Refuses a position outside the world, naming it as `field`.
pub fn check_position(field: &str, point: [f64; 3]) -> Result<(), QueryError> {
    position(field, point).map(drop)
}

#[doc(hidden)]
impl QueryError {
    /// The error for a value that is out of range.
    pub fn invalid(
        field: impl Into<String>,
        value: impl std::fmt::Display,
        allowed: impl Into<String>,
    ) -> Self {
        invalid(field, value, allowed)
    }
}

#[doc(hidden)]
impl Action {
    /// Every action.
    pub const ALL: &[Self] = &[Self::Walk, Self::Jump, Self::Climb, Self::Custom, Self::Fly, Self::Swim];
}

#[doc(hidden)]
impl Verdict {
    /// Every verdict.
    pub const ALL: &[Self] = &[Self::Standing, Self::Buried, Self::Deep, Self::Airborne];
}

#[doc(hidden)]
impl TerrainClass {
    /// Every class.
    pub const ALL: &[Self] =
        &[Self::Flat, Self::GentleSlope, Self::SteepSlope, Self::Cliff, Self::Water, Self::Hazard];
}

#[doc(hidden)]
impl Options {
    /// The rounded body, which chooses a navmesh.
    pub fn body(&self) -> Result<Body, QueryError> {
        Ok(Rules::new(self)?.body)
    }

    /// `step_height`, rounded.
    pub fn auto_step(&self) -> f64 {
        f64::from(rounded_down(self.step_height, 20)) / SCALE
    }

    /// `max_drop` in whole blocks.
    pub fn max_fall(&self) -> f64 {
        f64::from(rounded_down(self.max_drop, 1) / UNIT)
    }
}

#[doc(hidden)]
impl Pathfinder {
    /// The work that its queries have done. What is cached does not change it.
    pub fn steps_taken(&self) -> usize {
        self.mesh.context.budget.steps
    }

    /// The standing place nearest to `to` that a body at `from` can walk to and back from.
    pub fn closest_returnable(
        &mut self,
        from: [f64; 3],
        to: [f64; 3],
    ) -> Result<Option<[f64; 3]>, QueryError> {
        let (from, to) = (position("from", from)?, position("to", to)?);
        Ok(self.ask(|mesh| closest_returnable(mesh, from, to))?.map(Into::into))
    }

    /// Checks the stretches that lead to these waypoints, in order, as far as the first that
    /// [`check_occlusion`](Self::check_occlusion) from `start` takes for blocked.
    pub fn check_stretches(
        &mut self,
        waypoints: &[Waypoint],
        start: usize,
        indices: &[usize],
    ) -> Result<Vec<StretchCheck>, QueryError> {
        BodySweep::new(&mut self.mesh.context).check_stretches(waypoints, start, indices)
    }

    /// Warms a box, and derives all else that a long trip across it would.
    pub fn prepare_long_trips(&mut self, min: [f64; 3], max: [f64; 3]) -> Result<(), QueryError> {
        self.warm(min, max, &|_, _| {})?;
        let tiles = tiles_under(min, max)?;
        let (first, last) = (tiles[0], tiles[tiles.len() - 1]);
        let is_wanted =
            |at: TileCoord| (first.x..=last.x).contains(&at.x) && (first.z..=last.z).contains(&at.z);
        let mut clusters = tiles.iter().flat_map(|tile| tile.blocks(0).chunks());
        clusters.try_for_each(|at| self.ask(|mesh| hierarchy::prepare(mesh, at, is_wanted)))
    }

    /// The cost of a trip on foot by a flat search with no weight on its heuristic, if the trip arrives. It is slow, and
    /// is what the quality of paths is measured against.
    pub fn exact_cost(&mut self, trip: &Trip) -> Result<Option<f64>, QueryError> {
        let query = PathQuery::new(trip)?;
        Ok(self.ask(|mesh| walk::exact_path(mesh, &query))?.map(|path| path.cost))
    }
}

/// The cached tiles of one world for one body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshUsage {
    /// The body's rounded radius.
    pub radius: f64,
    /// Its rounded height.
    pub height: f64,
    /// Its highest step.
    pub jump_height: f64,
    /// The longest fall that the tiles record.
    pub max_drop: f64,
    /// Whether it jumps gaps.
    pub can_jump: bool,
    /// The widest gap that it jumps.
    pub max_gap: u32,
    /// Whether it climbs walls.
    pub can_climb_walls: bool,
    /// Whether doors count as open.
    pub can_open_doors: bool,
    /// How many tiles there are.
    pub tiles: usize,
    /// Their memory.
    pub bytes: usize,
}

#[doc(hidden)]
impl Navigator {
    /// What is cached of a world, at any revision.
    pub fn navmeshes(&self, world: &World) -> Vec<NavMeshUsage> {
        let navmeshes = self.cache.usage(world).into_iter().map(|(body, (tiles, bytes))| {
            let [radius, height, jump_height, max_drop] =
                [body.radius, body.height, body.step, body.drop].map(|v| f64::from(v) / SCALE);
            NavMeshUsage {
                radius,
                height,
                jump_height,
                max_drop,
                can_jump: body.jumps(),
                max_gap: body.max_gap.into(),
                can_climb_walls: body.climbs_walls,
                can_open_doors: body.opens_doors,
                tiles,
                bytes,
            }
        });
        navmeshes.collect()
    }
}
