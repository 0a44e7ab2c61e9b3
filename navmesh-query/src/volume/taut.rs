//! Pulls a way through nooks taut.
//!
//! Two gates in a row lie in one nook, so any choice of points on the gates can be flown. Pulling moves the
//! points; cutting a corner changes the nooks.

use glam::DVec3;
use smallvec::SmallVec;

use super::bounds::{Bounds, off_line};
use super::space::{Cell, NookRef, Space};
use super::trace::Way;
use crate::error::Result;

/// A point this near to a line is on it. Squared.
const STRAIGHT: f64 = 1e-12;
/// A change that gains less is none.
const GAIN: f64 = 1e-7;
/// Corners this near to each other are moved together.
const CLOSE: f64 = 2.0;
const ROUNDS: usize = 6;
/// A corner that would shorten its legs by less than this share stays where it is.
const SLACK: f64 = 1e-4;
/// A round that gains less than this share is the last, and legs that changed by less are not cut again.
const SETTLED: f64 = 0.01;
/// How far back along its two legs a corner is cut, as shares of them.
const CUTS: [f64; 3] = [0.9999, 0.45, 0.05];

/// A window that the way passes, with the stretch that leads to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    window: Bounds,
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
    fn gate(&mut self, window: Bounds, point: DVec3, nook: NookRef) -> Gate {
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
        gates.push(self.gate(Bounds::point(way[0].1), way[0].1, way[0].0));
        for pair in way.windows(2) {
            let window = self.bounds(pair[0].0).shared(self.bounds(pair[1].0));
            gates.push(self.gate(window, window.nearest(pair[1].1), pair[0].0));
        }
        gates.push(self.gate(Bounds::point(end), end, way[way.len() - 1].0));
        gates
    }

    pub fn tighten(&mut self, gates: &mut Vec<Gate>) -> Result<()> {
        let mut start = 0;
        for end in 1..gates.len() {
            if gates.get(end + 1).is_none_or(|next| next.weight != gates[end].weight) {
                self.try_pulling(&mut gates[start..=end])?;
                start = end;
            }
        }
        for _ in 0..ROUNDS {
            let before = cost(gates);
            self.slide_corners(gates)?;
            self.cut_corners(gates)?;
            if before - cost(gates) < before * SETTLED {
                break;
            }
        }
        Ok(())
    }

    /// Pulls the gates between the first and the last, unless that costs more.
    fn try_pulling(&mut self, gates: &mut [Gate]) -> Result<()> {
        let (before, points) =
            (cost(gates), gates.iter().map(|gate| gate.point).collect::<SmallVec<[_; 64]>>());
        self.mesh.clock.tick(gates.len())?;
        pull(gates);
        if cost(gates) > before + GAIN {
            gates.iter_mut().zip(points).for_each(|(gate, point)| gate.point = point);
        }
        Ok(())
    }

    fn slide_corners(&mut self, gates: &mut [Gate]) -> Result<()> {
        // Two corners that lie close together hold each other in place, so they are also moved as one.
        for span in [2, 3] {
            let mut first = 0;
            while let Some(corner) = next_corner(gates, first).filter(|&corner| corner + 1 < gates.len()) {
                let last = (1..span).fold(corner, |at, _| next_corner(gates, at).unwrap_or(at));
                if span == 2 && gates[corner].weight != gates[corner + 1].weight {
                    self.refract(&mut gates[first..=last], corner - first)?;
                } else if span == 2 && is_slack(&gates[first..=last], corner - first)
                    || span == 3
                        && next_corner(gates, corner)
                            .is_some_and(|next| gates[next].point.distance(gates[corner].point) < CLOSE)
                {
                    self.try_pulling(&mut gates[first..=last])?;
                }
                first = next_corner(gates, first).unwrap_or(last);
            }
        }
        Ok(())
    }

    /// Moves the corner between two prices to where Snell's law puts it.
    fn refract(&mut self, gates: &mut [Gate], corner: usize) -> Result<()> {
        let (before, [a, b]) = (gates.to_vec(), [gates[0], gates[gates.len() - 1]]);
        self.mesh.clock.tick(gates.len())?;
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
        let mut first = 0;
        while let Some(corner) = next_corner(gates, first)
            && let Some(last) = next_corner(gates, corner)
        {
            let mut next = corner;
            let legs = [first, last].map(|end| gates[end].point.distance(gates[corner].point)).iter().sum();
            let is_tried = (std::mem::replace(&mut gates[corner].uncut, legs) - legs).abs() < SETTLED * legs;
            for share in CUTS.into_iter().filter(|_| !is_tried) {
                if let Some(cut) = self.cut(&gates[first..=last], corner - first, share)? {
                    // What is left of the corner may go together with the next one.
                    let is_gone = next_corner(&cut, 0) == Some(cut.len() - 1);
                    next = if is_gone { first } else { first + next_corner(&cut, 0).unwrap_or(1) };
                    gates.splice(first..=last, cut);
                    break;
                }
            }
            first = next;
        }
        Ok(())
    }

    /// A cheaper way between the ends of two legs, by a straight line from one leg to the other.
    fn cut(&mut self, gates: &[Gate], corner: usize, share: f64) -> Result<Option<Vec<Gate>>> {
        let (apex, last) = (gates[corner].point, gates.len() - 1);
        let [a, b] = [0, last].map(|end| apex.lerp(gates[end].point, share));
        let off = |index: usize| gates[index].point.distance_squared(apex);
        let leaves = (1..corner).find(|&index| off(index) <= a.distance_squared(apex)).unwrap_or(corner);
        let joins = (corner + 1..last).find(|&index| off(index) >= b.distance_squared(apex)).unwrap_or(last);
        let mut way = Way::new();
        if !self.trace(gates[leaves].nook, a, b, &mut way)? {
            return Ok(None);
        }
        let (reached, wanted) = (way[way.len() - 1].0, gates[joins].nook);
        if reached != wanted {
            let mut nooks = Vec::new();
            self.neighbours(reached, &mut nooks)?;
            if !nooks.contains(&wanted) || !self.may_pass(Cell::Open(reached), Cell::Open(wanted)) {
                return Ok(None);
            }
            way.push((wanted, self.bounds(reached).shared(self.bounds(wanted)).nearest(b)));
        }
        let middle = self.gates(&way, b);
        let mut cut = [&gates[..leaves], &middle[1..middle.len() - 1], &gates[joins..]].concat();
        self.try_pulling(&mut cut)?;
        let is_straight = next_corner(&cut, 0) == Some(cut.len() - 1);
        Ok((cost(&cut) < cost(gates) + if is_straight { GAIN } else { -GAIN }).then_some(cut))
    }
}

/// Whether moving a corner in its own window would shorten its legs by enough to matter.
fn is_slack(legs: &[Gate], corner: usize) -> bool {
    let (Gate { window, across, point, .. }, a, b) =
        (&legs[corner], legs[0].point, legs[legs.len() - 1].point);
    let by = |point: DVec3| point.distance(a) + point.distance(b);
    by(window.pass(*across, a, b).0) < by(*point) * (1.0 - SLACK)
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
