//! Thin rays against collision shapes and parts.

use glam::DVec3;

use super::colliders::{Colliders, Source};
use crate::api::answer::Sight;
use crate::api::error::Result;
use crate::context::blocks::BlockReader;
use crate::context::budget::WorkBudget;
use crate::geometry::aabb::segment_aabb;

/// Lifts a ray off the floor that its ends lie on.
const LIFT: DVec3 = DVec3::new(0.0, 0.01, 0.0);
/// Moves a ray off the faces that it runs exactly along, so that it cannot slip between two blocks.
const BIAS: DVec3 = DVec3::splat(1e-7);
/// Solids nearer than this along a ray are one.
const CONTACT: f64 = 1e-6;

/// Each solid that a segment passes through, with the fractions at which it enters and leaves.
fn solids_along(near: &Colliders, from: DVec3, to: DVec3) -> impl Iterator<Item = (f64, f64, Source)> {
    let (from, to) = (from + BIAS, to + BIAS);
    let boxes = near.colliders.iter().filter(|collider| collider.is_solid()).filter_map(move |collider| {
        segment_aabb(from.into(), to.into(), collider.min.into(), collider.max.into())
            .map(|(enter, leave)| (enter, leave, collider.source))
    });
    let parts =
        near.rotated.iter().filter(|(index, _)| near.parts[*index].solid).filter_map(move |&(index, _)| {
            let part = &near.parts[index];
            let [from, to] =
                [from, to].map(|point| (part.rotation.inverse() * (point - part.centre)).to_array());
            segment_aabb(from, to, (-part.half).into(), part.half.into())
                .map(|(enter, leave)| (enter, leave, Source::Part(index)))
        });
    boxes.chain(parts)
}

impl BlockReader {
    /// Whether a point gets to a standing place nearby through no solid but the one that it is buried in.
    pub fn is_open_between(
        &mut self,
        point: DVec3,
        standing: DVec3,
        budget: &mut WorkBudget,
    ) -> Result<bool> {
        let (from, to, mut near) = (point + LIFT, standing + LIFT, Colliders::default());
        self.gather(from.min(to), from.max(to), &mut near, budget)?;
        let elbow = if to.y > from.y { from.with_y(to.y) } else { to.with_y(from.y) };
        let is_open = |points: &[DVec3]| {
            let legs = (0..).map(f64::from).zip(points.windows(2));
            let mut solids: Vec<(f64, f64)> = legs
                .flat_map(|(leg, ends)| {
                    solids_along(&near, ends[0], ends[1])
                        .map(move |s| (leg + s.0.max(0.0), leg + s.1.min(1.0)))
                })
                .collect();
            solids.sort_by(|a, b| a.0.total_cmp(&b.0));
            solids
                .iter()
                .try_fold(0.0f64, |buried, &(enter, leave)| {
                    (enter <= buried + CONTACT).then(|| buried.max(leave))
                })
                .is_some()
        };
        Ok(is_open(&[from, to]) || is_open(&[from, elbow, to]))
    }

    pub fn line_of_sight(&mut self, from: DVec3, to: DVec3, budget: &mut WorkBudget) -> Result<Sight> {
        let (length, mut near) = (from.distance(to), Colliders::default());
        let (pieces, touch) = ((length / 2.0).ceil().max(1.0), CONTACT / length.max(CONTACT));
        for piece in (0..pieces as u64).map(|piece| piece as f64) {
            let (a, b) = (from.lerp(to, piece / pieces), from.lerp(to, (piece + 1.0) / pieces));
            self.gather(a.min(b), a.max(b), &mut near, budget)?;
            // A ray that starts or ends on a face does not hit it.
            let hits = solids_along(&near, from, to).filter(|hit| hit.1 > touch && hit.0 < 1.0 - touch);
            let first = hits.filter(|hit| hit.0 <= (piece + 1.0) / pieces).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((enter, _, source)) = first else { continue };
            let point = from.lerp(to, enter.max(0.0));
            let mut sight =
                Sight { hit: Some(((point * 1e6).round() / 1e6).into()), block: None, part: None };
            match source {
                Source::Block(top) => {
                    let inside = point + BIAS + (to - from).normalize_or_zero() * CONTACT;
                    let run = near
                        .colliders
                        .iter()
                        .find(|collider| collider.source == source && collider.max.y - collider.min.y >= 2.0);
                    let y = run.map_or(top.y, |run| inside.y.max(run.min.y).floor() as i32).min(top.y);
                    sight.block = self.read(top.with_y(y), budget, |block, _| block.state.to_string())?;
                }
                Source::Part(index) => sight.part = Some(near.parts[index].id.to_string()),
                Source::Unsent => {}
            }
            return Ok(sight);
        }
        Ok(Sight { hit: None, block: None, part: None })
    }
}
