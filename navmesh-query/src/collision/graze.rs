//! An exact test for the lines that do not come from nooks.
//!
//! A sweep forgives an overlap as thin as a touch. A curve or a line past a corner may have just that.

use glam::DVec3;

use super::colliders::{Collider, Colliders, Kind};
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::geometry::tolerances::SCALE;

/// How far a waypoint that touches a box may be inside it, in blocks.
const ROUNDING: f64 = 2e-6;
/// The longest part of a line whose surroundings are read at once.
const PART: f64 = 4.0;

impl QueryContext {
    /// Whether the body overlaps at all an upright box that it `shuns`, on a line in the world.
    pub fn grazes(&mut self, from: DVec3, to: DVec3, shuns: impl Fn(Kind) -> bool) -> Result<bool> {
        let [radius, height] = [self.rules.body.radius, self.rules.body.height].map(|v| f64::from(v) / SCALE);
        let (wide, parts) = (DVec3::new(radius, 0.0, radius), (from.distance(to) / PART).ceil().max(1.0));
        let mut near = Colliders::default();
        for part in (0..parts as u32).map(f64::from) {
            let (a, b) = (from.lerp(to, part / parts), from.lerp(to, (part + 1.0) / parts));
            self.gather(a.min(b) - wide, a.max(b) + wide.with_y(height), &mut near)?;
            let overlaps = |collider: &Collider| {
                // On an axis along which the body does not move, both shares are infinite.
                let faces = [collider.min - wide.with_y(height) + ROUNDING, collider.max + wide - ROUNDING];
                let [low, high] = faces.map(|face| (face - a) / (b - a));
                low.min(high).max_element().max(0.0) < low.max(high).min_element().min(1.0)
            };
            if near
                .colliders
                .iter()
                .any(|collider| collider.kind != Kind::Modifier && shuns(collider.kind) && overlaps(collider))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
