//! A cluster: standing bodies so close together that a walker cannot pass between them, and the ways round it.
//! All is in the xz plane.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_8};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::context::TickContext;
use super::snapshot::AgentSnapshot;

/// A larger cluster is a crowd to be walked through.
const MOST_BODIES: usize = 128;
/// The room that a way round leaves.
const MARGIN: f64 = 0.2;
/// A line may overlap a body by this much, and still count as clear.
const GRAZE: f64 = 0.05;
const MOST_CORNERS: usize = 16;

struct Member {
    at: DVec3,
    /// The distance at which the walker touches it.
    touch: f64,
}

pub(super) struct Cluster(Vec<Member>);

/// The hand on which a walker passes.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Right,
    Left,
}

impl Cluster {
    /// The cluster that `first` belongs to for a walker of some radius, unless it is too large.
    pub fn of(first: &AgentSnapshot, radius: f64, context: &TickContext) -> Option<Self> {
        let mut slots = vec![first.slot];
        let mut members = Vec::new();
        while let Some(&slot) = slots.get(members.len()) {
            let body = &context.snapshots[slot as usize];
            let touch = f64::from(body.radius) + radius;
            members.push(Member { at: body.at, touch });
            context.spatial_hash.around(
                body,
                touch + radius + context.spatial_hash.widest,
                |other, offset| {
                    let seen = &context.snapshots[other.slot as usize];
                    if seen.is_standing
                        && other.is_level_with(body)
                        && offset.length() < touch + radius + f64::from(seen.radius)
                        && !slots.contains(&other.slot)
                    {
                        slots.push(other.slot);
                    }
                },
            );
            if slots.len() > MOST_BODIES {
                return None;
            }
        }
        Some(Self(members))
    }

    pub fn is_one_body(&self) -> bool {
        self.0.len() == 1
    }

    /// Whether a walker at a point overlaps a member.
    pub fn covers(&self, point: DVec2) -> bool {
        self.0.iter().any(|member| member.at.xz().distance(point) < member.touch - GRAZE)
    }

    /// Whether a straight walk runs into a member. It may leave one that it starts in.
    pub fn blocks(&self, from: DVec2, to: DVec2) -> bool {
        let (heading, length) = (to - from).normalize_and_length();
        self.0.iter().any(|member| {
            let offset = member.at.xz() - from;
            let miss = offset.distance(heading * offset.dot(heading).clamp(0.0, length));
            miss < member.touch.min(offset.length()) - GRAZE
        })
    }

    /// The corners of the taut way round one side, by gift wrapping an octagon about each member.
    pub fn way_round(&self, from: DVec2, to: DVec2, side: Side) -> Option<Vec<DVec3>> {
        let sign = match side {
            Side::Right => 1.0,
            Side::Left => -1.0,
        };
        let spokes: [DVec2; 8] =
            std::array::from_fn(|i| DVec2::from_angle(i as f64 * FRAC_PI_4) / FRAC_PI_8.cos());
        let octagon = |member: &Member| {
            spokes.map(|spoke| member.at + DVec3::new(spoke.x, 0.0, spoke.y) * (member.touch + MARGIN))
        };
        let points: Vec<DVec3> =
            self.0.iter().flat_map(octagon).filter(|point| !self.covers(point.xz())).collect();
        let mut corners = Vec::new();
        let mut here = from;
        while self.blocks(here, to) {
            let heading = (to - here).try_normalize()?;
            // It grows with the angle from the heading towards the side. Of points in line, the furthest wins.
            let turn = |point: &DVec3| {
                let (direction, distance) = (point.xz() - here).normalize_and_length();
                (1.0 - heading.dot(direction)).copysign(sign * heading.perp_dot(direction)) + 1e-7 * distance
            };
            let others = points.iter().filter(|point| point.xz().distance_squared(here) > 1e-6);
            let (_, corner) = others.map(|point| (turn(point), *point)).max_by(|a, b| a.0.total_cmp(&b.0))?;
            if corners.len() == MOST_CORNERS {
                return None;
            }
            corners.push(corner);
            here = corner.xz();
        }
        Some(corners)
    }
}
