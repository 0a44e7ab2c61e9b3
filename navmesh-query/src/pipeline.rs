//! Answers the queries whose options go beyond the plain walk: `mode`, `terrain` and `smooth`.

use std::sync::Arc;

use glam::DVec3;
use navmesh_world::raw::TileCoord;
use rustc_hash::FxHashSet;

use crate::api::answer::{Path, Reach, Status, Waypoint};
use crate::api::error::{QueryError, Result};
use crate::api::options::{Mode, Options, Terrain};
use crate::api::request::{Scatter, Trip};
use crate::context::derived_cache::DerivedCache;
use crate::navmesh::NavMesh;
use crate::smooth::smooth;
use crate::terrain::land::TerrainGrid;
use crate::volume;
use crate::walk::straighten::waypoints::push as push_waypoint;
use crate::walk::{PathQuery, random_point};

const SMOOTH_SPACING: f64 = 0.5;
/// How many random points are tried against a limit on slopes.
const DRAWS: u64 = 16;

pub(crate) struct Beyond {
    pub derived: Arc<DerivedCache>,
    /// The tiles in which rooms have been built.
    pub built: FxHashSet<TileCoord>,
    /// All but the body that the price of terrain depends on.
    pub preferences: Option<Arc<[u8]>>,
}

impl Beyond {
    /// `None` for a plain walk.
    pub fn new(derived: &Arc<DerivedCache>, options: &Options) -> Option<Self> {
        (options.mode != Mode::Walk || options.terrain.is_some() || options.smooth).then(|| Self {
            derived: derived.clone(),
            built: FxHashSet::default(),
            preferences: options.terrain.map(|terrain| preferences(terrain, options)),
        })
    }

    /// With `wants_closest` off, a trip that fails gets no waypoints.
    pub fn path(&mut self, mesh: &mut NavMesh, trip: &Trip, wants_closest: bool) -> Result<Path> {
        let asked = mesh.rules;
        let spacing = if asked.smooth && asked.spacing == 0.0 { SMOOTH_SPACING } else { asked.spacing };
        let mut path = with_corners_only(mesh, |mesh| {
            let mut path = self.route(mesh, trip, wants_closest)?;
            if asked.smooth && path.status != Status::TooFar {
                let land = asked
                    .terrain
                    .filter(Terrain::limits_slope)
                    .map(|terrain| TerrainGrid::new(terrain, self));
                match smooth(mesh, &mut path, spacing, land) {
                    Err(QueryError::TooFar) => return Ok(Path::without_waypoints(Status::TooFar)),
                    outcome => outcome?,
                }
            }
            Ok(path)
        })?;
        mesh.rules.spacing = spacing;
        let divided = divided(mesh, std::mem::take(&mut path.waypoints));
        mesh.rules = asked;
        Ok(Path { waypoints: divided?, ..path })
    }

    pub fn reach(&mut self, mesh: &mut NavMesh, trip: &Trip) -> Result<Reach> {
        let changes = |terrain: Terrain| terrain.limits_slope() || trip.to.len() > 1;
        if mesh.rules.mode == Mode::Walk && !mesh.rules.terrain.is_some_and(changes) {
            return PathQuery::new(trip)?.reach(mesh);
        }
        let Path { status, target, missing, .. } =
            with_corners_only(mesh, |mesh| self.route(mesh, trip, false))?;
        Ok(Reach { status, target: target.filter(|_| status == Status::Success), missing })
    }

    pub fn random_point(&mut self, mesh: &mut NavMesh, scatter: &Scatter) -> Result<Option<DVec3>> {
        let is_limited =
            mesh.rules.mode != Mode::Fly && mesh.rules.terrain.is_some_and(|terrain| terrain.limits_slope());
        'draw: for draw in 0..DRAWS {
            let scatter = Scatter { seed: scatter.seed.wrapping_add(draw << 40), ..scatter.clone() };
            let point = match mesh.rules.mode {
                Mode::Walk => random_point::random_point(mesh, &scatter)?,
                _ => volume::scatter::random_point(mesh, self, &scatter)?,
            };
            let Some(to) = point.filter(|_| is_limited).map(Into::into) else { return Ok(point) };
            for (from, to) in
                [(scatter.from, to), (to, scatter.from)].into_iter().take(1 + usize::from(scatter.returnable))
            {
                match self.reach(mesh, &Trip::new(from, to))?.status {
                    Status::Success => {}
                    Status::TooFar => return Err(QueryError::TooFar),
                    _ => continue 'draw,
                }
            }
            return Ok(point);
        }
        Ok(None)
    }

    pub fn nearest(&mut self, mesh: &mut NavMesh, position: DVec3) -> Result<Option<DVec3>> {
        match mesh.rules.mode {
            Mode::Walk => Ok(mesh.resolve(position)?.map(|place| place.position)),
            _ => volume::nearest(mesh, self, position),
        }
    }

    fn route(&mut self, mesh: &mut NavMesh, trip: &Trip, wants_closest: bool) -> Result<Path> {
        let mut path = match mesh.rules.mode {
            Mode::Walk => self.walk(mesh, trip, wants_closest)?,
            _ => volume::path(mesh, self, trip, wants_closest)?,
        };
        if path.status == Status::Closest && !wants_closest {
            path = Path { missing: path.missing, ..Path::without_waypoints(Status::Closest) };
        }
        Ok(path)
    }

    /// A trip on foot, by the terrain if that counts.
    pub fn walk(&self, mesh: &mut NavMesh, trip: &Trip, wants_closest: bool) -> Result<Path> {
        let plain = PathQuery::new(trip)?.path(mesh, wants_closest)?;
        let Some(terrain) = mesh.rules.terrain.filter(|_| !plain.waypoints.is_empty()) else {
            return Ok(plain);
        };
        let frozen = std::mem::replace(&mut mesh.loader.frozen, false);
        let outcome = TerrainGrid::new(terrain, self).improve(mesh, trip, &plain);
        mesh.loader.frozen = frozen;
        match outcome {
            Err(QueryError::TooFar) if mesh.rules.partial && !terrain.limits_slope() => {
                Ok(Path { status: Status::TooFar, ..plain })
            }
            Err(QueryError::TooFar) => Ok(Path::without_waypoints(Status::TooFar)),
            outcome => outcome,
        }
    }
}

/// Runs a query without `spacing` and `steps`, which are applied to the finished path.
fn with_corners_only(mesh: &mut NavMesh, query: impl FnOnce(&mut NavMesh) -> Result<Path>) -> Result<Path> {
    let asked = mesh.rules;
    (mesh.rules.spacing, mesh.rules.steps) = (0.0, false);
    let path = query(mesh);
    mesh.rules = asked;
    path
}

fn divided(mesh: &mut NavMesh, corners: Vec<Waypoint>) -> Result<Vec<Waypoint>> {
    let mut corners = corners.into_iter();
    let mut waypoints: Vec<Waypoint> = corners.next().into_iter().collect();
    corners.try_for_each(|corner| push_waypoint(mesh, &mut waypoints, corner))?;
    Ok(waypoints)
}

fn preferences(terrain: Terrain, options: &Options) -> Arc<[u8]> {
    let Terrain { slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius } = terrain;
    let numbers =
        [slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius, options.max_drop];
    let mut bytes: Vec<u8> = numbers.into_iter().flat_map(f64::to_le_bytes).collect();
    for (label, cost) in &options.costs {
        // No text holds the byte 255.
        bytes.extend(label.bytes().chain([u8::MAX]).chain(cost.to_le_bytes()));
    }
    bytes.into()
}
