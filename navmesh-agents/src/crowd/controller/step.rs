//! One short move along the ground.
//!
//! A path takes steps and falls as instant. So the floor under a body follows those rules, and the body itself
//! lags behind under gravity: where it cannot go on yet, it waits for its jump or its fall. That way it never
//! overshoots a narrow landing.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::collider_cache::Role;
use super::overlap::{Span, Spans};
use super::{AGENT_HEIGHT_TOLERANCE, Controller};
use crate::crowd::profile::CostClass;

/// The highest step that needs no jump, and the most that a body in the air is helped on to a floor.
const STRIDE: f64 = 0.6;
const MANTLE: f64 = 0.25;
/// How far to each side of a box's face the ground is tried.
const HAIR: f64 = 1e-4;
/// How far apart a rotated part is tried, and by how much tiles may misjudge its height.
const SAMPLE: f64 = 1.0 / 16.0;
pub(super) const ROTATED_SLACK: f64 = 0.25;

/// Where a body is.
#[derive(Clone, Copy, Debug)]
pub(in crate::crowd) struct Stance {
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
    /// On its path a body may drop, hang by its rim and enter dear ground. Off it, only what it can undo.
    pub is_on_path: bool,
    pub may_pass_doors: bool,
    /// The height that it is bound for, which decides between scaffolding's inside and its top.
    pub target_height: f64,
}

/// Why a move ended early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::crowd) enum Blocked {
    /// A wall, a ledge or ground that it minds.
    Obstacle,
    /// It must jump to this height first.
    MustJump(f64),
    /// It must fall first.
    MustFall,
}

