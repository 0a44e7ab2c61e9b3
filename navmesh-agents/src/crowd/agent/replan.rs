//! Noticing that a path has failed, and what is done about it.

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, QueryError, Status, Trip, Waypoint};

use super::task::{Pace, Task};
use super::{Agent, PathRequest, TickContext};
use crate::crowd::path_cursor::PathCursor;
use crate::crowd::planning::is_transient;
use crate::crowd::report::AgentEventKind;
use crate::crowd::spatial_hash::AgentSnapshot;

/// Ticks between two checks of a path.
const CHECK_EVERY: u64 = 5;
/// Further than this from its line it mends its path; further than that it plans anew.
pub(super) const OFF_PATH: f64 = 2.5;
const DISPLACED: f64 = 5.0;
/// A mended path rejoins the old one at least this far on.
const REJOIN: f64 = 3.0;
/// The ticks after a mend in which it keeps exactly to the new line (more after setbacks), and in which it does
/// not mend again.
const STRICT_TICKS: u32 = 5;
const REPAIR_EVERY: u64 = 8;
/// It is stuck after this many ticks within `PROGRESS` of one place: alone, and held up by others.
const PATIENCE: u32 = 60;
const PATIENCE_IN_A_CROWD: u32 = 600;
const PROGRESS: f64 = 1.5;
/// It is stuck too when its way has grown longer this often without its getting any nearer.
const MOST_SETBACKS: u32 = 12;

#[derive(Default)]
pub(super) struct StuckState {
    /// Whether its path needs mending.
    pub needs_repair: bool,
    /// Ticks for which it must keep to its line.
    pub strict_ticks: u32,
    /// Grows while others hold it up.
    pub impatience: u32,
    /// Ticks in a row in which the ground held it up.
    obstructed_ticks: u32,
    next_repair: u64,
    /// Where it has been since `stalled` ticks, and whether others held it up in that time.
    anchor: DVec3,
    stalled: u32,
    was_crowded: bool,
    /// Whether it has said that it is stuck there.
    has_emitted: bool,
    /// The shortest way that a mend has left it, and the mends since that made it longer.
    nearest: Option<f64>,
    setbacks: u32,
}

impl StuckState {
    pub fn note_step(&mut self, is_held_up: bool, is_obstructed: bool) {
        self.impatience = if is_held_up { self.impatience + 1 } else { self.impatience.saturating_sub(1) };
        self.was_crowded |= is_held_up;
        self.obstructed_ticks = if is_obstructed { self.obstructed_ticks + 1 } else { 0 };
        self.needs_repair |= self.obstructed_ticks >= 2;
    }
}

impl Agent {
    /// Checks the rest of its path when that is due, and mends it if it has come off.
    pub(super) fn maintain_path(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let Some(cursor) = &self.cursor else { return };
        let (here, stretch) = (self.stance.at.xz(), &cursor.stretch);
        let off = match stretch.action {
            Action::Custom | Action::Fly | Action::Swim => 0.0,
            _ => here.distance(stretch.project(here).1),
        };
        let is_kept_path = matches!(self.task, Task::WalkAlong { .. });
        if off > DISPLACED && !is_kept_path {
            return self.drop_path();
        }
        let must_repair =
            (self.stuck.needs_repair || off > OFF_PATH) && context.now >= self.stuck.next_repair;
        let is_due = must_repair || (context.now + u64::from(me.slot)).is_multiple_of(CHECK_EVERY);
        let outcome = match is_due && !is_kept_path && !cursor.is_checked_at(context.search.world) {
            true => self.check_path(context, off),
            false => Ok(()),
        };
        let outcome =
            outcome.and_then(|()| if must_repair { self.repair_path(context, off) } else { Ok(()) });
        if outcome.is_err_and(|error| !is_transient(&error)) {
            self.drop_path();
        }
    }

