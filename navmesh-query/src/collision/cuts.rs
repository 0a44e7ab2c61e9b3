//! Divides a straight move, first into pieces and then at cuts.
//!
//! A piece is short enough for its colliders to be gathered at once. A cut is a point at which the set of colliders
//! under the body changes. Nothing changes between two cuts, so one test halfway stands for the whole interval.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::body_sweep::BodySweep;
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::{ROTATED_SAMPLE, SCALE};

/// Rising fractions of a segment, of which the last is 1.
pub(super) type Cuts = Vec<f64>;

/// The ends of the fewest equal pieces of a segment that are at most `longest`.
pub(crate) fn pieces(from: DVec3, to: DVec3, longest: f64) -> impl Iterator<Item = (DVec3, DVec3)> {
    let count = (from.distance(to) / longest).ceil().max(1.0);
    let point = move |index: u64| from.lerp(to, index as f64 / count);
    (0..count as u64).map(move |index| (point(index), point(index + 1)))
}

impl BodySweep<'_> {
    /// Finds where the footprint or its centre enters or leaves a gathered collider. A rotated part may slope, so
    /// regular samples are added near one.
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
            let samples = (a.distance(b) / ROTATED_SAMPLE).ceil();
            cuts.extend((1..samples as u32).map(|sample| f64::from(sample) / samples));
        }
        order_cuts(cuts, a.distance(b));
    }
}

/// Sorts the fractions of a segment of this length, drops those that make no interval, and ends them with 1.
pub(super) fn order_cuts(cuts: &mut Cuts, length: f64) {
    let least = 1e-6 / length;
    cuts.retain(|cut| (least..1.0 - least).contains(cut));
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup_by(|later, earlier| *later - *earlier < least);
    cuts.push(1.0);
}
