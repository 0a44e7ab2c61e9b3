//! The style `natural` in flight: moves a finished path away from what it brushes. All lengths are in blocks.
//!
//! Each corner moves until it has the margin on every side, or is in the middle of what room there is. A line that passes
//! too near a wall gets a corner there. The swept box confirms every new line, and labelled stretches stay as they are.

use glam::DVec3;

use crate::api::answer::{Action, Path, Waypoint};
use crate::api::error::Result;
use crate::api::options::{Mode, Style};
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::{Collider, Colliders, Kind};
use crate::collision::cuts::pieces;
use crate::context::QueryContext;
use crate::context::rules::position;
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::in_blocks;

/// Room that is short by no more than this is enough.
const TOLERANCE: f64 = 0.02;
/// The shortest line that is made.
const SHORTEST_LINE: f64 = 0.05;
/// The longest piece of a line whose colliders are gathered at once.
const PIECE: f64 = 3.0;
/// The most corners that are tried in one line.
const MOST_TRIES: usize = 8;

pub(super) fn keep_margin(context: &mut QueryContext, path: &mut Path) -> Result<()> {
    let rules = context.rules;
    if rules.mode != Mode::Fly || rules.style == Style::Shortest || rules.margin <= TOLERANCE {
        return Ok(());
    }
    let [radius, height] = [rules.body.radius, rules.body.height].map(in_blocks);
    let reach = [DVec3::new(radius, 0.0, radius), DVec3::new(radius, height, radius)];
    let mut flight = Flight { context, near: Colliders::default(), reach, margin: rules.margin };
    let is_plain = |waypoint: &Waypoint| waypoint.action == Action::Fly && waypoint.labels.is_empty();

    let mut corners = std::mem::take(&mut path.waypoints);
    for index in 1..corners.len().saturating_sub(1) {
        let [from, corner, to] = [index - 1, index, index + 1].map(|index| corners[index].position.into());
        if is_plain(&corners[index]) && is_plain(&corners[index + 1]) {
            corners[index].position = flight.moved(from, corner, to)?.unwrap_or(corner).into();
        }
    }
    for corner in corners {
        if let Some(before) = path.waypoints.last().filter(|_| is_plain(&corner)) {
            let added = flight.corners_between(before.position.into(), corner.position.into())?;
            path.waypoints.extend(added.into_iter().map(|point| Waypoint::new(point.into(), Action::Fly)));
        }
        path.waypoints.push(corner);
    }
    // Only plain air has been added, which costs its length.
    let length: f64 = path.waypoints.windows(2).map(|pair| pair[1].distance_from(&pair[0])).sum();
    path.cost += length - path.length;
    path.length = length;
    Ok(())
}

struct Flight<'a> {
    context: &'a mut QueryContext,
    near: Colliders,
    /// How far the body reaches from its feet, towards lower coordinates and towards higher ones.
    reach: [DVec3; 2],
    margin: f64,
}

fn is_obstacle(kind: Kind) -> bool {
    !matches!(kind, Kind::Platform | Kind::Modifier | Kind::Named { is_forbidden: false })
}

impl Flight<'_> {
    /// The positions of the feet at which the body overlaps a collider, as the lowest and the highest.
    fn grown(&self, collider: &Collider) -> [DVec3; 2] {
        [collider.min - self.reach[1], collider.max + self.reach[0]]
    }

    /// Where a point on the way between two others should be instead, if it lacks room and the way by there is clear.
    fn moved(&mut self, from: DVec3, point: DVec3, to: DVec3) -> Result<Option<DVec3>> {
        let sight = 2.0 * self.margin;
        self.context.gather(point - self.reach[0] - sight, point + self.reach[1] + sight, &mut self.near)?;
        // On each axis, the room towards lower coordinates and towards higher ones.
        let [mut below, mut above] = [DVec3::splat(sight); 2];
        for collider in self.near.colliders.iter().filter(|collider| is_obstacle(collider.kind)) {
            let [min, max] = self.grown(collider);
            // A collider bounds the room on the axes on which it is furthest.
            let furthest = DVec3::splat((point - max).max(min - point).max_element() - TOLERANCE);
            below = DVec3::select((point - max).cmpge(furthest), below.min(point - max), below);
            above = DVec3::select((min - point).cmpge(furthest), above.min(min - point), above);
        }
        let wanted = ((below + above) / 2.0).min(DVec3::splat(self.margin));
        let moved = point + (wanted - below).max(DVec3::ZERO) - (wanted - above).max(DVec3::ZERO);
        let is_better = moved.distance(point) > TOLERANCE
            && moved.distance(from).min(moved.distance(to)) >= SHORTEST_LINE
            && position("", moved.into()).is_ok()
            && self.is_plain_air(from, moved)?
            && self.is_plain_air(moved, to)?;
        Ok(is_better.then_some(moved))
    }

    fn is_plain_air(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let obstructs = |kind| kind != Kind::Platform;
        Ok(!self.context.grazes(from, to, obstructs)?
            && (!self.context.world.has_parts() || self.avoids_parts(from, to)?))
    }

    /// The sweep knows the shape of a turned part that collides, but not of one that only labels.
    fn avoids_parts(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        for (a, b) in pieces(from, to, PIECE) {
            self.context.gather(a.min(b) - self.reach[0], a.max(b) + self.reach[1], &mut self.near)?;
            if self.near.rotated.iter().any(|&(index, _)| self.near.parts[index].label.is_some()) {
                return Ok(false);
            }
        }
        BodySweep::new(self.context).sweeps(from, to, |kind| kind != Kind::Platform)
    }

    /// The corners that keep a line from the walls beside it. A floor or a ceiling bends no line.
    fn corners_between(&mut self, start: DVec3, to: DVec3) -> Result<Vec<DVec3>> {
        let mut corners = Vec::new();
        let mut from = start;
        let mut looked_from = start;
        for _ in 0..MOST_TRIES {
            let Some(point) = self.near_miss(looked_from, to, [from, to])? else { break };
            let moved = self.moved(from, point, to)?;
            corners.extend(moved);
            from = moved.unwrap_or(from);
            looked_from = moved.unwrap_or_else(|| point.move_towards(to, 1.0));
        }
        Ok(corners)
    }

    /// The first point of a line that passes a wall too closely. Walls that are as near to `ends` do not count.
    fn near_miss(&mut self, from: DVec3, to: DVec3, ends: [DVec3; 2]) -> Result<Option<DVec3>> {
        let beside = DVec3::new(self.margin, 0.0, self.margin) - TOLERANCE;
        for (a, b) in pieces(from, to, PIECE) {
            self.context.gather(
                a.min(b) - self.reach[0] - beside,
                a.max(b) + self.reach[1] + beside,
                &mut self.near,
            )?;
            let misses = self.near.colliders.iter().filter(|collider| is_obstacle(collider.kind)).filter_map(
                |collider| {
                    let [min, max] = self.grown(collider);
                    let (min, max) = (min - beside, max + beside);
                    let (enter, leave) = segment_aabb(from.into(), to.into(), min.into(), max.into())?;
                    ends.iter()
                        .all(|&end| end.clamp(min.min(max), max) != end)
                        .then_some(enter.midpoint(leave))
                },
            );
            if let Some(share) = misses.reduce(f64::min) {
                return Ok(Some(from.lerp(to, share)));
            }
        }
        Ok(None)
    }
}
