//! Gathering: followers that cannot all stand at their target come to rest behind those that do.
//!
//! One that meets them further out than a disc of their number would reach first walks round their edge, so a stream
//! of followers does not end as a tail.
//!
//! Each has a rank, one more than that of the body that stopped it. It stays while one of a lower rank is beside it,
//! so the crowd closes up when its front is gone, and no ring of followers can keep itself at rest.

use std::f64::consts::PI;

use glam::{DVec2, Vec3Swizzles};

use super::Agent;
use super::follow::Rest;
use super::task::Task;
use crate::crowd::avoidance::Squeeze;
use crate::crowd::context::TickContext;
use crate::crowd::neighbours::{Neighbour, Neighbours};
use crate::crowd::snapshot::{AgentSnapshot, Gathered, Gathering};

/// It rests once it has been held up for this many ticks: within the disc, and outside it.
const HELD_TICKS: u32 = 4;
const HELD_TICKS_OUTSIDE: u32 = 30;
/// It rests after it has walked this many blocks along the edge, wherever it is.
const LONGEST_CIRCLING: f64 = 40.0;
/// The ground that a body takes up in a crowd, over the square of its width.
const PACKING: f64 = 1.3;
/// It is at the edge while one that has gathered is this near to touching.
const EDGE_GAP: f64 = 0.35;
/// At the edge it tries so many directions, each turned further from the middle by this many radians.
const DIRECTIONS: usize = 10;
const TURN: f64 = 0.35;
/// A direction is free if it can go this many blocks.
const PROBE: f64 = 0.08;
/// It makes straight for the middle only if its path is at most this much longer, plus [`SLACK`] blocks.
const WINDING: f64 = 1.3;
const SLACK: f64 = 2.0;
/// The ticks between two looks at the body in front, and how far from touching that may be.
const LOOK_EVERY: u64 = 8;
const WIDEST_GAP: f64 = 0.5;

/// A follower's walk along the edge of those that have gathered.
#[derive(Clone, Copy)]
pub(super) struct Circling {
    /// The cosine and sine of [`TURN`], towards the side that it has chosen.
    turn: DVec2,
    /// Whether its path led straight to the middle when it met them.
    is_direct: bool,
    ticks: u32,
    /// Whether it is further out than the disc would reach.
    is_outside: bool,
}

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

    /// Whether it means to stay, if it has no path. A follower may only be waiting for its turn to plan.
    pub(super) fn is_content(&self) -> bool {
        !matches!(&self.task, Task::Follow(follow) if follow.rest.is_none())
    }

    /// Whether a body is its target, or a follower of that which is to get as near as itself.
    pub(super) fn gathers_at(&self, body: &AgentSnapshot) -> bool {
        let Task::Follow(follow) = &self.task else { return false };
        body.slot == follow.seen.slot
            || body.gathered.is_some_and(|other| {
                Gathered { has_way: false, ..follow.gathered(0) }.may_rest_behind(&other)
            })
    }

    /// The direction in which a follower walks along the edge of those that have gathered, if it is there and too far out.
    pub(super) fn circle(&mut self, context: &TickContext, neighbours: &Neighbours) -> Option<DVec2> {
        let (Task::Follow(follow), Some(cursor)) = (&mut self.task, &self.cursor) else { return None };
        let me = follow.gathered(0);
        let is_at_edge =
            |other: &&Neighbour| other.distance < other.touch + EDGE_GAP && rank_of(other, &me).is_some();
        let nearest = neighbours.iter().find(is_at_edge)?;
        let (inward, distance) = (cursor.end() - self.stance.at).xz().normalize_and_length();
        let Gathering { count, sum } = *context.gathered.get(&me.target)?;
        let hole = if me.has_way { follow.distance } else { 0.0 };
        let radius = (hole * hole + count * PACKING * nearest.touch.powi(2) / PI).sqrt() + nearest.touch;
        let circling = follow.circling.get_or_insert_with(|| Circling {
            // Away from the bulk of them, so that those who meet its edge together go the same way.
            turn: DVec2::from_angle(TURN.copysign((sum / count - self.stance.at.xz()).perp_dot(inward))),
            is_direct: cursor.remaining(self.stance.at) < WINDING * distance + SLACK,
            ticks: 0,
            is_outside: false,
        });
        circling.ticks += 1;
        circling.is_outside = circling.is_direct && distance > radius;
        let directions =
            std::iter::successors(Some(inward), |direction| Some(direction.rotate(circling.turn)));
        let is_free =
            |direction: &DVec2| neighbours.room_ahead(*direction, PROBE, Squeeze::BRUSHING) >= PROBE;
        directions.take(if circling.is_outside { DIRECTIONS } else { 0 }).find(is_free)
    }

    /// Brings a walking follower to rest if those that have gathered keep it from getting nearer.
    pub(super) fn join_gathering(&mut self, neighbours: &Neighbours) {
        let Task::Follow(follow) = &mut self.task else { return };
        let Some(circling) = follow.circling else { return };
        let me = follow.gathered(0);
        let in_contact = neighbours.iter().filter(|other| other.is_in_contact());
        let Some(rank) = in_contact.filter_map(|other| rank_of(other, &me)).min() else { return };
        let patience = if circling.is_outside { HELD_TICKS_OUTSIDE } else { HELD_TICKS };
        if self.stuck.impatience >= patience
            || f64::from(circling.ticks) * self.profile.walk > LONGEST_CIRCLING
        {
            follow.rest = Some(Rest { rank: rank.saturating_add(1), target_at: follow.seen.at });
            follow.circling = None;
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
