//! Checks a climb: along a ladder or a wall, or level, on to one or off it.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::is_climbable;
use navmesh_build::movement::{LONGEST_LEVEL_CLIMB, WALL_REACH};

use super::body_sweep::BodySweep;
use super::colliders::Source;
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SKIN, in_blocks};

impl BodySweep<'_> {
    /// Whether the body can make a vertical or a level stretch by climbing.
    pub fn can_climb(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let low = from.y.min(to.y);
        let high = from.y.max(to.y);
        let length = from.xz().distance(to.xz());
        let is_level = high - low <= HEIGHT_TOLERANCE && length <= in_blocks(LONGEST_LEVEL_CLIMB) + SKIN;
        if self.context.costs.climb == NEVER
            || !(is_level || length <= HEIGHT_TOLERANCE)
            || !self.is_free(from, to)?
        {
            return Ok(false);
        }
        if is_level {
            // One end must have a hold, be on top of one or be just under one.
            for end in [from, to] {
                for lift in [SKIN, -HEIGHT_TOLERANCE, 1.0] {
                    if self.has_hold(end + DVec3::Y * lift)? {
                        return Ok(true);
                    }
                }
            }
            return Ok(false);
        }
        // A body that stands at the bottom can step up to the first hold.
        let bottom = if self.stands(from.with_y(low))? { low + self.step } else { low };
        let top = high - HEIGHT_TOLERANCE;
        let mut y = (bottom + SKIN).min(top);
        while y <= top {
            let Some(end) = self.end_of_hold(from.with_y(y))? else { return Ok(false) };
            y = end;
        }
        Ok(true)
    }

    /// Whether the feet are in a ladder, or the body is a wall climber beside a wall.
    pub fn has_hold(&mut self, at: DVec3) -> Result<bool> {
        Ok(self.end_of_hold(at)?.is_some())
    }

    /// A height above a position up to which the body has something to climb, if it has at that position.
    fn end_of_hold(&mut self, at: DVec3) -> Result<Option<f64>> {
        let QueryContext { blocks, budget, rules, .. } = &mut *self.context;
        let opens = blocks.opened();
        let is_ladder = |block: &_, below: &_| is_climbable(block, || below, opens.as_ref());
        if blocks.read(at.floor().as_ivec3(), budget, is_ladder)? == Some(true) {
            return Ok(Some(at.y.floor() + 1.0));
        }
        if !rules.body.climbs_walls {
            return Ok(None);
        }
        let reach = in_blocks(rules.body.radius + WALL_REACH);
        let wide = DVec3::new(reach, 0.0, reach);
        self.context.gather(at - wide, at + wide.with_y(self.height), &mut self.near)?;
        let walls =
            self.near.over(at.xz(), reach).filter(|wall| wall.is_solid() && wall.source != Source::Unsent);
        let beside = walls.filter(|wall| wall.max.y > at.y && wall.min.y <= at.y + self.height + SKIN);
        Ok(beside.map(|wall| wall.max.y).reduce(f64::max))
    }
}