impl Controller<'_> {
    /// Moves the body straight, as far as it can go.
    pub fn move_straight(&self, stance: &mut Stance, step: DVec2, rules: StepRules) -> Option<Blocked> {
        let from = stance.at.xz();
        let crossings = self.crossings(from, step, rules);
        let mut reached = 0.0;
        for &(share, short) in &crossings {
            match self.step_to(stance, from + step * share, rules) {
                Ok(next) => (*stance, reached) = (next, share),
                Err(blocked) => {
                    if short > reached {
                        *stance = self.step_to(stance, from + step * short, rules).unwrap_or(*stance);
                    }
                    return Some(blocked);
                }
            }
        }
        stance.at = DVec3::new(from.x + step.x, stance.at.y, from.y + step.y);
        None
    }

    /// The same, but what is left of a barred move goes along the obstacle.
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

    /// The rising shares of a move just past which the ground changes, each with the share just short of that.
    fn crossings(&self, from: DVec2, step: DVec2, rules: StepRules) -> SmallVec<[(f64, f64); 8]> {
        let (mut crossings, radius) = (SmallVec::<[(f64, f64); 8]>::new(), self.radius());
        let (low, high) = (from.min(from + step), from.max(from + step));
        let mut cross = |lines: DVec2| {
            let crossed = (lines.cmpge(low) & lines.cmple(high) & low.cmplt(high)).bitmask();
            for axis in (0..2).filter(|axis| crossed >> axis & 1 == 1) {
                let (share, hair) = ((lines[axis] - from[axis]) / step[axis], HAIR / step[axis].abs());
                let trial = ((share + hair).min(1.0), share - hair);
                if !crossings.contains(&trial) {
                    crossings.push(trial);
                }
            }
        };
        for collider in self.colliders.floors.iter().chain(&self.colliders.zones) {
            let (min, max) = (collider.min.xz(), collider.max.xz());
            if ((min - radius).cmple(high) & (max + radius).cmpge(low)).all() {
                cross(min - radius);
                cross(max + radius);
                if !rules.is_on_path || matches!(collider.kind, Role::FootZone(_)) {
                    cross(min);
                    cross(max);
                }
            }
        }
        if !self.colliders.rotated.is_empty() {
            let samples = (step.length() / SAMPLE).ceil();
            crossings.extend((1..=samples as u32).map(|sample| (f64::from(sample) / samples, 0.0)));
        }
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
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
        let mut is_supported = false;
        self.spans(point, |span| is_supported |= self.supports_centre(&span, floor));
        is_supported
    }

    fn supports_centre(&self, span: &Span, floor: f64) -> bool {
        span.is_under_centre
            && (floor - self.body.support_depth() - AGENT_HEIGHT_TOLERANCE..=floor + AGENT_HEIGHT_TOLERANCE)
                .contains(&span.top)
    }

    /// The top of scaffolding that the body meets at a point, if it should step up there.
    fn mount(&self, stance: &Stance, point: DVec2, spans: &Spans, rules: StepRules) -> Option<f64> {
        let tops = stance.floor + AGENT_HEIGHT_TOLERANCE
            ..=rules.target_height.min(stance.floor + self.body.step) + AGENT_HEIGHT_TOLERANCE;
        if !rules.is_on_path || spans.iter().all(|span| span.is_solid) {
            return None;
        }
        let platforms = self.colliders.floors.iter().filter(|collider| {
            collider.kind == Role::Platform
                && collider.is_over(point, self.radius())
                && !collider.is_over(stance.at.xz(), self.radius())
        });
        let fits = |top: &f64| tops.contains(top) && !spans.iter().any(|span| self.obstructs(span, *top));
        platforms.map(|collider| collider.max.y).find(fits)
    }

    fn is_on_spike(&self, feet: DVec3) -> bool {
        self.colliders.zones.iter().any(|collider| {
            collider.kind == Role::Spike
                && (collider.max.y - feet.y).abs() < AGENT_HEIGHT_TOLERANCE
                && collider.is_over(feet.xz(), self.radius())
        })
    }

    /// The body at a point a hair further on.
    fn step_to(&self, stance: &Stance, point: DVec2, rules: StepRules) -> Result<Stance, Blocked> {
        let mut spans = Spans::new();
        self.spans(point, |span| spans.push(span));
        let floor = match self.mount(stance, point, &spans, rules) {
            Some(top) => top,
            None => {
                let span = self.floor_among(&spans, stance.floor);
                span.filter(|span| rules.is_on_path || !span.is_steep).ok_or(Blocked::Obstacle)?.top
            }
        };
        let slack = if rules.is_on_path { self.height_slack() } else { AGENT_HEIGHT_TOLERANCE };
        let deepest = if rules.is_on_path { self.body.drop } else { self.body.step };
        let (rise, landing) = (floor - stance.floor, DVec3::new(point.x, floor, point.y));
        if rise > self.body.step + slack
            || -rise > deepest + slack
            || rise > AGENT_HEIGHT_TOLERANCE && self.headroom(stance.ground_point()) < floor - slack
        {
            return Err(Blocked::Obstacle);
        }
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
        let borne = if rules.is_on_path { CostClass::Costly } else { CostClass::Plain };
        let cost_class = self.cost_class(landing, rules.may_pass_doors);
        if cost_class > borne && cost_class > self.cost_class(stance.ground_point(), rules.may_pass_doors) {
            return Err(Blocked::Obstacle);
        }

        let (gap, head) = (floor - stance.at.y, stance.at.y + self.body.height - AGENT_HEIGHT_TOLERANCE);
        let y = if gap > AGENT_HEIGHT_TOLERANCE {
            let reach = if stance.is_grounded() { STRIDE + slack } else { MANTLE };
            if gap > reach { return Err(Blocked::MustJump(floor)) } else { floor }
        } else if stance.last_floor - floor > self.body.drop + slack
            && rise < -AGENT_HEIGHT_TOLERANCE
            && !stance.is_grounded()
        {
            // Two falls in a row must not add up to one that hurts.
            return Err(Blocked::MustFall);
        } else if spans
            .iter()
            .any(|span| span.is_solid && span.top > floor + AGENT_HEIGHT_TOLERANCE && span.bottom < head)
        {
            if -gap > MANTLE { return Err(Blocked::MustFall) } else { floor }
        } else {
            stance.at.y
        };
        Ok(Stance {
            at: landing.with_y(y),
            floor,
            last_floor: if y <= floor + AGENT_HEIGHT_TOLERANCE { floor } else { stance.last_floor },
        })
    }
}
