//! Pulls a path taut through its gates.
//!
//! The funnel finds the shortest way between two held gates. A gate is held where the funnel does not apply:
//! where the path may double back under its ledge, and where the cost changes. Held gates then slide to where
//! they are cheapest, in turns with the funnel.

use glam::DVec2;
use navmesh_build::TraversalKind;

use super::Role;
use super::portals::{Channel, FunnelPortal, Pair};
use crate::geometry::xz::{Line, turn};

const ROUNDS: usize = 12;
/// A round that moves no gate further than this is the last. In units.
const SETTLED: f64 = 4.0;

pub(crate) fn tighten(gates: &mut Channel, radius: i32) {
    hold_reversals(gates);
    funnel(gates);
    hold_cost_changes(gates);
    let mut best: Option<(f64, Vec<FunnelPortal>)> = None;
    for _ in 0..ROUNDS {
        if !gates
            .pairs
            .iter()
            .any(|pair| holds(&gates.list, pair) != [false; 2] || is_too_slanted(&gates.list, pair, radius))
        {
            return;
        }
        let moved = slide(gates);
        funnel(gates);
        while hold_slants(gates, radius) {
            funnel(gates);
        }
        let cost = gates
            .list
            .windows(2)
            .map(|g| g[0].mark.point.distance(g[1].mark.point) * g[1].mark.stretch.weight)
            .sum();
        if best.as_ref().is_none_or(|best| cost < best.0) {
            best = Some((cost, gates.list.clone()));
        }
        if moved < SETTLED {
            break;
        }
    }
    if let Some((_, list)) = best {
        gates.list = list;
    }
}

fn holds(list: &[FunnelPortal], pair: &Pair) -> [bool; 2] {
    [list[pair.first].held, list[pair.first + 1].held]
}

/// Holds some of a door's gates. Two held gates face each other.
fn hold(list: &mut [FunnelPortal], pair: &Pair, which: [bool; 2], along: f64) {
    for (index, gate) in list[pair.first..][..2].iter_mut().enumerate() {
        gate.held |= which[index];
        if gate.held {
            let is_fixed = index == 1 && pair.portal.traversal.kind == TraversalKind::Mount;
            gate.mark.role = if is_fixed { Role::Fixed } else { Role::Corner };
            gate.mark.point = pair.lines[index].point(along);
        }
    }
}

fn hold_reversals(Channel { list, pairs }: &mut Channel) {
    for (index, pair) in pairs.iter().enumerate() {
        let (before, after) = (list[pair.first - 1], list[pair.first + 2]);
        let is_past = |gate: FunnelPortal, line: &Line, sign: f64| {
            [gate.left, gate.right].iter().any(|&end| line.offset(end) * sign > 1e-3)
        };
        let sign = pair.portal.sign();
        let is_mount = pair.portal.traversal.kind == TraversalKind::Mount;
        // Out of a door and straight back over its threshold, on another level.
        let is_hairpin = pairs[..index].last().is_some_and(|last| {
            let (left, met) = (&last.lines[1], &pair.lines[0]);
            last.first + 2 == pair.first
                && last.portal.traversal.side == pair.portal.traversal.side.opposite()
                && left.at == met.at
                && left.low.max(met.low) <= left.high.min(met.high)
        });
        let which = [
            is_hairpin || is_past(before, &pair.lines[0], sign),
            is_mount || is_past(after, &pair.lines[1], -sign),
        ];
        if which != [false; 2] {
            hold(list, pair, which, pair.lines[0].touch(before.mark.point, 1.0, after.mark.point, 1.0));
        }
    }
}

fn hold_cost_changes(Channel { list, pairs }: &mut Channel) {
    for pair in pairs.iter() {
        let [before, across, after] = [0, 1, 2].map(|offset| list[pair.first + offset].mark.stretch.weight);
        if before != across || across != after {
            let along = pair.lines[0].along(list[pair.first].mark.point);
            hold(list, pair, [before != across, across != after], along);
        }
    }
}

