//! The swept box: a body's AABB, moved through the colliders to learn whether a move can be made.
//!
//! This file holds the box and the tests of a single position. [`walk`](super::walk) and [`sweep`](super::sweep)
//! move it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::colliders::{Collider, Colliders, Kind};
use super::walk::WalkScratch;
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SKIN, SLOPE_TOLERANCE, in_blocks};

/// The body's box. Its position is that of its feet: the centre of its underside.
pub(crate) struct BodySweep<'a> {
    pub(super) context: &'a mut QueryContext,
    /// The colliders that were last gathered. The tests of a position look at these alone.
    pub(super) near: Colliders,
    /// The body's radius less [`SKIN`], so that touching is not colliding.
    pub(super) radius: f64,
    pub(super) height: f64,
    /// The highest rise.
    pub(super) step: f64,
    /// The longest fall.
    pub(super) drop: f64,
    /// Whether forbidden ground stops it.
    pub(super) respects_forbidden: bool,
    pub(super) scratch: WalkScratch,
}

impl<'a> BodySweep<'a> {
    pub fn new(context: &'a mut QueryContext) -> Self {
        let body = context.rules.body;
        let step = in_blocks(body.step);
        Self {
            near: Colliders::default(),
            radius: in_blocks(body.radius) - SKIN,
            height: in_blocks(body.height),
            step,
            drop: step.max(context.rules.max_fall.into()),
            respects_forbidden: true,
            scratch: WalkScratch::default(),
            context,
        }
    }

    /// The same box, but forbidden ground does not stop it.
    pub fn ignoring_costs(mut self) -> Self {
        self.respects_forbidden = false;
        self
    }

    /// The body's own radius, less only the rounding of a coordinate.
    pub(super) fn full_radius(&self) -> f64 {
        in_blocks(self.context.rules.body.radius) - 1e-7
    }

    /// How far a waypoint may be from its floor among the gathered colliders.
    pub(super) fn height_tolerance(&self) -> f64 {
        if self.near.rotated.is_empty() { HEIGHT_TOLERANCE } else { SLOPE_TOLERANCE }
    }

    /// Whether a footprint of this radius overlaps a floor at the height of its feet.
    pub(super) fn has_floor(&self, at: DVec3, radius: f64) -> bool {
        self.near
            .over(at.xz(), radius)
            .any(|collider| collider.is_floor() && (collider.max.y - at.y).abs() <= self.height_tolerance())
    }

    /// Whether the body fits at a position, with floor under it.
    pub(super) fn stands(&mut self, at: DVec3) -> Result<bool> {
        self.gather_along(at, at, 1.0, 0.0)?;
        self.near.focus(at.xz(), self.radius + 2.0 * SKIN);
        // On a face that is nearly vertical, the skin alone can make any difference in height.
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
        let (low, high) = (low + self.height_tolerance(), high + self.height);
        self.near
            .over(point, self.radius)
            .any(|collider| collider.is_solid() && collider.is_between(low, high))
    }

    /// Gathers the colliders near the body between two positions, with a margin below and above it.
    pub(super) fn gather_along(&mut self, a: DVec3, b: DVec3, below: f64, above: f64) -> Result<()> {
        let (min, max) = self.bounds(a, b, below, above);
        self.context.gather(min, max, &mut self.near)
    }

    /// The corners of the box that [`Self::gather_along`] reads.
    pub(super) fn bounds(&self, a: DVec3, b: DVec3, below: f64, above: f64) -> (DVec3, DVec3) {
        let wide = self.radius + 2.0 * SKIN;
        (a.min(b) - DVec3::new(wide, below, wide), a.max(b) + DVec3::new(wide, self.height + above, wide))
    }
}

/// The collider with the highest top. Of two that are level, one that can be stood on.
pub(super) fn highest<'a>(colliders: impl Iterator<Item = &'a Collider>) -> Option<&'a Collider> {
    colliders.max_by(|a, b| {
        a.max.y.total_cmp(&b.max.y).then((b.kind == Kind::Steep).cmp(&(a.kind == Kind::Steep)))
    })
}
