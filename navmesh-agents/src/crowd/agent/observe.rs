//! Before a tick: takes the game's position for an agent, and fits the body to the world as it now is.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::movement::WALL_REACH;
use navmesh_query::Mode;
use navmesh_query::internal::tolerances::in_blocks;
use navmesh_world::World;

use super::fall::{FASTEST_FALL, Fall};
use super::{Agent, TAKEOFF_TICKS};
use crate::crowd::controller::{AIRBORNE, MAX_DEPENETRATION, is_on_ladder};
use crate::crowd::report::Phase;
use crate::crowd::snapshot::AgentSnapshot;

/// A game may keep a standing body this far above its floor.
const RESTING: f64 = 0.03;
/// A body that moves less in a tick stands, although others may nudge it.
const STILL: f64 = 0.07;
/// The weight of a new sample of a reported agent's velocity.
const VELOCITY_FILTER: f64 = 0.35;
/// A reported agent that has moved this far horizontally was teleported.
const TELEPORT: f64 = 8.0;

impl Agent {
    /// Takes the position that the game reports, `ticks` after the last.
    pub fn report(&mut self, at: DVec3, ticks: u32) {
        let moved = (at - self.position).xz();
        self.motion.observed_velocity = match moved.length() < TELEPORT {
            true => self.motion.observed_velocity.lerp(moved / f64::from(ticks.max(1)), VELOCITY_FILTER),
            false => DVec2::ZERO,
        };
        let longest_fall = FASTEST_FALL * f64::from(ticks.max(1));
        if moved.length() >= TELEPORT || (at.y - self.position.y).abs() > longest_fall + AIRBORNE {
            self.fall = Fall::from_height(at.y);
        }
        self.reported = Some(at);
        self.position = at;
    }

    /// Call when the world may have changed. Says whether it has near the body, which must then be observed.
    pub fn notice_edits(&mut self, world: &World) -> bool {
        let is_near = self.colliders.is_stale(world);
        if is_near {
            self.ride(world);
            self.colliders.forget();
            self.is_settled = false;
        }
        is_near
    }

    /// Whether the next call or tick has something to do for it, even in a world that has not changed.
    pub fn needs_observing(&self) -> bool {
        !self.is_settled || self.reported.is_some() || self.is_on_kept_path()
    }

    /// Brings its stance up to date.
    pub fn observe(&mut self, world: &World) {
        if !self.is_settled || self.reported.is_some() {
            self.stance.at = self.position;
            self.settle(world);
        }
    }

    /// What the others are to see of it.
    pub fn snapshot(&self, slot: usize) -> AgentSnapshot {
        AgentSnapshot {
            at: self.position,
            velocity: self.motion.observed_velocity.as_vec2(),
            desired_heading: self
                .cursor
                .as_ref()
                .map_or(DVec2::ZERO, |cursor| cursor.stretch.heading)
                .as_vec2(),
            radius: self.profile.radius as f32,
            height: self.profile.height as f32,
            group: self.profile.group,
            slot: slot as u32,
            is_standing: !self.is_on_its_way()
                && self.is_content()
                && self.motion.observed_velocity.length_squared() < STILL * STILL,
            stalled_ticks: if self.cursor.is_some() { self.stuck.stalled_ticks as u16 } else { u16::MAX },
            claim: self.stuck.claim,
            gathered: self.gathered(),
            is_airborne: self.stance.at.y - self.stance.floor > AIRBORNE
                && self.phase != Phase::Swimming
                && (self.is_aloft() || self.reported.is_some() && self.cursor.is_none()),
        }
    }

    /// Frees the body if it is inside something, and finds the floor under it.
    pub(super) fn settle(&mut self, world: &World) {
        let at = self.stance.at;
        let was_buried = self.is_buried;
        self.is_buried = false;
        if !self.colliders.controller(world, &self.profile, at, at).fits(at) {
            let depenetrate = self
                .colliders
                .controller(world, &self.profile, at - MAX_DEPENETRATION, at + MAX_DEPENETRATION)
                .depenetrate(at);
            self.stance.at = depenetrate.unwrap_or(at);
            self.is_buried = depenetrate.is_none();
        }
        self.find_floor(world);
        self.is_settled = true;
        if self.reported.is_some() && self.stance.at.y - self.stance.floor < RESTING {
            self.stance.at.y = self.stance.floor;
            self.stance.last_floor = self.stance.floor;
            self.motion.rise = 0.0;
        }
        // A body that the crowd moves does not catch hold as it falls.
        let is_still = self.reported.is_some() || self.cursor.is_none() && self.motion.rise == 0.0;
        self.is_holding = is_still && !self.stance.is_grounded() && !self.is_aloft() && self.has_hold(world);
        if self.stance.is_grounded() && self.cursor.as_ref().is_none_or(|cursor| cursor.mode != Mode::Fly) {
            self.motion.ticks_aloft = None;
        }
        if self.cursor.is_none() && !self.stance.is_grounded() {
            if self.is_afloat(world) && !self.is_aloft() {
                self.phase = Phase::Swimming;
            } else if self.reported.is_some()
                && self.profile.flies
                && self.stance.at.y - self.stance.floor > AIRBORNE
            {
                // The game has flown it there.
                self.motion.ticks_aloft = self.motion.ticks_aloft.or(Some(TAKEOFF_TICKS));
            }
        }
        if self.is_buried && !was_buried {
            self.give_up();
        }
    }

    /// Whether it is a climber with its feet in a ladder, or a wall climber beside a wall.
    fn has_hold(&mut self, world: &World) -> bool {
        let (at, body) = (self.stance.at, &self.profile);
        let reach = in_blocks(WALL_REACH);
        body.spec.options.can_climb && is_on_ladder(world, at, body.opens.as_ref())
            || body.climbs_walls
                && self.colliders.controller(world, body, at - reach, at + reach).has_wall_within(at, reach)
    }

    pub(super) fn find_floor(&mut self, world: &World) {
        let at = self.stance.at;
        self.stance.floor = self.colliders.controller(world, &self.profile, at, at).floor_under(at);
        // It may have been told to jump from here, with no report since.
        let is_taking_off = self.motion.jumps && self.reported.is_none();
        if self.stance.is_grounded() && !is_taking_off {
            self.stance.last_floor = self.stance.floor;
            self.motion.rise = 0.0;
        }
    }
}
