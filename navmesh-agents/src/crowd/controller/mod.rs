//! The kinematic character controller: moves one body's box among the colliders round it.
//!
//! The colliders come from `navmesh-query`'s collision layer, and each agent keeps them in a [`ColliderCache`].
//! [`overlap`] tests positions and straight lines, and [`step`] moves the body along the ground. [`explore`] tries
//! where that can take it.

mod blocks;
mod collider_cache;
mod explore;
mod overlap;
mod step;

pub(super) use blocks::{breaks_fall, door_leaf, holds_water, is_on_ladder, is_shut_door};
pub(super) use collider_cache::ColliderCache;
pub(super) use explore::Exploration;
pub(super) use overlap::MAX_DEPENETRATION;
pub(super) use step::{Blocked, Stance, StepRules};

use super::profile::Profile;

/// A body is airborne this far above a floor: higher than any jump takes it.
pub(super) const AIRBORNE: f64 = 1.5;

/// One body among the colliders of its cache. [`ColliderCache::controller`] makes one for each move.
#[derive(Clone, Copy)]
pub(super) struct Controller<'a> {
    colliders: &'a ColliderCache,
    body: &'a Profile,
}
