//! A swept-box test without a skin, for lines that are not known to lie in a volume's free boxes.
//!
//! [`BodySweep`](super::body_sweep::BodySweep) forgives an overlap as thin as its skin. A smoothed curve or a line
//! past a corner may have just that.

use glam::DVec3;

use super::colliders::{Collider, Colliders, Kind};
use super::cuts::pieces;
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::in_blocks;

/// How far a waypoint that touches a box may be inside it, in blocks.
const ROUNDING: f64 = 2e-6;
/// The longest piece of a line whose colliders are gathered at once.
const PIECE: f64 = 4.0;

impl QueryContext {
    /// Whether the body, on a straight line, overlaps at all an axis-aligned collider of a kind that it `avoids`.
    pub fn grazes(&mut self, from: DVec3, to: DVec3, avoids: impl Fn(Kind) -> bool) -> Result<bool> {
        let radius = in_blocks(self.rules.body.radius);
        // How far the body reaches from its feet, towards lower coordinates and towards higher ones.
        let reach_low = DVec3::new(radius, 0.0, radius);
        let reach_high = reach_low.with_y(in_blocks(self.rules.body.height));
        let mut near = Colliders::default();
        for (a, b) in pieces(from, to, PIECE) {
            self.gather(a.min(b) - reach_low, a.max(b) + reach_high, &mut near)?;
            let is_hit = |collider: &Collider| {
                let (min, max) = (collider.min - reach_high + ROUNDING, collider.max + reach_low - ROUNDING);
                collider.kind != Kind::Modifier
                    && avoids(collider.kind)
                    && segment_aabb(a.into(), b.into(), min.into(), max.into()).is_some()
            };
            if near.colliders.iter().any(is_hit) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
