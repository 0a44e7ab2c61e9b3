//! String pulling in three dimensions: shortens a path through a corridor of boxes.
//!
//! The funnel algorithm works only in a plane, so this iterates. Two portals in a row lie in one box, so any choice of
//! points on the portals can be flown. Pulling moves those points, and a shortcut changes the corridor.

use glam::DVec3;
use smallvec::SmallVec;

use super::cell::{BoxRef, Cell};
use super::nav_volume::NavVolume;
use super::raycast::{BoxCorridor, BoxEntry};
use crate::api::error::Result;
use crate::geometry::aabb::{Aabb, distance_squared_to_segment};

/// A point this near to a line is on it. In blocks, squared.
const ON_LINE_SQUARED: f64 = 1e-12;
/// A change of cost that is smaller than this is none.
const MIN_GAIN: f64 = 1e-7;
const MAX_ROUNDS: usize = 6;
/// A round that gains less than this share of the cost is the last.
const MIN_ROUND_GAIN: f64 = 0.03;
/// A corner that would shorten its legs by less than this share stays where it is.
const MIN_SLIDE_GAIN: f64 = 0.002;
/// Corners this near to each other are moved together. In blocks.
const CLOSE_CORNERS: f64 = 2.0;
const REFRACTION_STEPS: usize = 32;
/// A corner that had no shortcut is not tried again until its legs have changed by this share.
const MIN_CHANGE_TO_RETRY: f64 = 0.01;
/// How far back along its two legs a corner is cut, as shares of them.
const LONG_CUT: f64 = 0.9999;
const MEDIUM_CUT: f64 = 0.3;
const SHORT_CUT: f64 = 0.05;

/// The rectangle that two boxes of a corridor share, and where the path crosses it. Each end of a path is a portal of
/// no size.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoxPortal {
    rectangle: Aabb,
    flat_axis: usize,
    pub point: DVec3,
    /// The box of the stretch that leads here, and the cost of a block of distance in it.
    pub box_before: BoxRef,
    cost_per_block: f64,
    /// The length of its two legs when a shortcut past it was last considered.
    legs_when_tried: f64,
}

/// A clear line from one leg of a corner to the other.
struct Chord {
    /// The indices of the first portal that it leaves out, and of the first that follows it.
    first_skipped: usize,
    rejoins_at: usize,
    end: DVec3,
}

