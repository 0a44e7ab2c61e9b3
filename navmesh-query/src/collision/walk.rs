//! Moves the body's box along the ground, by the rules of `docs/movement.md`.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::Labels;
use navmesh_build::units::SLOPE_SLACK;

use super::colliders::{Collider, Colliders, Kind, Source};
use super::walk_cubes::Cubes;
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::context::costs::{NEVER, Tag};
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SCALE, SKIN};

/// How far apart a rotated part is sampled.
pub(super) const SAMPLE: f64 = 1.0 / 16.0;
/// How much further than its radius the body may go on its rim.
const HANG: f64 = 0.5;
/// How much the steepest floor rises between two samples.
const SAMPLE_RISE: f64 = 1.7 * SAMPLE;

/// The body is at height `y` from a distance on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub from: f64,
    pub y: f64,
}

/// The body on its way.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// The distance covered.
    pub at: f64,
    pub y: f64,
    /// Where it was a moment ago.
    pub behind: DVec2,
    /// Since when its centre has had no floor.
    pub hangs_since: f64,
    /// While it crosses a face that is too steep to stand on, the lowest and highest that it has been since the floor.
    pub on_steep: Option<[f64; 2]>,
}

impl State {
    fn at_start(from: DVec3) -> Self {
        Self { at: 0.0, y: from.y, behind: from.xz(), hangs_since: 0.0, on_steep: None }
    }
}

/// Rising fractions of a segment, of which the last is 1.
pub(super) type Cuts = Vec<f64>;

/// Up to a block of a walk, whose surroundings are gathered at once.
pub(super) struct Piece {
    from: DVec2,
    heading: DVec2,
    /// Distances along the walk.
    start: f64,
    end: f64,
    /// The corners of all that the body may meet on it, or rise or fall to.
    pub room: (DVec3, DVec3),
}

impl Piece {
    pub fn ends(&self) -> [DVec2; 2] {
        [self.start, self.end].map(|at| self.from + self.heading * at)
    }

    /// The distance of a cut, and the point halfway to it from the distance `at`.
    #[inline]
    pub fn span(&self, at: f64, cut: f64) -> (f64, DVec2) {
        let until = if cut < 1.0 { self.start + (self.end - self.start) * cut } else { self.end };
        (until, self.from + self.heading * ((at + until) / 2.0))
    }
}

pub(crate) struct BodySweep<'a> {
    pub(super) context: &'a mut QueryContext,
    pub(super) near: Colliders,
    pub(super) cubes: Cubes,
    /// Off, it takes cubes as it does any other box, which is the slow oracle of the tests.
    pub(super) reads_masks: bool,
    /// A hair less than the body's, so that touching is not colliding.
    pub(super) radius: f64,
    pub(super) height: f64,
    pub(super) step: f64,
    pub(super) drop: f64,
    /// Whether forbidden ground stops it.
    pub(super) respects_forbidden: bool,
    /// Whether it stays up over a hole that is exactly as wide as the body.
    may_bridge: bool,
    /// Whether it has met such a hole.
    could_bridge: bool,
    levels: Vec<Level>,
    /// Scaffolding that it walked into and might have stepped on to.
    forks: Vec<State>,
}

impl<'a> BodySweep<'a> {
    pub fn new(context: &'a mut QueryContext) -> Self {
        let body = context.rules.body;
        let [radius, height, step] = [body.radius, body.height, body.step].map(|v| f64::from(v) / SCALE);
        let (drop, near) = (step.max(context.rules.max_fall.into()), Colliders::default());
        Self {
            context,
            near,
            cubes: Cubes::default(),
            reads_masks: true,
            radius: radius - SKIN,
            height,
            step,
            drop,
            respects_forbidden: true,
            may_bridge: false,
            could_bridge: false,
            levels: Vec::new(),
            forks: Vec::new(),
        }
    }

    /// The body's own radius, less only the rounding of a coordinate.
    fn full_radius(&self) -> f64 {
        f64::from(self.context.rules.body.radius) / SCALE - 1e-7
    }

    /// The heights along a walk that is known to be good.
    pub fn levels(mut self, from: DVec3, to: DVec3) -> Result<Vec<Level>> {
        (self.respects_forbidden, self.radius) = (false, self.full_radius());
        self.try_forks(from, to)?;
        // A hole that the body fits exactly is no level.
        self.levels.dedup_by(|later, earlier| {
            let is_instant = later.from - earlier.from < 1e-5;
            earlier.y = if is_instant { later.y } else { earlier.y };
            is_instant
        });
        Ok(self.levels)
    }

