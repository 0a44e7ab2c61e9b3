//! `compute` and `checkOcclusion` on a kept path, whose options they use.

use navmesh_agents::{KeptPath, PathId};
use serde::Deserialize;
use utoipa::ToSchema;

use super::occlusion::Occlusion;
use super::paths::{Computed, check_waypoint_limit};
use super::run::{Answered, NoAnswer, RunContext};
use crate::error::{Code, Problem};
use crate::wire::position::{Position, Targets};
use crate::wire::trip::trip;
use crate::worlds::watched_paths::WatchedPaths;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ComputeKept)]
pub struct ComputeKept {
    from: Position,
    to: Targets,
    /// Makes any standing place within this distance of `to` a success.
    #[schema(minimum = 0)]
    within: Option<f64>,
    /// Beside `within`: the path ends only where the body's eyes see `to`, or the block that holds it.
    #[serde(rename = "inSight")]
    in_sight: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CheckKept)]
pub struct CheckKept {
    /// Checks the stretches that leave this waypoint and later ones.
    #[serde(default)]
    start: u32,
}

/// The kept path with this id, and its world's watched paths.
fn kept<'a>(name: &str, context: &RunContext<'a>) -> Result<(&'a WatchedPaths, PathId, KeptPath), Problem> {
    let hosted = context.hosted.ok_or_else(|| Problem::new(Code::NoSuchPath, "only a server keeps paths"))?;
    let watched = &*hosted.runtime.watched;
    let id = watched.find(name)?;
    Ok((watched, id, watched.paths.get(id)?))
}

impl ComputeKept {
    pub(super) fn run(&self, name: &str, context: &RunContext) -> Result<Answered<Computed>, NoAnswer> {
        let (watched, id, kept) = kept(name, context)?;
        context.with_pathfinder(&kept.options, |finder| {
            let path = check_waypoint_limit(
                finder.compute(&trip(self.from, &self.to, self.within, self.in_sight))?,
                context,
            )?;
            watched.paths.keep(id, &path, context.snapshot.world.revision()).map_err(Problem::from)?;
            watched.wake_if_needed();
            Ok(Computed::new(&self.to, path))
        })
    }
}

impl CheckKept {
    pub(super) fn run(&self, name: &str, context: &RunContext) -> Result<Answered<Occlusion>, NoAnswer> {
        let (_, _, kept) = kept(name, context)?;
        context.with_pathfinder(&kept.options, |finder| Occlusion::of(finder, &kept.waypoints, self.start))
    }
}
