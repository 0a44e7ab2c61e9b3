//! String pulling, by the funnel algorithm (Mononen's "simple stupid" one).
//!
//! The funnel finds the shortest path between two pinned portals. A portal is pinned where that would be wrong:
//!
//! - where the path may double back, as under a ledge that it has dropped from;
//! - where the cost changes, so that the cheapest path refracts;
//! - where a rim or a gap would be crossed at too flat an angle.
//!
//! Each pin then slides along its portal to where the path is cheapest, in turns with the funnel.

use glam::DVec2;
use navmesh_build::TraversalKind;

use super::Role;
use super::portals::{Channel, FunnelPortal, PortalPair};
use crate::geometry::xz::{Line, turn};

/// The most turns of sliding and pulling.
const MAX_ROUNDS: usize = 12;
/// A round that slides no pin as far as this is the last. In units.
const SETTLED: f64 = 4.0;
/// A point no further than this from a line is on it. In units.
const ON_LINE: f64 = 1e-3;

/// Finds the crossing of each portal. `radius` is the body's.
pub(super) fn string_pull(channel: &mut Channel, radius: i32) {
    pin_reversals(channel);
    funnel(&mut channel.portals);
    pin_cost_changes(channel);
    // A round may make the path costlier, so the best is kept.
    let mut best: Option<(f64, Vec<FunnelPortal>)> = None;
    for _ in 0..MAX_ROUNDS {
        let Channel { portals, pairs } = &*channel;
        if !pairs.iter().any(|pair| pair.pins(portals).any() || pair.is_too_slanted(portals, radius)) {
            return;
        }
        let longest_slide = slide_pins(channel);
        funnel(&mut channel.portals);
        while pin_slants(channel, radius) {
            funnel(&mut channel.portals);
        }
        let cost = channel.portals.windows(2).map(|two| two[1].crossing.cost_from(&two[0].crossing)).sum();
        if best.as_ref().is_none_or(|&(least_cost, _)| cost < least_cost) {
            best = Some((cost, channel.portals.clone()));
        }
        if longest_slide < SETTLED {
            break;
        }
    }
    if let Some((_, portals)) = best {
        channel.portals = portals;
    }
}

/// The funnel algorithm: finds the bends between pinned portals, and where the path crosses every other portal.
fn funnel(portals: &mut [FunnelPortal]) {
    let mut apex = 0;
    while apex + 1 < portals.len() {
        let Bend { index, point } = next_bend(portals, apex);
        if !portals[index].is_pinned {
            portals[index].crossing.point = point;
            portals[index].crossing.role = Role::Corner;
        }
        cross_straight(&mut portals[apex..=index]);
        apex = index;
    }
}

/// A point of the portal at `index`.
#[derive(Clone, Copy)]
struct Bend {
    index: usize,
    point: DVec2,
}

/// Narrows a funnel from the crossing at `from`, until one side passes over the other or a pinned portal is in sight.
fn next_bend(portals: &[FunnelPortal], from: usize) -> Bend {
    let apex = portals[from].crossing.point;
    let mut left = Bend { index: from, point: apex };
    let mut right = left;
    for (index, portal) in portals.iter().enumerate().skip(from + 1) {
        let [new_left, new_right] =
            if portal.is_pinned { [portal.crossing.point; 2] } else { [portal.left, portal.right] };
        if turn(apex, left.point, new_right) > 0.0 {
            return left;
        }
        if turn(apex, right.point, new_left) < 0.0 {
            return right;
        }
        if portal.is_pinned {
            return Bend { index, point: new_left };
        }
        if turn(apex, left.point, new_left) <= 0.0 {
            left = Bend { index, point: new_left };
        }
        if turn(apex, right.point, new_right) >= 0.0 {
            right = Bend { index, point: new_right };
        }
    }
    unreachable!("the last portal is pinned")
}

/// Puts the crossings of the inner portals on the line from the first crossing to the last.
pub(super) fn cross_straight(portals: &mut [FunnelPortal]) {
    let [first, inner @ .., last] = portals else { return };
    let start = first.crossing.point;
    let heading = last.crossing.point - start;
    let (mut point, mut share) = (start, 0.0);
    for FunnelPortal { left, right, crossing, .. } in inner {
        // The axis on which the portal is crossed. A line that runs along it stays where it last was.
        let axis = usize::from(left.x != right.x);
        if heading[axis] != 0.0 {
            // At a flat angle, the line may meet a portal's clearance before it has passed the portal ahead of that.
            share = ((left[axis] - start[axis]) / heading[axis]).clamp(share, 1.0);
            point = start + heading * share;
        }
        point = point.max(left.min(*right)).min(left.max(*right));
        crossing.point = point;
        crossing.role = Role::Passing;
    }
}

/// Some of the two funnel portals of a pair.
#[derive(Clone, Copy)]
struct Pins {
    near: bool,
    far: bool,
}

impl Pins {
    const NEITHER: Self = Self { near: false, far: false };
    const BOTH: Self = Self { near: true, far: true };

    fn any(self) -> bool {
        self.near || self.far
    }
}

impl PortalPair {
    fn pins(&self, portals: &[FunnelPortal]) -> Pins {
        Pins { near: portals[self.first].is_pinned, far: portals[self.first + 1].is_pinned }
    }