    /// The height of the body, at its full width, after a straight walk to a point. `None` if it does not get there.
    pub fn height_after(mut self, from: DVec3, to: DVec2) -> Result<Option<f64>> {
        (self.respects_forbidden, self.radius) = (false, self.full_radius());
        let (stop, is_through) = self.follow(from.xz(), to, State::at_start(from))?;
        Ok(is_through.then_some(stop.y))
    }

    /// Where the body stops on the straight way to `to`, or `None` if it arrives there.
    pub fn walk(&mut self, from: DVec3, to: DVec3) -> Result<Option<DVec3>> {
        // The thinner body drops into a hole that the real one only touches the sides of.
        (self.may_bridge, self.could_bridge) = (false, false);
        let stop = self.try_forks(from, to)?;
        if stop.is_none() {
            return Ok(None);
        }
        self.may_bridge = true;
        if self.could_bridge && self.try_forks(from, to)?.is_none() {
            return Ok(None);
        }
        // It also drops off a ledge that the real one keeps to by a hair.
        if self.levels.windows(2).all(|pair| pair[0].y <= pair[1].y) {
            return Ok(stop);
        }
        let thin = self.radius;
        self.radius = self.full_radius();
        let full_stop = self.try_forks(from, to);
        self.radius = thin;
        Ok(full_stop?.and(stop))
    }

    fn try_forks(&mut self, from: DVec3, to: DVec3) -> Result<Option<DVec3>> {
        self.levels.clear();
        self.levels.push(Level { from: 0.0, y: from.y });
        self.forks.clear();
        self.forks.push(State::at_start(from));
        let (mut first_stop, mut tried) = (None, Vec::new());
        while let Some(fork) = self.forks.pop() {
            if tried.contains(&(fork.at, fork.y)) {
                continue;
            }
            self.levels.retain(|level| level.from <= fork.at);
            self.levels.push(Level { from: fork.at, y: fork.y });
            let (stop, is_through) = self.follow(from.xz(), to.xz(), fork)?;
            if is_through && self.arrives(stop.y, to)? {
                return Ok(None);
            }
            tried.push((fork.at, fork.y));
            first_stop = first_stop.or(Some(stop));
        }
        Ok(first_stop)
    }

    /// On the very edge of a step, a waypoint may have the height of its top.
    fn arrives(&mut self, y: f64, to: DVec3) -> Result<bool> {
        if (y - to.y).abs() <= self.slack() {
            return Ok(true);
        }
        if y > to.y || !self.stands(to)? {
            return Ok(false);
        }
        let is_level =
            |collider: &&Collider| collider.is_floor() && (collider.max.y - to.y).abs() <= self.slack();
        let floors = || self.near.over(to.xz(), self.radius + 2.0 * SKIN).filter(is_level);
        // Scaffolding that it walked into may be level with the step.
        let is_under = |collider: &Collider| collider.is_over(to.xz(), self.radius);
        let is_on_edge =
            !floors().all(is_under) && !floors().any(|collider| collider.is_solid() && is_under(collider));
        Ok(is_on_edge || !self.has_floor(to, self.radius))
    }

    pub(super) fn slack(&self) -> f64 {
        if self.near.rotated.is_empty() { HEIGHT_TOLERANCE } else { SLOPE_SLACK / SCALE }
    }

    /// How far the body may go on its rim. Off the slanted edge of a rotated part, a way along an axis is longer.
    fn longest_hang(&self) -> f64 {
        self.radius
            + HANG
            + if self.near.rotated.is_empty() { HEIGHT_TOLERANCE } else { self.radius.max(self.slack()) }
    }

    fn has_floor(&self, at: DVec3, radius: f64) -> bool {
        self.near
            .over(at.xz(), radius)
            .any(|collider| collider.is_floor() && (collider.max.y - at.y).abs() <= self.slack())
    }

