//! Stuck detection: what has held an agent up, and when it gives up.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};

use super::Agent;
use super::task::{Pace, Task};
use crate::crowd::avoidance::Squeeze;
use crate::crowd::neighbours::Neighbours;
use crate::crowd::report::AgentEventKind;
use crate::crowd::right_of_way::Claim;

/// The ticks after a repair in which it keeps exactly to the new line. Setbacks multiply them.
const STRICT_TICKS: u32 = 5;
/// The fewest ticks between two repairs.
const REPAIR_EVERY: u64 = 8;
/// It is stuck after this many ticks within [`PROGRESS`] of one place: alone, and held up by others.
const PATIENCE: u32 = 60;
const PATIENCE_IN_A_CROWD: u32 = 600;
const PROGRESS: f64 = 1.5;
/// Among others, it gives up steering after this many of those ticks.
const DITHERING_TICKS: u32 = PATIENCE_IN_A_CROWD / 3;
/// While others hold it up, its path must also have become this much shorter.
const LEAST_GAIN: f64 = 0.25;
/// It is stuck too when repairs have made its path longer this often without its getting any nearer.
const MOST_SETBACKS: u32 = 12;
/// After this many of those it lets no other body push it off its line, until it is past the place.
const SETBACKS_TO_PUSH: u32 = MOST_SETBACKS / 2;
/// It keeps its place in the order of going first until it has been free for this many ticks.
const FREE_TICKS: u64 = 20;
/// After it has joined its horde afresh this often at one place, it searches.
const MOST_REJOINS: u32 = 2;

#[derive(Default)]
pub(super) struct StuckState {
    /// Whether its path needs a local repair.
    pub needs_repair: bool,
    /// Whether it has been off its line since it last knew itself to be at its path's height.
    pub has_strayed: bool,
    /// The tick from which it may have a repair.
    pub next_repair: u64,
    /// The tick from which it may look for a way round standing bodies.
    pub next_detour: u64,
    /// Ticks for which it must keep to its line.
    pub strict_ticks: u32,
    /// Grows by one for each tick in which others hold it up, and lets it squeeze past them.
    pub impatience: u32,
    /// The first and the last tick of the latest spell in which others held it up.
    held: Option<RangeInclusive<u64>>,
    /// The claim to go first with which it pressed on in this tick.
    pub claim: Option<Claim>,
    /// Ticks in a row in which an obstacle held it up.
    obstructed_ticks: u32,
    /// The place that it has been near since it last got further.
    anchor: DVec3,
    /// The length that was left of its path there, unless it has planned since.
    pub remaining_at_anchor: Option<f64>,
    /// The ticks since then, or since the queue that it waits in did.
    pub stalled_ticks: u32,
    /// Whether others held it up in that time.
    was_crowded: bool,
    /// How often it has repaired its path there by joining its horde afresh.
    pub rejoins: u32,
    /// Whether it has had a `stuck` event there.
    has_emitted: bool,
    /// The least that was left of its path before a repair.
    least_remaining: Option<f64>,
    /// The repairs since then that made the path longer.
    setbacks: u32,
}

impl StuckState {
    /// Notes whether other agents held it up in this tick.
    pub fn note_crowding(&mut self, is_held_up: bool, now: u64) {
        if is_held_up {
            self.held = Some(self.held_since(now)..=now);
        }
        self.impatience = if is_held_up { self.impatience + 1 } else { self.impatience.saturating_sub(1) };
        self.was_crowded |= is_held_up;
    }

    /// The tick from which others have held it up, on and off.
    pub fn held_since(&self, now: u64) -> u64 {
        self.held.as_ref().filter(|held| now <= held.end() + FREE_TICKS).map_or(now, |held| *held.start())
    }

    /// Waiting is no stall while those in the way get further, or wait for some that do.
    pub fn wait_behind(&mut self, neighbours: &Neighbours, seek: DVec2) {
        let in_the_way = neighbours.iter().filter(|other| other.blocks(seek));
        self.stalled_ticks =
            in_the_way.map(|other| other.body.stalled_ticks.into()).fold(self.stalled_ticks, u32::min);
    }

    /// Whether a move that leaves `remaining` of its path has got it further. Being shoved to and fro in a jam has not.
    fn has_gained(&mut self, remaining: Option<f64>, now: u64) -> bool {
        let is_no_nearer =
            remaining.zip(self.remaining_at_anchor).is_some_and(|(left, then)| left > then - LEAST_GAIN);
        let is_shoved = is_no_nearer && self.held_since(now) < now;
        if !is_shoved {
            self.remaining_at_anchor = remaining;
        }
        if remaining.zip(self.least_remaining).is_some_and(|(left, least)| left < least - 1.0) {
            self.forget_setbacks();
        }
        !is_shoved
    }

    /// Whether joining has failed it here. The swept box that checks a join is a little thinner than the body, and may
    /// pass where that does not. And where only a winding way leads on, each join leads back.
    pub fn must_search(&self) -> bool {
        self.rejoins >= MOST_REJOINS || !self.was_crowded && self.stalled_ticks > PATIENCE / 2
    }

