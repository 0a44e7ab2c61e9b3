//! Takes the *kinks* out of a run of walking: the spurs and zigzags that making room leaves in a cramped place, where
//! each border pushes the path its own way.

use glam::DVec2;

use super::detours::Run;
use super::{bend_after, bend_before};
use crate::api::error::Result;

/// The cosine of the turn at the tip of a spur: 100°. No room is worth one.
const SPUR: f64 = -0.17;
/// The same for each of the two opposite turns of a zigzag: 45°. One goes if the run has as much room without it.
const ZIGZAG: f64 = 0.7;

impl Run<'_> {
    pub fn drop_kinks(&mut self) -> Result<()> {
        let mut index = 0;
        while let Some(next) = bend_after(&self.points, index) {
            index = match bend_before(&self.points, next) {
                Some(before) if self.drop_kink(next)? => bend_before(&self.points, before).unwrap_or(0),
                _ => next,
            };
        }
        Ok(())
    }

    /// Cuts the corner at `index` if it is a kink and the ground allows, and tells whether it did.
    fn drop_kink(&mut self, index: usize) -> Result<bool> {
        let Some(turn) = self.turn_at(index).filter(|turn| turn.x < ZIGZAG) else { return Ok(false) };
        let turns_back = |other: DVec2| other.x < ZIGZAG && other.y * turn.y < 0.0;
        let neighbours = [bend_before(&self.points, index), bend_after(&self.points, index)];
        let is_zigzag = neighbours.into_iter().filter_map(|bend| self.turn_at(bend?)).any(turns_back);
        let is_spur = turn.x < SPUR;
        let Some(mut window) = self.window_at(index).filter(|_| is_spur || is_zigzag) else {
            return Ok(false);
        };
        if is_spur {
            window.crowding = Some(f64::INFINITY);
        }
        self.take(&mut window, &[])
    }

    /// The cosine and the sine of the turn at a bend.
    fn turn_at(&self, index: usize) -> Option<DVec2> {
        let [before, at, after] =
            [bend_before(&self.points, index)?, index, bend_after(&self.points, index)?]
                .map(|index| self.points[index].point);
        let (entry, exit) = ((at - before).try_normalize()?, (after - at).try_normalize()?);
        Some(DVec2::new(entry.dot(exit), entry.perp_dot(exit)))
    }
}
