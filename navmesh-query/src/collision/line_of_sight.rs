//! Ray casts against the colliders of blocks and parts. Unlike a body, a ray has no width.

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

/// The longest piece of a ray whose colliders are gathered at once.
const PIECE: f64 = 2.0;

/// A solid that a segment passes through.
struct Hit {
    /// The fractions of the segment at which it enters and leaves. They may lie outside 0 to 1.
    enter: f64,
    leave: f64,
    source: Source,
}

/// Where a ray first meets a solid.
pub(crate) struct RayHit {
    pub point: DVec3,
    /// A hair further on.
    pub inside: DVec3,
    /// Of a run of cubes, the one that is hit.
    pub source: Source,
}

fn solids_along(near: &Colliders, from: DVec3, to: DVec3) -> impl Iterator<Item = Hit> {
    let (from, to) = (from + BIAS, to + BIAS);
    let boxes = near.colliders.iter().filter(|collider| collider.is_solid()).filter_map(move |collider| {
        let (enter, leave) = segment_aabb(from.into(), to.into(), collider.min.into(), collider.max.into())?;
        Some(Hit { enter, leave, source: collider.source })
    });
    let parts =
        near.rotated.iter().filter(|(index, _)| near.parts[*index].solid).filter_map(move |&(index, _)| {
            // In its own frame, a rotated part is an AABB.
            let part = &near.parts[index];
            let [from, to] =
                [from, to].map(|point| (part.rotation.inverse() * (point - part.centre)).to_array());
            let (enter, leave) = segment_aabb(from, to, (-part.half).into(), part.half.into())?;
            Some(Hit { enter, leave, source: Source::Part(index) })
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
        let (from, to) = (point + LIFT, standing + LIFT);
        let mut near = Colliders::default();
        self.gather(from.min(to), from.max(to), &mut near, budget)?;
        // The other way to try has one right angle: up and across, or across and down.
        let elbow = if to.y > from.y { from.with_y(to.y) } else { to.with_y(from.y) };
        let is_open = |points: &[DVec3]| {
            let legs = (0..).map(f64::from).zip(points.windows(2));
            let mut solids: Vec<(f64, f64)> = legs
                .flat_map(|(leg, ends)| {
                    solids_along(&near, ends[0], ends[1])
                        .map(move |hit| (leg + hit.enter.max(0.0), leg + hit.leave.min(1.0)))
                })
                .collect();
            // Open if the solids on the way form one unbroken run from its start.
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

    /// The first solid on a ray, by name.
    pub fn line_of_sight(&mut self, from: DVec3, to: DVec3, budget: &mut WorkBudget) -> Result<Sight> {
        let mut near = Colliders::default();
        let mut sight = Sight { hit: None, block: None, part: None };
        let Some(hit) = self.first_hit(from, to, &mut near, budget)? else { return Ok(sight) };
        sight.hit = Some(((hit.point * 1e6).round() / 1e6).into());
        match hit.source {
            Source::Block(at) => sight.block = self.read(at, budget, |block, _| block.state.to_string())?,
            Source::Part(index) => sight.part = Some(near.parts[index].id.to_string()),
            Source::Unsent => {}
        }
        Ok(sight)
    }

    /// The first solid on a ray, if there is one. `near` is left with the colliders round it.
    pub fn first_hit(
        &mut self,
        from: DVec3,
        to: DVec3,
        near: &mut Colliders,
        budget: &mut WorkBudget,
    ) -> Result<Option<RayHit>> {
        let length = from.distance(to);
        let pieces = (length / PIECE).ceil().max(1.0);
        let touch = CONTACT / length.max(CONTACT);
        for piece in (0..pieces as u64).map(|piece| piece as f64) {
            let (a, b) = (from.lerp(to, piece / pieces), from.lerp(to, (piece + 1.0) / pieces));
            self.gather(a.min(b), a.max(b), near, budget)?;
            // A ray that starts or ends on a face does not hit it.
            let hits =
                solids_along(near, from, to).filter(|hit| hit.leave > touch && hit.enter < 1.0 - touch);
            let first = hits
                .filter(|hit| hit.enter <= (piece + 1.0) / pieces)
                .min_by(|a, b| a.enter.total_cmp(&b.enter));
            let Some(Hit { enter, mut source, .. }) = first else { continue };
            let point = from.lerp(to, enter.max(0.0));
            let inside = point + BIAS + (to - from).normalize_or_zero() * CONTACT;
            if let Source::Block(top) = source {
                // A run of cubes is one collider, so find the cube of it that was hit.
                let run = near
                    .colliders
                    .iter()
                    .find(|collider| collider.source == source && collider.max.y - collider.min.y >= 2.0);
                let y = run.map_or(top.y, |run| inside.y.max(run.min.y).floor() as i32).min(top.y);
                source = Source::Block(top.with_y(y));
            }
            return Ok(Some(RayHit { point, inside, source }));
        }
        Ok(None)
    }
}
