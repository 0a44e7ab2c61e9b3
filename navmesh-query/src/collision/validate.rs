//! Path validation: whether each stretch of a path can still be made as its action says.
//!
//! It moves the swept box and reads no polygons, so it is a second opinion on the navmesh.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::movement;
use navmesh_world::World;
use navmesh_world::internal::{Link, TileCoord};

use super::body_sweep::BodySweep;
use super::cuts::pieces;
use crate::api::answer::{Action, Waypoint};
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::context::blocks::NO_HEIGHTS;
use crate::context::costs::NEVER;
use crate::context::rules::position;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, ROTATED_SAMPLE, in_blocks};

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

    /// The waypoint at which a path has left the forbidden ground that it starts in, by its labels; or else 0. On the way it
    /// may jump, climb or take a link from one piece of that ground to the next.
    fn escape_end(&self, waypoints: &[Waypoint]) -> usize {
        let is_forbidden =
            |waypoint: &Waypoint| waypoint.labels.iter().any(|label| self.context.costs.forbids(label));
        let goes_on = |waypoint: &&Waypoint| {
            is_forbidden(waypoint) || matches!(waypoint.action, Action::Jump | Action::Climb | Action::Custom)
        };
        let escape = waypoints.iter().skip(1).take_while(goes_on).count();
        (1..=escape).rfind(|&index| is_forbidden(&waypoints[index])).unwrap_or(0)
    }

    /// Whether a body that has made the stretch before can make the one that leads to the waypoint `index`.
    fn can_pass(&mut self, waypoints: &[Waypoint], index: usize) -> Result<bool> {
        let waypoint = &waypoints[index];
        let (from, to) = (DVec3::from(waypoints[index - 1].position), DVec3::from(waypoint.position));
        if self.context.rules.mode == Mode::Aquatic && waypoint.action != Action::Swim {
            return Ok(false);
        }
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
    pub(super) fn is_free(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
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

    /// Whether an off-mesh link with this label still joins two standing places.
    fn can_cross_link(&mut self, from: DVec3, to: DVec3, label: Option<&str>) -> Result<bool> {
        let reach = link_reach(self.radius);
        for end in [from, to] {
            self.context.blocks.note_heights((end.y - reach).floor() as i32, (end.y + reach).floor() as i32);
        }
        let exists = links_of_stretch(&self.context.world, self.radius, from, to, label)
            .any(|link| !self.respects_forbidden || self.context.costs.link(link.label.as_deref()) != NEVER);
        Ok(exists && self.stands(from)? && self.stands(to)? && self.is_free(to, to)?)
    }
}

/// How far from the end of a link a waypoint may be.
fn link_reach(radius: f64) -> f64 {
    radius + LINK_REACH + 2.0 * HEIGHT_TOLERANCE + ROTATED_SAMPLE
}

/// The links that a stretch of a body with this radius may mean.
pub fn links_of_stretch(
    world: &World,
    radius: f64,
    from: DVec3,
    to: DVec3,
    label: Option<&str>,
) -> impl Iterator<Item = Arc<Link>> {
    let reach = link_reach(radius);
    let joins = move |a: DVec3, b: DVec3| a.distance(from) <= reach && b.distance(to) <= reach;
    let near = world.links_near(TileCoord::of_block(from.x.floor() as i32, from.z.floor() as i32));
    near.into_iter().filter(move |link| {
        (joins(link.from, link.to) || link.bidirectional && joins(link.to, link.from))
            && label.is_none_or(|label| link.label.as_deref() == Some(label))
    })
}
