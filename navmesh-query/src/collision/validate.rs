//! Path validation: whether each stretch of a path can still be made as its action says.
//!
//! It moves the swept box and reads no polygons, so it is a second opinion on the navmesh.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::units::AUTO_STEP_HEIGHT;
use navmesh_build::{is_climbable, movement};
use navmesh_world::internal::TileCoord;

use super::body_sweep::BodySweep;
use super::cuts::pieces;
use crate::api::answer::{Action, Waypoint};
use crate::api::error::Result;
use crate::context::blocks::NO_HEIGHTS;
use crate::context::costs::NEVER;
use crate::context::rules::position;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, ROTATED_SAMPLE, SKIN, in_blocks};

const LONGEST_JUMP: f64 = in_blocks(movement::LONGEST_JUMP);
const JUMP_RISE: f64 = in_blocks(movement::JUMP_RISE);
/// Sampling may misplace the edge of a rotated part by half a sample.
const WIDEST_GAP: f64 = in_blocks(movement::WIDEST_GAP) + ROTATED_SAMPLE / 2.0;
const LONGEST_LEVEL_CLIMB: f64 = in_blocks(movement::LONGEST_LEVEL_CLIMB);
const LINK_REACH: f64 = in_blocks(movement::LINK_REACH);
/// The longest piece of a line whose colliders are gathered at once.
const PIECE: f64 = 4.0;
/// How often in a block of height the feet are tested for forbidden ground.
const SAMPLES_PER_BLOCK: f64 = 4.0;

/// What the check of one stretch found.
#[derive(Clone, Copy, Debug)]
pub struct StretchCheck {
    /// Whether a body that comes from the stretch before can make it.
    pub can_pass: bool,
    /// Whether a body that begins with this stretch can.
    pub can_begin: bool,
    /// The lowest and the highest block that this depends on.
    pub heights: [i32; 2],
}

/// Whether a stretch is a walk after a walk, which has left the body standing at its start.
fn continues_walk(waypoints: &[Waypoint], index: usize) -> bool {
    waypoints[index - 1..=index].iter().all(|waypoint| waypoint.action == Action::Walk)
}

