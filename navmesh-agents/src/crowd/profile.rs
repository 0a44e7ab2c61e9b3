//! A checked [`AgentSpec`], in the units of the simulation: blocks and ticks.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use glam::DVec2;
use navmesh_query::{Mode, Options, QueryError};
use navmesh_world::internal::{UNIT, block_label};

use super::spec::AgentSpec;

pub(super) const TICKS_A_SECOND: f64 = 20.0;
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

/// How much a body minds some ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CostClass {
    Plain,
    /// Only its path may lead it there.
    Costly,
    Forbidden,
}

impl CostClass {
    fn of(cost: f64) -> Self {
        match cost {
            ..=1.0 => Self::Plain,
            1e9.. => Self::Forbidden,
            _ => Self::Costly,
        }
    }
}

pub(super) struct Profile {
    pub spec: AgentSpec,
    pub hazard_policy: HazardPolicy,
    pub radius: f64,
    pub height: f64,
    /// The highest rise, and the longest fall.
    pub step: f64,
    pub drop: f64,
    pub walk: f64,
    pub sprint: f64,
    /// The speed that planned braking sheds in a tick: half of what it can.
    pub braking: f64,
    /// The cosine and sine of the sharpest turn of a tick.
    pub turn: DVec2,
    pub flies: bool,
    pub swims: bool,
    /// The hash of its group's name, or 0.
    pub group: u64,
    pub water: CostClass,
    pub lava: CostClass,
    pub hazard: CostClass,
    /// The labels of modifiers and floors that it minds.
    pub named: BTreeMap<Box<str>, CostClass>,
}

impl Profile {
    pub fn new(spec: AgentSpec, hazard_policy: HazardPolicy) -> Result<Self, QueryError> {
        spec.validate()?;
        let (options, body) = (&spec.options, spec.options.body()?);
        let [radius, height, step] =
            [body.radius, body.height, body.step].map(|v| f64::from(v) / f64::from(UNIT));
        let mut named =
            BTreeMap::from([("lava".into(), CostClass::Forbidden), ("hazard".into(), CostClass::Costly)]);
        for (label, &cost) in &options.costs {
            named.insert(block_label(label).into(), CostClass::of(cost));
            named.insert(label.as_str().into(), CostClass::of(cost));
        }
        named.retain(|_, cost_class| *cost_class != CostClass::Plain);
        let [water, lava, hazard] =
            ["water", "lava", "hazard"].map(|label| named.remove(label).unwrap_or(CostClass::Plain));
        let walk = spec.walk_speed / TICKS_A_SECOND;
        let sprint =
            if spec.sprint_speed == 0.0 { walk * SPRINT_RATIO } else { spec.sprint_speed / TICKS_A_SECOND };
        Ok(Self {
            hazard_policy,
            radius,
            height,
            step,
            drop: options.max_fall().max(step),
            walk,
            sprint: walk.max(sprint),
            braking: walk * spec.movement.deceleration / 2.0,
            turn: DVec2::from_angle(spec.movement.max_turn.to_radians()),
            flies: spec.can_fly || options.mode == Mode::Fly,
            swims: spec.can_swim || options.mode == Mode::Swim,
            group: spec
                .steering
                .group
                .as_ref()
                .map_or(0, |name| rustc_hash::FxBuildHasher.hash_one(name) | 1),
            water,
            lava,
            hazard,
            named,
            spec,
        })
    }

    /// How far under its feet the floor under its centre may be.
    pub fn support_depth(&self) -> f64 {
        self.step + 2.0 * self.radius
    }

    /// How it gets about when it does not fly.
    pub fn ground_mode(&self) -> Mode {
        if self.swims { Mode::Swim } else { Mode::Walk }
    }

    pub fn cost_class(&self, label: &str) -> CostClass {
        match label {
            "water" => self.water,
            "lava" => self.lava,
            "hazard" => self.hazard,
            _ => self.named.get(label).copied().unwrap_or(CostClass::Plain),
        }
    }

    /// Whether its paths keep off a label.
    pub fn forbids(&self, label: &str) -> bool {
        match self.cost_class(label) {
            CostClass::Plain => false,
            CostClass::Costly => self.hazard_policy == HazardPolicy::Avoid && HARMFUL.contains(&label),
            CostClass::Forbidden => true,
        }
    }

    /// Whether a path that suits this body suits the other too.
    pub fn takes_same_paths(&self, other: &Self) -> bool {
        self.spec.options == other.spec.options && self.flies == other.flies && self.swims == other.swims
    }

    /// The options of its searches. It reads the ground itself, so it needs only the corners.
    pub fn options(&self, mode: Mode) -> Options {
        let mut options = self.spec.options.clone();
        (options.mode, options.max_tiles, options.spacing) = (mode, MOST_TILES, 0.0);
        (options.steps, options.partial) = (false, false);
        if self.hazard_policy == HazardPolicy::Avoid {
            let shunned = HARMFUL.into_iter().filter(|label| self.forbids(label));
            options.costs.extend(shunned.map(|label| (label.into(), f64::INFINITY)));
        }
        options
    }

    /// The speed from which it can slow to `then` within `distance`.
    pub fn speed_before(&self, then: f64, distance: f64) -> f64 {
        (then * then + 2.0 * self.braking * distance.max(0.0)).sqrt()
    }
}
