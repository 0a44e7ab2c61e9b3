//! What an agent may read besides itself: the world for its searches, and the others during a tick.

use std::sync::Arc;

use glam::DVec3;
use navmesh_query::{Limits, Mode, Navigator, Options, Pathfinder, QueryError};
use navmesh_world::World;
use rustc_hash::FxHashMap;

use super::horde::Hordes;
use super::profile::Profile;
use super::snapshot::{AgentSnapshot, Gathering};
use super::spatial_hash::SpatialHash;

/// The height of the eyes, as a share of the body's.
const EYES: f64 = 0.9;

/// The world of a call, and the means to search it.
#[derive(Clone, Copy)]
pub(super) struct SearchContext<'a> {
    pub world: &'a World,
    pub navigator: &'a Navigator,
    pub limits: &'a Limits,
}

impl SearchContext<'_> {
    pub fn pathfinder(&self, body: &Profile, mode: Mode) -> Result<Pathfinder, QueryError> {
        self.pathfinder_with(&body.options(mode))
    }

    pub fn pathfinder_with(&self, options: &Options) -> Result<Pathfinder, QueryError> {
        self.navigator.pathfinder(self.world, options, self.limits.clone())
    }

    /// Whether a body at `from` can look another in the eye.
    pub fn can_see(&self, body: &Profile, from: DVec3, other: &AgentSnapshot) -> Result<bool, QueryError> {
        let eyes = from + DVec3::Y * EYES * body.height;
        let other_eyes = other.at + DVec3::Y * EYES * f64::from(other.height);
        // Not the body's own options: a shut door hides what is behind it, even from one who could open it.
        let mut pathfinder = self.pathfinder_with(&Options::default())?;
        Ok(pathfinder.line_of_sight(eyes.into(), other_eyes.into())?.hit.is_none())
    }
}

/// All that an agent may read in a tick.
pub(super) struct TickContext<'a> {
    pub search: SearchContext<'a>,
    /// The number of the tick.
    pub now: u64,
    /// Each agent's index in `snapshots`.
    pub slots: &'a FxHashMap<Arc<str>, usize>,
    pub snapshots: &'a [AgentSnapshot],
    pub spatial_hash: &'a SpatialHash,
    /// The agents that are in a group, in coarser cells.
    pub group_hash: &'a SpatialHash,
    /// The followers at rest round each target, by its slot.
    pub gathered: &'a FxHashMap<u32, Gathering>,
    pub hordes: &'a Hordes,
}

impl TickContext<'_> {
    /// The agent with this id, unless it has been removed.
    pub fn snapshot(&self, id: &str) -> Option<&AgentSnapshot> {
        self.slots.get(id).map(|&slot| &self.snapshots[slot])
    }
}
