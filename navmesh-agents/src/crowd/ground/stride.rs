//! One short move along the ground.
//!
//! A path takes steps and falls as instant. So the floor under a body follows those rules, and the body itself
//! lags behind under gravity: where it cannot go on yet, it waits for its jump or its fall. That way it never
//! overshoots a narrow landing.

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::space::{Span, Spans};
use super::window::Kind;
use super::{Ground, LEVEL};
use crate::crowd::profile::Worry;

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
    pub stood: f64,
}

impl Stance {
    pub fn is_grounded(&self) -> bool {
        self.at.y <= self.floor + LEVEL
    }

    /// Where it stands or will land, or else where it is.
    pub fn footing(&self) -> DVec3 {
        if self.floor.is_finite() { self.at.with_y(self.floor) } else { self.at }
    }
}

/// What a move may do.
#[derive(Clone, Copy, Debug)]
pub(in crate::crowd) struct Care {
    /// On its path a body may drop, hang by its rim and enter dear ground. Off it, only what it can undo.
    pub is_on_path: bool,
    pub may_pass_doors: bool,
    /// The height that it is bound for, which decides between scaffolding's inside and its top.
    pub bound_for: f64,
}

/// Why a move ended early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::crowd) enum Halt {
    /// A wall, a ledge or ground that it minds.
    Barred,
    /// It must jump to this height first.
    Below(f64),
    /// It must fall first.
    Above,
}

