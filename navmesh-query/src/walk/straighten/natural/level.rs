//! Level ground: leads a run of walking round its *bumps*, the rises and falls that are soon undone.
//!
//! It is a local search. For each bump it tries a few [detours](super::detours): round the
//! corner that the bump's edges make, to where the ground beside the bump is level again, and simply to either side. It
//! takes the first that costs less, with a price on each rise and on each bump. All lengths are in units.

use glam::DVec2;
use smallvec::SmallVec;

use super::detours::{Run, Window, is_bump};
use super::profile::{Step, Stride, follow};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;

/// How far before and after a bump a detour leaves the run: first gently, and failing that sharply. They are no whole
/// numbers of units, since the edges of steps lie on those.
const LEADS: [f64; 2] = [3.003 * SCALE, 1.003 * SCALE];
/// How far to the side level ground is looked for.
const FURTHEST_ASIDE: f64 = 3.0 * SCALE;
/// The distances to the left at which a single corner is tried, when nothing better is known.
const SIDESTEPS: [f64; 4] = [0.7 * SCALE, -0.7 * SCALE, 1.5 * SCALE, -1.5 * SCALE];
/// A detour may bring new bumps, so the search ends after this many for each step that the run had.
const BUMPS_PER_STEP: usize = 2;

/// Two detours that are joined within this distance may become one.
const LONGEST_SHORTCUT: f64 = 12.0 * SCALE;

impl Run<'_> {
    /// Leaves the run with fewer bumps. Its ends stay where they are.
    pub fn go_round_bumps(&mut self) -> Result<()> {
        let mut bumps_left = BUMPS_PER_STEP * self.steps.len();
        let mut index = 0;
        while let Some(&[first, second]) = self.steps.get(index..index + 2).filter(|_| bumps_left > 0) {
            index += 1;
            if is_bump(&first, &second) && !first.was_tried {
                bumps_left -= 1;
                self.steps[index - 1].was_tried = true;
                for lead in LEADS {
                    if let Some(mut window) = self.window_round([first.along, second.along], lead)?
                        && self.go_round([first, second], &mut window)?
                    {
                        index = window.steps.start.saturating_sub(1);
                        break;
                    }
                }
            }
        }
        self.drop_needless_anchors()
    }

    /// Cuts the corners at which detours left the run, where the run need not come back between them.
    fn drop_needless_anchors(&mut self) -> Result<()> {
        let mut anchors = std::mem::take(&mut self.anchors);
        anchors.dedup();
        for anchor in anchors {
            let Some(index) = self.points.iter().position(|point| point.point == anchor) else { continue };
            if let Some(mut window) =
                self.window_at(index).filter(|window| window.length() <= LONGEST_SHORTCUT)
            {
                self.take(&mut window, &[])?;
            }
        }
        Ok(())
    }

    /// Takes a detour round a bump if one pays, and tells whether it did.
    fn go_round(&mut self, [first, second]: [Step; 2], window: &mut Window) -> Result<bool> {
        let middle = first.point.midpoint(second.point);
        let slack = (self.mesh.context.rules.margin * SCALE).clamp(0.1 * SCALE, 0.4 * SCALE);
        if first.axis != second.axis {
            let mut corner = second.point;
            corner[first.axis] = first.point[first.axis];
            if self.take(window, &[corner + (corner - middle).signum() * slack])? {
                return Ok(true);
            }
        }
        let heading = (window.end.at.point - window.start.at.point).normalize_or_zero();
        for (distance, aside) in self.ways_off(first, middle, heading.perp())? {
            let near = aside * (distance + 1.5 * slack);
            let alongside = [first.point + near - heading * slack, second.point + near + heading * slack];
            if self.take(window, &[middle + near])?
                || self.take(window, &alongside)?
                || self.take(window, &[middle + near + aside * SIDESTEPS[0]])?
            {
                return Ok(true);
            }
        }
        for by in SIDESTEPS {
            if self.take(window, &[middle + heading.perp() * by])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How far from the middle of a bump its first step is undone to the left and to the right, and which way that is.
    /// The nearer comes first.
    fn ways_off(&mut self, first: Step, middle: DVec2, left: DVec2) -> Result<SmallVec<[(f64, DVec2); 2]>> {
        let mut ways = SmallVec::<[(f64, DVec2); 2]>::new();
        let Some(polygon) = self.scratch.raycast.cast(self.mesh, first.polygon, first.point, middle)? else {
            return Ok(ways);
        };
        for aside in [left, -left] {
            self.tried.clear();
            let stride = Stride { polygon, from: middle, to: middle + aside * FURTHEST_ASIDE, along: 0.0 };
            follow(self.mesh, &mut self.scratch.raycast, stride, &mut self.tried, 1)?;
            let off = self.tried.first().filter(|step| step.is_up != first.is_up);
            ways.extend(off.map(|step| (step.along, aside)));
        }
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(ways)
    }
}
