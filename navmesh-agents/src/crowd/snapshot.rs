//! What the others see of an agent during a tick: how it was when the tick began.

use glam::{DVec2, DVec3, Vec2};

use super::right_of_way::Claim;

/// What is read of every neighbour comes first, and fills one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct AgentSnapshot {
    pub at: DVec3,
    /// In blocks a tick.
    pub velocity: Vec2,
    /// The direction of its stretch, or zero if it has no path.
    pub desired_heading: Vec2,
    pub radius: f32,
    pub height: f32,
    /// The hash of its group's name, or 0.
    pub group: u64,
    /// Its index in the crowd.
    pub slot: u32,
    pub is_airborne: bool,
    /// Whether it is at rest, and means to stay.
    pub is_standing: bool,
    /// The ticks since it got any further, or the queue that it waits in did.
    pub stalled_ticks: u16,
    /// Present while it presses on against others.
    pub claim: Option<Claim>,
    pub gathered: Option<Gathered>,
}

/// A follower at rest at its target, or behind others that are.
#[derive(Clone, Copy)]
pub(super) struct Gathered {
    /// The target's slot.
    pub target: u32,
    /// The distance that it was told to keep.
    pub distance: f32,
    /// How many bodies stand between it and the front.
    pub rank: u16,
    /// Whether there is a way to the target.
    pub has_way: bool,
}

/// All the followers at rest round one target.
#[derive(Clone, Copy, Default)]
pub(super) struct Gathering {
    pub count: f64,
    /// The sum of their positions in the xz plane.
    pub sum: DVec2,
}

impl Gathered {
    /// Whether this follower can get no nearer than the place of `other`, and so may rest behind it.
    pub fn may_rest_behind(&self, other: &Self) -> bool {
        self.target == other.target && other.distance <= self.distance && (other.has_way || !self.has_way)
    }
}