    fn check_path(&mut self, context: &TickContext, off: f64) -> Result<(), QueryError> {
        let Some(cursor) = &mut self.cursor else { return Ok(()) };
        let from = match cursor.stretch.action {
            Action::Walk if off < 1e-6 && self.stance.floor.is_finite() => Some(self.stance.ground_point()),
            Action::Fly | Action::Swim if cursor.traversal().is_none() => Some(self.stance.at),
            _ => None,
        };
        let (search, mode) = (context.search, cursor.mode);
        let Some(blocked) =
            cursor.first_blocked(search.world, from, || search.pathfinder(&self.profile, mode))?
        else {
            return Ok(());
        };
        // A body in the air is best off going on, but one on a ladder or a link falls with what held it.
        let needs_hold = matches!(cursor.stretch.action, Action::Climb | Action::Custom);
        if cursor.committed_traversal().is_some_and(|rest| !needs_hold || blocked + 1 >= rest.len()) {
            self.replan();
        } else {
            self.drop_path();
        }
        Ok(())
    }

    /// Whether it may go on with a stretch that is no walk. A manoeuvre that has not left the ground is checked
    /// first, since the world may have changed after the path's last check.
    pub(super) fn may_take_off(&mut self, context: &TickContext) -> bool {
        let Some(cursor) = &self.cursor else { return false };
        let is_kept_path = matches!(self.task, Task::WalkAlong { .. });
        // A game may take a few ticks to make its body jump.
        let is_yet_to_jump = cursor.stretch.action == Action::Jump
            && self.reported.is_some()
            && self.stance.is_grounded()
            && cursor.stretch.project(self.stance.at.xz()).0 < cursor.stretch.length / 2.0;
        let is_due = (is_kept_path || !cursor.is_checked_at(context.search.world))
            && (cursor.committed_traversal().is_none() || is_yet_to_jump);
        let Some(traversal) = cursor.traversal().filter(|_| is_due) else { return true };
        let pathfinder = context.search.pathfinder(&self.profile, cursor.mode);
        match pathfinder.and_then(|mut pathfinder| pathfinder.check_occlusion(traversal, 0)) {
            Ok(None) => return true,
            Err(error) if is_transient(&error) => {}
            Ok(Some(_)) | Err(_) if is_kept_path => {}
            Ok(Some(_)) | Err(_) => self.drop_path(),
        }
        false
    }

    /// Drops its path but for its commitment, and asks for another.
    pub(super) fn replan(&mut self) {
        let rest = self.cursor.take().and_then(PathCursor::truncated);
        self.drop_path();
        self.cursor = rest;
    }

    /// Drops its path, and asks for another.
    pub(super) fn drop_path(&mut self) {
        self.cursor = None;
        self.stuck.needs_repair = false;
        match &mut self.task {
            Task::Idle => {}
            Task::WalkAlong { is_fresh, .. } => *is_fresh = true,
            _ => self.path_request = self.path_request.or(Some(PathRequest::Replan)),
        }
    }

    /// Finds a short way from where it is back on to its path.
    fn repair_path(&mut self, context: &TickContext, off: f64) -> Result<(), QueryError> {
        let (from, is_on_line) = (self.departure(), off <= self.line_tolerance());
        let Some(cursor) = &mut self.cursor else { return Ok(()) };
        self.stuck.next_repair = context.now + REPAIR_EVERY;
        (self.stuck.needs_repair, self.stuck.obstructed_ticks) = (false, 0);
        if cursor.traversal().is_some() {
            // A manoeuvre cannot be mended half way, and is given up only if the body has left it.
            if off > OFF_PATH {
                self.drop_path();
            }
            return Ok(());
        }
        let is_kept_path = matches!(self.task, Task::WalkAlong { .. });
        if is_kept_path && off > OFF_PATH {
            cursor.join(from);
        }
        let (index, end) = cursor.rejoin_point(from, if is_kept_path { 0.0 } else { REJOIN });
        let mut pathfinder = context.search.pathfinder(&self.profile, cursor.mode)?;
        // Going round what blocks a kept path would be planning, which is its owner's to do.
        if is_kept_path
            && (is_on_line && cursor.mode == Mode::Walk && self.reported.is_none()
                || pathfinder.check_occlusion(cursor.up_to(index), 0)?.is_some())
        {
            return Ok(());
        }
        let mut path = pathfinder.find(&Trip::new(from.into(), end.into()))?;
        let arrives = path.waypoints.last().is_some_and(|last| end.distance(last.position.into()) < 0.3);
        if path.status != Status::Success || !arrives {
            if !is_kept_path {
                self.drop_path();
            }
            return Ok(());
        }
        if path.length == 0.0 {
            // Right against a step, its top counts as where the body is.
            path.waypoints.iter_mut().for_each(|waypoint| waypoint.position[1] = from.y);
        }
        let before = cursor.remaining(from);
        cursor.splice(starting_at(from, path.waypoints, cursor.mode), index, context.search.world);
        let (after, stuck) = (cursor.remaining(from), &mut self.stuck);

        if stuck.nearest.is_none_or(|nearest| before < nearest - 1.0) {
            (stuck.nearest, stuck.setbacks) = (Some(before), 0);
        }
        stuck.setbacks += u32::from(after > before + 1.0);
        stuck.strict_ticks = STRICT_TICKS * (1 + stuck.setbacks * stuck.setbacks);
        Ok(())
    }

