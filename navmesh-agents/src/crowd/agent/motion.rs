//! An agent's inertia: how fast it turns and changes speed.

use glam::{DVec2, DVec3};

use super::Agent;
use super::coast::Coast;
use super::lane::Lane;

/// How a body moves, in blocks and ticks.
#[derive(Default)]
pub(super) struct Motion {
    /// `None` until it first moves, when it need not turn.
    pub facing: Option<DVec2>,
    /// The speed that it tries for, which the limits on acceleration apply to.
    pub effort: f64,
    /// The speed that it has, which follows its effort with momentum.
    pub speed: f64,
    /// Its vertical velocity.
    pub rise: f64,
    /// The rise of the last few blocks over their run.
    pub grade: f64,
    /// How it moved, or is to be moved, in the last tick.
    pub step: DVec3,
    /// The velocity that others see. It is smoothed for a body that the game moves.
    pub observed_velocity: DVec2,
    /// Whether it leaves the ground in this tick.
    pub jumps: bool,
    pub coast: Coast,
    pub lane: Lane,
    /// The ticks since it took off.
    pub ticks_aloft: Option<u32>,
}

impl Motion {
    pub fn halt(&mut self) {
        self.speed = 0.0;
        self.effort = 0.0;
    }
}

impl Agent {
    /// Turns towards a direction by no more than the limit, and gives the new facing.
    pub(super) fn turn(&mut self, toward: DVec2) -> DVec2 {
        let facing = self.motion.facing.unwrap_or(toward);
        let limit = self.profile.turn;
        let turned = match facing.dot(toward) >= limit.x {
            true => toward,
            false => facing.rotate(limit.with_y(limit.y.copysign(facing.perp_dot(toward)))),
        };
        *self.motion.facing.insert(turned)
    }

    /// Lets its effort follow `wanted`, and its speed follow that, up to `most`. The limits on acceleration are shares
    /// of the speed `scale`.
    pub(super) fn accelerate(&mut self, wanted: f64, most: f64, scale: f64) -> f64 {
        let movement = &self.profile.spec.movement;
        let motion = &mut self.motion;
        motion.effort +=
            (wanted - motion.effort).clamp(-movement.deceleration * scale, movement.acceleration * scale);
        motion.speed = (motion.effort + (motion.speed - motion.effort) * movement.momentum).min(most);
        motion.speed
    }
}
