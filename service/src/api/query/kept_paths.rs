//! `compute` and `checkOcclusion` on a kept path, whose options they use.

use navmesh_agents::{KeptPath, PathId};
use serde::Deserialize;
use utoipa::ToSchema;

use super::occlusion::Occlusion;
use super::paths::{Computed, trip, within_limit};
use super::run::{Answered, Context, Stop};
use crate::error::{Code, Problem};
use crate::wire::position::{Position, Targets};
use crate::worlds::watched_paths::Watch;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ComputeKept)]
pub struct Recompute {
    from: Position,
    to: Targets,
    /// Makes any standing place within this distance of `to` a success.
    #[schema(minimum = 0)]
    within: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CheckKept)]
pub struct Check {
    /// Checks the stretches that leave this waypoint and later ones.
    #[serde(default)]
    start: u32,
}

fn kept<'a>(name: &str, context: &Context<'a>) -> Result<(&'a Watch, PathId, KeptPath), Problem> {
    let hosted = context.hosted.ok_or_else(|| Problem::new(Code::NoSuchPath, "only a server keeps paths"))?;
    let watch = &*hosted.living.watch;
    let id = watch.find(name)?;
    Ok((watch, id, watch.paths.get(id)?))
}

impl Recompute {
    pub(super) fn run(&self, name: &str, context: &Context) -> Result<Answered<Computed>, Stop> {
        let (watch, id, kept) = kept(name, context)?;
        context.ask(&kept.options, |finder| {
            let path = within_limit(finder.compute(&trip(self.from, &self.to, self.within))?, context)?;
            watch.paths.keep(id, &path, context.snapshot.world.revision()).map_err(Problem::from)?;
            watch.wake_if_needed();
            Ok(Computed::new(&self.to, path))
        })
    }
}

impl Check {
    pub(super) fn run(&self, name: &str, context: &Context) -> Result<Answered<Occlusion>, Stop> {
        let (_, _, kept) = kept(name, context)?;
        context.ask(&kept.options, |finder| Occlusion::of(finder, &kept.waypoints, self.start))
    }
}
