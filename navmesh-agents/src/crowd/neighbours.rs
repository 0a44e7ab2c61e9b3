//! An agent's neighbours: the few nearest bodies at its own height.

use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::context::TickContext;
use super::snapshot::AgentSnapshot;
use super::spec::Steering;

const MOST_NEIGHBOURS: usize = 6;
/// How far beyond touching a moving agent looks for bodies to avoid.
const SIGHT: f64 = 1.9;
/// With this many bodies in its cell, it first looks only [`NEAR_SIGHT`] beyond touching.
const THRONG: usize = 5;
const NEAR_SIGHT: f64 = 0.6;
/// Bodies with a smaller gap between them are in contact.
const CONTACT_GAP: f64 = 0.12;
/// A body is in the way of a move that has at least this share towards it.
const IN_THE_WAY: f64 = 0.2;
/// The golden angle, in radians, whose multiples spread evenly round a circle.
const GOLDEN_ANGLE: f64 = 2.399_963;

#[derive(Clone, Copy)]
pub(super) struct Neighbour<'a> {
    pub body: &'a AgentSnapshot,
    /// The direction to it.
    pub toward: DVec2,
    pub distance: f64,
    /// The distance at which the two touch.
    pub touch: f64,
}

impl Neighbour<'_> {
    pub fn is_in_contact(&self) -> bool {
        self.distance < self.touch + CONTACT_GAP
    }

    /// Whether it is in contact, and in the way of a move in a direction.
    pub fn blocks(&self, direction: DVec2) -> bool {
        self.is_in_contact() && direction.dot(self.toward) > IN_THE_WAY
    }
}

/// Nearest first.
#[derive(Default)]
pub(super) struct Neighbours<'a>(SmallVec<[Neighbour<'a>; MOST_NEIGHBOURS]>);

/// The nearest bodies that a search has met so far, nearest first.
#[derive(Default)]
struct Nearest {
    count: usize,
    squared_distances: [f64; MOST_NEIGHBOURS],
    slots: [u32; MOST_NEIGHBOURS],
}

impl Nearest {
    fn within(me: &AgentSnapshot, context: &TickContext, range: f64) -> Self {
        let mut nearest = Self::default();
        context.spatial_hash.around(me, range, |other, offset| {
            if other.is_level_with(me) {
                nearest.offer(other.slot, offset.length_squared());
            }
        });
        nearest
    }

    #[inline]
    fn offer(&mut self, slot: u32, squared_distance: f64) {
        if self.count == MOST_NEIGHBOURS && squared_distance >= self.squared_distances[MOST_NEIGHBOURS - 1] {
            return;
        }
        let mut rank = self.count.min(MOST_NEIGHBOURS - 1);
        self.count = rank + 1;
        while rank > 0 && squared_distance < self.squared_distances[rank - 1] {
            self.squared_distances[rank] = self.squared_distances[rank - 1];
            self.slots[rank] = self.slots[rank - 1];
            rank -= 1;
        }
        self.squared_distances[rank] = squared_distance;
        self.slots[rank] = slot;
    }
}

impl<'a> Neighbours<'a> {
    /// Those that a moving agent must allow for.
    pub fn in_sight(me: &AgentSnapshot, context: &TickContext<'a>, steering: &Steering) -> Self {
        if steering.ignores_others() {
            return Self::default();
        }
        let touch = f64::from(me.radius) + context.spatial_hash.widest;
        let near = (context.spatial_hash.count_at(me.at.xz()) >= THRONG)
            .then(|| Nearest::within(me, context, touch + NEAR_SIGHT))
            .filter(|near| near.count == MOST_NEIGHBOURS);
        let range = steering.separation_distance.max(touch + SIGHT);
        Self::of(me, context, &near.unwrap_or_else(|| Nearest::within(me, context, range)))
    }

    /// Those that may be within `gap` of touching an agent, which is all that one at rest needs.
    pub fn close_by(me: &AgentSnapshot, context: &TickContext<'a>, steering: &Steering, gap: f64) -> Self {
        if steering.ignores_others() {
            return Self::default();
        }
        let range = f64::from(me.radius) + context.spatial_hash.widest + gap;
        Self::of(me, context, &Nearest::within(me, context, range))
    }

    #[inline]
    fn of(me: &AgentSnapshot, context: &TickContext<'a>, nearest: &Nearest) -> Self {
        let mut found = Self::default();
        for (&slot, squared_distance) in nearest.slots[..nearest.count].iter().zip(nearest.squared_distances)
        {
            let body = &context.snapshots[slot as usize];
            let distance = squared_distance.sqrt();
            let toward = match distance > 1e-6 {
                true => (body.at - me.at).xz() / distance,
                false => tie_break_direction(me.slot, slot),
            };
            found.0.push(Neighbour { body, toward, distance, touch: (me.radius + body.radius).into() });
        }
        found
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Neighbour<'a>> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one is within `gap` of touching.
    pub fn is_within(&self, gap: f64) -> bool {
        self.iter().any(|other| other.distance < other.touch + gap)
    }
}

/// Opposite directions for two agents on one spot.
fn tie_break_direction(me: u32, other: u32) -> DVec2 {
    let direction = DVec2::from_angle(f64::from(me.min(other) * 7 + me.max(other)) * GOLDEN_ANGLE);
    if me < other { direction } else { -direction }
}
