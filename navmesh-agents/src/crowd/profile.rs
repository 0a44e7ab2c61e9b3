//! An agent's profile: its checked [`AgentSpec`], in the units of the simulation, which are blocks and ticks.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::DVec2;
use navmesh_build::Opens;
use navmesh_query::internal::tolerances::in_blocks;
use navmesh_query::{Mode, Options, QueryError};
use navmesh_world::internal::block_label;

use super::cost_class::{CostClass, CostClasses};
use super::spec::AgentSpec;

pub(super) const TICKS_A_SECOND: f64 = 20.0;
/// The highest `max_tiles` that a query accepts.
const MOST_TILES: u32 = 4096;
/// The default sprinting speed over the walking speed, as for a Minecraft player.
const SPRINT_RATIO: f64 = 1.3;
/// The labels of ground that hurts.
const HARMFUL: [&str; 2] = ["hazard", "lava"];

/// How a body's paths treat harmful ground that costs it more than plain ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HazardPolicy {
    /// By its cost: the game has chosen the goal, which may be worth the harm.
    ByCost,
    /// As forbidden: the agent chooses its own goal, and another will do.
    Avoid,
}

/// Agents with equal specs share one.
pub(super) struct Profile {
    pub spec: AgentSpec,
    pub hazard_policy: HazardPolicy,
    pub radius: f64,
    pub height: f64,
    /// The highest rise.
    pub step: f64,
    /// The highest rise that needs no jump.
    pub auto_step: f64,
    /// The longest fall.
    pub drop: f64,
    /// Its walking and sprinting speeds.
    pub walk: f64,
    pub sprint: f64,
    /// The speed that planned braking sheds in a tick: half of what it can.
    pub braking: f64,
    /// The cosine and sine of the sharpest turn of a tick.
    pub turn: DVec2,
    pub flies: bool,
    pub swims: bool,
    pub climbs_walls: bool,
    /// The doors that it opens, if it opens any.
    pub opens: Option<Opens>,
    /// The hash of its group's name, or 0.
    pub group: u64,
    pub costs: CostClasses,
    /// The hash of all that decides its paths.
    pub path_hash: u64,
}

impl Profile {
    pub fn new(spec: AgentSpec, hazard_policy: HazardPolicy) -> Result<Self, QueryError> {
        spec.validate()?;
        let options = &spec.options;
        let body = spec.options.body()?;
        let [radius, height, step] = [body.radius, body.height, body.step].map(in_blocks);
        let walk = spec.walk_speed / TICKS_A_SECOND;
        let sprint =
            if spec.sprint_speed == 0.0 { walk * SPRINT_RATIO } else { spec.sprint_speed / TICKS_A_SECOND };
        let paths = (options, spec.can_fly, spec.can_swim, spec.movement.takeoff_range);
        Ok(Self {
            path_hash: rustc_hash::FxBuildHasher.hash_one(format!("{paths:?}")),
            hazard_policy,
            radius,
            height,
            step,
            auto_step: options.auto_step(),
            drop: options.max_fall().max(step),
            walk,
            sprint: walk.max(sprint),
            braking: walk * spec.movement.deceleration / 2.0,
            turn: DVec2::from_angle(spec.movement.max_turn.to_radians()),
            flies: spec.can_fly || options.mode == Mode::Fly,
            swims: spec.can_swim || matches!(options.mode, Mode::Swim | Mode::Aquatic),
            climbs_walls: body.climbs_walls,
            opens: options.can_open_doors.then(|| options.opened()),
            group: spec
                .steering
                .group
                .as_ref()
                .map_or(0, |name| rustc_hash::FxBuildHasher.hash_one(name) | 1),
            costs: CostClasses::new(options),
            spec,
        })
    }

    /// How far under its feet a floor still supports its centre.
    pub fn support_depth(&self) -> f64 {
        self.step + 2.0 * self.radius
    }

    /// How it gets about when it does not fly.
    pub fn ground_mode(&self) -> Mode {
        match (self.is_aquatic(), self.swims) {
            (true, _) => Mode::Aquatic,
            (false, true) => Mode::Swim,
            (false, false) => Mode::Walk,
        }
    }

    /// Whether it never leaves the water.
    pub fn is_aquatic(&self) -> bool {
        self.spec.options.mode == Mode::Aquatic
    }

    /// Whether its paths keep off a label.
    pub fn forbids(&self, label: &Arc<str>) -> bool {
        self.costs.forbids(label) || self.avoided_labels().any(|avoided| avoided == &**label)
    }

    /// The labels that its hazard policy forbids.
    fn avoided_labels(&self) -> impl Iterator<Item = &'static str> {
        HARMFUL.into_iter().filter(|label| {
            self.hazard_policy == HazardPolicy::Avoid && self.costs.of_label(label) != CostClass::Plain
        })
    }

    /// Whether a path that suits this body suits the other too.
    pub fn takes_same_paths(&self, other: &Self) -> bool {
        self.spec.options == other.spec.options && self.flies == other.flies && self.swims == other.swims
    }

    /// The options of its searches. It reads the ground itself, so it needs only the corners.
    pub fn options(&self, mode: Mode) -> Options {
        let mut options = self.spec.options.clone();
        options.mode = mode;
        options.max_tiles = MOST_TILES;
        options.spacing = 0.0;
        options.steps = false;
        options.partial = false;
        options.costs.extend(self.avoided_labels().map(|label| (label.into(), f64::INFINITY)));
        options
    }

    /// The options of a straight move that may enter no costly ground but that with these labels.
    pub fn options_avoiding_costs(&self, allowed: &[Arc<str>]) -> Options {
        let mut options = self.options(self.ground_mode());
        options.terrain = None;
        let is_allowed =
            |label: &str| allowed.iter().any(|known| **known == *label || **known == block_label(label));
        let costly = options.costs.iter().filter(|(_, cost)| **cost > 1.0).map(|(label, _)| label.clone());
        let hazard = (self.costs.hazard != CostClass::Plain).then(|| "hazard".to_owned());
        let avoided: Vec<_> = costly.chain(hazard).filter(|label| !is_allowed(label)).collect();
        options.costs.extend(avoided.into_iter().map(|label| (label, f64::INFINITY)));
        options
    }

    /// The speed from which it can slow to `then` within `distance`.
    pub fn speed_before(&self, then: f64, distance: f64) -> f64 {
        (then * then + 2.0 * self.braking * distance.max(0.0)).sqrt()
    }
}