    /// Says `stuck` when it has had a path for long and got nowhere.
    pub(super) fn detect_stuck(&mut self, now: u64, pace: &Pace) {
        let (at, stuck) = (self.reported.unwrap_or(self.stance.at), &mut self.stuck);
        let movement = &self.profile.spec.movement;
        // Half a second at its slowest.
        let progress = (self.profile.spec.walk_speed.min(movement.fly_speed).min(movement.swim_speed) / 2.0)
            .min(PROGRESS);
        if (at - stuck.anchor).with_y((at.y - stuck.anchor.y) / 1.5).length_squared() > progress * progress {
            (stuck.anchor, stuck.stalled, stuck.was_crowded, stuck.has_emitted) = (at, 0, false, false);
        }
        let is_trying = self.cursor.is_some() || self.path_request.is_some() && !self.is_queued;
        stuck.stalled += u32::from(is_trying && pace.most > self.profile.walk / 2.0);
        // One that turns or speeds up slowly is given the time for it.
        let sluggishness = (180.0 / movement.max_turn + 1.0 / movement.acceleration) as u32;
        let patience = sluggishness + if stuck.was_crowded { PATIENCE_IN_A_CROWD } else { PATIENCE };
        stuck.needs_repair |=
            is_trying && stuck.stalled > patience / 2 && now >= stuck.next_repair + 2 * REPAIR_EVERY;
        if stuck.stalled > patience || stuck.setbacks > MOST_SETBACKS {
            self.give_up();
        }
    }

    /// A trip ends here. Any other order stands, and is tried again.
    pub(super) fn give_up(&mut self) {
        let has_emitted = self.stuck.has_emitted;
        self.stuck = StuckState { anchor: self.stuck.anchor, has_emitted: true, ..StuckState::default() };
        if !has_emitted {
            self.emit(AgentEventKind::Stuck);
        }
        match self.task {
            Task::WalkAlong { .. } if !self.is_buried => {}
            Task::WalkTo { .. } | Task::WalkAlong { .. } => self.end_task(),
            _ => (self.cursor, self.path_request) = (None, None),
        }
    }

    pub(super) fn lie_buried(&mut self) {
        (self.motion.speed, self.motion.rise) = (0.0, 0.0);
        if matches!(self.task, Task::WalkTo { .. } | Task::WalkAlong { .. }) {
            self.give_up();
        }
        (self.cursor, self.path_request) = (None, None);
    }
}

/// A path's waypoints, from exactly where the body is: a search starts at the nearest standing place.
pub(super) fn starting_at(from: DVec3, mut waypoints: Vec<Waypoint>, mode: Mode) -> Vec<Waypoint> {
    let is_there = |first: &Waypoint| DVec3::from(first.position).xz().distance(from.xz()) < 1e-9;
    if mode == Mode::Walk && !waypoints.first().is_some_and(is_there) || waypoints.len() < 2 {
        waypoints.insert(0, Waypoint::new(from.into(), Action::Walk));
    }
    waypoints
}
