//! Pulls a way through nooks taut.
//!
//! Two gates in a row lie in one nook, so any choice of points on the gates can be flown. Pulling moves the
//! points; cutting a corner changes the nooks.

use glam::DVec3;
use smallvec::SmallVec;

use super::nav_volume::{Cell, NookRef, Space};
use super::raycast::Way;
use crate::api::error::Result;
use crate::geometry::aabb::{Aabb, off_line};

/// A point this near to a line is on it. Squared.
const STRAIGHT: f64 = 1e-12;
/// A change that gains less is none.
const GAIN: f64 = 1e-7;
/// Corners this near to each other are moved together.
const CLOSE: f64 = 2.0;
const ROUNDS: usize = 6;
/// A corner that would shorten its legs by less than this share stays where it is.
const SLACK: f64 = 0.002;
/// A round that gains less than this share is the last.
const SETTLED: f64 = 0.03;
/// A corner that could not be cut is not tried again until its legs have changed by this share.
const UNCHANGED: f64 = 0.01;
/// How far back along its two legs a corner is cut, as shares of them.
const WHOLE_CUT: f64 = 0.9999;
const PART_CUT: f64 = 0.3;
const LEAST_CUT: f64 = 0.05;

/// A window that the way passes, with the stretch that leads to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    window: Aabb,
    /// The axis on which the window is flat.
    across: usize,
    pub point: DVec3,
    pub nook: NookRef,
    weight: f64,
    /// The length of its two legs when it was last a corner that could not be cut.
    uncut: f64,
}