impl BodySweep<'_> {
    /// The first waypoint after `start` whose stretch is blocked.
    pub fn first_blocked(&mut self, waypoints: &[Waypoint], start: usize) -> Result<Option<usize>> {
        let escape_end = self.escape_end(waypoints);
        for index in start.saturating_add(1)..waypoints.len() {
            self.respects_forbidden = index > escape_end;
            let must_stand = index == start + 1 && continues_walk(waypoints, index);
            if must_stand && !self.stands(waypoints[start].position.into())?
                || !self.can_pass(waypoints, index)?
            {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Checks the stretches that lead to the waypoints with these indices, in order. It stops at the first that
    /// [`Self::first_blocked`] from `start` would take for blocked.
    pub fn check_stretches(
        &mut self,
        waypoints: &[Waypoint],
        start: usize,
        indices: &[usize],
    ) -> Result<Vec<StretchCheck>> {
        let escape_end = self.escape_end(waypoints);
        let mut findings = Vec::new();
        for &index in indices {
            let from = position("waypoints.position", waypoints[index - 1].position)?;
            position("waypoints.position", waypoints[index].position)?;
            self.context.blocks.heights = NO_HEIGHTS;
            self.respects_forbidden = index > escape_end;
            let can_pass = self.can_pass(waypoints, index)?;
            let can_begin = can_pass && (!continues_walk(waypoints, index) || self.stands(from)?);
            findings.push(StretchCheck { can_pass, can_begin, heights: self.context.blocks.heights });
            if !can_pass || index - 1 == start && !can_begin {
                break;
            }
        }
        Ok(findings)
    }

    /// The waypoint at which a path has left the forbidden ground that it starts in, by its labels; or else 0.
    fn escape_end(&self, waypoints: &[Waypoint]) -> usize {
        let is_escape =
            |waypoint: &&Waypoint| waypoint.labels.iter().any(|label| self.context.costs.forbids(label));
        waypoints.iter().skip(1).take_while(is_escape).count()
    }

    /// Whether a body that has made the stretch before can make the one that leads to the waypoint `index`.
    fn can_pass(&mut self, waypoints: &[Waypoint], index: usize) -> Result<bool> {
        let waypoint = &waypoints[index];
        let (from, to) = (DVec3::from(waypoints[index - 1].position), DVec3::from(waypoint.position));
        let can = match waypoint.action {
            Action::Walk => {
                (continues_walk(waypoints, index) || self.stands(from)?) && self.walk(from, to)?.is_none()
            }
            Action::Jump => self.can_jump(from, to)?,
            Action::Climb => self.can_climb(from, to)?,
            Action::Custom => self.can_cross_link(from, to, waypoint.label())?,
            Action::Fly => self.can_fly(from, to)?,
            Action::Swim => self.can_swim(from, to)?,
        };
        let is_last = index + 1 == waypoints.len();
        let must_stand = match waypoint.action {
            Action::Fly | Action::Swim => false,
            Action::Climb => is_last || waypoints[index + 1].action != Action::Climb,
            Action::Walk | Action::Jump | Action::Custom => is_last,
        };
        Ok(can && (!must_stand || self.stands(to)?))
    }

    /// Whether the body is free all along a level or a vertical line.
    fn is_free(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let mut cuts = Vec::new();
        for (a, b) in pieces(from, to, PIECE) {
            let (low, high) = (a.y.min(b.y), a.y.max(b.y));
            self.gather_along(a, b, 0.0, 0.0)?;
            self.find_cuts(a.xz(), b.xz(), &mut cuts);
            let mut before = 0.0;
            for &cut in &cuts {
                let point = a.xz().lerp(b.xz(), f64::midpoint(std::mem::replace(&mut before, cut), cut));
                self.near.focus(point, self.radius);
                if self.collides(point, low, high) || self.touches_forbidden(point, low, high) {
                    return Ok(false);
                }
                let samples = ((high - low) * SAMPLES_PER_BLOCK).ceil().max(1.0);
                for sample in (0..=samples as u32).map(f64::from) {
                    if self.is_in_forbidden(point, low + (high - low) * sample / samples) {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// A jump is checked as three legs: up to the height of its higher end, across, and down.
    fn can_jump(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let low = from.y.min(to.y);
        let top = from.y.max(to.y);
        let length = from.xz().distance(to.xz());
        if !self.context.rules.body.jumps || self.context.costs.jump == NEVER || length > LONGEST_JUMP + SKIN
        {
            return Ok(false);
        }
        let arc = [from, from.with_y(top), to.with_y(top), to];
        if !(self.stands(from)? && self.stands(to)?) || top - low > JUMP_RISE + self.height_tolerance() {
            return Ok(false);
        }
        if self.falls_on_spike(to.xz(), top, to.y) {
            return Ok(false);
        }
        for leg in arc.windows(2) {
            if !self.is_free(leg[0], leg[1])? {
                return Ok(false);
            }
        }
        Ok(self.gap_width(from, to)? <= WIDEST_GAP)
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

    pub fn is_climbable_at(&mut self, point: DVec3) -> Result<bool> {
        let at = point.floor().as_ivec3();
        Ok(self
            .context
            .blocks
            .read(at, &self.context.budget, |block, below| is_climbable(block, || below))?
            == Some(true))
    }

    /// A climb is vertical, along a climb line, or level, on to one or off it.
    fn can_climb(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let low = from.y.min(to.y);
        let high = from.y.max(to.y);
        let length = from.xz().distance(to.xz());
        let is_level = high - low <= HEIGHT_TOLERANCE && length <= LONGEST_LEVEL_CLIMB + SKIN;
        if self.context.costs.climb == NEVER
            || !(is_level || length <= HEIGHT_TOLERANCE)
            || !self.is_free(from, to)?
        {
            return Ok(false);
        }
        if is_level {
            // One end must be in a climbable block, on top of one or just under one.
            for end in [from, to] {
                for lift in [SKIN, -HEIGHT_TOLERANCE, 1.0] {
                    if self.is_climbable_at(end + DVec3::Y * lift)? {
                        return Ok(true);
                    }
                }
            }
            return Ok(false);
        }
        // A body that stands at the bottom can step up to the first climbable block.
        let bottom = if self.stands(from.with_y(low))? { low + self.step } else { low };
        let top = high - HEIGHT_TOLERANCE;
        for y in (bottom + SKIN).min(top).floor() as i32..=top.floor() as i32 {
            if !self.is_climbable_at(from.with_y(y.into()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether an off-mesh link with this label still joins two standing places.
    fn can_cross_link(&mut self, from: DVec3, to: DVec3, label: Option<&str>) -> Result<bool> {
        let reach = self.radius + LINK_REACH + 2.0 * HEIGHT_TOLERANCE + ROTATED_SAMPLE;
        for end in [from, to] {
            self.context.blocks.note_heights((end.y - reach).floor() as i32, (end.y + reach).floor() as i32);
        }
        let links =
            self.context.world.links_near(TileCoord::of_block(from.x.floor() as i32, from.z.floor() as i32));
        let joins = |a: DVec3, b: DVec3| a.distance(from) <= reach && b.distance(to) <= reach;
        let exists = links.iter().any(|link| {
            (joins(link.from, link.to) || link.bidirectional && joins(link.to, link.from))
                && label.is_none_or(|label| link.label.as_deref() == Some(label))
                && (!self.respects_forbidden || self.context.costs.link(link.label.as_deref()) != NEVER)
        });
        Ok(exists && self.stands(from)? && self.stands(to)? && self.is_free(to, to)?)
    }
}
