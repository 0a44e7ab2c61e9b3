//! Moves the body's box along any straight line, through air or water.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::Labels;
use navmesh_build::units::MODIFIER_REACH;
use navmesh_world::internal::{PlacedPart, flag};

use super::colliders::{Collider, Kind, Source};
use super::walk::BodySweep;
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::costs::{NEVER, Tag};
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SCALE, SKIN};

/// The length of line whose surroundings are gathered at once.
const PIECE: f64 = 2.0;
/// How often a swimmer's feet are felt for water.
const STROKE: f64 = 0.25;
/// How far from the body the water and the bank may be as it climbs in or out.
const BANK_REACH: f64 = 1.0;

impl BodySweep<'_> {
    pub fn can_fly(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        Ok(self.context.rules.mode == Mode::Fly && self.is_airy(from, to)?)
    }

    pub fn can_swim(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        if self.context.rules.mode != Mode::Swim
            || self.respects_forbidden && self.context.costs.walk(Tag::new(Labels::WATER, 0)) == NEVER
            || !self.sweeps(from, to, |_| false)?
        {
            return Ok(false);
        }
        let strokes = (from.distance(to) / STROKE).ceil().max(1.0);
        for stroke in 0..=strokes as u64 {
            let at = from.lerp(to, stroke as f64 / strokes);
            if !(self.is_beside(at, 0.0, HEIGHT_TOLERANCE, |collider| collider.kind == Kind::Water)?
                || self.is_beside(at, BANK_REACH, 1.25, |collider| collider.kind == Kind::Water)?
                    && self.is_beside(at, BANK_REACH, 0.25, Collider::is_solid)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the feet are in water all along a line.
    pub fn is_submerged(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let strokes = (from.distance(to) / STROKE).ceil().max(1.0);
        for stroke in 0..=strokes as u64 {
            let (at, context) =
                (from.lerp(to, stroke as f64 / strokes).floor().as_ivec3(), &mut *self.context);
            if context.blocks.read(at, &context.budget, |block, _| block.flags & flag::WATER != 0)?
                != Some(true)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the body meets no solid, no fluid and nothing forbidden on a line.
    fn is_airy(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        self.sweeps(from, to, |kind| kind == Kind::Water || kind == Kind::Touch(Labels::LAVA))
    }

    /// The same, taking forbidden ground for any other.
    pub fn ignoring_costs(mut self) -> Self {
        self.respects_forbidden = false;
        self
    }

    /// Whether the body meets no solid, nothing forbidden and nothing that it `shuns` on a line.
    pub fn sweeps(&mut self, from: DVec3, to: DVec3, shuns: impl Fn(Kind) -> bool) -> Result<bool> {
        let pieces = (from.distance(to) / PIECE).ceil().max(1.0);
        let half = DVec3::new(self.radius, self.height / 2.0 - SKIN, self.radius);
        let (middle, margin) = (DVec3::Y * self.height / 2.0, DVec3::Y * f64::from(MODIFIER_REACH) / SCALE);
        for piece in (0..pieces as u64).map(|piece| piece as f64) {
            let (a, b) = (from.lerp(to, piece / pieces), from.lerp(to, (piece + 1.0) / pieces));
            self.look_round(a, b, 0.0, 0.0)?;
            let (near, costs) = (&self.near, &self.context.costs);
            let bars =
                |part: &PlacedPart| self.respects_forbidden && costs.link(part.label.as_deref()) == NEVER;
            let crosses =
                |min: DVec3, max: DVec3| segment_aabb(a.into(), b.into(), min.into(), max.into()).is_some();
            let stops = |collider: &Collider| {
                let overlaps = || crosses(collider.min - half - middle, collider.max + half - middle);
                match (collider.kind, collider.source) {
                    (kind, _) if collider.is_solid() || shuns(kind) => overlaps(),
                    (Kind::Touch(labels), _) => {
                        self.respects_forbidden && costs.walk(Tag::new(labels, 0)) == NEVER && overlaps()
                    }
                    (Kind::Modifier, Source::Part(part)) => {
                        bars(&near.parts[part]) && crosses(collider.min + SKIN, collider.max - SKIN)
                    }
                    _ => false,
                }
            };
            let mut rotated = near.rotated.iter().map(|&(index, _)| &near.parts[index]);
            if near.colliders.iter().any(stops)
                || rotated.any(|part| {
                    part.solid && meets(part, a + middle, b + middle, half)
                        || bars(part) && meets(part, a, b, margin - DVec3::Y * SKIN)
                })
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether some such thing is within `margin` of the footprint, from `depth` below the feet up to them.
    fn is_beside(&mut self, at: DVec3, margin: f64, depth: f64, is: fn(&Collider) -> bool) -> Result<bool> {
        let reach = DVec3::new(self.radius + margin, 0.0, self.radius + margin);
        let (min, max) = (at - reach - DVec3::Y * depth, at + reach + DVec3::Y * SKIN);
        self.context.gather(min, max, &mut self.near)?;
        self.near.focus(at.xz(), reach.x);
        let is_level =
            |collider: &Collider| collider.max.y >= min.y && collider.min.y <= at.y + margin + SKIN;
        Ok(self.near.over(at.xz(), reach.x).any(|collider| is(collider) && is_level(collider)))
    }
}

/// Whether an upright box meets a rotated part as its centre goes along a line: there is a moment at which
/// none of the fifteen axes that can separate two boxes does.
fn meets(part: &PlacedPart, from: DVec3, to: DVec3, half: DVec3) -> bool {
    let sides = DVec3::AXES.map(|axis| part.rotation * axis);
    let crossed = sides.into_iter().flat_map(|side| DVec3::AXES.map(|axis| axis.cross(side)));
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for axis in DVec3::AXES.into_iter().chain(sides).chain(crossed).filter(|axis| axis.length() > 1e-6) {
        let reach = axis.abs().dot(half) + DVec3::from(sides.map(|side| side.dot(axis).abs())).dot(part.half);
        let [a, b] = [from, to].map(|end| [(end - part.centre).dot(axis)]);
        let Some(span) = segment_aabb(a, b, [-reach], [reach]) else { return false };
        (enter, leave) = (enter.max(span.0), leave.min(span.1));
    }
    enter < leave
}