    /// Whether the body fits at a position, with floor under it.
    pub(super) fn stands(&mut self, at: DVec3) -> Result<bool> {
        self.look_round(at, at, 1.0, 0.0)?;
        self.near.focus(at.xz(), self.radius + 2.0 * SKIN);
        // On a face that is nearly vertical, the hair between the two widths makes any difference in height.
        let leans = || {
            let mut near = self.near.over(at.xz(), self.radius + 2.0 * SKIN);
            near.any(|collider| {
                self.near.is_rotated(collider)
                    && collider.is_solid()
                    && (collider.min.y..collider.max.y).contains(&at.y)
            })
        };
        let is_held = self.has_floor(at, self.radius + 2.0 * SKIN) || leans();
        self.near.focus(at.xz(), self.radius);
        Ok(is_held && !self.collides(at.xz(), at.y, at.y))
    }

    /// Whether the body overlaps a solid with its feet anywhere between two heights.
    pub(super) fn collides(&self, point: DVec2, low: f64, high: f64) -> bool {
        let (low, high) = (low + self.slack(), high + self.height);
        self.near
            .over(point, self.radius)
            .any(|collider| collider.is_solid() && collider.is_between(low, high))
    }

    /// Gathers what is near the body between two positions, and some way below and above it.
    pub(super) fn look_round(&mut self, a: DVec3, b: DVec3, below: f64, above: f64) -> Result<()> {
        let (min, max) = self.room(a, b, below, above);
        self.context.gather(min, max, &mut self.near)
    }

    fn room(&self, a: DVec3, b: DVec3, below: f64, above: f64) -> (DVec3, DVec3) {
        let wide = self.radius + 2.0 * SKIN;
        (a.min(b) - DVec3::new(wide, below, wide), a.max(b) + DVec3::new(wide, self.height + above, wide))
    }

    /// How far below the feet a floor may hold the centre.
    pub(super) fn depth(&self) -> f64 {
        self.drop.max(self.step + 2.0 * (self.radius + SKIN)) + HEIGHT_TOLERANCE
    }

    /// The last position on the line, and whether it is the end.
    fn follow(&mut self, from: DVec2, to: DVec2, mut state: State) -> Result<(DVec3, bool)> {
        let (length, heading) = (from.distance(to), (to - from).normalize_or_zero());
        let lifted = |point: DVec2, y: f64| DVec3::new(point.x, y, point.y);
        let (depth, mut cuts) = (self.depth(), Cuts::new());
        while state.at < length {
            let end = length.min(state.at + 1.0);
            let [a, b] = [state.behind, from + heading * end].map(|point| lifted(point, state.y));
            let piece =
                Piece { from, heading, start: state.at, end, room: self.room(a, b, depth, self.step + 0.5) };
            if self.reads_masks
                && let Some(next) = self.cross_cubes(&piece, state, &mut cuts)?
            {
                if next.y != state.y {
                    self.levels.push(Level { from: next.at, y: next.y });
                }
                state = next;
                continue;
            }
            self.context.gather(piece.room.0, piece.room.1, &mut self.near)?;
            let [a, b] = piece.ends();
            self.find_cuts(a, b, &mut cuts);
            for &cut in &cuts {
                let ((until, point), y) = (piece.span(state.at, cut), state.y);
                let next = self.advance(state, point)?;
                if let Some(next) = next.filter(|next| next.y != y) {
                    self.levels.push(Level { from: state.at, y: next.y });
                    if self.near.rotated.is_empty() {
                        // What was gathered does not reach far enough above or below the new height.
                        state = next;
                        break;
                    }
                }
                let is_held = |next: State| {
                    let heights = next.y - depth..=next.y + HEIGHT_TOLERANCE;
                    next.on_steep.is_none()
                        && self
                            .near
                            .over(point, SKIN)
                            .any(|collider| collider.is_floor() && heights.contains(&collider.max.y))
                };
                state.hangs_since = if next.is_some_and(is_held) { until } else { state.hangs_since };
                let Some(next) = next.filter(|_| until - state.hangs_since <= self.longest_hang()) else {
                    let stop = state.hangs_since.min(state.at - 2.0 * SKIN).max(0.0);
                    let level =
                        self.levels.iter().rfind(|level| level.from <= stop).map_or(y, |level| level.y);
                    return Ok((lifted(from + heading * stop, level), false));
                };
                // On a slope the height changes with every sample, so the body has to move on with it.
                state = State { at: until, hangs_since: state.hangs_since, ..next };
                if next.y != y {
                    break;
                }
            }
        }
        // On a steep face, the end may be far above or below the last sample.
        if length > 0.0 && !self.near.rotated.is_empty() {
            self.look_round(lifted(to, state.y), lifted(to, state.y), depth, self.step + 0.5)?;
            state = self.advance(state, to)?.unwrap_or(state);
        }
        Ok((lifted(to, state.y), true))
    }

