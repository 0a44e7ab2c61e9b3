//! Local avoidance. All is in the xz plane, in blocks and ticks.
//!
//! Reynolds's steering behaviours (separation, collision avoidance, cohesion and flee) turn an agent aside early. Soft
//! contacts then limit its step, so that bodies do not overlap unless they are jammed.

use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::spatial_hash::{AgentSnapshot, SpatialHash};
use super::spec::Steering;

const MOST_NEIGHBOURS: usize = 6;
/// How far beyond touching it looks for bodies to avoid.
const SIGHT: f64 = 1.9;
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
/// The golden angle, in radians, whose multiples spread evenly round a circle.
const GOLDEN_ANGLE: f64 = 2.399_963;
/// Cohesion lets go this near the middle of the group, so that it does not fight separation.
const COHESION_DEAD_ZONE: f64 = 2.0;

#[derive(Clone, Copy)]
struct Neighbour {
    /// The direction to it.
    toward: DVec2,
    distance: f64,
    /// The distance at which the two touch.
    touch: f64,
    velocity: DVec2,
    desired_heading: DVec2,
}

/// The nearest bodies at an agent's own height, nearest first.
#[derive(Default)]
pub(super) struct Neighbours(SmallVec<[Neighbour; MOST_NEIGHBOURS]>);

impl Neighbours {
    /// Those that a moving agent must allow for.
    pub fn in_sight(me: &AgentSnapshot, spatial_hash: &SpatialHash, steering: &Steering) -> Self {
        let touch = f64::from(me.radius) + spatial_hash.widest;
        Self::within(me, spatial_hash, steering, steering.separation_distance.max(touch + SIGHT))
    }

    /// Those that may touch an agent, which is all that one at rest needs.
    pub fn touching(me: &AgentSnapshot, spatial_hash: &SpatialHash, steering: &Steering) -> Self {
        Self::within(me, spatial_hash, steering, f64::from(me.radius) + spatial_hash.widest)
    }

    fn within(me: &AgentSnapshot, spatial_hash: &SpatialHash, steering: &Steering, range: f64) -> Self {
        let mut found = Self::default();
        if steering.separation == 0.0 && steering.obstacle_avoidance == 0.0 {
            return found;
        }
        spatial_hash.around(me, range, |other, offset| {
            let rise = (other.at.y - me.at.y) as f32;
            if rise >= me.height || -rise >= other.height {
                return;
            }
            let distance = offset.length();
            let rank = found.0.iter().position(|known| distance < known.distance).unwrap_or(found.0.len());
            if rank < MOST_NEIGHBOURS {
                found.0.truncate(MOST_NEIGHBOURS - 1);
                let neighbour = Neighbour {
                    toward: if distance > 1e-6 {
                        offset / distance
                    } else {
                        tie_break_direction(me.slot, other.slot)
                    },
                    distance,
                    touch: (me.radius + other.radius).into(),
                    velocity: other.velocity.as_dvec2(),
                    desired_heading: other.desired_heading.as_dvec2(),
                };
                found.0.insert(rank, neighbour);
            }
        });
        found
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one is within `gap` of touching.
    pub fn is_within(&self, gap: f64) -> bool {
        self.0.iter().any(|other| other.distance < other.touch + gap)
    }

    /// Away from each, the more strongly the nearer it is.
    pub fn separation(&self, reach: f64) -> DVec2 {
        let near = self.0.iter().filter(|other| other.distance < reach);
        near.map(|other| -other.toward * (1.0 - other.distance / reach)).sum::<DVec2>().clamp_length_max(1.0)
    }

    /// Sideways, out of the way of those that it would meet at `velocity`.
    pub fn avoidance(&self, velocity: DVec2) -> DVec2 {
        let mut push = DVec2::ZERO;
        for other in &self.0 {
            let closing = velocity - other.velocity;
            let offset = other.toward * other.distance;
            let Some(line) = closing.try_normalize() else { continue };
            let ticks = offset.dot(line) / closing.dot(line);
            let right = line.perp();
            let miss = offset.dot(right);
            let room = other.touch + PASSING_GAP;
            if (0.0..HORIZON).contains(&ticks) && miss.abs() < room {
                let side = if miss > KEEP_RIGHT { -right } else { right };
                push += side * (1.0 - miss.abs() / room) * (1.0 - ticks / HORIZON);
            }
        }
        push.clamp_length_max(1.0)
    }

    /// The step nearest to `step` that runs into nobody.
    pub fn deflect(&self, mut step: DVec2, desired_heading: DVec2, impatience: u32) -> DVec2 {
        let length = step.length();
        // Two passes, since giving way to one may lead into another. The nearest has the last word.
        for other in self.0.iter().rev().chain(self.0.iter().rev()) {
            let excess = step.dot(other.toward) - other.allowed_approach(desired_heading, impatience);
            step -= other.toward * excess.max(0.0);
        }
        step.clamp_length_max(length.max(MOST_REBOUND))
    }

    /// How far it can go along `heading`, up to `length`, without running into anybody.
    pub fn room_ahead(&self, heading: DVec2, length: f64, impatience: u32) -> f64 {
        self.0.iter().fold(length, |room, other| match heading.dot(other.toward) {
            share @ 1e-3.. => room.min(other.allowed_approach(heading, impatience).max(0.0) / share),
            _ => room,
        })
    }

    /// The step that eases a body at rest out of those that press into it.
    pub fn make_room(&self) -> DVec2 {
        let overlaps =
            self.0.iter().map(|other| -other.toward * (0.9 * other.touch - other.distance).max(0.0));
        (overlaps.sum::<DVec2>() * REBOUND_SHARE).clamp_length_max(MOST_REBOUND)
    }
}

impl Neighbour {
    /// How much nearer an agent may come in this tick; negative if it must back off.
    ///
    /// One that has been held up for `impatience` ticks squeezes by, and in the end pushes through, so no jam
    /// lasts. It waits far longer behind one that goes its own way, which keeps a queue a queue.
    fn allowed_approach(&self, desired_heading: DVec2, impatience: u32) -> f64 {
        let after = |start: f64, span: f64| ((f64::from(impatience) - start) / span).clamp(0.0, 1.0);
        let is_queue =
            self.desired_heading.dot(desired_heading) > 0.0 && self.desired_heading.dot(self.toward) > 0.3;
        let squeeze = match is_queue {
            true => 0.2 * after(10.0, 20.0) + after(120.0, 100.0),
            false => 0.4 * after(4.0, 12.0) + after(40.0, 80.0),
        };
        if squeeze >= 1.0 {
            return f64::INFINITY;
        }
        let gap = self.distance - self.touch * (1.0 - squeeze);
        // Both move at once, so each takes half of the gap.
        let share = if gap > 0.0 { gap / 2.0 } else { (gap * REBOUND_SHARE).max(-MOST_REBOUND) };
        share + self.velocity.dot(self.toward).max(0.0) / 2.0
    }
}

/// Opposite directions for two agents on one spot.
fn tie_break_direction(me: u32, other: u32) -> DVec2 {
    let direction = DVec2::from_angle(f64::from(me.min(other) * 7 + me.max(other)) * GOLDEN_ANGLE);
    if me < other { direction } else { -direction }
}

/// Towards the middle of the members of its group within `reach`.
pub(super) fn cohesion(me: &AgentSnapshot, group_hash: &SpatialHash, reach: f64) -> DVec2 {
    let mut sum = DVec2::ZERO;
    let mut count = 0.0;
    group_hash.around(me, reach, |other, offset| {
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
