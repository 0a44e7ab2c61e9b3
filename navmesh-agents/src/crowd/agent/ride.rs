//! Riding: a body that stands on a part is carried when that part moves or turns.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_world::World;

use super::task::Task;
use super::{Agent, horizontal};
use crate::crowd::controller::{AIRBORNE, ColliderCache};
use crate::crowd::report::Phase;
use crate::crowd::spec::in_world;

/// A part that has moved this far was teleported, and its rider passes nothing on the way.
const TELEPORT: f64 = 8.0;
/// A wall stops a rider to within this distance.
const PRECISION: f64 = 0.02;

impl Agent {
    /// Moves the body as the part under it has moved. Its colliders must still be those of the world before.
    pub(super) fn ride(&mut self, world: &World) {
        let stance = self.stance;
        // In a jump it keeps the deck's motion.
        if self.reported.is_some() || self.phase != Phase::Ground || stance.at.y - stance.floor > AIRBORNE {
            return;
        }
        let Some(old) = self.colliders.part_under(&self.profile, stance.ground_point()) else { return };
        let Some(new) = world.placed_part(&old.id).filter(|new| new.solid) else { return };
        if new.centre == old.centre && new.rotation == old.rotation {
            return;
        }
        let turn = new.rotation * old.rotation.inverse();
        let carried = |point: DVec3| new.centre + turn * (point - old.centre);
        let wanted = self.position + carried(stance.ground_point()) - stance.ground_point();
        if in_world("", wanted.into()).is_err() {
            return;
        }
        let end = self.stopped_by_blocks(world, self.position, wanted);
        let rise = end.y - self.position.y;
        self.position = end;
        self.stance.last_floor += rise;
        self.fall.shift(rise);
        if new.rotation != old.rotation {
            let facing = self.motion.facing.unwrap_or(DVec2::Y);
            self.motion.facing = Some((turn * horizontal(facing)).xz().try_normalize().unwrap_or(facing));
        }
        if let Task::Wander { home, .. } = &mut self.task {
            *home = carried(*home);
        }
        self.known_way = None;
        self.was_carried = true;
    }

    /// How far the blocks let the body be carried, an axis at a time so that it slides along a wall. Parts do not
    /// count: those of its own vehicle have moved already, and any other pushes it out afterwards.
    fn stopped_by_blocks(&self, world: &World, from: DVec3, to: DVec3) -> DVec3 {
        if from.distance(to) > TELEPORT {
            return to;
        }
        let mut colliders = ColliderCache::of_blocks_alone();
        let controller = colliders.controller(world, &self.profile, from, to);
        if controller.is_clear(from, to) {
            return to;
        }
        let mut at = from;
        for axis in [DVec3::Y, DVec3::X, DVec3::Z] {
            let mut step = (to - from) * axis;
            if controller.is_clear(at, at + step) {
                at += step;
                continue;
            }
            while step.length() > PRECISION {
                step /= 2.0;
                if controller.is_clear(at, at + step) {
                    at += step;
                }
            }
        }
        at
    }
}