impl Space<'_> {
    #[inline]
    fn gate(&mut self, window: Aabb, point: DVec3, nook: NookRef) -> Gate {
        Gate {
            window,
            across: window.flat_axis(),
            point,
            nook,
            weight: self.weight(Cell::Open(nook)),
            uncut: 0.0,
        }
    }

    /// The gates of a way that enters each nook at its point, and ends in the last.
    pub fn gates(&mut self, way: &[(NookRef, DVec3)], end: DVec3) -> Vec<Gate> {
        let mut gates = Vec::with_capacity(way.len() + 1);
        gates.push(self.gate(Aabb::point(way[0].1), way[0].1, way[0].0));
        self.add_windows(way, &mut gates);
        gates.push(self.gate(Aabb::point(end), end, way[way.len() - 1].0));
        gates
    }

    fn add_windows(&mut self, way: &[(NookRef, DVec3)], gates: &mut Vec<Gate>) {
        let mut bounds = self.bounds(way[0].0);
        for pair in way.windows(2) {
            let window = std::mem::replace(&mut bounds, self.bounds(pair[1].0)).shared(bounds);
            gates.push(self.gate(window, window.nearest(pair[1].1), pair[0].0));
        }
    }

    pub fn tighten(&mut self, gates: &mut Vec<Gate>) -> Result<()> {
        let (mut start, mut total) = (0, 0.0);
        for end in 1..gates.len() {
            if gates.get(end + 1).is_none_or(|next| next.weight != gates[end].weight) {
                total += self.try_pulling(&mut gates[start..=end])?;
                start = end;
            }
        }
        for _ in 0..ROUNDS {
            self.slide_corners(gates)?;
            self.cut_corners(gates)?;
            if std::mem::replace(&mut total, cost(gates)) * (1.0 - SETTLED) <= total {
                break;
            }
        }
        Ok(())
    }

    /// Pulls the gates between the first and the last, unless that costs more, and gives their cost.
    fn try_pulling(&mut self, gates: &mut [Gate]) -> Result<f64> {
        let (before, mut points) = (cost(gates), SmallVec::<[_; 64]>::new());
        points.extend(gates.iter().map(|gate| gate.point));
        self.mesh.context.budget.tick(gates.len())?;
        pull(gates);
        let after = cost(gates);
        if after > before + GAIN {
            gates.iter_mut().zip(&points).for_each(|(gate, &point)| gate.point = point);
        }
        Ok(after.min(before))
    }

    fn slide_corners(&mut self, gates: &mut [Gate]) -> Result<()> {
        let mut first = 0;
        while let Some(corner) = next_corner(gates, first)
            && let Some(last) = next_corner(gates, corner)
        {
            // Two corners that lie close together hold each other in place, so they are also moved as one.
            let is_close = gates[last].point.distance(gates[corner].point) < CLOSE;
            if gates[corner].weight != gates[corner + 1].weight {
                self.refract(&mut gates[first..=last], corner - first)?;
            } else if is_close
                && let Some(after) = next_corner(gates, last)
                && is_slack(gates, &[first, corner, last, after])
            {
                self.try_pulling(&mut gates[first..=after])?;
            } else if is_slack(gates, &[first, corner, last]) {
                self.try_pulling(&mut gates[first..=last])?;
            } else {
                first = corner;
                continue;
            }
            first = next_corner(gates, first).unwrap_or(last);
        }
        Ok(())
    }

    /// Moves the corner between two prices to where Snell's law puts it.
    fn refract(&mut self, gates: &mut [Gate], corner: usize) -> Result<()> {
        let (before, [a, b]) = (gates.to_vec(), [gates[0], gates[gates.len() - 1]]);
        self.mesh.context.budget.tick(gates.len())?;
        let gate = &mut gates[corner];
        for _ in 0..32 {
            let pulls = [(gate.weight, a.point), (b.weight, b.point)]
                .map(|(weight, end)| weight / (end.distance(gate.point) + 1e-3));
            gate.point =
                gate.window.nearest((a.point * pulls[0] + b.point * pulls[1]) / (pulls[0] + pulls[1]));
        }
        pull(&mut gates[..=corner]);
        pull(&mut gates[corner..]);
        if cost(gates) > cost(&before) {
            gates.copy_from_slice(&before);
        }
        Ok(())
    }

    fn cut_corners(&mut self, gates: &mut Vec<Gate>) -> Result<()> {
        let (mut first, mut way, mut cut) = (0, Way::new(), Vec::with_capacity(gates.len()));
        let mut next = next_corner(gates, first);
        while let Some(corner) = next
            && let Some(last) = next_corner(gates, corner)
        {
            let legs = [first, last].map(|end| gates[end].point.distance(gates[corner].point)).iter().sum();
            let is_tried =
                (std::mem::replace(&mut gates[corner].uncut, legs) - legs).abs() < UNCHANGED * legs;
            if is_tried || !self.cut(&gates[first..=last], corner - first, &mut way, &mut cut)? {
                (first, next) = (corner, Some(last));
                continue;
            }
            // What is left of the corner may go together with the next one.
            let left = next_corner(&cut, 0).filter(|&left| left + 1 < cut.len());
            gates.splice(first..=last, cut.iter().copied());
            first += left.unwrap_or(0);
            next = next_corner(gates, first);
        }
        Ok(())
    }

    /// Looks for a cheaper way between the ends of two legs, by a straight line from one leg to the other.
    fn cut(&mut self, gates: &[Gate], corner: usize, way: &mut Way, cut: &mut Vec<Gate>) -> Result<bool> {
        // Where a short line is blocked a long one seldom is clear, and it takes longer to find that out.
        let is_loose = self.chord(gates, corner, PART_CUT, way)?.is_some();
        let shares = if is_loose { &[WHOLE_CUT, PART_CUT, LEAST_CUT][..] } else { &[LEAST_CUT] };
        for &share in shares {
            let Some((leaves, joins, end)) = self.chord(gates, corner, share, way)? else { continue };
            let (reached, wanted) = (way[way.len() - 1].0, gates[joins].nook);
            if reached != wanted {
                let mut nooks = Vec::new();
                self.neighbours(reached, &mut nooks)?;
                if !nooks.contains(&wanted) || !self.may_pass(Cell::Open(reached), Cell::Open(wanted)) {
                    continue;
                }
                way.push((wanted, end));
            }
            cut.clear();
            cut.extend_from_slice(&gates[..leaves]);
            self.add_windows(way, cut);
            cut.extend_from_slice(&gates[joins..]);
            let gain = cost(gates) - self.try_pulling(cut)?;
            if gain > GAIN || gain > -GAIN && next_corner(cut, 0) == Some(cut.len() - 1) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Traces a line across a corner. Gives the first gates that it leaves out and goes on to, and its end.
    fn chord(
        &mut self,
        gates: &[Gate],
        corner: usize,
        share: f64,
        way: &mut Way,
    ) -> Result<Option<(usize, usize, DVec3)>> {
        let (apex, last) = (gates[corner].point, gates.len() - 1);
        let [a, b] = [0, last].map(|end| apex.lerp(gates[end].point, share));
        let off = |index: usize| gates[index].point.distance_squared(apex);
        let leaves = (1..corner).find(|&index| off(index) <= a.distance_squared(apex)).unwrap_or(corner);
        let joins =
            || (corner + 1..last).find(|&index| off(index) >= b.distance_squared(apex)).unwrap_or(last);
        way.clear();
        Ok(self.trace(gates[leaves].nook, a, b, way)?.then(|| (leaves, joins(), b)))
    }
}

/// Whether moving the inner ones of some corners in their own windows would gain enough to matter.
fn is_slack(gates: &[Gate], corners: &[usize]) -> bool {
    let [a, b] = [0, corners.len() - 1].map(|end| gates[corners[end]].point);
    let length = |place: &dyn Fn(&Gate) -> DVec3| {
        let inner = corners[1..corners.len() - 1].iter().map(|&corner| place(&gates[corner]));
        inner.chain([b]).fold((0.0, a), |(sum, before), point| (sum + point.distance(before), point)).0
    };
    length(&|gate| gate.window.pass(gate.across, a, b).0) < length(&|gate| gate.point) * (1.0 - SLACK)
}

fn cost(gates: &[Gate]) -> f64 {
    gates.windows(2).map(|pair| pair[0].point.distance(pair[1].point) * pair[1].weight).sum()
}

/// The next gate after `from` at which the way bends or ends, or its price changes.
fn next_corner(gates: &[Gate], from: usize) -> Option<usize> {
    (from + 1..gates.len()).find(|&at| {
        gates.get(at + 1).is_none_or(|next| {
            next.weight != gates[at].weight || !is_straight(gates[from].point, gates[at].point, next.point)
        })
    })
}

#[inline]
pub(super) fn is_straight(a: DVec3, b: DVec3, c: DVec3) -> bool {
    off_line(b, a, c) <= STRAIGHT
}

/// Draws a line between the ends, and bends it at the gate that forces the longest detour, again and again.
fn pull(gates: &mut [Gate]) {
    let mut spans = SmallVec::<[_; 16]>::from_slice(&[(0, gates.len() - 1)]);
    while let Some((first, last)) = spans.pop() {
        let (a, b, mut worst) = (gates[first].point, gates[last].point, (0.0, None));
        for at in first + 1..last {
            let (before, gate) = (gates[at - 1].point, &mut gates[at]);
            let (point, crosses) = gate.window.pass(gate.across, a, b);
            // Going on from the gate before keeps the points in order where the line runs along a window.
            let goes_on = !crosses && gate.window.holds(before) && is_straight(a, before, b);
            gate.point = if goes_on { before } else { point };
            if !crosses && !goes_on && !is_straight(a, point, b) {
                let detour = point.distance(a) + point.distance(b);
                worst = if detour > worst.0 { (detour, Some(at)) } else { worst };
            }
        }
        if let Some(bend) = worst.1 {
            spans.extend_from_slice(&[(first, bend), (bend, last)]);
        }
    }
}