    /// Whether steering round others has failed it here. It then keeps to its line, where it pushes through in the end.
    pub fn is_dithering(&self) -> bool {
        self.was_crowded && self.stalled_ticks > DITHERING_TICKS
    }

    pub fn squeeze(&self) -> Squeeze {
        if self.setbacks > SETBACKS_TO_PUSH {
            Squeeze::THROUGH
        } else {
            Squeeze::new(self.impatience, self.stalled_ticks)
        }
    }

    /// Call when its goal has moved, so that earlier lengths say nothing.
    pub fn forget_setbacks(&mut self) {
        self.least_remaining = None;
        self.setbacks = 0;
    }

    /// Notes whether an obstacle held it up in this tick.
    pub fn note_obstruction(&mut self, is_obstructed: bool) {
        self.obstructed_ticks = if is_obstructed { self.obstructed_ticks + 1 } else { 0 };
        self.needs_repair |= self.obstructed_ticks >= 2;
    }

    pub fn begin_repair(&mut self, now: u64) {
        self.next_repair = now + REPAIR_EVERY;
        self.needs_repair = false;
        self.has_strayed = false;
        self.obstructed_ticks = 0;
    }

    /// Notes the length that was left of its path before a repair, and after it.
    pub fn note_repair(&mut self, before: f64, after: f64) {
        if self.least_remaining.is_none_or(|least| before < least - 1.0) {
            self.least_remaining = Some(before);
            self.setbacks = 0;
        }
        self.setbacks += u32::from(after > before + 1.0);
        self.strict_ticks = STRICT_TICKS * (1 + self.setbacks * self.setbacks);
    }
}

impl Agent {
    /// Gives up when it has had a path for long and got nowhere. Halfway to that, it tries repairs.
    pub(super) fn detect_stuck(&mut self, now: u64, pace: &Pace) {
        let at = self.reported.unwrap_or(self.stance.at);
        let stuck = &mut self.stuck;
        let movement = &self.profile.spec.movement;
        // A slow agent need cover only what it does in half a second at its slowest.
        let progress = (self.profile.spec.walk_speed.min(movement.fly_speed).min(movement.swim_speed) / 2.0)
            .min(PROGRESS);
        let has_moved =
            (at - stuck.anchor).with_y((at.y - stuck.anchor.y) / 1.5).length_squared() > progress * progress;
        let remaining = self.cursor.as_ref().map(|cursor| cursor.remaining(at));
        // A path may wind for long round one place.
        let has_wound_on =
            remaining.zip(stuck.remaining_at_anchor).is_some_and(|(left, then)| left < then - 2.0 * PROGRESS);
        if (has_moved || has_wound_on) && stuck.has_gained(remaining, now) {
            stuck.anchor = at;
            stuck.stalled_ticks = 0;
            stuck.was_crowded = false;
            stuck.rejoins = 0;
            stuck.has_emitted = false;
        }
        let is_waiting = matches!(self.task, Task::WalkTo { blocked_since: Some(_), .. });
        let is_trying =
            self.cursor.is_some() || self.path_request.is_some() && !self.is_queued && !is_waiting;
        // One that others hold up counts the tick whatever its pace, or two could keep each other's counts down.
        let is_hurrying =
            pace.most > self.profile.walk / 2.0 || stuck.held.as_ref().is_some_and(|held| *held.end() == now);
        stuck.stalled_ticks += u32::from(is_trying && is_hurrying);
        // One that turns or speeds up slowly is given the time for it.
        let sluggishness = (180.0 / movement.max_turn + 1.0 / movement.acceleration) as u32;
        let patience = sluggishness + if stuck.was_crowded { PATIENCE_IN_A_CROWD } else { PATIENCE };
        stuck.needs_repair |=
            is_trying && stuck.stalled_ticks > patience / 2 && now >= stuck.next_repair + 2 * REPAIR_EVERY;
        if stuck.stalled_ticks > patience || stuck.setbacks > MOST_SETBACKS {
            self.give_up();
        }
    }

    /// Emits `stuck`. That ends a `WalkTo`, and a buried agent's `WalkAlong`; any other task is tried again.
    pub(super) fn give_up(&mut self) {
        let has_emitted = self.stuck.has_emitted;
        self.stuck = StuckState { anchor: self.stuck.anchor, has_emitted: true, ..StuckState::default() };
        if !has_emitted {
            self.emit(AgentEventKind::Stuck);
        }
        match self.task {
            Task::WalkAlong { .. } if !self.is_buried => {}
            Task::WalkTo { .. } | Task::WalkAlong { .. } => self.end_task(),
            Task::Idle | Task::Follow(_) | Task::Flee(_) | Task::Wander { .. } => {
                self.cursor = None;
                self.path_request = None;
            }
        }
    }

    /// One tick inside a solid.
    pub(super) fn lie_buried(&mut self) {
        self.motion.speed = 0.0;
        self.motion.rise = 0.0;
        if matches!(self.task, Task::WalkTo { .. } | Task::WalkAlong { .. }) {
            self.give_up();
        }
        self.cursor = None;
        self.path_request = None;
    }
}
