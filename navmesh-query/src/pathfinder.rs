//! The queries. Each checks its input and calls the layer that answers it.

use glam::{DVec3, Vec3Swizzles};
use navmesh_world::internal::TileCoord;

use crate::api::answer::{MOST_WAYPOINTS, Path, Ray, Reach, Sight, Waypoint};
use crate::api::error::{QueryError, invalid, shown};
use crate::api::request::{OnFailure, Scatter, Trip};
use crate::collision::body_sweep::BodySweep;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::context::rules::{in_range, position};
use crate::distances::distances;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, tile_at};
use crate::navmesh::NavMesh;
use crate::outline::{Outline, outline};
use crate::placement::Snap;
use crate::terrain::ground::{Ground, ground_at};
use crate::{pipeline, placement};

/// The most tiles in a box to warm.
const MOST_WARMED: usize = 65_536;
/// In blocks.
const LONGEST_SIGHT: f64 = 65_536.0;
const FURTHEST_THREAT: f64 = 1024.0;
const FURTHEST_COVER: f64 = 256.0;

/// Answers queries about one snapshot of a world for one body.
///
/// Its [`Limits`](crate::Limits) and [`max_tiles`](crate::Options::max_tiles) hold for all its queries together.
pub struct Pathfinder {
    pub(crate) mesh: NavMesh,
}

impl Pathfinder {
    pub(crate) fn new(mesh: NavMesh) -> Self {
        Self { mesh }
    }

    /// Runs a query, and lets go of its tiles so that no answer depends on an earlier one.
    pub(crate) fn ask<T>(
        &mut self,
        query: impl FnOnce(&mut NavMesh) -> Result<T, QueryError>,
    ) -> Result<T, QueryError> {
        let answer = query(&mut self.mesh);
        self.mesh.release();
        answer
    }

    /// How many tiles its queries have built.
    pub fn tiles_built(&self) -> usize {
        self.mesh.tiles_built()
    }

    /// The cheapest path, or the path to the closest reachable place.
    pub fn compute(&mut self, trip: &Trip) -> Result<Path, QueryError> {
        self.ask(|mesh| pipeline::path(mesh, trip, OnFailure::Closest))
    }

    /// The same, but without [`partial`](crate::Options::partial) a failure is quicker and has no waypoints.
    pub fn find(&mut self, trip: &Trip) -> Result<Path, QueryError> {
        let on_failure =
            if self.mesh.context.rules.partial { OnFailure::Closest } else { OnFailure::StatusOnly };
        self.ask(|mesh| pipeline::path(mesh, trip, on_failure))
    }

    /// Whether [`compute`](Self::compute) would succeed.
    pub fn reach(&mut self, trip: &Trip) -> Result<Reach, QueryError> {
        self.ask(|mesh| pipeline::reach(mesh, trip))
    }

    /// The cost of the shortest path to each of a trip's targets, in order, in far less time than a path to each takes. It is
    /// `None` for a target that is out of reach, or that costs more than `max_cost`.
    pub fn distances(&mut self, trip: &Trip, max_cost: Option<f64>) -> Result<Vec<Option<f64>>, QueryError> {
        let max_cost = max_cost.unwrap_or(NEVER);
        if max_cost.is_nan() || max_cost < 0.0 {
            return Err(invalid("maxCost", shown(max_cost), "0 or more"));
        }
        let query = PathQuery::of_any_count(trip)?;
        self.ask(|mesh| mesh.without_preferences(|mesh| distances(mesh, &query, max_cost)))
    }

    /// The cheapest path to a place within `radius` of `from` at which a ray from `threat` reaches neither the body's
    /// eyes nor its middle. If there is none, the status is `Closest` and there are no waypoints.
    pub fn cover(&mut self, from: [f64; 3], threat: [f64; 3], radius: f64) -> Result<Path, QueryError> {
        let (from, threat) = (position("from", from)?, position("threat", threat)?);
        in_range("radius", radius, 0.0, FURTHEST_COVER)?;
        in_range("the distance between from and threat", from.distance(threat), 0.0, FURTHEST_THREAT)?;
        self.ask(|mesh| pipeline::cover(mesh, from, threat, radius))
    }

    /// A reachable standing place, uniform by area, or `None` if there is none.
    pub fn random_point(&mut self, scatter: &Scatter) -> Result<Option<[f64; 3]>, QueryError> {
        Ok(self.ask(|mesh| pipeline::random_point(mesh, scatter))?.map(Into::into))
    }