impl NavVolume<'_> {
    /// The portals of a path through a corridor, from its first point to `end` in its last box.
    pub fn portals_of(&mut self, corridor: &[BoxEntry], end: DVec3) -> Vec<BoxPortal> {
        let (first, last) = (corridor[0], corridor[corridor.len() - 1]);
        let mut portals = Vec::with_capacity(corridor.len() + 1);
        portals.push(self.portal(Aabb::point(first.point), first.point, first.free_box));
        self.add_inner_portals(corridor, &mut portals);
        portals.push(self.portal(Aabb::point(end), end, last.free_box));
        portals
    }

    fn add_inner_portals(&mut self, corridor: &[BoxEntry], portals: &mut Vec<BoxPortal>) {
        let mut before = self.box_bounds(corridor[0].free_box);
        for pair in corridor.windows(2) {
            let after = self.box_bounds(pair[1].free_box);
            let rectangle = before.intersection(after);
            portals.push(self.portal(rectangle, rectangle.nearest(pair[1].point), pair[0].free_box));
            before = after;
        }
    }

    #[inline]
    fn portal(&mut self, rectangle: Aabb, point: DVec3, box_before: BoxRef) -> BoxPortal {
        BoxPortal {
            rectangle,
            flat_axis: rectangle.flat_axis(),
            point,
            box_before,
            cost_per_block: self.cost_per_block(Cell::Free(box_before)),
            legs_when_tried: 0.0,
        }
    }

    /// Pulls each run of equal cost, and then slides and cuts corners until that gains little.
    pub fn shorten(&mut self, portals: &mut Vec<BoxPortal>) -> Result<()> {
        let mut cost = 0.0;
        let mut start = 0;
        for end in 1..portals.len() {
            if portals.get(end + 1).is_none_or(|next| next.cost_per_block != portals[end].cost_per_block) {
                cost += self.pull_if_cheaper(&mut portals[start..=end])?;
                start = end;
            }
        }
        for _ in 0..MAX_ROUNDS {
            self.slide_corners(portals)?;
            self.cut_corners(portals)?;
            let new_cost = path_cost(portals);
            if cost * (1.0 - MIN_ROUND_GAIN) <= new_cost {
                break;
            }
            cost = new_cost;
        }
        Ok(())
    }

    /// Pulls the portals between the first and the last, unless that costs more, and gives their cost.
    fn pull_if_cheaper(&mut self, portals: &mut [BoxPortal]) -> Result<f64> {
        let old_cost = path_cost(portals);
        let mut old_points = SmallVec::<[_; 64]>::new();
        old_points.extend(portals.iter().map(|portal| portal.point));
        self.mesh.context.budget.tick(portals.len())?;
        string_pull(portals);
        let new_cost = path_cost(portals);
        if new_cost > old_cost + MIN_GAIN {
            portals.iter_mut().zip(&old_points).for_each(|(portal, &point)| portal.point = point);
        }
        Ok(new_cost.min(old_cost))
    }

    /// Moves each corner within its portal, with the corners before and after it held still.
    fn slide_corners(&mut self, portals: &mut [BoxPortal]) -> Result<()> {
        let mut first = 0;
        while let Some(corner) = next_corner(portals, first)
            && let Some(last) = next_corner(portals, corner)
        {
            // Two corners that lie close together hold each other in place, so they are also moved as one.
            let is_close = portals[last].point.distance(portals[corner].point) < CLOSE_CORNERS;
            if portals[corner].cost_per_block != portals[corner + 1].cost_per_block {
                self.refract(&mut portals[first..=last], corner - first)?;
            } else if is_close
                && let Some(after) = next_corner(portals, last)
                && is_worth_sliding(portals, &[first, corner, last, after])
            {
                self.pull_if_cheaper(&mut portals[first..=after])?;
            } else if is_worth_sliding(portals, &[first, corner, last]) {
                self.pull_if_cheaper(&mut portals[first..=last])?;
            } else {
                first = corner;
                continue;
            }
            first = next_corner(portals, first).unwrap_or(last);
        }
        Ok(())
    }

    /// Moves the corner between two costs to where Snell's law puts it, by Weiszfeld's iteration.
    fn refract(&mut self, portals: &mut [BoxPortal], corner: usize) -> Result<()> {
        let old = portals.to_vec();
        let (first, last) = (portals[0], portals[portals.len() - 1]);
        self.mesh.context.budget.tick(portals.len())?;
        let portal = &mut portals[corner];
        for _ in 0..REFRACTION_STEPS {
            let to_first = portal.cost_per_block / (first.point.distance(portal.point) + 1e-3);
            let to_last = last.cost_per_block / (last.point.distance(portal.point) + 1e-3);
            let mean = (first.point * to_first + last.point * to_last) / (to_first + to_last);
            portal.point = portal.rectangle.nearest(mean);
        }
        string_pull(&mut portals[..=corner]);
        string_pull(&mut portals[corner..]);
        if path_cost(portals) > path_cost(&old) {
            portals.copy_from_slice(&old);
        }
        Ok(())
    }

    /// Replaces each corner that has a shortcut.
    fn cut_corners(&mut self, portals: &mut Vec<BoxPortal>) -> Result<()> {
        let mut corridor = BoxCorridor::new();
        let mut shortcut = Vec::with_capacity(portals.len());
        let mut first = 0;
        let mut next = next_corner(portals, first);
        while let Some(corner) = next
            && let Some(last) = next_corner(portals, corner)
        {
            let apex = portals[corner].point;
            let legs = portals[first].point.distance(apex) + portals[last].point.distance(apex);
            let was_tried = (portals[corner].legs_when_tried - legs).abs() < MIN_CHANGE_TO_RETRY * legs;
            portals[corner].legs_when_tried = legs;
            if was_tried
                || !self.find_shortcut(
                    &portals[first..=last],
                    corner - first,
                    &mut corridor,
                    &mut shortcut,
                )?
            {
                first = corner;
                next = Some(last);
                continue;
            }
            // What is left of the corner may go together with the next one.
            let remaining_corner = next_corner(&shortcut, 0).filter(|&index| index + 1 < shortcut.len());
            portals.splice(first..=last, shortcut.iter().copied());
            first += remaining_corner.unwrap_or(0);
            next = next_corner(portals, first);
        }
        Ok(())
    }

    /// Tells whether a straight line from one leg of a corner to the other gives a better path between their far ends.
    /// If so, `shortcut` has its portals. `corridor` is only to work in.
    fn find_shortcut(
        &mut self,
        portals: &[BoxPortal],
        corner: usize,
        corridor: &mut BoxCorridor,
        shortcut: &mut Vec<BoxPortal>,
    ) -> Result<bool> {
        // Where a short line is blocked a long one seldom is clear, and it takes longer to find that out.
        let has_room = self.cast_chord(portals, corner, MEDIUM_CUT, corridor)?.is_some();
        let shares = if has_room { &[LONG_CUT, MEDIUM_CUT, SHORT_CUT][..] } else { &[SHORT_CUT] };
        for &share in shares {
            let Some(chord) = self.cast_chord(portals, corner, share, corridor)? else { continue };
            // A chord that ends on a face may end in the box on its other side.
            let reached = corridor[corridor.len() - 1].free_box;
            let wanted = portals[chord.rejoins_at].box_before;
            if reached != wanted {
                let mut neighbours = Vec::new();
                self.neighbours(reached, &mut neighbours)?;
                if !neighbours.contains(&wanted) || !self.may_pass(Cell::Free(reached), Cell::Free(wanted)) {
                    continue;
                }
                corridor.push(BoxEntry { free_box: wanted, point: chord.end });
            }
            shortcut.clear();
            shortcut.extend_from_slice(&portals[..chord.first_skipped]);
            self.add_inner_portals(corridor, shortcut);
            shortcut.extend_from_slice(&portals[chord.rejoins_at..]);
            let gain = path_cost(portals) - self.pull_if_cheaper(shortcut)?;
            // At the same cost, no corner is better than one.
            if gain > MIN_GAIN || gain > -MIN_GAIN && next_corner(shortcut, 0) == Some(shortcut.len() - 1) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Casts a ray across a corner, between the points `share` of the way back along its legs, into `corridor`.
    fn cast_chord(
        &mut self,
        portals: &[BoxPortal],
        corner: usize,
        share: f64,
        corridor: &mut BoxCorridor,
    ) -> Result<Option<Chord>> {
        let apex = portals[corner].point;
        let last = portals.len() - 1;
        let [start, end] = [0, last].map(|index| apex.lerp(portals[index].point, share));
        let from_apex = |point: DVec3| point.distance_squared(apex);
        let first_skipped =
            (1..corner).find(|&index| from_apex(portals[index].point) <= from_apex(start)).unwrap_or(corner);
        corridor.clear();
        if !self.raycast(portals[first_skipped].box_before, start, end, corridor)? {
            return Ok(None);
        }
        let rejoins_at = (corner + 1..last)
            .find(|&index| from_apex(portals[index].point) >= from_apex(end))
            .unwrap_or(last);
        Ok(Some(Chord { first_skipped, rejoins_at, end }))
    }
}

/// Draws a line between the ends, bends it at the portal that forces the longest detour, and repeats on both halves.
fn string_pull(portals: &mut [BoxPortal]) {
    let mut pending = SmallVec::<[_; 16]>::from_slice(&[(0, portals.len() - 1)]);
    while let Some((first, last)) = pending.pop() {
        let (a, b) = (portals[first].point, portals[last].point);
        let mut bend = None;
        let mut longest = 0.0;
        for index in first + 1..last {
            let before = portals[index - 1].point;
            let portal = &mut portals[index];
            let crossing = portal.rectangle.crossing(portal.flat_axis, a, b);
            // Staying at the point before keeps the points in order where the line runs along a portal.
            let stays =
                !crossing.is_straight && portal.rectangle.contains(before) && is_straight(a, before, b);
            portal.point = if stays { before } else { crossing.point };
            if !crossing.is_straight && !stays && !is_straight(a, crossing.point, b) {
                let length = crossing.point.distance(a) + crossing.point.distance(b);
                if length > longest {
                    longest = length;
                    bend = Some(index);
                }
            }
        }
        if let Some(bend) = bend {
            pending.extend_from_slice(&[(first, bend), (bend, last)]);
        }
    }
}

/// Whether moving the inner ones of some corners within their own portals would gain enough to matter.
fn is_worth_sliding(portals: &[BoxPortal], corners: &[usize]) -> bool {
    let [a, b] = [0, corners.len() - 1].map(|end| portals[corners[end]].point);
    let length = |point_on: &dyn Fn(&BoxPortal) -> DVec3| {
        let inner = corners[1..corners.len() - 1].iter().map(|&corner| point_on(&portals[corner]));
        let (sum, _) =
            inner.chain([b]).fold((0.0, a), |(sum, before), point| (sum + point.distance(before), point));
        sum
    };
    let after_sliding = length(&|portal| portal.rectangle.crossing(portal.flat_axis, a, b).point);
    after_sliding < length(&|portal| portal.point) * (1.0 - MIN_SLIDE_GAIN)
}

fn path_cost(portals: &[BoxPortal]) -> f64 {
    portals.windows(2).map(|pair| pair[0].point.distance(pair[1].point) * pair[1].cost_per_block).sum()
}

/// The next portal after `from` at which the path bends or ends, or its cost changes.
fn next_corner(portals: &[BoxPortal], from: usize) -> Option<usize> {
    (from + 1..portals.len()).find(|&index| {
        portals.get(index + 1).is_none_or(|next| {
            next.cost_per_block != portals[index].cost_per_block
                || !is_straight(portals[from].point, portals[index].point, next.point)
        })
    })
}

/// Whether `b` is on the segment from `a` to `c`.
#[inline]
pub(super) fn is_straight(a: DVec3, b: DVec3, c: DVec3) -> bool {
    distance_squared_to_segment(b, a, c) <= ON_LINE_SQUARED
}
