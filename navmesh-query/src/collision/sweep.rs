//! Sweeps the body's box along a straight line in three dimensions, through air or water.
//!
//! Each collider is grown by the box (their Minkowski sum), which leaves a segment to test against it.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::Labels;

use navmesh_world::internal::{PlacedPart, flag};

use super::body_sweep::BodySweep;
use super::colliders::{Collider, Kind, Source};
use super::cuts::pieces;
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::QueryContext;
use crate::context::costs::NEVER;
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, MODIFIER_MARGIN, SKIN};

/// The longest piece of a line whose colliders are gathered at once.
const PIECE: f64 = 2.0;
/// How far apart a swimmer's feet are tested for water.
const WATER_SAMPLE: f64 = 0.25;
/// How far from the body the water and the bank may be as it climbs in or out. A wide body stands far out on its rim, so
/// for it this is its radius and a little more.
const BANK_REACH: f64 = 1.0;
const BEYOND_RIM: f64 = 0.25;
/// How far below its feet the water may then be, and how far the bank.
const WATER_DEPTH: f64 = 1.25;
const BANK_DEPTH: f64 = 0.25;

impl BodySweep<'_> {
    /// Whether the body is a flyer, and can fly a line.
    pub fn can_fly(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        Ok(self.context.rules.mode == Mode::Fly && self.is_clear_air(from, to)?)
    }

    /// Whether the body is a swimmer, and can swim a line. All of it is in water, unless the swimmer also walks: then it
    /// may lie between water and a bank, or belong to a dive.
    pub fn can_swim(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let walks = match self.context.rules.mode {
            Mode::Swim => true,
            Mode::Aquatic => false,
            Mode::Walk | Mode::Fly => return Ok(false),
        };
        if self.forbids(Labels::WATER) || !self.sweeps(from, to, |_| false)? {
            return Ok(false);
        }
        let is_water = |collider: &Collider| collider.kind == Kind::Water;
        let is_bank = |collider: &Collider| collider.is_solid() || collider.is_floor();
        let reach = BANK_REACH.max(self.radius + BEYOND_RIM);
        for at in water_samples(from, to) {
            let can_be_here = self.is_beside(at, 0.0, HEIGHT_TOLERANCE, is_water)?
                || walks
                    && self.is_beside(at, reach, WATER_DEPTH, is_water)?
                    && self.is_beside(at, reach, BANK_DEPTH, is_bank)?;
            if !can_be_here {
                return Ok(walks && self.is_dive(from, to)?);
            }
        }
        Ok(true)
    }

    /// Whether the feet are in water all along a line.
    pub fn is_submerged(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let QueryContext { blocks, budget, .. } = &mut *self.context;
        for at in water_samples(from, to) {
            if blocks.read(at.floor().as_ivec3(), budget, |block, _| block.flags & flag::WATER != 0)?
                != Some(true)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the body meets no solid, no fluid and nothing forbidden on a line.
    fn is_clear_air(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        self.sweeps(from, to, |kind| kind == Kind::Water || kind == Kind::Touch(Labels::LAVA))
    }

    /// Whether the body meets no solid, nothing forbidden and nothing that it `avoids` on a line.
    pub fn sweeps(&mut self, from: DVec3, to: DVec3, avoids: impl Fn(Kind) -> bool) -> Result<bool> {
        let half = DVec3::new(self.radius, self.height / 2.0 - SKIN, self.radius);
        let middle = DVec3::Y * self.height / 2.0;
        let margin = DVec3::Y * MODIFIER_MARGIN;
        for (a, b) in pieces(from, to, PIECE) {
            self.gather_along(a, b, 0.0, 0.0)?;
            let near = &self.near;
            let costs = &self.context.costs;
            let is_forbidden =
                |part: &PlacedPart| self.respects_forbidden && costs.link(part.label.as_deref()) == NEVER;
            let crosses =
                |min: DVec3, max: DVec3| segment_aabb(a.into(), b.into(), min.into(), max.into()).is_some();
            let stops = |collider: &Collider| {
                let overlaps = || crosses(collider.min - half - middle, collider.max + half - middle);
                match (collider.kind, collider.source) {
                    (kind, _) if collider.is_solid() || avoids(kind) => overlaps(),
                    (kind @ (Kind::Touch(_) | Kind::Named { .. }), _) => {
                        self.is_forbidden_trigger(kind) && overlaps()
                    }
                    (Kind::Water, _) => {
                        let top = DVec3::Y * self.height;
                        self.forbids(Labels::SUBMERGED)
                            && crosses(collider.min - top + SKIN, collider.max - top - SKIN)
                    }
                    (Kind::Modifier, Source::Part(part)) => {
                        is_forbidden(&near.parts[part]) && crosses(collider.min + SKIN, collider.max - SKIN)
                    }
                    _ => false,
                }
            };
            let mut rotated = near.rotated.iter().map(|&(index, _)| &near.parts[index]);
            if near.colliders.iter().any(stops)
                || rotated.any(|part| {
                    part.solid && sweep_hits_obb(part, a + middle, b + middle, half)
                        || is_forbidden(part) && sweep_hits_obb(part, a, b, margin - DVec3::Y * SKIN)
                })
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a collider that passes a test is within `margin` of the footprint, from `depth` below the feet up.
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

/// The points of a line at which a swimmer's feet are tested for water, both ends included.
fn water_samples(from: DVec3, to: DVec3) -> impl Iterator<Item = DVec3> {
    let count = (from.distance(to) / WATER_SAMPLE).ceil().max(1.0);
    (0..=count as u64).map(move |index| from.lerp(to, index as f64 / count))
}

/// The swept separating-axis test: whether an AABB meets a rotated part as its centre goes along a line. It does if
/// there is a moment at which none of the fifteen axes that can separate two boxes does.
fn sweep_hits_obb(part: &PlacedPart, from: DVec3, to: DVec3, half: DVec3) -> bool {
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
