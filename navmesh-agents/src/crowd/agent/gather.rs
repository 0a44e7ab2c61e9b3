//! Gathering: followers that cannot all stand at their target come to rest behind those that do.
//!
//! Each has a rank, one more than that of the body that stopped it. It stays while one of a lower rank is beside it,
//! so the crowd closes up when its front is gone, and no ring of followers can keep itself at rest.

use super::Agent;
use super::follow::Rest;
use super::task::Task;
use crate::crowd::context::TickContext;
use crate::crowd::neighbours::{Neighbour, Neighbours};
use crate::crowd::snapshot::{AgentSnapshot, Gathered};

/// It rests once it has been held up for this many ticks, or has slid along the crowd's edge for that many.
const HELD_TICKS: u32 = 6;
const SLIDING_TICKS: u32 = 60;
/// The ticks between two looks at the body in front, and how far from touching that may be.
const LOOK_EVERY: u64 = 8;
const WIDEST_GAP: f64 = 0.5;

/// A neighbour's rank, if `me` may rest behind it.
fn rank_of(other: &Neighbour, me: &Gathered) -> Option<u16> {
    other.body.gathered.filter(|other| me.may_rest_behind(other)).map(|other| other.rank)
}

impl Agent {
    /// What the others see of a follower at rest.
    pub(super) fn gathered(&self) -> Option<Gathered> {
        let Task::Follow(follow) = &self.task else { return None };
        follow.rest.map(|rest| follow.gathered(rest.rank))
    }

    /// Whether a body is its target, or one that it would rest behind.
    pub(super) fn gathers_at(&self, body: &AgentSnapshot) -> bool {
        let Task::Follow(follow) = &self.task else { return false };
        body.slot == follow.seen.slot
            || body.gathered.is_some_and(|other| follow.gathered(0).may_rest_behind(&other))
    }

    /// Brings a walking follower to rest if those that have gathered keep it from getting nearer.
    pub(super) fn join_gathering(&mut self, neighbours: &Neighbours) {
        let (Task::Follow(follow), Some(cursor)) = (&mut self.task, &self.cursor) else { return };
        let me = follow.gathered(0);
        let in_the_way = neighbours.iter().filter(|other| other.blocks(cursor.stretch.heading));
        let Some(rank) = in_the_way.filter_map(|other| rank_of(other, &me)).min() else { return };
        follow.sliding_ticks += 1;
        if self.stuck.impatience >= HELD_TICKS || follow.sliding_ticks >= SLIDING_TICKS {
            follow.rest = Some(Rest { rank: rank.saturating_add(1), target_at: follow.seen.at });
            follow.sliding_ticks = 0;
            self.cursor = None;
            self.path_request = None;
            self.motion.halt();
            self.stuck = Default::default();
        }
    }

    /// Lets a follower that rests behind others set off again, if they are gone.
    pub(super) fn close_up(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let Some(gathered) = me.gathered.filter(|gathered| gathered.rank > 0) else { return };
        if !(context.now + u64::from(me.slot)).is_multiple_of(LOOK_EVERY) {
            return;
        }
        let neighbours = Neighbours::close_by(me, context, &self.profile.spec.steering, WIDEST_GAP);
        let is_in_front =
            |other: &Neighbour| rank_of(other, &gathered).is_some_and(|rank| rank < gathered.rank);
        if let Task::Follow(follow) = &mut self.task
            && !neighbours.iter().any(is_in_front)
        {
            follow.reconsider();
        }
    }
}