    /// The rising fractions of a segment, up to 1, at which what the body or its centre is over changes.
    pub(super) fn find_cuts(&self, a: DVec2, b: DVec2, cuts: &mut Cuts) {
        cuts.clear();
        for collider in &self.near.colliders {
            for radius in [self.radius, 0.0] {
                let span = segment_aabb(
                    a.into(),
                    b.into(),
                    (collider.min.xz() - radius).into(),
                    (collider.max.xz() + radius).into(),
                );
                cuts.extend(span.into_iter().flat_map(<[f64; 2]>::from));
            }
        }
        for (_, obb) in &self.near.rotated {
            let spans =
                [self.radius, 0.0].map(|radius| obb.overlap_along(a * SCALE, b * SCALE, radius * SCALE));
            cuts.extend(spans.into_iter().flatten().flat_map(<[f64; 2]>::from));
        }
        if !self.near.rotated.is_empty() {
            let samples = (a.distance(b) / SAMPLE).ceil();
            cuts.extend((1..samples as u32).map(|sample| f64::from(sample) / samples));
        }
        order_cuts(cuts, a.distance(b));
    }

    /// The solid that is in the way of a body with its feet at a height, or the highest of them.
    fn in_the_way(&self, point: DVec2, feet: f64) -> Option<&Collider> {
        highest(
            self.near
                .over(point, self.radius)
                .filter(|collider| collider.is_solid() && collider.is_between(feet, feet + self.height)),
        )
    }

    /// What a body rises or falls on to.
    fn floor_from(&self, point: DVec2, y: f64) -> Option<&Collider> {
        let raised = std::iter::successors(self.in_the_way(point, y), |collider| {
            self.in_the_way(point, collider.max.y)
        })
        .last();
        let fallen = || {
            highest(
                self.near
                    .over(point, self.radius)
                    .filter(|collider| collider.is_floor() && collider.max.y <= y + HEIGHT_TOLERANCE),
            )
        };
        raised.or_else(fallen)
    }

    /// Whether the floor `below` is only that of a hole as wide as the body, which it is over for no distance.
    fn bridges(&self, point: DVec2, y: f64, below: Option<f64>) -> bool {
        let below = below.unwrap_or(f64::NEG_INFINITY) + HEIGHT_TOLERANCE;
        let has_top = |point: DVec2, low: f64, high: f64| {
            self.near
                .over(point, self.radius)
                .any(|collider| collider.is_floor() && (low..=high).contains(&collider.max.y))
        };
        below < y
            && [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y].into_iter().any(|side| {
                let shift = side * 2.0 * SKIN;
                has_top(point - shift, y - HEIGHT_TOLERANCE, y + HEIGHT_TOLERANCE)
                    && has_top(point + shift, below, y + self.step)
            })
    }

    /// The body at the height at which it goes on at a point, if it can.
    fn advance(&mut self, state: State, point: DVec2) -> Result<Option<State>> {
        let (y, radius) = (state.y, self.radius);
        self.near.focus(point, radius);
        let under = self.floor_from(point, y);
        let is_steep = under.is_some_and(|collider| collider.kind == Kind::Steep);
        let floor = under.map(|collider| collider.max.y);
        let bridges = self.bridges(point, y, floor);
        self.could_bridge |= bridges;
        let floor = if self.may_bridge && bridges { Some(y) } else { floor };

        let is_new =
            |collider: &&Collider| collider.kind == Kind::Platform && !collider.is_over(state.behind, radius);
        let fits = |&top: &f64| {
            y + HEIGHT_TOLERANCE < top && top <= y + self.step + SKIN && self.in_the_way(point, top).is_none()
        };
        let mounts: Vec<f64> = self
            .near
            .over(point, radius)
            .filter(is_new)
            .map(|collider| collider.max.y)
            .filter(fits)
            .collect();
        for top in mounts {
            if self.has_headroom(state, top) {
                self.forks.push(State { y: top, behind: point, on_steep: None, ..state });
            }
        }

        let play = if self.near.rotated.is_empty() { SKIN } else { SAMPLE_RISE };
        // A steep face is no foothold: a step or a fall across it counts from the floor before it.
        let [low, high] = state.on_steep.unwrap_or([y; 2]);
        let Some(floor) =
            floor.filter(|floor| floor - low <= self.step + play && high - floor <= self.drop + play)
        else {
            return Ok(None);
        };
        if self.falls_on_spike(point, y, floor) {
            return Ok(None);
        }
        if floor > y + HEIGHT_TOLERANCE
            && (!self.has_headroom(state, floor) || self.touches_forbidden(state.behind, y, floor))
        {
            return Ok(None);
        }
        self.near.focus(point, radius);
        let is_forbidden =
            self.touches_forbidden(point, floor, y.max(floor)) || self.is_on_forbidden(point, floor, true)?;
        let on_steep = is_steep.then_some([low.min(floor), high.max(floor)]);
        Ok((!is_forbidden).then_some(State { y: floor, behind: point, on_steep, ..state }))
    }

