//! Reassignment: what an agent keeps when it is given a new order, or is put again.

use std::sync::Arc;

use glam::DVec3;

use super::stuck::StuckState;
use super::task::{THREAT_MOVED, Task};
use super::{Agent, PathRequest, TAKEOFF_TICKS};
use crate::crowd::order::Order;
use crate::crowd::profile::Profile;
use crate::crowd::spec::AgentSpec;

/// An agent that is put within this distance, plus its last step, is put where it is. A game may round positions,
/// and be a tick ahead or behind.
const SAME_PLACE: f64 = 0.5;

impl Agent {
    fn has_profile(&self, profile: &Arc<Profile>) -> bool {
        Arc::ptr_eq(&self.profile, profile)
            || self.profile.hazard_policy == profile.hazard_policy && self.profile.spec == profile.spec
    }

    fn set_profile(&mut self, profile: Arc<Profile>) {
        if !self.has_profile(&profile) {
            self.profile = profile;
            self.is_settled = false;
            self.colliders.forget();
        }
    }

    /// Whether this is the order that it has, and that is not over.
    pub fn is_carrying_out(&self, order: &Order, profile: &Arc<Profile>) -> bool {
        let is_over = matches!(self.task, Task::Idle) && *order != Order::Stop;
        !is_over && self.order.as_deref() == Some(order) && self.has_profile(profile)
    }

    /// Takes an order. A traversal that it has begun is finished first.
    pub fn accept_order(&mut self, order: Order, task: Task, profile: Arc<Profile>) {
        self.order = Some(Box::new(order));
        if self.has_profile(&profile) && self.amend(&task) {
            return;
        }
        let was_on_its_way = self.is_on_its_way();
        self.set_profile(profile);
        self.truncate_path();
        let needs_path = match &task {
            Task::WalkTo { .. } => true,
            Task::Flee(flee) => self.departure().distance(flee.seen) < flee.distance,
            // One at rest first sees whether it is near enough already.
            Task::Follow(_) => was_on_its_way,
            Task::Idle | Task::WalkAlong { .. } | Task::Wander { .. } => false,
        };
        self.path_request = needs_path.then_some(PathRequest::New);
        self.stuck = StuckState::default();
        self.search_delay = 0;
        self.last_trail = None;
        self.task = task;
    }

    /// Carries its task on as the new one, if that is much the same, and says whether it does.
    fn amend(&mut self, new: &Task) -> bool {
        match (&mut self.task, new) {
            (Task::Follow(follow), Task::Follow(new)) if follow.target == new.target => {
                follow.distance = new.distance;
                follow.reconsider();
                true
            }
            (Task::Flee(flee), Task::Flee(new))
                if flee.distance == new.distance && flee.seen.distance(new.seen) <= THREAT_MOVED =>
            {
                flee.from = new.from.clone();
                true
            }
            _ => false,
        }
    }

    /// The spec with which it would carry out its order, were `own` its own. What the order changed stays changed.
    pub fn spec_for_order(&self, own: &AgentSpec) -> AgentSpec {
        let old = &self.own_profile.spec.options;
        let ordered = &self.profile.spec.options;
        let mut spec = own.clone();
        macro_rules! keep_changed {
            ($($field:ident),*) => {
                $(if ordered.$field != old.$field { spec.options.$field.clone_from(&ordered.$field); })*
            };
        }
        match &self.task {
            Task::Idle => {}
            Task::WalkAlong { path, .. } => spec.options.clone_from(&path.options),
            Task::WalkTo { .. } | Task::Follow(_) | Task::Flee(_) | Task::Wander { .. } => {
                keep_changed!(radius, height, can_jump, jump_height, can_climb, can_open_doors, max_drop);
                keep_changed!(step_height, max_gap, can_climb_walls, opens);
                keep_changed!(spacing, steps, costs, partial, max_tiles, mode, terrain, smooth);
            }
        }
        spec
    }

    /// Gives it a place and a body. `profile` is the one for its order, which it keeps.
    pub fn put(&mut self, at: DVec3, own_profile: Arc<Profile>, profile: Arc<Profile>) {
        let is_on_its_way = self.is_on_its_way();
        let is_moved = at.distance(self.position) > SAME_PLACE + self.motion.step.length();
        let is_reshaped = !self.profile.takes_same_paths(&profile);
        if is_moved {
            let new = Self::new(self.id.clone(), at, profile);
            let old = std::mem::replace(self, new);
            self.order = old.order;
            self.task = old.task;
            self.is_queued = old.is_queued;
            self.last_reading = old.last_reading;
            self.motion.facing = old.motion.facing;
        } else {
            if profile.flies && !self.profile.flies && self.cursor.is_none() {
                self.motion.ticks_aloft = Some(TAKEOFF_TICKS);
            }
            self.is_settled &= at == self.position;
            self.position = at;
            self.set_profile(profile);
        }
        self.own_profile = own_profile;
        if is_moved || is_reshaped {
            if let Task::Follow(follow) = &mut self.task {
                follow.reconsider();
            }
            if is_on_its_way {
                self.replan();
            }
        }
    }
}
