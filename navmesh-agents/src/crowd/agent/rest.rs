//! An agent without a path.

use glam::DVec2;

use super::{Agent, horizontal};
use crate::crowd::context::TickContext;
use crate::crowd::controller::StepRules;
use crate::crowd::neighbours::Neighbours;
use crate::crowd::snapshot::AgentSnapshot;

impl Agent {
    /// One tick without a path: it brakes, and makes room for those that press into it.
    pub(super) fn rest(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let world = context.search.world;
        let body = &self.profile;
        self.motion.effort = 0.0;
        self.motion.speed = (self.motion.speed - body.walk * body.spec.movement.deceleration).max(0.0);
        if self.stance.is_grounded() || !body.flies {
            self.motion.ticks_aloft = None;
        }
        if self.reported.is_some() || self.is_holding {
            return;
        }
        let coast = self.motion.facing.unwrap_or_default() * self.motion.speed;
        let step = match body.spec.pushable {
            true => coast + Neighbours::close_by(me, context, &body.spec.steering, 0.0).make_room(),
            false => coast,
        };
        if self.is_aloft() || self.is_afloat(world) {
            self.motion.rise = 0.0;
            if step != DVec2::ZERO {
                self.try_float_by(world, horizontal(step));
            }
            return;
        }
        if step != DVec2::ZERO && self.stance.floor.is_finite() {
            self.move_by(
                world,
                step,
                StepRules { is_on_path: false, may_pass_doors: false, target_height: self.stance.floor },
            );
        }
        self.fall(world);
    }
}
