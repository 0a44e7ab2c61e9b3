//! Where a body fits, and what it stands on or in.

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::window::{Kind, MODIFIER_REACH, Rotated, SCALE, Thing};
use super::{Ground, LEVEL, THIN};
use crate::crowd::profile::Worry;

/// A rotated part this near the centre is under it: tiles hold such parts to about that.
const ROTATED_PLAY: f64 = 0.15;
/// How far up and sideways a buried body is moved at most.
pub(in crate::crowd) const FREEING: DVec3 = DVec3::new(1.0, 2.0, 1.0);

/// The heights that a solid or a platform takes up over a footprint.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub bottom: f64,
    pub top: f64,
    pub is_solid: bool,
    pub is_steep: bool,
    pub is_under_centre: bool,
}

pub(super) type Spans = SmallVec<[Span; 12]>;

impl Rotated {
    /// Its bottom and top over a square, and whether the top is too steep to stand on.
    fn extent(&self, centre: DVec2, radius: f64) -> Option<(f64, f64, bool)> {
        let local = centre - self.origin.xz();
        let extent = self.obb.extent((local - radius) * SCALE, (local + radius) * SCALE)?;
        Some((self.origin.y + extent.bottom / SCALE, self.origin.y + extent.top / SCALE, extent.steep))
    }
}

