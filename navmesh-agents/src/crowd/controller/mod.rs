//! Collision of a body's box with the blocks and parts round it.

mod blocks;
mod collider_cache;
mod overlap;
mod step;

pub(super) use blocks::{breaks_fall, door_leaf, holds_water, is_shut_door};
pub(super) use collider_cache::ColliderCache;
pub(super) use overlap::MAX_DEPENETRATION;
pub(super) use step::{Blocked, Stance, StepRules};

use super::profile::Profile;

/// How much thinner and shorter the body is taken, so that touching is not colliding.
const AGENT_SKIN: f64 = 1e-6;
/// Heights this close are level.
pub(super) const AGENT_HEIGHT_TOLERANCE: f64 = 1e-4;

/// One body among what its [`ColliderCache`] holds.
#[derive(Clone, Copy)]
pub(super) struct Controller<'a> {
    colliders: &'a ColliderCache,
    body: &'a Profile,
}
