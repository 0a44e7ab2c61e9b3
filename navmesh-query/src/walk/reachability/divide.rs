//! Answers quickly for a trip across a *divide*, such as a wall that halves the world: the closures of its two ends are
//! both large, and share nothing.
//!
//! The search in [`super`] would go through the smaller closure each time. Here, cached regions stand in for both. The
//! answer is defined by the closures alone, and takes a fixed count of steps and leaves nothing loaded. So it is the same
//! whether it is [recalled](recall) before any search, or [established](establish) after one has failed.

use std::sync::Arc;

use glam::DVec2;
use smallvec::SmallVec;

use super::closure::{Closure, known_role};
use super::edges::{clusters_under, components_in};
use super::{Cutoff, Reachability};
use crate::api::error::{QueryError, Result};
use crate::derived::keys::RegionsKey;
use crate::derived::region::{Region, Role};
use crate::geometry::xz::cluster_at;
use crate::navmesh::checkpoint::Checkpoint;
use crate::navmesh::direction::Direction;
use crate::navmesh::{ComponentRef, NavMesh, Place};
use crate::walk::astar::goal::Goal;

/// A closure of up to so many components is small: searching it is as quick as looking it up.
const SMALL_CLOSURE: usize = 64;
/// The larger closure is remembered up to this many times the size of the smaller.
const REMEMBERED_RATIO: usize = 4;
/// A goal whose balls cover more clusters is left to the search, which loads them one by one.
const MAX_BALL_CLUSTERS: usize = 64;
/// What a trip across a divide counts, which is about what it takes once the regions are cached.
const STEPS: usize = 400;

/// The answer for a trip that the cached regions suggest is across a divide, if it is. `before` is the present state.
#[inline]
pub(in crate::walk) fn recall(
    mesh: &mut NavMesh,
    before: &Checkpoint,
    start: Place,
    goal: &Goal,
) -> Result<Option<Cutoff>> {
    let Some(regions) = mesh.loader.derived.regions(|| RegionsKey::new(&mesh.context)) else {
        return Ok(None);
    };
    if !is_likely(mesh, &regions, start, goal) {
        return Ok(None);
    }
    let cutoff = match compare_closures(mesh, &regions, start, goal) {
        // The trip itself may not need that tile.
        Err(QueryError::TooFar | QueryError::TooComplex { .. }) => None,
        outcome => outcome?,
    };
    mesh.roll_back(before);
    mesh.context.budget.tick(cutoff.as_ref().map_or(0, |_| STEPS))?;
    Ok(cutoff)
}

/// The answer for a trip that `reach` has found to fail, if it is across a divide. All since `before` is then undone.
pub(in crate::walk) fn establish(
    mesh: &mut NavMesh,
    before: &Checkpoint,
    start: Place,
    goal: &Goal,
    reach: &Reachability,
) -> Result<Option<Cutoff>> {
    if reach.largest_exhausted_front() <= SMALL_CLOSURE {
        return Ok(None);
    }
    let after = mesh.checkpoint();
    let regions = mesh.loader.derived.regions(|| RegionsKey::new(&mesh.context)).unwrap_or_default();
    let cutoff = compare_closures(mesh, &regions, start, goal)?;
    mesh.roll_back(if cutoff.is_some() { before } else { &after });
    mesh.context.budget.tick(cutoff.as_ref().map_or(0, |_| STEPS))?;
    Ok(cutoff)
}

/// Whether each end has a region of its direction round it that lacks the other end. That is a guess, which spares
/// nearly every trip that arrives any work. A wrong one costs only time.
fn is_likely(mesh: &NavMesh, regions: &[Arc<Region>], start: Place, goal: &Goal) -> bool {
    let is_enclosed = |direction: Direction, point: DVec2, other_end: &[ComponentRef]| {
        regions.iter().any(|region| {
            region.direction == direction
                && region.clusters.contains_key(&cluster_at(point))
                && other_end.iter().all(|&other| known_role(mesh, region, other) == Some(Role::Outside))
        })
    };
    let ends: SmallVec<[_; 1]> = goal.places.iter().map(|end| mesh.component_of(end.place.polygon)).collect();
    !goal.is_empty()
        && is_enclosed(Direction::Forward, start.point, &ends)
        && is_enclosed(
            Direction::Backward,
            goal.heuristic.targets[0].point,
            &[mesh.component_of(start.polygon)],
        )
}

/// Searches both closures until the smaller is complete, or the start's if they are as large. `None` if they meet, or if
/// one is small.
fn compare_closures(
    mesh: &mut NavMesh,
    regions: &[Arc<Region>],
    start: Place,
    goal: &Goal,
) -> Result<Option<Cutoff>> {
    let Some(ends) = goal_components(mesh, goal)? else { return Ok(None) };
    let aim = goal.heuristic.targets[0].point;
    let mut ahead = Closure::new(mesh, Direction::Forward, &[mesh.component_of(start.polygon)], aim, regions);
    let mut behind = Closure::new(mesh, Direction::Backward, &ends, start.point, regions);
    if ahead.meets(mesh, &behind) {
        return Ok(None);
    }
    let is_start_smaller = loop {
        let is_start_smaller = ahead.size() <= behind.size();
        let (smaller, larger) = if is_start_smaller { (&mut ahead, &behind) } else { (&mut behind, &ahead) };
        if smaller.is_complete() {
            break is_start_smaller;
        }
        if smaller.step(mesh, larger)? {
            return Ok(None);
        }
    };
    let smaller = if is_start_smaller { &ahead } else { &behind };
    let size = smaller.size();
    if size <= SMALL_CLOSURE {
        return Ok(None);
    }
    let unsent = smaller.unsent();
    ahead.remember(mesh, REMEMBERED_RATIO * size)?;
    behind.remember(mesh, REMEMBERED_RATIO * size)?;
    Ok(Some(Cutoff { is_start_shut_in: is_start_smaller && unsent.is_empty(), unsent }))
}

/// The components in which a path may end. `None` if there is no goal, or its balls are too wide.
fn goal_components(mesh: &mut NavMesh, goal: &Goal) -> Result<Option<Vec<ComponentRef>>> {
    let clusters = || goal.balls.iter().flat_map(|ball| clusters_under(ball).map(move |at| (at, ball)));
    if goal.is_empty() || clusters().nth(MAX_BALL_CLUSTERS).is_some() {
        return Ok(None);
    }
    let mut components: Vec<_> = goal.places.iter().map(|end| mesh.component_of(end.place.polygon)).collect();
    for (at, ball) in clusters() {
        components.extend(components_in(mesh, at, ball)?);
    }
    Ok(Some(components))
}