fn is_too_slanted(list: &[FunnelPortal], pair: &Pair, radius: i32) -> bool {
    let along = |offset: usize| pair.lines[0].along(list[pair.first + offset].mark.point);
    pair.portal.traversal.depth > 0 && (along(0) - along(1)).abs() > pair.portal.slant_limit(radius)
}

/// Squares up the rims and gaps that are crossed at too flat an angle, and tells whether there were any.
fn hold_slants(Channel { list, pairs }: &mut Channel, radius: i32) -> bool {
    let mut any = false;
    for pair in pairs.iter() {
        if is_too_slanted(list, pair, radius) {
            let middle = list[pair.first].mark.point.midpoint(list[pair.first + 1].mark.point);
            hold(list, pair, [true; 2], pair.lines[0].along(middle));
            any = true;
        }
    }
    any
}

/// Moves each held gate to the best place between the bends beside it, and gives the longest move.
fn slide(Channel { list, pairs }: &mut Channel) -> f64 {
    let mut longest = 0.0f64;
    for pair in pairs.iter() {
        let [first, last] = match holds(list, pair) {
            [false, false] => continue,
            [near, far] => [usize::from(!near), usize::from(far)],
        };
        let is_bend = |gate: &&FunnelPortal| gate.mark.role != Role::Passing;
        let before = list[..pair.first].iter().rfind(is_bend).unwrap_or(&list[0]).mark.point;
        let after = list[pair.first + 2..].iter().find(is_bend).unwrap_or(&list[list.len() - 1]).mark.point;
        let (line, across) = (pair.lines[first], pair.lines[last].point(0.0) - pair.lines[first].point(0.0));
        let [weight_before, weight_after] =
            [0, 2].map(|offset| list[pair.first + offset].mark.stretch.weight);
        let along = line.touch(before, weight_before, after - across, weight_after);
        longest = longest.max((along - line.along(list[pair.first + first].mark.point)).abs());
        hold(list, pair, [false; 2], along);
    }
    longest
}

/// Finds the bends between held gates, and where the path passes every other gate.
fn funnel(Channel { list, .. }: &mut Channel) {
    let mut apex = 0;
    while apex + 1 < list.len() {
        let (bend, point) = next_bend(list, apex);
        if !list[bend].held {
            (list[bend].mark.point, list[bend].mark.role) = (point, Role::Corner);
        }
        pass_straight(&mut list[apex..=bend]);
        apex = bend;
    }
}

fn next_bend(list: &[FunnelPortal], from: usize) -> (usize, DVec2) {
    let apex = list[from].mark.point;
    let (mut left, mut right) = ((from, apex), (from, apex));
    for (index, gate) in list.iter().enumerate().skip(from + 1) {
        let (new_left, new_right) =
            if gate.held { (gate.mark.point, gate.mark.point) } else { (gate.left, gate.right) };
        if turn(apex, left.1, new_right) > 0.0 {
            return left;
        }
        if turn(apex, right.1, new_left) < 0.0 {
            return right;
        }
        if gate.held {
            return (index, new_left);
        }
        if turn(apex, left.1, new_left) <= 0.0 {
            left = (index, new_left);
        }
        if turn(apex, right.1, new_right) >= 0.0 {
            right = (index, new_right);
        }
    }
    unreachable!("the last gate is held")
}

/// Puts the marks of the inner gates on the line from the first to the last.
pub(crate) fn pass_straight(list: &mut [FunnelPortal]) {
    let [first, inner @ .., last] = list else { return };
    let (mut point, heading) = (first.mark.point, last.mark.point - first.mark.point);
    for gate in inner {
        let axis = usize::from(gate.left.x != gate.right.x);
        if heading[axis] != 0.0 {
            point = first.mark.point
                + heading * ((gate.left[axis] - first.mark.point[axis]) / heading[axis]).clamp(0.0, 1.0);
        }
        point = point.max(gate.left.min(gate.right)).min(gate.left.max(gate.right));
        (gate.mark.point, gate.mark.role) = (point, Role::Passing);
    }
}
