//! An agent's neighbours: the few nearest bodies at its own height.

use glam::{DVec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::context::TickContext;
use super::snapshot::AgentSnapshot;
use super::spec::Steering;

const MOST_NEIGHBOURS: usize = 6;
/// How many bodies in range are collected before they are ranked.
const BATCH: usize = 16;
/// How far beyond touching a moving agent looks for bodies to avoid.
const SIGHT: f64 = 1.9;
/// With this many bodies in its cell, it first looks only [`NEAR_SIGHT`] beyond touching.
const FULL_CELL: usize = 5;
const NEAR_SIGHT: f64 = 0.6;
/// One that goes more blocks than this in a tick searches for its neighbours in each.
const FASTEST_LISTER: f32 = 0.4;
/// In a throng, even its furthest neighbour is this near to touching.
const THRONG_GAP: f64 = 1.2;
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

/// The neighbours that a walker has found. They serve for the next tick too, since it sees them long before it meets
/// them.
#[derive(Default)]
pub(super) struct NeighbourList {
    /// Its own slot stands for each that is missing.
    pub slots: [u32; MOST_NEIGHBOURS],
    /// The tick for which they serve again.
    serves: Option<u64>,
}

impl NeighbourList {
    pub fn serves(&self, now: u64) -> bool {
        self.serves == Some(now)
    }
}

/// The nearest bodies, nearest first. Each is its squared distance and its slot in one number, so that they can be
/// ranked without a branch: in a crowd, no branch on a distance can be predicted.
struct Nearest([u64; MOST_NEIGHBOURS]);

impl Nearest {
    const NOBODY: u64 = u64::MAX;

    fn key(squared_distance: f64, slot: u32) -> u64 {
        u64::from((squared_distance as f32).to_bits()) << 32 | u64::from(slot)
    }

    /// Those of a list that are still within range.
    fn among(list: &NeighbourList, me: &AgentSnapshot, context: &TickContext, range: f64) -> Self {
        let keys = list.slots.map(|slot| {
            let other = context.snapshots.get(slot as usize).unwrap_or(me);
            let squared = other.at.xz().distance_squared(me.at.xz());
            let is_level = (other.at.y < me.at.y + f64::from(me.height))
                & (me.at.y < other.at.y + f64::from(other.height));
            let is_near = (squared < range * range) & (other.slot != me.slot) & is_level;
            if is_near { Self::key(squared, slot) } else { Self::NOBODY }
        });
        let mut nearest = Self([Self::NOBODY; MOST_NEIGHBOURS]);
        nearest.rank(&keys);
        nearest
    }

    fn within(me: &AgentSnapshot, context: &TickContext, range: f64) -> Self {
        let mut found = [0; BATCH];
        let mut count = 0;
        let mut nearest = Self([Self::NOBODY; MOST_NEIGHBOURS]);
        context.spatial_hash.rows_around(me, range, |row| {
            for other in row {
                let squared = other.point.distance_squared(me.at.xz());
                found[count % BATCH] = Self::key(squared, other.slot);
                count += usize::from(
                    (squared < range * range) & (other.slot != me.slot) & other.is_level_with(me),
                );
                if count == BATCH {
                    nearest.rank(&found);
                    count = 0;
                }
            }
        });
        nearest.rank(&found[..count]);
        nearest
    }

    #[inline]
    fn rank(&mut self, bodies: &[u64]) {
        let mut ranked = self.0;
        for mut body in bodies.iter().copied() {
            for known in &mut ranked {
                (*known, body) = (body.min(*known), body.max(*known));
            }
        }
        self.0 = ranked;
    }

    fn is_full(&self) -> bool {
        self.0[MOST_NEIGHBOURS - 1] != Self::NOBODY
    }

    fn slots(&self) -> impl Iterator<Item = u32> {
        self.0.into_iter().take_while(|&body| body != Self::NOBODY).map(|body| body as u32)
    }
}

impl<'a> Neighbours<'a> {
    /// Those that a moving agent must allow for.
    pub fn in_sight(me: &AgentSnapshot, context: &TickContext<'a>, steering: &Steering) -> Self {
        if steering.ignores_others() {
            return Self::default();
        }
        let touch = f64::from(me.radius) + context.spatial_hash.widest;
        let near = (context.spatial_hash.count_at(me.at.xz()) >= FULL_CELL)
            .then(|| Nearest::within(me, context, touch + NEAR_SIGHT))
            .filter(Nearest::is_full);
        let range = sight(me, context, steering);
        Self::of(me, context, &near.unwrap_or_else(|| Nearest::within(me, context, range)))
    }

    /// The same, but from `list` in every other tick.
    pub fn listed(
        list: &mut NeighbourList,
        me: &AgentSnapshot,
        context: &TickContext<'a>,
        steering: &Steering,
    ) -> Self {
        if list.serves(context.now) && !steering.ignores_others() {
            return Self::of(me, context, &Nearest::among(list, me, context, sight(me, context, steering)));
        }
        let found = Self::in_sight(me, context, steering);
        list.slots = std::array::from_fn(|index| found.0.get(index).map_or(me.slot, |other| other.body.slot));
        // Slots stagger the searches, so that each tick has its share.
        let is_its_turn = (context.now + u64::from(me.slot)).is_multiple_of(2);
        let is_slow = me.velocity.length_squared() < FASTEST_LISTER * FASTEST_LISTER;
        list.serves = (is_its_turn && is_slow).then_some(context.now + 1);
        found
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
        for slot in nearest.slots() {
            let body = &context.snapshots[slot as usize];
            let distance = body.at.xz().distance(me.at.xz());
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

    /// Whether an agent has bodies close on all sides.
    pub fn is_throng(&self) -> bool {
        self.0
            .get(MOST_NEIGHBOURS - 1)
            .is_some_and(|furthest| furthest.distance < furthest.touch + THRONG_GAP)
    }

    /// Whether one is within `gap` of touching.
    pub fn is_within(&self, gap: f64) -> bool {
        self.iter().any(|other| other.distance < other.touch + gap)
    }
}

/// How far a moving agent looks.
fn sight(me: &AgentSnapshot, context: &TickContext, steering: &Steering) -> f64 {
    steering.separation_distance.max(f64::from(me.radius) + context.spatial_hash.widest + SIGHT)
}

/// Opposite directions for two agents on one spot.
fn tie_break_direction(me: u32, other: u32) -> DVec2 {
    let direction = DVec2::from_angle(f64::from(me.min(other) * 7 + me.max(other)) * GOLDEN_ANGLE);
    if me < other { direction } else { -direction }
}
