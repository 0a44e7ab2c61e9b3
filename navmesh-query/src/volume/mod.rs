//! Flight and swimming: any-angle paths through a navigation volume, which is a navmesh of boxes instead of polygons.
//!
//! [`build`] cuts the free space of each section into boxes, and [`nav_volume`] loads sections as a query reaches
//! them. A path then takes these steps:
//!
//! 1. [`endpoints`] finds the cells that the start and the targets mean.
//! 2. [`raycast`] tries the straight line.
//! 3. [`astar`] searches the cells, while [`reverse_flood`] finds out whether the target is sealed off. If it is,
//!    [`closest`] looks for the nearest place that can be reached.
//! 4. [`string_pull`] shortens the path, and [`waypoints`] writes it out.
//! 5. In the style `natural`, [`margin`] moves a flight away from walls.
//!
//! A swimmer also walks, so its cells include the navmesh's polygons. [`water_entry`] joins the two, and
//! [`dives`] lead in from high banks. [`escape`] walks it out of forbidden ground.

mod astar;
mod build;
mod cell;
mod closest;
mod dives;
mod endpoints;
mod escape;
pub mod free_space;
mod loaded_sections;
mod margin;
mod missing_chunks;
mod nav_volume;
mod neighbours;
pub mod random_point;
mod raycast;
mod reverse_flood;
mod string_pull;
mod water_entry;
mod waypoints;

use std::collections::BTreeSet;

use glam::DVec3;
use navmesh_world::internal::ChunkCoord;

use self::cell::{Goal, Location};
use self::nav_volume::NavVolume;
use self::reverse_flood::search_both_ways;
use crate::api::answer::{Path, Status};
use crate::api::error::{QueryError, Result};
use crate::api::request::OnFailure;
use crate::context::path_query::PathQuery;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;
use crate::walk;

/// A straight line that costs at most this much more than another path is preferred to it. In blocks.
const STRAIGHT_BONUS: f64 = 1e-3;

/// The place in the air or the water that a position means, or a swimmer's standing place.
pub(crate) fn nearest(mesh: &mut NavMesh, position: DVec3) -> Result<Option<DVec3>> {
    let volume = &mut NavVolume::new(mesh, position, LoadPolicy::Build);
    let Some(location) = volume.locate(position - volume.origin)? else { return Ok(None) };
    let resolved = location.point + volume.origin;
    Ok(Some(if volume.is_free_as_given(position, resolved)? { position } else { resolved }))
}

/// The cheapest flight or swim to any of the targets.
pub(crate) fn path(mesh: &mut NavMesh, query: &PathQuery, on_failure: OnFailure) -> Result<Path> {
    let volume = &mut NavVolume::new(mesh, query.from, LoadPolicy::Build);
    let mut path = match volume.locate_start(query.from)? {
        Some(start) => VolumeQuery::new(volume, query, start)?.find_path(volume, on_failure)?,
        None => walk::no_path(volume.mesh, query)?,
    };
    volume.restore_endpoints(query, &mut path)?;
    margin::keep_margin(&mut volume.mesh.context, &mut path)?;
    Ok(path)
}

/// The path to the place nearest the first target, for a query that may build no more tiles.
pub(crate) fn best_so_far(mesh: &mut NavMesh, query: &PathQuery) -> Result<Path> {
    let volume = &mut NavVolume::new(mesh, query.from, LoadPolicy::CachedOnly);
    let start = volume.locate_start(query.from)?.ok_or(QueryError::TooFar)?;
    let target = Goal::point(query.targets[0] - volume.origin, 0);
    let cells = volume.head_towards(start, &[target])?;
    let mut path = volume.path_through(&cells, Status::TooFar)?;
    volume.restore_endpoints(query, &mut path)?;
    Ok(path)
}

/// A path query whose ends have been located in the volume.
struct VolumeQuery<'a> {
    query: &'a PathQuery,
    start: Location,
    /// The targets as they were given. The closest place is measured from these.
    targets: Vec<Goal>,
    /// Reaching any of these is a success.
    goals: Vec<Goal>,
    /// The unsent chunks near the targets that have no location.
    unsent_at_targets: BTreeSet<ChunkCoord>,
}

impl<'a> VolumeQuery<'a> {
    fn new(volume: &mut NavVolume, query: &'a PathQuery, start: Location) -> Result<Self> {
        let targets: Vec<Goal> = query
            .targets
            .iter()
            .enumerate()
            .map(|(index, &to)| Goal::point(to - volume.origin, index))
            .collect();
        let mut goals = Vec::new();
        let mut unsent_at_targets = BTreeSet::new();
        for &given in &targets {
            match volume.locate(given.point)? {
                Some(location) if volume.forbids(location.cell) && location.point != start.point => {}
                Some(location) => goals.push(Goal::at(location, given.target)),
                None => unsent_at_targets.extend(volume.mesh.unsent_near(given.point + volume.origin)?),
            }
            goals.extend(query.within.map(|radius| Goal { radius, ..given }));
        }
        Ok(Self { query, start, targets, goals, unsent_at_targets })
    }

    /// The straight line, then A\*, and if both fail the closest place.
    fn find_path(self, volume: &mut NavVolume, on_failure: OnFailure) -> Result<Path> {
        let Self { query, start, targets, goals, unsent_at_targets } = self;

        let straight = volume.straight_path(start, &goals)?;
        let distance = goals.iter().map(|goal| goal.distance(start.point)).fold(f64::INFINITY, f64::min);
        let least_cost = distance * volume.least_cost_per_block();
        let straight = match straight {
            Some(line) if line.cost + line.aversion <= least_cost + STRAIGHT_BONUS => return Ok(line),
            costlier => costlier,
        };

        let search = if goals.is_empty() { None } else { Some(search_both_ways(volume, start, &goals)?) };
        if let Some(cells) = search.as_ref().and_then(|search| search.forward.path_to_goal()) {
            let path = volume.path_through(&cells, Status::Success)?;
            return Ok(straight
                .filter(|line| line.cost + line.aversion <= path.cost + path.aversion + STRAIGHT_BONUS)
                .unwrap_or(path));
        }
        if let Some(line) = straight {
            return Ok(line);
        }

        let missing = query.most_promising(volume.missing_chunks(search.as_ref(), unsent_at_targets)?);
        if on_failure == OnFailure::StatusOnly {
            return Ok(Path { missing, ..Path::without_waypoints(Status::Closest) });
        }
        let cells = volume.closest(start, &targets, search)?;
        Ok(Path { missing, ..volume.path_through(&cells, Status::Closest)? })
    }
}
