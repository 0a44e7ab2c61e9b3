//! Follows a straight line from nook to nook.

use glam::DVec3;
use smallvec::SmallVec;

use super::nav_volume::{Cell, NookRef, Space};
use crate::api::error::Result;
use crate::geometry::aabb::{Aabb, FUZZ};

/// Nooks, each with the point at which it is entered.
pub(super) type Way = SmallVec<[(NookRef, DVec3); 32]>;

impl Space<'_> {
    /// Appends the nooks along a straight line, and tells whether it stays in nooks.
    pub fn trace(&mut self, mut nook: NookRef, from: DVec3, to: DVec3, way: &mut Way) -> Result<bool> {
        let (heading, mut nooks) = (to - from, std::mem::take(&mut self.spare));
        let (rises, moves) = (heading.cmpgt(DVec3::ZERO), heading.cmpne(DVec3::ZERO));
        let (is_level, inverse) = (heading.abs().cmplt(DVec3::splat(FUZZ / 4.0)), heading.recip());
        // The share of the line at which it leaves a box.
        let exit = |bounds: Aabb| {
            let shares = (DVec3::select(rises, bounds.max, bounds.min) - from) * inverse;
            DVec3::select(is_level, DVec3::INFINITY, shares).min_element()
        };
        let meets = |a: DVec3, b: DVec3| ((a - b).abs().cmple(DVec3::splat(FUZZ)) & moves).bitmask();
        let spread = |axes: u32| (axes & 1 | (axes & 2) << 1 | (axes & 4) << 2) as u8;
        let mut bounds = self.bounds(nook);
        let mut reach = exit(bounds);
        way.push((nook, from));
        while !bounds.holds(to) {
            self.mesh.context.budget.tick(1)?;
            let (point, ahead) =
                (from + heading * reach.clamp(0.0, 1.0), DVec3::select(rises, bounds.max, bounds.min));
            let leaves = meets(point, ahead);
            let faces = spread(leaves & !rises.bitmask()) | spread(leaves & rises.bitmask()) << 1;
            self.neighbours_near(nook, faces, point, &mut nooks)?;
            let mut best = None;
            for &next in &nooks {
                let beyond = self.bounds(next);
                let reach = exit(beyond);
                if beyond.holds(point)
                    && meets(DVec3::select(rises, beyond.min, beyond.max), ahead) & leaves != 0
                    && best.is_none_or(|(_, _, furthest)| reach > furthest)
                    && way.iter().rev().take(8).all(|&(seen, _)| seen != next)
                    && self.may_pass(Cell::Open(nook), Cell::Open(next))
                {
                    best = Some((next, beyond, reach));
                }
            }
            let Some(best) = best else { break };
            (nook, bounds, reach) = best;
            way.push((nook, point));
        }
        self.spare = nooks;
        Ok(bounds.holds(to))
    }
}
