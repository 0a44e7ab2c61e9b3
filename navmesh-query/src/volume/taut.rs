//! Pulls a way through nooks taut.
//!
//! Two gates in a row lie in one nook, so any choice of points on the gates can be flown. Pulling moves the
//! points; cutting a corner changes the nooks.

use glam::DVec3;
use smallvec::SmallVec;

use super::bounds::{Bounds, FUZZ, off_line};
use super::space::{Cell, NookRef, Space};
use crate::error::Result;

/// A point this near to a line is on it. Squared.
const STRAIGHT: f64 = 1e-12;
/// A change that gains less is none.
const GAIN: f64 = 1e-7;
/// Corners this near to each other are moved together.
const CLOSE: f64 = 2.0;
const ROUNDS: usize = 6;
/// A round that gains less than this share is the last.
const SETTLED: f64 = 4e-3;
/// How far back along its two legs a corner is cut, as shares of them.
const CUTS: [f64; 3] = [0.9999, 0.45, 0.05];

/// A window that the way passes, with the stretch that leads to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    window: Bounds,
    pub point: DVec3,
    pub nook: NookRef,
    weight: f64,
}

impl Space<'_> {
    fn gate(&mut self, window: Bounds, point: DVec3, nook: NookRef) -> Gate {
        Gate { window, point, nook, weight: self.weight(Cell::Open(nook)) }
    }

    /// The gates of a way that enters each nook at its point, and ends in the last.
    pub fn gates(&mut self, way: &[(NookRef, DVec3)], end: DVec3) -> Vec<Gate> {
        let mut gates = vec![self.gate(Bounds::point(way[0].1), way[0].1, way[0].0)];
        for pair in way.windows(2) {
            gates.push(self.gate(
                self.bounds(pair[0].0).shared(self.bounds(pair[1].0)),
                pair[1].1,
                pair[0].0,
            ));
        }
        gates.push(self.gate(Bounds::point(end), end, way[way.len() - 1].0));
        gates
    }

    /// The nooks along a straight line with the points at which it enters them, if it stays in nooks.
    pub fn trace(
        &mut self,
        mut nook: NookRef,
        from: DVec3,
        to: DVec3,
    ) -> Result<Option<Vec<(NookRef, DVec3)>>> {
        let (heading, mut way, mut nooks) = (to - from, Vec::with_capacity(16), Vec::with_capacity(64));
        way.push((nook, from));
        // The share of the line at which it leaves a box on each axis.
        let exits = |bounds: Bounds| {
            let shares = (DVec3::select(heading.cmpgt(DVec3::ZERO), bounds.max, bounds.min) - from) / heading;
            DVec3::select(heading.abs().cmplt(DVec3::splat(FUZZ / 4.0)), DVec3::INFINITY, shares)
        };
        loop {
            let bounds = self.bounds(nook);
            if bounds.holds(to) {
                return Ok(Some(way));
            }
            self.mesh.clock.tick(1)?;
            let point = from + heading * exits(bounds).min_element().clamp(0.0, 1.0);
            let ahead = DVec3::select(heading.cmpgt(DVec3::ZERO), bounds.max, bounds.min);
            let leaves = |axis: &usize| heading[*axis] != 0.0 && (point[*axis] - ahead[*axis]).abs() <= FUZZ;
            let faces =
                (0..3).filter(leaves).map(|axis| 1 << (2 * axis + usize::from(heading[axis] > 0.0))).sum();
            self.neighbours_near(nook, faces, point, &mut nooks)?;
            let mut best = None;
            for &next in &nooks {
                let beyond = self.bounds(next);
                if !beyond.holds(point) {
                    continue;
                }
                let behind = DVec3::select(heading.cmpgt(DVec3::ZERO), beyond.min, beyond.max);
                let reach = exits(beyond).min_element();
                if (0..3).filter(leaves).any(|axis| (behind[axis] - ahead[axis]).abs() <= FUZZ)
                    && best.is_none_or(|(_, furthest)| reach > furthest)
                    && way.iter().rev().take(8).all(|&(seen, _)| seen != next)
                    && self.may_pass(Cell::Open(nook), Cell::Open(next))
                {
                    best = Some((next, reach));
                }
            }
            let Some((next, _)) = best else { return Ok(None) };
            way.push((next, point));
            nook = next;
        }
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
                } else if span == 2
                    || next_corner(gates, corner)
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
            for share in CUTS {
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
        let Some(mut way) = self.trace(gates[leaves].nook, a, b)? else { return Ok(None) };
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
            // Going on from the gate before keeps the points in order where the line runs along a window.
            let (window, before) = (gates[at].window, gates[at - 1].point);
            let point =
                if window.holds(before) && is_straight(a, before, b) { before } else { window.touch(a, b) };
            gates[at].point = point;
            if !is_straight(a, point, b) {
                let detour = point.distance(a) + point.distance(b);
                worst = if detour > worst.0 { (detour, Some(at)) } else { worst };
            }
        }
        if let Some(bend) = worst.1 {
            spans.extend_from_slice(&[(first, bend), (bend, last)]);
        }
    }
}
