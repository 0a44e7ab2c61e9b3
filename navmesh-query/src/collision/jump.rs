//! Checks a jump: the gap that it crosses, its two ends, and the room between them.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::movement::{JUMP_RISE, JUMP_RUN, LONG_JUMP_HEADROOM, RISING_GAP, SHORT_GAP};
use navmesh_build::units::AUTO_STEP_HEIGHT;

use super::body_sweep::BodySweep;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, ROTATED_SAMPLE, SKIN, in_blocks};

impl BodySweep<'_> {
    /// A jump is checked as three legs: up to the height of its higher end, across, and down.
    pub fn can_jump(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let body = self.context.rules.body;
        let longest = f64::from(body.max_gap) + in_blocks(JUMP_RUN);
        if !body.jumps() || self.context.costs.jump == NEVER || from.xz().distance(to.xz()) > longest + SKIN {
            return Ok(false);
        }
        if !self.stands(from)? {
            return Ok(false);
        }
        let tolerance = self.height_tolerance();
        if !self.stands(to)? {
            return Ok(false);
        }
        let tolerance = tolerance.max(self.height_tolerance());
        let top = from.y.max(to.y);
        let deepest = if body.jumps_far() { self.drop } else { in_blocks(JUMP_RISE) };
        if from.y - to.y > deepest + tolerance || self.falls_on_spike(to.xz(), top, to.y) {
            return Ok(false);
        }
        // Sampling may misplace the edge of a rotated part by half a sample.
        let gap = self.gap_width(from, to)? - ROTATED_SAMPLE / 2.0;
        let highest = if gap <= in_blocks(RISING_GAP) { in_blocks(JUMP_RISE) } else { 0.0 };
        if gap > in_blocks(body.widest_gap()) || to.y - from.y > highest + tolerance {
            return Ok(false);
        }
        let apex = (gap > in_blocks(SHORT_GAP)).then_some(top + in_blocks(LONG_JUMP_HEADROOM));
        for y in std::iter::once(top).chain(apex) {
            for leg in [from, from.with_y(y), to.with_y(y), to].windows(2) {
                if !self.is_free(leg[0], leg[1])? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The distance, on x or on z, from where the centre first has no floor under a jump to where it last has none.
    /// A hole that is no deeper than a step counts as floor.
    fn gap_width(&mut self, from: DVec3, to: DVec3) -> Result<f64> {
        self.gather_along(from, to, 1.0, 0.0)?;
        let heights = from.y.min(to.y) - in_blocks(AUTO_STEP_HEIGHT)..=from.y.max(to.y) + HEIGHT_TOLERANCE;
        let mut cuts = Vec::new();
        self.find_cuts(from.xz(), to.xz(), &mut cuts);
        let mut before = 0.0;
        let mut gap = None;
        for cut in cuts {
            let point = from.xz().lerp(to.xz(), f64::midpoint(before, cut));
            self.near.focus(point, self.radius);
            let has_floor = self
                .near
                .over(point, SKIN)
                .any(|collider| collider.is_floor() && heights.contains(&collider.max.y));
            if !has_floor {
                gap = Some((gap.map_or(before, |(first, _)| first), cut));
            }
            before = cut;
        }
        Ok(gap.map_or(0.0, |(first, last)| (to - from).xz().abs().max_element() * (last - first)))
    }
}