impl Ground<'_> {
    pub(super) fn radius(&self) -> f64 {
        self.body.radius - THIN
    }

    /// Visits all that is over or under the body at a point.
    #[inline]
    pub(super) fn spans(&self, point: DVec2, mut visit: impl FnMut(Span)) {
        for thing in self.window.floors.iter().filter(|thing| thing.is_over(point, self.radius())) {
            visit(Span {
                bottom: thing.min.y,
                top: thing.max.y,
                is_solid: thing.kind == Kind::Solid,
                is_steep: false,
                is_under_centre: thing.is_over(point, THIN),
            });
        }
        for part in self.window.rotated.iter().filter(|part| part.is_solid) {
            if let Some((bottom, top, is_steep)) = part.extent(point, self.radius()) {
                let is_under_centre = part.extent(point, ROTATED_PLAY).is_some();
                visit(Span { bottom, top, is_solid: true, is_steep, is_under_centre });
            }
        }
    }

    pub(super) fn obstructs(&self, span: &Span, feet: f64) -> bool {
        span.is_solid && span.top > feet + LEVEL && span.bottom < feet + self.body.height - LEVEL
    }

    /// The top of the highest solid that the body overlaps.
    fn overlap(&self, at: DVec3) -> Option<f64> {
        let mut top = None;
        self.spans(at.xz(), |span| {
            if self.obstructs(&span, at.y) && top.is_none_or(|top| span.top > top) {
                top = Some(span.top);
            }
        });
        top
    }

    pub fn fits(&self, at: DVec3) -> bool {
        self.overlap(at).is_none()
    }

    /// The floor that the body would fall to, or minus infinity if the window holds none.
    pub fn floor_under(&self, at: DVec3) -> f64 {
        let mut floor = f64::NEG_INFINITY;
        self.spans(at.xz(), |span| {
            floor = if span.top <= at.y + LEVEL { floor.max(span.top) } else { floor }
        });
        if floor < self.window.min.y { f64::NEG_INFINITY } else { floor }
    }

    /// The height to which its feet can rise.
    pub fn headroom(&self, at: DVec3) -> f64 {
        let mut ceiling = f64::INFINITY;
        self.spans(at.xz(), |span| {
            if span.is_solid && span.top > at.y + LEVEL {
                ceiling = ceiling.min(span.bottom);
            }
        });
        (ceiling - self.body.height).max(at.y)
    }

    /// Whether the body is free all along a short line.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        let below = DVec3::new(self.radius(), self.body.height - LEVEL, self.radius());
        let above = DVec3::new(self.radius(), -LEVEL, self.radius());
        let is_hit = |thing: &Thing| {
            thing.kind == Kind::Solid && meets(from, to, thing.min - below, thing.max + above)
        };
        !self.window.floors.iter().any(is_hit) && (self.window.rotated.is_empty() || self.fits(to))
    }

    /// The nearest position at which a body that overlaps something fits. It is pushed no further than out of
    /// what it is in, so never through a wall.
    pub fn freed(&self, at: DVec3) -> Option<DVec3> {
        let lifted = std::iter::successors(Some(at), |at| Some(at.with_y(self.overlap(*at)?))).last();
        let mut ways: SmallVec<[DVec3; 16]> = lifted.into_iter().collect();
        let (wide, high) = (self.body.radius + LEVEL, self.body.height);
        for thing in self.window.floors.iter().filter(|thing| thing.is_over(at.xz(), self.radius())) {
            if thing.kind == Kind::Solid && thing.max.y > at.y + LEVEL && thing.min.y < at.y + high - LEVEL {
                let (xs, zs) =
                    ([thing.min.x - wide, thing.max.x + wide], [thing.min.z - wide, thing.max.z + wide]);
                ways.extend(xs.map(|x| at.with_x(x)).into_iter().chain(zs.map(|z| at.with_z(z))));
                ways.push(at.with_y(thing.min.y - high));
            }
        }
        // Sideways counts double: a block that is put at the feet lifts the body.
        let effort = |way: &DVec3| ((*way - at) * DVec3::new(2.0, 1.0, 2.0)).length();
        let is_near = |way: &DVec3| (*way - at).abs().cmple(FREEING).all();
        ways.into_iter()
            .filter(|way| is_near(way) && self.fits(*way))
            .min_by(|a, b| effort(a).total_cmp(&effort(b)))
    }

    pub(super) fn touches(&self, thing: &Thing, at: DVec3) -> bool {
        thing.is_over(at.xz(), self.radius())
            && thing.max.y > at.y + LEVEL
            && thing.min.y < at.y + self.body.height - LEVEL
    }

    fn holds(thing: &Thing, feet: DVec3) -> bool {
        thing.is_over(feet.xz(), 0.0) && (thing.min.y..thing.max.y).contains(&(feet.y + LEVEL))
    }

    /// How much the body minds being at a place. A closed door is dear unless it `may_pass_doors`.
    pub fn worry(&self, at: DVec3, may_pass_doors: bool) -> Worry {
        let zones = self.window.zones.iter().map(|thing| match thing.kind {
            Kind::Touch(worry) if self.touches(thing, at) => worry,
            Kind::Tread(worry) if Self::holds(thing, at) => worry,
            Kind::Door if !may_pass_doors && self.touches(thing, at) => Worry::Dear,
            _ => Worry::None,
        });
        let is_in = |part: &&Rotated| {
            part.worry != Worry::None
                && part.extent(at.xz(), 0.0).is_some_and(|(bottom, top, _)| {
                    (bottom - MODIFIER_REACH..=top + MODIFIER_REACH).contains(&at.y)
                })
        };
        zones
            .chain(self.window.rotated.iter().filter(is_in).map(|part| part.worry))
            .max()
            .unwrap_or(Worry::None)
    }

    /// Whether the body touches a hazard or lava that it minds.
    pub fn is_harmed(&self, at: DVec3) -> bool {
        self.window.zones.iter().any(|thing| matches!(thing.kind, Kind::Touch(_)) && self.touches(thing, at))
    }

    /// By how much a path may misjudge a height here.
    pub fn height_slack(&self) -> f64 {
        if self.window.rotated.is_empty() { LEVEL } else { super::stride::ROTATED_SLACK }
    }

    /// Whether the feet are in water. Only a body that swims or flies can tell.
    pub fn is_wet(&self, feet: DVec3) -> bool {
        let is_in =
            |thing: &Thing| thing.is_over(feet.xz(), THIN) && (thing.min.y..=thing.max.y).contains(&feet.y);
        self.window.zones.iter().any(|thing| thing.kind == Kind::Water && is_in(thing))
    }

    /// Whether the body overlaps water.
    pub fn touches_water(&self, at: DVec3) -> bool {
        self.window.zones.iter().any(|thing| thing.kind == Kind::Water && self.touches(thing, at))
    }

    /// The top of the water that the feet are in or above, or minus infinity if the window holds none.
    pub fn water_under(&self, feet: DVec3) -> f64 {
        let is_under = |thing: &&Thing| {
            thing.kind == Kind::Water && thing.is_over(feet.xz(), THIN) && thing.min.y <= feet.y
        };
        self.window.zones.iter().filter(is_under).map(|thing| thing.max.y).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The blocks of the shut doors and gates that the body, widened by `margin`, meets along a short line.
    pub fn doors_along(&self, from: DVec3, to: DVec3, margin: f64) -> impl Iterator<Item = IVec3> {
        let wide = self.radius() + margin;
        let below = DVec3::new(wide, self.body.height - LEVEL, wide);
        let above = DVec3::new(wide, -LEVEL, wide);
        let is_met = move |thing: &&Thing| {
            thing.kind == Kind::Door && meets(from, to, thing.min - below, thing.max + above)
        };
        self.window.zones.iter().filter(is_met).map(|door| door.min.midpoint(door.max).floor().as_ivec3())
    }
}

/// Whether some of a segment is strictly inside a box.
fn meets(from: DVec3, to: DVec3, min: DVec3, max: DVec3) -> bool {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for axis in 0..3 {
        let (run, low, high) = (to[axis] - from[axis], min[axis] - from[axis], max[axis] - from[axis]);
        if run != 0.0 {
            let (a, b) = (low / run, high / run);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if low >= 0.0 || high <= 0.0 {
            return false;
        }
    }
    enter < leave
}
