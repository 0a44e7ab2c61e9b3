//! Local avoidance. All is in the xz plane, in blocks and ticks.
//!
//! Reynolds's steering behaviours (separation, collision avoidance, cohesion and flee) turn an agent aside early. Soft
//! contacts then limit its step, so that bodies do not overlap unless they are jammed.

use glam::{DVec2, Vec3Swizzles};

use super::context::TickContext;
use super::neighbours::{Neighbour, Neighbours};
use super::snapshot::AgentSnapshot;

/// It ignores a collision that is more ticks away.
const HORIZON: f64 = 20.0;
/// The room that it likes to leave in passing.
const PASSING_GAP: f64 = 0.2;
/// Unless the other is this far to its left, it passes on the right, as the other does.
const KEEP_RIGHT: f64 = 0.08;
/// The share of an overlap that is undone in a tick.
const REBOUND_SHARE: f64 = 0.3;
/// The most blocks of it.
const MOST_REBOUND: f64 = 0.06;
/// A smaller step to make room is not taken, so that a crowd comes to rest.
const LEAST_REBOUND: f64 = 5e-4;
/// Cohesion lets go this near the middle of the group, so that it does not fight separation.
const COHESION_DEAD_ZONE: f64 = 2.0;

/// How far an agent that is held up presses into others, as shares of the distance at which they touch. From 1 on, it
/// walks through them.
#[derive(Clone, Copy)]
pub(super) struct Squeeze {
    /// Into one that stands, or goes another way.
    passing: f64,
    /// Into one that goes its own way.
    queueing: f64,
}

impl Squeeze {
    /// As one that walks along others does.
    pub const BRUSHING: Self = Self { passing: 0.1, queueing: 0.1 };
    pub const THROUGH: Self = Self { passing: 1.0, queueing: 1.0 };

    /// It squeezes by when it has been held up for `impatience` ticks. Only when nothing round it has moved on for
    /// `stalled` ticks does it push through. So no jam lasts, and a queue stays a queue.
    pub fn new(impatience: u32, stalled: u32) -> Self {
        let after = |ticks: u32, start: f64, span: f64| ((f64::from(ticks) - start) / span).clamp(0.0, 1.0);
        let jammed = impatience.min(stalled);
        Self {
            passing: 0.4 * after(impatience, 4.0, 12.0) + after(jammed, 60.0, 80.0),
            queueing: 0.2 * after(impatience, 10.0, 20.0) + after(jammed, 120.0, 100.0),
        }
    }
}

impl Neighbours<'_> {
    /// Away from each, the more strongly the nearer it is.
    pub fn separation(&self, reach: f64) -> DVec2 {
        let fade = reach.recip();
        let pushes = self.iter().map(|other| -other.toward * (1.0 - other.distance * fade).max(0.0));
        pushes.sum::<DVec2>().clamp_length_max(1.0)
    }

    /// Sideways, out of the way of those that it would meet at `velocity`.
    pub fn avoidance(&self, velocity: DVec2) -> DVec2 {
        let mut push = DVec2::ZERO;
        for other in self.iter() {
            let closing = velocity - other.body.velocity.as_dvec2();
            let offset = other.toward * other.distance;
            let room = other.touch + PASSING_GAP;
            // Both are times the closing speed, whose root most pairs do not need.
            let (ahead, aside) = (closing.dot(offset), closing.perp_dot(offset));
            let squared_speed = closing.length_squared();
            if (ahead >= 0.0)
                & (ahead < HORIZON * squared_speed)
                & (aside * aside < room * room * squared_speed)
            {
                let speed = squared_speed.sqrt();
                let right = closing.perp() / speed;
                let miss = aside / speed;
                let side = if miss > KEEP_RIGHT { -right } else { right };
                push += side * (1.0 - miss.abs() / room) * (1.0 - ahead / (squared_speed * HORIZON));
            }
        }
        push.clamp_length_max(1.0)
    }

    /// The step nearest to `step` that runs into nobody.
    pub fn deflect(&self, mut step: DVec2, desired_heading: DVec2, squeeze: Squeeze) -> DVec2 {
        let longest = step.length().max(MOST_REBOUND);
        let in_reach = || self.iter().rev().filter(|other| other.is_in_reach(longest));
        // Two passes, since giving way to one may lead into another. The nearest has the last word.
        for other in in_reach().chain(in_reach()) {
            let excess = step.dot(other.toward) - other.allowed_approach(desired_heading, squeeze);
            step -= other.toward * excess.max(0.0);
        }
        step.clamp_length_max(longest)
    }

    /// How far it can go along `heading`, up to `length`, without running into anybody.
    pub fn room_ahead(&self, heading: DVec2, length: f64, squeeze: Squeeze) -> f64 {
        let in_reach = self.iter().filter(|other| other.is_in_reach(length));
        in_reach.fold(length, |room, other| match heading.dot(other.toward) {
            share @ 1e-3.. => room.min(other.allowed_approach(heading, squeeze).max(0.0) / share),
            _ => room,
        })
    }

    /// The step that eases a body at rest out of those that press into it. One that passes may brush it.
    pub fn make_room(&self) -> DVec2 {
        let overlaps = self.iter().map(|other| {
            let room = if other.body.is_standing { other.touch } else { 0.9 * other.touch };
            -other.toward * (room - other.distance).max(0.0)
        });
        let step = overlaps.sum::<DVec2>() * REBOUND_SHARE;
        if step.length() < LEAST_REBOUND { DVec2::ZERO } else { step.clamp_length_max(MOST_REBOUND) }
    }
}

impl Neighbour<'_> {
    /// Whether it could limit a step of some length.
    fn is_in_reach(&self, length: f64) -> bool {
        self.distance < self.touch + 2.0 * length
    }

    /// How much nearer an agent may come in this tick; negative if it must back off.
    fn allowed_approach(&self, desired_heading: DVec2, squeeze: Squeeze) -> f64 {
        let is_queue = self.body.desired_heading.as_dvec2().dot(desired_heading) > 0.0;
        let squeeze = if is_queue { squeeze.queueing } else { squeeze.passing };
        if squeeze >= 1.0 {
            return f64::INFINITY;
        }
        let gap = self.distance - self.touch * (1.0 - squeeze);
        // Both move at once, so each takes half of the gap, as in reciprocal velocity obstacles.
        let share = if gap > 0.0 { gap / 2.0 } else { (gap * REBOUND_SHARE).max(-MOST_REBOUND) };
        share + self.body.velocity.as_dvec2().dot(self.toward).max(0.0) / 2.0
    }
}

/// Towards the middle of the members of its group within `reach`.
pub(super) fn cohesion(me: &AgentSnapshot, context: &TickContext, reach: f64) -> DVec2 {
    let mut sum = DVec2::ZERO;
    let mut count = 0.0;
    context.group_hash.around(me, reach, |other, offset| {
        let other = &context.snapshots[other.slot as usize];
        if other.group == me.group && (other.at.y - me.at.y).abs() < reach {
            sum += offset;
            count += 1.0;
        }
    });
    let (direction, distance) = (sum / f64::max(count, 1.0)).normalize_and_length();
    if distance > COHESION_DEAD_ZONE {
        direction * ((distance - COHESION_DEAD_ZONE) / COHESION_DEAD_ZONE).min(1.0)
    } else {
        DVec2::ZERO
    }
}

/// Away from a threat within `reach`, the more strongly the nearer it is.
pub(super) fn flee(me: &AgentSnapshot, threat: DVec2, reach: f64) -> DVec2 {
    let away = me.at.xz() - threat;
    away.normalize_or_zero() * (1.0 - away.length() / reach).max(0.0)
}
