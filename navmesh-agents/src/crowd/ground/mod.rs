//! Collision of a body's box with the blocks and parts round it.

mod cells;
mod space;
mod stride;
mod window;

pub(super) use cells::{breaks_fall, holds_water, is_shut, leaf_of};
pub(super) use space::FREEING;
pub(super) use stride::{Care, Halt, Stance};
pub(super) use window::Window;

use super::profile::Profile;

/// How much thinner and shorter the body is taken, so that touching is not colliding.
const THIN: f64 = 1e-6;
/// Heights this close are level.
pub(super) const LEVEL: f64 = 1e-4;

/// One body among what its [`Window`] holds.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    window: &'a Window,
    body: &'a Profile,
}
