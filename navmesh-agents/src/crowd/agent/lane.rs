//! Lanes: a member of a horde that walks beside others keeps its distance from the line that they share.
//!
//! A path is taut, so all who made for its line would meet at each corner, however wide the ground is there.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Agent;
use super::replan::OFF_PATH;
use crate::crowd::neighbours::{Neighbour, Neighbours};
use crate::crowd::path_cursor::Stretch;

/// How far from the line the outermost lane is.
const WIDEST: f64 = 2.4;
/// How much further than usual a body in a lane may be from the line.
const LEEWAY: f64 = 2.0;
/// Another takes up the next lane if it is this near to touching, has this share of its direction towards the line, and
/// this share of its heading along it.
const BESIDE: f64 = 0.6;
const INWARD: f64 = 0.3;
const SAME_WAY: f64 = 0.3;
/// It keeps its lane for this many ticks after it has last seen one there.
const KEEP_TICKS: u8 = 6;
/// After an obstacle has stopped it, it takes no lane for this many ticks.
const BARRED_TICKS: u8 = 20;
/// Nor does it once others have held it up for this many ticks, as before a narrow gap.
const HELD_TICKS: u32 = 15;
/// The lanes merge this far before a place that must be reached exactly.
const MERGING: f64 = 6.0;

/// Each counts ticks down.
#[derive(Default)]
pub(super) struct Lane {
    kept: u8,
    barred: u8,
}

impl Lane {
    /// Call when an obstacle is in its lane.
    pub fn bar(&mut self) {
        *self = Self { kept: 0, barred: BARRED_TICKS };
    }

    /// Further than this from its line, the agent has come off its path.
    pub fn off_path(&self) -> f64 {
        if self.kept > 0 { OFF_PATH + LEEWAY } else { OFF_PATH }
    }
}

impl Agent {
    /// The offset from its line that it is to keep.
    pub(super) fn choose_lane(&mut self, neighbours: &Neighbours, stretch: &Stretch) -> DVec2 {
        let here = self.stance.at.xz();
        let lane = &mut self.motion.lane;
        lane.kept = lane.kept.saturating_sub(1);
        lane.barred = lane.barred.saturating_sub(1);
        if self.stuck.impatience >= HELD_TICKS {
            lane.bar();
        }
        let is_in_horde = self.cursor.as_ref().is_some_and(|cursor| cursor.onward.is_some());
        let is_merging = stretch.nears_door || stretch.is_exact && here.distance(stretch.to.xz()) < MERGING;
        if !is_in_horde || is_merging || lane.barred > 0 {
            lane.kept = 0;
            return DVec2::ZERO;
        }
        let across = stretch.heading.perp();
        let offset = across.dot(here - stretch.from.xz());
        let is_in_next_lane = |other: &Neighbour| {
            other.distance < other.touch + BESIDE
                && other.toward.dot(across) * offset.signum() < -INWARD
                && other.body.desired_heading.as_dvec2().dot(stretch.heading) > SAME_WAY
        };
        if neighbours.iter().any(is_in_next_lane) {
            lane.kept = KEEP_TICKS;
        }
        if lane.kept > 0 { across * offset.clamp(-WIDEST, WIDEST) } else { DVec2::ZERO }
    }

    /// Whether it is in a lane on the outside of the corner at the end of its stretch, and not yet half way round.
    pub(super) fn is_rounding_corner(&self, stretch: &Stretch) -> bool {
        let after = self.cursor.as_ref().and_then(|cursor| cursor.ahead().get(1));
        after.filter(|_| self.motion.lane.kept > 0).is_some_and(|after| {
            let onward = (DVec3::from(after.position) - stretch.to).xz().normalize_or_zero();
            onward.dot(stretch.heading) > -SAME_WAY
                && (self.stance.at - stretch.to).xz().dot(stretch.heading + onward) < 0.0
        })
    }
}