    /// The standing place that a position means.
    pub fn nearest(&mut self, point: [f64; 3]) -> Result<Option<[f64; 3]>, QueryError> {
        let point = position("position", point)?;
        Ok(self.ask(|mesh| pipeline::nearest(mesh, point))?.map(Into::into))
    }

    /// The first waypoint after `start` that cannot be reached as its action says. It builds no tile.
    pub fn check_occlusion(
        &mut self,
        waypoints: &[Waypoint],
        start: usize,
    ) -> Result<Option<usize>, QueryError> {
        in_range("the number of waypoints", waypoints.len() as f64, 0.0, MOST_WAYPOINTS as f64)?;
        waypoints
            .iter()
            .try_for_each(|waypoint| position("waypoints.position", waypoint.position).map(drop))?;
        BodySweep::new(&mut self.mesh.context).first_blocked(waypoints, start)
    }

    /// Whether the body can walk straight from one place to another.
    pub fn raycast(&mut self, from: [f64; 3], to: [f64; 3]) -> Result<Ray, QueryError> {
        let (from, to) = (position("from", from)?, position("to", to)?);
        self.ask(|mesh| {
            let Some(start) = mesh.resolve(from)? else { return Ok(Ray { clear: false, hit: None }) };
            let end = mesh.resolve(to)?.map_or(to.with_y(f64::NEG_INFINITY), |place| place.position);
            let stop = BodySweep::new(&mut mesh.context).walk(start.position, end)?;
            Ok(Ray { clear: stop.is_none(), hit: stop.map(Into::into) })
        })
    }

    /// What a thin ray hits first. An unsent chunk stops it.
    pub fn line_of_sight(&mut self, from: [f64; 3], to: [f64; 3]) -> Result<Sight, QueryError> {
        let (from, to) = (position("from", from)?, position("to", to)?);
        in_range("the distance between from and to", from.distance(to), 0.0, LONGEST_SIGHT)?;
        self.mesh.context.blocks.line_of_sight(from, to, &mut self.mesh.context.budget)
    }

    /// Lifts feet that are slightly buried, and trusts every other position.
    pub fn snap(&mut self, point: [f64; 3]) -> Result<Snap, QueryError> {
        placement::snap(&mut self.mesh.context, position("position", point)?)
    }

    /// A dry, clear place near a position that the body can come straight down on, if there is one.
    pub fn landing_pad(&mut self, near: [f64; 3]) -> Result<Option<[f64; 3]>, QueryError> {
        Ok(placement::landing_pad(&mut self.mesh.context, position("near", near)?)?.map(Into::into))
    }

    /// The ground at a position, for travel `toward` another or else the steepest way. It builds no tile.
    pub fn terrain(&mut self, point: [f64; 3], toward: Option<[f64; 3]>) -> Result<Ground, QueryError> {
        let at = position("position", point)?;
        let toward = toward.map_or(Ok(at), |to| position("toward", to))?;
        ground_at(&mut self.mesh.context, at, (toward - at).xz())
    }

    /// The navmesh of one tile, to draw. The tile `[x, z]` is the 32 × 32 columns from `32 * x`, `32 * z`.
    ///
    /// The tiles beside it are built too, for the moves that lead there.
    pub fn outline(&mut self, [x, z]: [i32; 2]) -> Result<Outline, QueryError> {
        position("the tile's corner", [f64::from(x) * 32.0, 0.0, f64::from(z) * 32.0])?;
        self.ask(|mesh| outline(mesh, TileCoord { x, z }))
    }

    /// Builds the tiles under a box, in parallel, whatever [`max_tiles`](crate::Options::max_tiles) says.
    /// `progress` is told how many are done, and of how many.
    pub fn warm(
        &mut self,
        min: [f64; 3],
        max: [f64; 3],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<(), QueryError> {
        self.mesh.warm(&tiles_under(min, max)?, progress)
    }
}

/// The tiles under a box, row by row.
pub(crate) fn tiles_under(min: [f64; 3], max: [f64; 3]) -> Result<Vec<TileCoord>, QueryError> {
    let (a, b): (DVec3, DVec3) = (position("min", min)?, position("max", max)?);
    let area = Area { min: a.min(b).xz() * SCALE, max: a.max(b).xz() * SCALE };
    let (first, last) = (tile_at(area.min), tile_at(area.max));
    let count = f64::from(last.x - first.x + 1) * f64::from(last.z - first.z + 1);
    in_range("the number of tiles from min to max", count, 1.0, MOST_WARMED as f64)?;
    Ok(area.tiles().collect())
}