impl Ground<'_> {
    /// Moves the body straight, as far as it can go.
    pub fn stride(&self, stance: &mut Stance, step: DVec2, care: Care) -> Option<Halt> {
        let from = stance.at.xz();
        let trials = self.trials(from, step, care);
        let mut reached = 0.0;
        for &(share, short) in &trials {
            match self.tread(stance, from + step * share, care) {
                Ok(next) => (*stance, reached) = (next, share),
                Err(halt) => {
                    if short > reached {
                        *stance = self.tread(stance, from + step * short, care).unwrap_or(*stance);
                    }
                    return Some(halt);
                }
            }
        }
        stance.at = DVec3::new(from.x + step.x, stance.at.y, from.y + step.y);
        None
    }

    /// The same, but what is left of a barred move goes along the obstacle.
    pub fn slide(&self, stance: &mut Stance, step: DVec2, care: Care) -> Option<Halt> {
        let end = stance.at.xz() + step;
        let halt = self.stride(stance, step, care);
        if halt == Some(Halt::Barred) {
            let rest = end - stance.at.xz();
            for along in [rest.with_y(0.0), rest.with_x(0.0)] {
                if let wait @ Some(Halt::Below(_) | Halt::Above) = self.stride(stance, along, care) {
                    return wait;
                }
            }
        }
        halt
    }

    /// The rising shares of a move just past which the ground changes, each with the share just short of that.
    fn trials(&self, from: DVec2, step: DVec2, care: Care) -> SmallVec<[(f64, f64); 8]> {
        let (mut trials, radius) = (SmallVec::<[(f64, f64); 8]>::new(), self.radius());
        let (low, high) = (from.min(from + step), from.max(from + step));
        let mut cross = |lines: DVec2| {
            let crossed = (lines.cmpge(low) & lines.cmple(high) & low.cmplt(high)).bitmask();
            for axis in (0..2).filter(|axis| crossed >> axis & 1 == 1) {
                let (share, hair) = ((lines[axis] - from[axis]) / step[axis], HAIR / step[axis].abs());
                let trial = ((share + hair).min(1.0), share - hair);
                if !trials.contains(&trial) {
                    trials.push(trial);
                }
            }
        };
        for thing in self.window.floors.iter().chain(&self.window.zones) {
            let (min, max) = (thing.min.xz(), thing.max.xz());
            if ((min - radius).cmple(high) & (max + radius).cmpge(low)).all() {
                cross(min - radius);
                cross(max + radius);
                if !care.is_on_path || matches!(thing.kind, Kind::Tread(_)) {
                    cross(min);
                    cross(max);
                }
            }
        }
        if !self.window.rotated.is_empty() {
            let samples = (step.length() / SAMPLE).ceil();
            trials.extend((1..=samples as u32).map(|sample| (f64::from(sample) / samples, 0.0)));
        }
        trials.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        trials
    }

    /// The floor that a body on `floor` rises or falls to among some spans.
    fn floor_among<'s>(&self, spans: &'s Spans, floor: f64) -> Option<&'s Span> {
        let highest = |a: &&Span, b: &&Span| a.top.total_cmp(&b.top).then(b.is_steep.cmp(&a.is_steep));
        let in_the_way = |feet: f64| spans.iter().filter(|span| self.obstructs(span, feet)).max_by(highest);
        let raised = std::iter::successors(in_the_way(floor), |span| in_the_way(span.top)).last();
        raised.or_else(|| spans.iter().filter(|span| span.top <= floor + LEVEL).max_by(highest))
    }

    /// Whether a body on `floor` at a point has floor under its centre.
    pub fn is_held(&self, point: DVec2, floor: f64) -> bool {
        let mut is_held = false;
        self.spans(point, |span| is_held |= self.holds_centre(&span, floor));
        is_held
    }

    fn holds_centre(&self, span: &Span, floor: f64) -> bool {
        span.is_under_centre && (floor - self.body.footing() - LEVEL..=floor + LEVEL).contains(&span.top)
    }

    /// The top of scaffolding that the body meets at a point, if it should step up there.
    fn mount(&self, stance: &Stance, point: DVec2, spans: &Spans, care: Care) -> Option<f64> {
        let tops = stance.floor + LEVEL..=care.bound_for.min(stance.floor + self.body.step) + LEVEL;
        if !care.is_on_path || spans.iter().all(|span| span.is_solid) {
            return None;
        }
        let platforms = self.window.floors.iter().filter(|thing| {
            thing.kind == Kind::Platform
                && thing.is_over(point, self.radius())
                && !thing.is_over(stance.at.xz(), self.radius())
        });
        let fits = |top: &f64| tops.contains(top) && !spans.iter().any(|span| self.obstructs(span, *top));
        platforms.map(|thing| thing.max.y).find(fits)
    }

    fn is_on_spike(&self, feet: DVec3) -> bool {
        self.window.zones.iter().any(|thing| {
            thing.kind == Kind::Spike
                && (thing.max.y - feet.y).abs() < LEVEL
                && thing.is_over(feet.xz(), self.radius())
        })
    }

    /// The body at a point a hair further on.
    fn tread(&self, stance: &Stance, point: DVec2, care: Care) -> Result<Stance, Halt> {
        let mut spans = Spans::new();
        self.spans(point, |span| spans.push(span));
        let floor = match self.mount(stance, point, &spans, care) {
            Some(top) => top,
            None => {
                let span = self.floor_among(&spans, stance.floor);
                span.filter(|span| care.is_on_path || !span.is_steep).ok_or(Halt::Barred)?.top
            }
        };
        let slack = if care.is_on_path { self.height_slack() } else { LEVEL };
        let deepest = if care.is_on_path { self.body.drop } else { self.body.step };
        let (rise, landing) = (floor - stance.floor, DVec3::new(point.x, floor, point.y));
        if rise > self.body.step + slack
            || -rise > deepest + slack
            || rise > LEVEL && self.headroom(stance.footing()) < floor - slack
        {
            return Err(Halt::Barred);
        }
        if !care.is_on_path
            && !spans.iter().any(|span| self.holds_centre(span, floor))
            && self.is_held(stance.at.xz(), stance.floor)
        {
            return Err(Halt::Barred);
        }
        if rise.abs() > LEVEL && stance.stood - floor > self.body.step + LEVEL && self.is_on_spike(landing) {
            // A body in the air lands where it is first. From there the point may be a mere step.
            return Err(if stance.is_grounded() { Halt::Barred } else { Halt::Above });
        }
        let borne = if care.is_on_path { Worry::Dear } else { Worry::None };
        let worry = self.worry(landing, care.may_pass_doors);
        if worry > borne && worry > self.worry(stance.footing(), care.may_pass_doors) {
            return Err(Halt::Barred);
        }

        let (gap, head) = (floor - stance.at.y, stance.at.y + self.body.height - LEVEL);
        let y = if gap > LEVEL {
            let reach = if stance.is_grounded() { STRIDE + slack } else { MANTLE };
            if gap > reach { return Err(Halt::Below(floor)) } else { floor }
        } else if stance.stood - floor > self.body.drop + slack && rise < -LEVEL && !stance.is_grounded() {
            // Two falls in a row must not add up to one that hurts.
            return Err(Halt::Above);
        } else if spans.iter().any(|span| span.is_solid && span.top > floor + LEVEL && span.bottom < head) {
            if -gap > MANTLE { return Err(Halt::Above) } else { floor }
        } else {
            stance.at.y
        };
        Ok(Stance {
            at: landing.with_y(y),
            floor,
            stood: if y <= floor + LEVEL { floor } else { stance.stood },
        })
    }
}
