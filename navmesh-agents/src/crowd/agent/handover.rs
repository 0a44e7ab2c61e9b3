//! What an agent keeps when it is given an order or put again.

use std::sync::Arc;

use glam::DVec3;

use super::errand::{Errand, THREAT_MOVED};
use super::repair::Trouble;
use super::{Agent, Need, TAKEOFF_TICKS};
use crate::crowd::course::Course;
use crate::crowd::order::Order;
use crate::crowd::profile::Profile;
use crate::crowd::spec::AgentSpec;

/// An agent that is put within this distance, plus its last step, is put where it is. A game may round positions,
/// and be a tick ahead or behind.
const SAME_PLACE: f64 = 0.5;

impl Agent {
    fn wears(&self, profile: &Arc<Profile>) -> bool {
        Arc::ptr_eq(&self.profile, profile)
            || self.profile.caution == profile.caution && self.profile.spec == profile.spec
    }

    fn wear(&mut self, profile: Arc<Profile>) {
        if !self.wears(&profile) {
            (self.profile, self.is_settled) = (profile, false);
            self.window.forget();
        }
    }

    /// Whether this is the order that it has, and that is not over.
    pub fn is_carrying_out(&self, order: &Order, profile: &Arc<Profile>) -> bool {
        let is_over = matches!(self.errand, Errand::Idle) && *order != Order::Stop;
        !is_over && self.order.as_deref() == Some(order) && self.wears(profile)
    }

    /// Takes an order. A manoeuvre that it has begun is finished first.
    pub fn take_on(&mut self, order: Order, errand: Errand, profile: Arc<Profile>) {
        self.order = Some(Box::new(order));
        if self.wears(&profile) && self.amend(&errand) {
            return;
        }
        let was_on_its_way = self.course.is_some() || self.need.is_some();
        self.wear(profile);
        self.course = self.course.take().and_then(Course::cut_short);
        let needs_path = match &errand {
            Errand::WalkTo { .. } => true,
            Errand::Flee { distance, seen, .. } => self.departure().distance(*seen) < *distance,
            // One at rest first sees whether it is near enough already.
            Errand::Follow(_) => was_on_its_way,
            Errand::Idle | Errand::Along { .. } | Errand::Wander { .. } => false,
        };
        self.need = needs_path.then_some(Need::Path);
        self.trouble = Trouble::default();
        self.errand = errand;
    }

    /// Carries its errand on as the new one, if that is much the same, and says whether it does.
    fn amend(&mut self, new: &Errand) -> bool {
        match (&mut self.errand, new) {
            (Errand::Follow(pursuit), Errand::Follow(new)) if pursuit.target == new.target => {
                pursuit.distance = new.distance;
                pursuit.reconsider();
                true
            }
            (
                Errand::Flee { from, distance, seen, .. },
                Errand::Flee { from: new_from, distance: new_distance, seen: new_seen, .. },
            ) if distance == new_distance && seen.distance(*new_seen) <= THREAT_MOVED => {
                *from = new_from.clone();
                true
            }
            _ => false,
        }
    }

    /// The spec with which it would carry out its order, were `own` its own. What the order changed stays changed.
    pub fn spec_for_order(&self, own: &AgentSpec) -> AgentSpec {
        let (old, ordered) = (&self.own_profile.spec.options, &self.profile.spec.options);
        let mut spec = own.clone();
        macro_rules! keep_changed {
            ($($field:ident),*) => {
                $(if ordered.$field != old.$field { spec.options.$field.clone_from(&ordered.$field); })*
            };
        }
        match &self.errand {
            Errand::Idle => {}
            Errand::Along { path, .. } => spec.options.clone_from(&path.options),
            Errand::WalkTo { .. } | Errand::Follow(_) | Errand::Flee { .. } | Errand::Wander { .. } => {
                keep_changed!(radius, height, can_jump, jump_height, can_climb, can_open_doors, max_drop);
                keep_changed!(spacing, steps, costs, partial, max_tiles, mode, terrain, smooth);
            }
        }
        spec
    }

    /// Gives it a place and a body. `profile` is the one for its order, which it keeps.
    pub fn put(&mut self, at: DVec3, own_profile: Arc<Profile>, profile: Arc<Profile>) {
        let is_on_its_way = self.course.is_some() || self.need.is_some();
        let is_moved = at.distance(self.position) > SAME_PLACE + self.motion.step.length();
        let is_reshaped = !self.profile.takes_same_paths(&profile);
        if is_moved {
            let new = Self::new(self.id.clone(), at, profile);
            let old = std::mem::replace(self, new);
            (self.order, self.errand) = (old.order, old.errand);
            (self.is_queued, self.motion.facing) = (old.is_queued, old.motion.facing);
        } else {
            if profile.flies && !self.profile.flies && self.course.is_none() {
                self.motion.aloft = Some(TAKEOFF_TICKS);
            }
            self.is_settled &= at == self.position;
            self.position = at;
            self.wear(profile);
        }
        self.own_profile = own_profile;
        if is_moved || is_reshaped {
            if let Errand::Follow(pursuit) = &mut self.errand {
                pursuit.reconsider();
            }
            if is_on_its_way {
                self.plan_again();
            }
        }
    }
}