    /// Adds pins, and puts all that the pair has at `along`. So two pins face each other.
    fn pin(&self, portals: &mut [FunnelPortal], added: Pins, along: f64) {
        let mut pin = |index: usize, is_added: bool, line: &Line, role: Role| {
            let portal = &mut portals[index];
            portal.is_pinned |= is_added;
            if portal.is_pinned {
                portal.crossing.point = line.point(along);
                portal.crossing.role = role;
            }
        };
        let far_role = if self.must_land() { Role::Fixed } else { Role::Corner };
        pin(self.first, added.near, &self.near, Role::Corner);
        pin(self.first + 1, added.far, &self.far, far_role);
    }

    /// Whether the path needs a waypoint on the far side. A body that only walked on would go into scaffolding, and
    /// not on to it.
    fn must_land(&self) -> bool {
        match self.portal.traversal.kind {
            TraversalKind::Mount => true,
            TraversalKind::Walk
            | TraversalKind::Jump
            | TraversalKind::ClimbOn
            | TraversalKind::Climb
            | TraversalKind::ClimbOff
            | TraversalKind::TakeOff
            | TraversalKind::CornerJump => false,
        }
    }

    /// Whether the path moves further sideways between the near line and the far one than the body can.
    fn is_too_slanted(&self, portals: &[FunnelPortal], radius: i32) -> bool {
        let along = |index: usize| self.near.along(portals[index].crossing.point);
        self.portal.traversal.depth > 0
            && (along(self.first) - along(self.first + 1)).abs() > self.portal.slant_limit(radius)
    }

    /// Whether it leads straight back over the line that `previous` crossed, on another level.
    fn is_hairpin_after(&self, previous: &Self) -> bool {
        previous.first + 2 == self.first
            && previous.portal.traversal.side == self.portal.traversal.side.opposite()
            && previous.far.at == self.near.at
            && previous.far.low.max(self.near.low) <= previous.far.high.min(self.near.high)
    }
}

/// Pins where the path may double back: the funnel needs each portal to lie beyond the one before it.
fn pin_reversals(Channel { portals, pairs }: &mut Channel) {
    let reaches_past = |portal: FunnelPortal, line: &Line, sign: f64| {
        [portal.left, portal.right].iter().any(|&end| line.offset(end) * sign > ON_LINE)
    };
    for (index, pair) in pairs.iter().enumerate() {
        let (before, after) = (portals[pair.first - 1], portals[pair.first + 2]);
        let sign = pair.portal.sign();
        let is_hairpin = pairs[..index].last().is_some_and(|previous| pair.is_hairpin_after(previous));
        let pins = Pins {
            near: is_hairpin || reaches_past(before, &pair.near, sign),
            far: pair.must_land() || reaches_past(after, &pair.far, -sign),
        };
        if pins.any() {
            pair.pin(
                portals,
                pins,
                pair.near.cheapest_crossing(before.crossing.point, 1.0, after.crossing.point, 1.0),
            );
        }
    }
}

/// Pins where the cost changes, at the point where the path crosses now.
fn pin_cost_changes(Channel { portals, pairs }: &mut Channel) {
    for pair in pairs.iter() {
        let [before, across, after] =
            [0, 1, 2].map(|offset| portals[pair.first + offset].crossing.stretch.unit_cost);
        let pins = Pins { near: before != across, far: across != after };
        if pins.any() {
            let along = pair.near.along(portals[pair.first].crossing.point);
            pair.pin(portals, pins, along);
        }
    }
}

/// Makes the path cross at a right angle where it is too slanted, and tells whether it was anywhere.
fn pin_slants(Channel { portals, pairs }: &mut Channel, radius: i32) -> bool {
    let mut any = false;
    for pair in pairs.iter() {
        if pair.is_too_slanted(portals, radius) {
            let middle = portals[pair.first].crossing.point.midpoint(portals[pair.first + 1].crossing.point);
            pair.pin(portals, Pins::BOTH, pair.near.along(middle));
            any = true;
        }
    }
    any
}

/// Slides each pin to the cheapest point between the bends before and after it, and gives the longest slide.
fn slide_pins(Channel { portals, pairs }: &mut Channel) -> f64 {
    let mut longest = 0.0f64;
    for pair in pairs.iter() {
        let pins = pair.pins(portals);
        if !pins.any() {
            continue;
        }
        let is_bend = |portal: &&FunnelPortal| portal.crossing.role != Role::Passing;
        let before = portals[..pair.first].iter().rfind(is_bend).unwrap_or(&portals[0]);
        let after = portals[pair.first + 2..].iter().find(is_bend).unwrap_or(&portals[portals.len() - 1]);
        let [cost_before, cost_after] =
            [0, 2].map(|offset| portals[pair.first + offset].crossing.stretch.unit_cost);

        // Between two pins the path goes straight across, so that part is taken out of it.
        let first_line = if pins.near { pair.near } else { pair.far };
        let last_line = if pins.far { pair.far } else { pair.near };
        let across = last_line.point(0.0) - first_line.point(0.0);
        let along = first_line.cheapest_crossing(
            before.crossing.point,
            cost_before,
            after.crossing.point - across,
            cost_after,
        );

        let first_pin = &portals[pair.first + usize::from(!pins.near)];
        longest = longest.max((along - first_line.along(first_pin.crossing.point)).abs());
        pair.pin(portals, Pins::NEITHER, along);
    }
    longest
}
