//! Explains why a trip fails.
//!
//! 1. [`remedy`] tries the trip with abler bodies, and finds the least change of options with which it succeeds.
//! 2. That body's path is a witness. [`witness`] follows it with the real body, to the place that stops the real one.
//! 3. If no body arrives, the obstacle is the first on the straight line from the closest place to the target:
//!    [`on_foot`] or [`in_volume`]. If the body gets near enough but must see the target, it is [`out_of_sight`].
//!
//! All of them measure the blocks through a [`Probe`].

pub mod in_volume;
pub mod obstacle;
pub mod on_foot;
pub mod out_of_sight;
pub mod probe;
pub mod remedy;
pub mod trials;
pub mod witness;

use glam::DVec3;
use navmesh_world::World;

use self::obstacle::{Cause, Obstacle, figure};
use self::probe::Probe;
use self::trials::Trials;
use crate::api::answer::{Path, Status};
use crate::api::error::QueryError;
use crate::api::options::{Mode, Options};
use crate::api::request::{Limits, Trip};
use crate::context::budget::WorkBudget;
use crate::navigator::Navigator;

/// How a trip ends, and why.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// What [`Pathfinder::compute`](crate::Pathfinder::compute) gives.
    pub path: Path,
    /// The place that the start means.
    pub from: Option<[f64; 3]>,
    /// The same for the target; of several, the one that the explanation is about.
    pub to: Option<[f64; 3]>,
    /// The rule that stops the body. `None` if it arrives.
    pub cause: Option<Cause>,
    /// The same in words, with its figures. The wording may change in any release.
    pub reason: String,
    /// Where the body is stopped.
    pub at: Option<[f64; 3]>,
    /// The block that stops it, and that block's state.
    pub block: Option<([i32; 3], String)>,
    /// The id of the part that stops it.
    pub part: Option<String>,
    /// Options, close to the given ones, with which the trip was tried and succeeded.
    pub remedy: Option<Options>,
    /// Whether tiles or time ran out before every remedy had been tried.
    pub is_cut_short: bool,
    /// The tiles built, for all the bodies that were tried.
    pub tiles_built: usize,
}

impl Navigator {
    /// Computes a trip and, if it fails, finds the cause. [`Options::max_tiles`] bounds all of it.
    pub fn explain(
        &self,
        world: &World,
        options: &Options,
        limits: Limits,
        trip: &Trip,
    ) -> Result<Explanation, QueryError> {
        let mut pathfinder = self.pathfinder(world, options, limits.clone())?;
        let path = pathfinder.compute(trip)?;
        let mut resolve = |point| match pathfinder.nearest(point) {
            Err(QueryError::TooFar) => Ok(None),
            outcome => outcome,
        };
        let target = path.target.unwrap_or(0);
        let mut explanation = Explanation {
            from: resolve(trip.from)?,
            to: resolve(trip.to[target])?,
            cause: None,
            reason: format!("the body arrives after {} blocks", figure(path.length)),
            at: None,
            block: None,
            part: None,
            remedy: None,
            is_cut_short: false,
            tiles_built: pathfinder.tiles_built(),
            path,
        };
        if explanation.path.status == Status::Success {
            return Ok(explanation);
        }
        if explanation.path.status == Status::TooFar {
            explanation.cause = Some(Cause::TooFar);
            explanation.reason = format!(
                "the search needs more than maxTiles {} new tiles; asking again gets further",
                options.max_tiles
            );
            return Ok(explanation);
        }

        // Trying other bodies is never quick work.
        WorkBudget::new(limits.clone()).before_slow_work()?;
        let mut probe = Probe::new(world, options, limits.clone())?;
        let mut trials = Trials::new(self, world, options, limits, explanation.tiles_built);
        let mut found = None;
        // A wall climber gets nearly everywhere, so its way says little about a bank or a hidden target.
        let mut adds_walls = false;
        if let Some((remedy, witness)) = remedy::find(&mut trials, trip)? {
            adds_walls = remedy.can_climb_walls != options.can_climb_walls;
            if !adds_walls || options.mode == Mode::Walk {
                found = witness::first_obstacle(&mut probe, &mut trials, trip, &remedy, &witness)?;
            }
            if let Some(other) = witness.target.filter(|&other| other != target) {
                explanation.to = trials.nearest(trip.to[other])?;
            }
            explanation.remedy = Some(remedy);
        }
        if (found.is_none() || adds_walls)
            && let Some(within) = trip.within.filter(|_| trip.in_sight)
            && let Some(closest) = explanation.path.waypoints.last()
            && trials.arrives(options, &Trip { in_sight: false, ..trip.clone() })?
        {
            let (closest, to) = (closest.position.into(), trip.to[target].into());
            found = Some(out_of_sight::what_hides(&mut pathfinder.mesh.context, closest, to, within)?);
        }
        let mut obstacle = match found {
            Some(obstacle) => obstacle,
            None => explanation.without_witness(&mut probe, trip, target)?,
        };
        let is_hopeless = explanation.remedy.is_none() && !trials.is_cut_short;
        if is_hopeless && obstacle.cause.has_an_option() {
            obstacle.reason += "; no option opens a way";
        }
        explanation.is_cut_short = trials.is_cut_short;
        explanation.tiles_built = trials.tiles_built;
        Ok(explanation.stopped_by(obstacle))
    }
}

impl Explanation {
    /// The obstacle when no abler body shows where it is.
    fn without_witness(&self, probe: &mut Probe, trip: &Trip, target: usize) -> Result<Obstacle, QueryError> {
        let Some(closest) = self.path.waypoints.last() else {
            return on_foot::unresolved(probe, "from", trip.from.into());
        };
        if let Some(terrain) = probe.options.terrain
            && self.remedy.as_ref().is_some_and(|remedy| remedy.terrain != Some(terrain))
        {
            let reason = format!("every way on is steeper than maxSlope {}", terrain.max_slope);
            return Ok(Obstacle::new(Cause::SteepSlope, closest.position.into(), reason));
        }
        if self.to.is_none() && trip.within.is_none() {
            return on_foot::unresolved(probe, "to", trip.to[target].into());
        }
        let from = DVec3::from(closest.position);
        let to = DVec3::from(self.to.unwrap_or(trip.to[target]));
        probe.gather(from, 0.0, 0.0)?;
        if !probe.options.mode.walks() || in_volume::needs_no_floor(probe, from)? {
            in_volume::first_obstacle(probe, from, to)
        } else {
            on_foot::first_obstacle(probe, from, to)
        }
    }

    fn stopped_by(self, Obstacle { cause, reason, at, block, part }: Obstacle) -> Self {
        Self { cause: Some(cause), reason, at: Some(at.into()), block, part, ..self }
    }
}
