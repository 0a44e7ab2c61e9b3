//! Where a body can walk by the controller's own rules, found by trying. This needs no navmesh, and so works where a
//! body has got to a place that the navmesh leaves out, or does not join to the rest.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use navmesh_query::internal::tolerances::AGENT_HEIGHT_TOLERANCE;
use navmesh_world::World;
use rustc_hash::FxHashSet;

use super::{Blocked, ColliderCache, Stance, StepRules};
use crate::crowd::profile::Profile;

/// The distance between two points of the lattice that is explored.
const PITCH: f64 = 0.25;
const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
/// The most places that are visited, however many floors there are.
const MOST_PLACES: usize = 4096;
/// The most jumps and falls of one straight walk.
const MOST_PAUSES: usize = 8;

struct Visit {
    at: DVec3,
    cell: IVec2,
    /// The index of the visit that it was reached from.
    parent: usize,
}

/// A breadth-first search of a lattice round a standing body.
pub(in crate::crowd) struct Exploration<'a> {
    world: &'a World,
    body: &'a Profile,
    colliders: ColliderCache,
    /// How many cells out it goes.
    range: i32,
    visits: Vec<Visit>,
    /// The cell of each visit, and the bits of its height.
    seen: FxHashSet<(IVec2, u64)>,
    /// How many visits have been given out.
    given: usize,
}

impl<'a> Exploration<'a> {
    /// Explores up to `range` blocks from `from` on x and on z.
    pub fn new(world: &'a World, body: &'a Profile, from: DVec3, range: f64) -> Self {
        Self {
            world,
            body,
            colliders: ColliderCache::default(),
            range: (range / PITCH) as i32,
            visits: vec![Visit { at: from, cell: IVec2::ZERO, parent: 0 }],
            seen: [(IVec2::ZERO, from.y.to_bits())].into_iter().collect(),
            given: 0,
        }
    }

    /// Whether the body is free at its start, and on a floor.
    pub fn starts_standing(&mut self) -> bool {
        let at = self.visits[0].at;
        let controller = self.colliders.controller(self.world, self.body, at, at);
        controller.fits(at) && at.y - controller.floor_under(at) <= AGENT_HEIGHT_TOLERANCE
    }

    /// Where a body that stands at `from` ends if it makes for a point, sliding along what is in its way.
    pub fn walk(&mut self, from: DVec3, to: DVec2) -> DVec3 {
        let mut stance = Stance { at: from, floor: from.y, last_floor: from.y };
        let rules = StepRules { is_on_path: true, may_pass_doors: true, target_height: from.y };
        for _ in 0..MOST_PAUSES {
            let end = DVec3::new(to.x, stance.floor, to.y);
            let step = to - stance.at.xz();
            let controller = self.colliders.controller(self.world, self.body, stance.ground_point(), end);
            match controller.move_and_slide(&mut stance, step, rules) {
                Some(Blocked::MustJump(top)) => stance.at.y = top,
                Some(Blocked::MustFall) => {
                    stance.at.y = stance.floor;
                    stance.last_floor = stance.floor;
                }
                Some(Blocked::Obstacle) | None => break,
            }
        }
        stance.ground_point()
    }

    /// The next place, nearest first. The first is the start.
    pub fn next_place(&mut self) -> Option<DVec3> {
        let parent = self.given;
        let Visit { at, cell, .. } = *self.visits.get(parent)?;
        self.given += 1;
        for cell in DIRECTIONS.map(|direction| cell + direction) {
            if cell.abs().max_element() > self.range || self.visits.len() == MOST_PLACES {
                continue;
            }
            let point = self.visits[0].at.xz() + cell.as_dvec2() * PITCH;
            let end = self.walk(at, point);
            if end.xz().distance(point) < 1e-6 && self.seen.insert((cell, end.y.to_bits())) {
                self.visits.push(Visit { at: end, cell, parent });
            }
        }
        Some(at)
    }

    /// The places on the way to the one that was given last, from the start and without that one.
    pub fn way(&self) -> Vec<DVec3> {
        let parent = |&index: &usize| (index > 0).then(|| self.visits[index].parent);
        let indices = std::iter::successors(self.given.checked_sub(1), parent).skip(1);
        let mut way: Vec<_> = indices.map(|index| self.visits[index].at).collect();
        way.reverse();
        way
    }
}
