//! Move and slide: one short move of a body along the ground.
//!
//! A path takes steps and falls as instant. So the floor under a body follows those rules, and the body itself
//! lags behind under gravity: where it cannot go on yet, it waits for its jump or its fall. That way it never
//! overshoots a narrow landing.

use glam::{BVec2, DVec2, DVec3, Vec3Swizzles};
use navmesh_query::internal::tolerances::{AGENT_HEIGHT_TOLERANCE, AGENT_SKIN, ROTATED_SAMPLE};
use smallvec::SmallVec;

use super::Controller;
use super::collider_cache::Role;
use super::overlap::{Span, Spans};
use crate::crowd::cost_class::CostClass;

/// The most that a body in the air is snapped up or down on to a floor.
const SNAP: f64 = 0.25;
/// How far to each side of a collider's face the ground is tested.
const FACE_OFFSET: f64 = 1e-4;

/// A place at which the ground under a move changes, as two fractions of the move.
#[derive(Clone, Copy, PartialEq)]
struct Crossing {
    just_after: f64,
    just_before: f64,
    /// Whether the move crosses a face along x there, and along z.
    axes: BVec2,
}

impl Crossing {
    /// Whether the two are so near a corner that testing just after one would leap the other.
    fn is_corner_with(&self, later: &Self) -> bool {
        later.just_before < self.just_after && (self.axes ^ later.axes).all()
    }
}

/// Where a body is, and the floor under it.
#[derive(Clone, Copy, Debug)]
pub(in crate::crowd) struct Stance {
    /// The centre of its underside.
    pub at: DVec3,
    /// The floor that it is on or will land on; minus infinity if none is near.
    pub floor: f64,
    /// The height that it last stood at.
    pub last_floor: f64,
}

impl Stance {
    pub fn is_grounded(&self) -> bool {
        self.at.y <= self.floor + AGENT_HEIGHT_TOLERANCE
    }

    /// Where it stands or will land, or else where it is.
    pub fn ground_point(&self) -> DVec3 {
        if self.floor.is_finite() { self.at.with_y(self.floor) } else { self.at }
    }
}

/// What a move may do.
#[derive(Clone, Copy, Debug)]
pub(in crate::crowd) struct StepRules {
    /// On its path a body may drop, move its centre over a ledge and enter costly ground. Off it, it may do only what
    /// it can undo.
    pub is_on_path: bool,
    pub may_pass_doors: bool,
    /// The height of its next waypoint, which decides between the inside of scaffolding and its top.
    pub target_height: f64,
}

/// Why a move ended early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::crowd) enum Blocked {
    /// A wall, a ledge or ground that costs too much.
    Obstacle,
    /// It must jump to this height first.
    MustJump(f64),
    /// It must fall first.
    MustFall,
}

