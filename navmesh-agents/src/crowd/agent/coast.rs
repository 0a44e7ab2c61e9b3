//! Coasting: a walker deep in a throng that goes its own way keeps its step for a tick or three.
//!
//! Its neighbours leave it little choice there, and weighing six close bodies is most of what a tick costs.

use glam::DVec2;

use super::Agent;
use crate::crowd::context::TickContext;
use crate::crowd::neighbours::Neighbours;
use crate::crowd::snapshot::AgentSnapshot;

/// The ticks from one choice of a step to the next, longest first.
const PERIODS: [u64; 2] = [4, 2];
/// The most blocks that it goes on one choice.
const LONGEST_COAST: f64 = 0.8;
/// It coasts only while that brings it no nearer to any neighbour than this share of touching.
const CLOSEST: f64 = 0.75;
/// The least cosine between its heading and that of each neighbour.
const SAME_WAY: f64 = 0.5;
/// It does not coast this near a waypoint that it must hit.
const EXACT_RANGE: f64 = 2.5;

/// A step that a walker repeats.
#[derive(Clone, Copy, Default)]
pub(super) struct Coast {
    step: DVec2,
    /// The tick in which it chooses again.
    pub until: u64,
    /// Whether others held it up when it chose.
    is_held_up: bool,
}

impl Agent {
    /// Makes it repeat the step that it has just taken, if its neighbours allow that.
    pub(super) fn begin_coasting(
        &mut self,
        now: u64,
        me: &AgentSnapshot,
        neighbours: &Neighbours,
        step: DVec2,
        is_held_up: bool,
    ) {
        let Some(stretch) =
            self.walking_stretch().filter(|_| neighbours.is_throng() && self.reported.is_none())
        else {
            return;
        };
        if stretch.is_exact && stretch.to.distance(self.stance.at) < EXACT_RANGE {
            return;
        }
        let mut free_ticks = LONGEST_COAST / step.length();
        for other in neighbours.iter() {
            if other.body.desired_heading.as_dvec2().dot(stretch.heading) < SAME_WAY {
                return;
            }
            let closing = (step - other.body.velocity.as_dvec2()).dot(other.toward).max(1e-9);
            free_ticks = free_ticks.min((other.distance - CLOSEST * other.touch) / closing);
        }
        if let Some(period) = PERIODS.into_iter().find(|&period| period as f64 <= free_ticks) {
            // Slots stagger the choices, so that each tick has its share.
            let until = now + period - (now + u64::from(me.slot)) % period;
            self.motion.coast = Coast { step, until, is_held_up };
        }
    }

    /// Repeats its step, if it is coasting and no faster than `most`. Says whether it has.
    pub(super) fn coast(&mut self, context: &TickContext, most: f64) -> bool {
        let Coast { step, until, is_held_up } = self.motion.coast;
        let is_due = context.now < until && step.length_squared() <= most * most;
        let Some(stretch) = is_due.then(|| self.walking_stretch()).flatten() else { return false };
        let before = self.stance;
        let is_blocked = self.move_by(context.search.world, step, self.off_path_rules(&stretch)).is_some();
        if is_blocked || self.stance.floor != before.floor {
            self.stance = before;
            self.motion.coast = Coast::default();
            return false;
        }
        self.stuck.note_crowding(is_held_up, context.now);
        true
    }
}
