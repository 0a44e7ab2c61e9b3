//! The kinds of move, as an enum that other crates of the workspace can match exhaustively.

use crate::api::answer::{Action, Waypoint};

/// [`Action`] without `#[non_exhaustive]`, which forces a wildcard arm on other crates. Code that moves a body
/// matches this instead, so that a new kind of move fails to compile until it is handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    Walk,
    Jump,
    Climb,
    /// Across an off-mesh link.
    Link,
    Fly,
    Swim,
}

impl MoveKind {
    /// The move that leads to a waypoint.
    #[inline]
    pub fn of(waypoint: &Waypoint) -> Self {
        match waypoint.action {
            Action::Walk => Self::Walk,
            Action::Jump => Self::Jump,
            Action::Climb => Self::Climb,
            Action::Custom => Self::Link,
            Action::Fly => Self::Fly,
            Action::Swim => Self::Swim,
        }
    }
}