impl Controller<'_> {
    /// Moves the body straight, as far as it can go.
    pub fn move_straight(&self, stance: &mut Stance, step: DVec2, rules: StepRules) -> Option<Blocked> {
        if self.is_level(stance, step, rules) {
            stance.at = DVec3::new(stance.at.x + step.x, stance.at.y, stance.at.z + step.y);
            return None;
        }
        self.move_by_crossings(stance, step, rules)
    }

    fn move_by_crossings(&self, stance: &mut Stance, step: DVec2, rules: StepRules) -> Option<Blocked> {
        let from = stance.at.xz();
        let crossings = self.crossings(from, step, rules);
        let mut reached = 0.0;
        for (index, crossing @ &Crossing { just_after, just_before, .. }) in crossings.iter().enumerate() {
            // Off its path it must not slip between two obstacles that meet at a corner, since no path leads back.
            let is_pinch = |later: &Crossing| {
                let is_shut = |past: &Crossing, short: &Crossing| {
                    let beside = DVec2::select(past.axes, step * past.just_after, step * short.just_before);
                    matches!(self.step_to(stance, from + beside, rules), Err(Blocked::Obstacle))
                };
                crossing.is_corner_with(later) && is_shut(crossing, later) && is_shut(later, crossing)
            };
            let next = match !rules.is_on_path && crossings[index + 1..].iter().any(is_pinch) {
                true => Err(Blocked::Obstacle),
                false => self.step_to(stance, from + step * just_after, rules),
            };
            match next {
                Ok(next) => {
                    *stance = next;
                    reached = just_after;
                }
                Err(blocked) => {
                    if just_before > reached {
                        *stance = self.step_to(stance, from + step * just_before, rules).unwrap_or(*stance);
                    }
                    return Some(blocked);
                }
            }
        }
        stance.at = DVec3::new(from.x + step.x, stance.at.y, from.y + step.y);
        None
    }

    /// The fast path: whether one floor carries the body all the way, and nothing else is near enough to matter.
    #[inline]
    fn is_level(&self, stance: &Stance, step: DVec2, rules: StepRules) -> bool {
        let Self { colliders, body } = self;
        if !colliders.zones.is_empty() || !colliders.rotated.is_empty() {
            return false;
        }
        let from = stance.at.xz();
        let (low, high) = (from.min(from + step), from.max(from + step));
        let radius = self.radius();
        // Off its path, the floor must be under its centre.
        let overhang = if rules.is_on_path { radius - FACE_OFFSET } else { 0.0 };
        let head = stance.at.y + body.height;
        let mut is_carried = false;
        let mut is_in_the_way = false;
        for collider in &colliders.floors {
            let (min, max) = (collider.min.xz(), collider.max.xz());
            let is_near = ((min - radius).cmplt(high) & (max + radius).cmpgt(low)).all();
            let is_under = ((min - overhang).cmple(low) & (max + overhang).cmpge(high)).all();
            is_carried |= is_under & (collider.max.y == stance.floor);
            // A short body may step on to scaffolding that is above its head.
            let is_met = (collider.min.y < head) | (collider.kind == Role::Platform);
            is_in_the_way |= is_near & (collider.max.y > stance.floor) & is_met;
        }
        is_carried & !is_in_the_way
    }

    /// Moves the body. What is left of a move that meets an obstacle goes along it.
    pub fn move_and_slide(&self, stance: &mut Stance, step: DVec2, rules: StepRules) -> Option<Blocked> {
        let end = stance.at.xz() + step;
        let blocked = self.move_straight(stance, step, rules);
        if blocked == Some(Blocked::Obstacle) {
            let rest = end - stance.at.xz();
            for along in [rest.with_y(0.0), rest.with_x(0.0)] {
                if let wait @ Some(Blocked::MustJump(_) | Blocked::MustFall) =
                    self.move_straight(stance, along, rules)
                {
                    return wait;
                }
            }
        }
        blocked
    }

    /// The places at which the ground under a move changes, in order. Only they need testing.
    fn crossings(&self, from: DVec2, step: DVec2, rules: StepRules) -> SmallVec<[Crossing; 8]> {
        let (mut crossings, radius) = (SmallVec::<[Crossing; 8]>::new(), self.radius());
        let (low, high) = (from.min(from + step), from.max(from + step));
        let mut cross = |lines: DVec2| {
            let crossed = (lines.cmpge(low) & lines.cmple(high) & low.cmplt(high)).bitmask();
            for axis in (0..2).filter(|axis| crossed >> axis & 1 == 1) {
                let share = (lines[axis] - from[axis]) / step[axis];
                let offset = FACE_OFFSET / step[axis].abs();
                let crossing = Crossing {
                    just_after: (share + offset).min(1.0),
                    just_before: share - offset,
                    axes: BVec2::new(axis == 0, axis == 1),
                };
                if !crossings.contains(&crossing) {
                    crossings.push(crossing);
                }
            }
        };
        for collider in self.colliders.floors.iter().chain(&self.colliders.zones) {
            let (min, max) = (collider.min.xz(), collider.max.xz());
            if ((min - radius).cmple(high) & (max + radius).cmpge(low)).all() {
                cross(min - radius);
                cross(max + radius);
                // These depend on where the centre is, too.
                if !rules.is_on_path || matches!(collider.kind, Role::FootZone(_)) {
                    cross(min);
                    cross(max);
                }
            }
        }
        if !self.colliders.rotated.is_empty() {
            let samples = (step.length() / ROTATED_SAMPLE).ceil();
            crossings.extend((1..=samples as u32).map(|sample| Crossing {
                just_after: f64::from(sample) / samples,
                just_before: 0.0,
                axes: BVec2::FALSE,
            }));
        }
        crossings.sort_unstable_by(|a, b| a.just_after.total_cmp(&b.just_after));
        crossings
    }

    /// The floor that a body on `floor` rises or falls to among some spans.
    fn floor_among<'s>(&self, spans: &'s Spans, floor: f64) -> Option<&'s Span> {
        let highest = |a: &&Span, b: &&Span| a.top.total_cmp(&b.top).then(b.is_steep.cmp(&a.is_steep));
        let in_the_way = |feet: f64| spans.iter().filter(|span| self.obstructs(span, feet)).max_by(highest);
        let raised = std::iter::successors(in_the_way(floor), |span| in_the_way(span.top)).last();
        raised.or_else(|| {
            spans.iter().filter(|span| span.top <= floor + AGENT_HEIGHT_TOLERANCE).max_by(highest)
        })
    }

    /// Whether a body on `floor` at a point has floor under its centre.
    pub fn is_supported(&self, point: DVec2, floor: f64) -> bool {
        let heights =
            floor - self.body.support_depth() - AGENT_HEIGHT_TOLERANCE..=floor + AGENT_HEIGHT_TOLERANCE;
        let mut is_supported = false;
        for collider in &self.colliders.floors {
            let top = collider.max.y;
            is_supported |=
                collider.is_over(point, AGENT_SKIN) & (*heights.start() <= top) & (top <= *heights.end());
        }
        if !is_supported && !self.colliders.rotated.is_empty() {
            self.spans(point, |span| is_supported |= self.supports_centre(&span, floor));
        }
        is_supported
    }

    fn supports_centre(&self, span: &Span, floor: f64) -> bool {
        span.is_under_centre
            && (floor - self.body.support_depth() - AGENT_HEIGHT_TOLERANCE..=floor + AGENT_HEIGHT_TOLERANCE)
                .contains(&span.top)
    }

    /// The top of scaffolding that the body meets at a point, if it should step up there.
    fn platform_to_mount(
        &self,
        stance: &Stance,
        point: DVec2,
        spans: &Spans,
        rules: StepRules,
    ) -> Option<f64> {
        let tops = stance.floor + AGENT_HEIGHT_TOLERANCE
            ..=rules.target_height.min(stance.floor + self.body.step) + AGENT_HEIGHT_TOLERANCE;
        if spans.iter().all(|span| span.is_solid) {
            return None;
        }
        let platforms = self.colliders.floors.iter().filter(|collider| {
            collider.kind == Role::Platform
                && collider.is_over(point, self.radius())
                && !collider.is_over(stance.at.xz(), self.radius())
        });
        let fits = |&top: &f64| {
            tops.contains(&top)
                && !spans.iter().any(|span| self.obstructs(span, top))
                && self.headroom(stance.ground_point()) >= top - AGENT_HEIGHT_TOLERANCE
        };
        platforms.map(|collider| collider.max.y).find(fits)
    }

    fn is_on_spike(&self, feet: DVec3) -> bool {
        self.colliders.zones.iter().any(|collider| {
            collider.kind == Role::Spike
                && (collider.max.y - feet.y).abs() < AGENT_HEIGHT_TOLERANCE
                && collider.is_over(feet.xz(), self.radius())
        })
    }

    /// The body at a point just past a crossing.
    fn step_to(&self, stance: &Stance, point: DVec2, rules: StepRules) -> Result<Stance, Blocked> {
        let mut spans = Spans::new();
        self.spans(point, |span| spans.push(span));
        let floor = match self.platform_to_mount(stance, point, &spans, rules) {
            Some(top) => top,
            None => {
                let span = self.floor_among(&spans, stance.floor);
                span.filter(|span| rules.is_on_path || !span.is_steep).ok_or(Blocked::Obstacle)?.top
            }
        };
        let landing = DVec3::new(point.x, floor, point.y);
        let slack = if rules.is_on_path { self.height_slack() } else { AGENT_HEIGHT_TOLERANCE };
        self.check_landing(stance, landing, &spans, rules, slack)?;
        let y = self.height_over(stance, floor, &spans, slack)?;
        let last_floor = if y <= floor + AGENT_HEIGHT_TOLERANCE { floor } else { stance.last_floor };
        Ok(Stance { at: landing.with_y(y), floor, last_floor })
    }

    /// Whether the rules let the body on to the floor at `landing`.
    #[inline]
    fn check_landing(
        &self,
        stance: &Stance,
        landing: DVec3,
        spans: &Spans,
        rules: StepRules,
        slack: f64,
    ) -> Result<(), Blocked> {
        let floor = landing.y;
        let rise = floor - stance.floor;
        let deepest = if rules.is_on_path { self.body.drop } else { self.body.step };
        if rise > self.body.step + slack
            || -rise > deepest + slack
            || rise > AGENT_HEIGHT_TOLERANCE && self.headroom(stance.ground_point()) < floor - slack
        {
            return Err(Blocked::Obstacle);
        }
        // Off its path, it must not move its centre out over a ledge.
        if !rules.is_on_path
            && !spans.iter().any(|span| self.supports_centre(span, floor))
            && self.is_supported(stance.at.xz(), stance.floor)
        {
            return Err(Blocked::Obstacle);
        }
        if rise.abs() > AGENT_HEIGHT_TOLERANCE
            && stance.last_floor - floor > self.body.step + AGENT_HEIGHT_TOLERANCE
            && self.is_on_spike(landing)
        {
            // A body in the air lands where it is first. From there the point may be a mere step.
            return Err(if stance.is_grounded() { Blocked::Obstacle } else { Blocked::MustFall });
        }
        // It may always go on in ground that is no worse than what it is in, or it could never get out.
        let allowed = if rules.is_on_path { CostClass::Costly } else { CostClass::Plain };
        let class = self.cost_class(landing, rules.may_pass_doors);
        if class > allowed && class > self.cost_class(stance.ground_point(), rules.may_pass_doors) {
            return Err(Blocked::Obstacle);
        }
        Ok(())
    }

    /// The height of the body itself once it is over a new floor, unless it has to jump or fall first.
    #[inline]
    fn height_over(&self, stance: &Stance, floor: f64, spans: &Spans, slack: f64) -> Result<f64, Blocked> {
        let gap = floor - stance.at.y;
        if gap > AGENT_HEIGHT_TOLERANCE {
            let reach = if stance.is_grounded() { self.body.auto_step + slack } else { SNAP };
            return if gap > reach { Err(Blocked::MustJump(floor)) } else { Ok(floor) };
        }
        let descends = floor - stance.floor < -AGENT_HEIGHT_TOLERANCE;
        if stance.last_floor - floor > self.body.drop + slack && descends && !stance.is_grounded() {
            // Two falls in a row must not add up to one that hurts.
            return Err(Blocked::MustFall);
        }
        let head = stance.at.y + self.body.height - AGENT_HEIGHT_TOLERANCE;
        let is_low_ceiling =
            |span: &Span| span.is_solid && span.top > floor + AGENT_HEIGHT_TOLERANCE && span.bottom < head;
        if spans.iter().any(is_low_ceiling) {
            return if -gap > SNAP { Err(Blocked::MustFall) } else { Ok(floor) };
        }
        Ok(stance.at.y)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;
    use voxnav_fixtures::RandomCase;
    use voxnav_fixtures::oracle::Judge;

    use super::*;
    use crate::crowd::controller::ColliderCache;
    use crate::crowd::profile::{HazardPolicy, Profile};
    use crate::crowd::spec::AgentSpec;

    #[test]
    fn a_level_move_ends_where_the_general_one_does() {
        let mut level_moves = 0;
        for seed in 0..20 {
            let mut case = RandomCase::new(seed, 14);
            let world = case.sketch.world();
            let walker = case.walker.clone();
            let mut spec = AgentSpec::default();
            spec.options.radius = walker.radius;
            spec.options.height = walker.height;
            let body = Profile::new(spec, HazardPolicy::ByCost).unwrap();
            let mut random = Pcg64Mcg::seed_from_u64(seed);
            for at in case.places(&Judge::new(&world, &walker), 40, 8).into_iter().map(DVec3::from) {
                let mut colliders = ColliderCache::default();
                let controller = colliders.controller(&world, &body, at - 1.0, at + 1.0);
                for is_on_path in [true, false].repeat(20) {
                    let rules = StepRules { is_on_path, may_pass_doors: false, target_height: at.y + 1.0 };
                    let step = DVec2::new(random.random_range(-0.6..0.6), random.random_range(-0.6..0.6));
                    let mut stance = Stance { at, floor: controller.floor_under(at), last_floor: at.y };
                    if controller.is_level(&stance, step, rules) {
                        let expected = (None, at + DVec3::new(step.x, 0.0, step.y), stance.floor);
                        let blocked = controller.move_by_crossings(&mut stance, step, rules);
                        assert_eq!((blocked, stance.at, stance.floor), expected, "seed {seed}");
                        level_moves += 1;
                    }
                }
            }
        }
        assert!(level_moves > 1000, "{level_moves}");
    }
}