    fn has_headroom(&mut self, state: State, top: f64) -> bool {
        self.near.focus(state.behind, self.radius);
        !self.collides(state.behind, state.y, top)
    }

    /// Whether a fall between two heights is higher than a step, and ends on the point of a stalagmite.
    pub(super) fn falls_on_spike(&self, point: DVec2, from: f64, to: f64) -> bool {
        from - to > self.step + SKIN && self.near.spike_under(point, self.radius, to).is_some()
    }

    pub(super) fn forbids(&self, labels: Labels) -> bool {
        self.respects_forbidden && self.context.costs.walk(Tag::new(labels, 0)) == NEVER
    }

    /// Whether the body overlaps something forbidden with its feet anywhere between two heights.
    pub(super) fn touches_forbidden(&self, point: DVec2, low: f64, high: f64) -> bool {
        self.near.over(point, self.radius).any(|collider| {
            matches!(collider.kind, Kind::Touch(labels) if self.forbids(labels))
                && collider.is_between(low, high + self.height)
        })
    }

    /// Whether the feet are in forbidden ground, or, if it `stands`, on it.
    pub(super) fn is_on_forbidden(&mut self, point: DVec2, y: f64, stands: bool) -> Result<bool> {
        if !self.respects_forbidden {
            return Ok(false);
        }
        let Self { near, context, .. } = &*self;
        let is_in = near.over(point, -SKIN).any(|collider| match (collider.kind, collider.source) {
            (Kind::Water, _) => {
                (collider.min.y..collider.max.y).contains(&(y + SKIN)) && self.forbids(Labels::WATER)
            }
            (Kind::Modifier, Source::Part(part)) => {
                (collider.min.y..=collider.max.y).contains(&y)
                    && context.costs.link(near.parts[part].label.as_deref()) == NEVER
            }
            _ => false,
        });
        let is_hot = |collider: &Collider| collider.kind == Kind::Hot && (collider.max.y - y).abs() < SKIN;
        if is_in || stands && self.forbids(Labels::HAZARD) && near.over(point, self.radius).any(is_hot) {
            return Ok(true);
        }
        if !stands || context.costs.floors.is_empty() {
            return Ok(false);
        }
        let within = y - f64::from(context.rules.body.reach()) / SCALE..=y + SKIN;
        let floors =
            near.over(point, SKIN).filter(|collider| collider.is_floor() && within.contains(&collider.max.y));
        let ground = highest(floors).filter(|collider| collider.is_over(point, -SKIN));
        let Some(Source::Block(at)) = ground.map(|collider| collider.source) else { return Ok(false) };
        let QueryContext { blocks, budget, costs, .. } = &mut *self.context;
        Ok(blocks.read(at, budget, |block, _| costs.floor(&block.name) == NEVER)? == Some(true))
    }
}

/// Sorts the fractions of a segment of this length, drops those that make no span, and ends them with 1.
pub(super) fn order_cuts(cuts: &mut Cuts, length: f64) {
    let least = 1e-6 / length;
    cuts.retain(|cut| (least..1.0 - least).contains(cut));
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup_by(|later, earlier| *later - *earlier < least);
    cuts.push(1.0);
}

/// Of two that are level, one that can be stood on.
fn highest<'a>(colliders: impl Iterator<Item = &'a Collider>) -> Option<&'a Collider> {
    colliders.max_by(|a, b| {
        a.max.y.total_cmp(&b.max.y).then((b.kind == Kind::Steep).cmp(&(a.kind == Kind::Steep)))
    })
}
